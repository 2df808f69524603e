import subprocess
import sys

import chess
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import NatureCNN

from gamelab.envs import SpecError, batch_env, load_game, load_opponent, spaces
from gamelab.lab import evaluate, train
from gamelab.wrappers import ChessPolicy, SparseBuffer, SparsePolicy, sb3_env
from gamelab.wrappers.sparse_chess import FACTS, facts_of

SMALL = {"n_steps": 8, "batch_size": 16, "n_epochs": 2, "seed": 0}


class OwnPolicy(SparsePolicy):
    pass


def positions(spec, count=48, steps=41):
    batch = batch_env(spec, count, seed=1)
    batch.reset()
    for _ in range(steps):
        step = batch.step(batch.random_actions())
    return torch.as_tensor(step.observation), step.action_mask.astype(bool), torch.as_tensor(batch.random_actions())


def build(kind, spec, **options):
    game = load_game(spec)
    return kind(spaces.observation_space(game), spaces.action_space(game), lambda _: 1e-3, **options)


def twins(spec, **options):
    """sb3-contrib's policy and ours, with the same weights, which are far from uniform."""
    torch.manual_seed(0)
    dense, sparse = (
        build(kind, spec, ortho_init=False, **options) for kind in (MaskableActorCriticPolicy, SparsePolicy)
    )
    torch.nn.init.normal_(dense.action_net.weight)
    sparse.load_state_dict(dense.state_dict())
    return dense, sparse


def close(ours, theirs):
    torch.testing.assert_close(ours, theirs, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize(
    ("spec", "masked", "options"),
    [
        ("chess", True, {}),
        ("chess", False, {}),
        ("chess", True, {"net_arch": [16], "share_features_extractor": False}),
        ("holdem", True, {}),
    ],
)
def test_probabilities_entropy_and_gradients_are_the_dense_policys(spec, masked, options):
    seen, masks, actions = positions(spec)
    masks, results = masks if masked else None, []
    for policy in twins(spec, **options):
        stored = None if masks is None else torch.as_tensor(masks).float()
        values, log_probs, entropy = policy.evaluate_actions(seen, actions, stored)
        (values.mean() + (log_probs * torch.linspace(-1, 1, len(seen))).mean() + entropy.mean()).backward()
        results.append(
            {
                "outputs": (values, log_probs, entropy),
                "gradients": {name: each.grad for name, each in policy.named_parameters()},
                "probabilities": policy.get_distribution(seen, masks).distribution.probs,
                "likeliest": policy(seen, deterministic=True, action_masks=masks),
                "one": policy.predict(seen[0].numpy(), deterministic=True, action_masks=masks[0] if masked else None)[
                    0
                ],
            }
        )
    close(results[1], results[0])


def test_samples_follow_the_probabilities_and_a_masked_action_has_none():
    dense, sparse = twins("chess")
    seen, masks, _ = positions("chess", 2)
    expected = dense.get_distribution(seen, masks).distribution.probs
    distribution = sparse.get_distribution(seen, masks)
    draws = torch.stack([distribution.sample() for _ in range(4000)], 1)
    shares = torch.nn.functional.one_hot(draws[0], 4674).sum(0) / 4000
    assert np.take_along_axis(masks, draws.numpy(), 1).all() and (shares - expected[0]).abs().max() < 0.03
    assert distribution.log_prob(torch.tensor([0, 0])).exp().tolist() == [0, 0]


def test_a_finished_game_and_new_masks_are_handled():
    seen, masks, actions = positions("chess", 2)
    distribution = twins("chess")[1].get_distribution(seen, np.zeros_like(masks))
    assert distribution.sample().tolist() == [0, 0] and not distribution.probabilities().any()
    distribution.apply_masking(np.arange(4674) == actions.numpy()[:, None])
    assert distribution.sample().tolist() == actions.tolist() and not distribution.entropy().any()


@pytest.mark.parametrize("masking", [True, False])
def test_the_buffer_trains_to_the_same_weights_as_the_dense_one(masking):
    def learn(buffer):
        model = MaskablePPO("MlpPolicy", sb3_env("tic_tac_toe", 4, seed=0), rollout_buffer_class=buffer, **SMALL)
        return model.learn(96, use_masking=masking).policy.state_dict()

    torch.testing.assert_close(learn(SparseBuffer), learn(None), atol=0, rtol=0)


@pytest.mark.parametrize("kind", [SparsePolicy, OwnPolicy, ChessPolicy])
def test_a_saved_model_loads_trains_on_and_plays_the_same(tmp_path, kind):
    env, path = sb3_env("chess", 4, seed=0), tmp_path / "model.zip"
    model = MaskablePPO(kind, env, rollout_buffer_class=SparseBuffer, **SMALL).learn(32)
    model.save(path)
    seen, masks, _ = positions("chess", 8)
    expected = model.policy.get_distribution(seen, masks).distribution.probs.detach()
    for player in model, f"sb3(path={path})":
        close(torch.as_tensor(load_opponent(player, "chess").network(seen.numpy(), masks)), expected)
    model.policy.save(tmp_path / "policy")
    close(kind.load(tmp_path / "policy").get_distribution(seen, masks).probabilities(), expected)
    assert isinstance(MaskablePPO.load(path, env).learn(32).rollout_buffer, SparseBuffer)


def test_chess_trains_and_plays_by_default_without_the_dense_layer():
    model = train("chess", steps=1, num_envs=4, seed=0)
    model.policy.action_net.register_forward_pre_hook(lambda *_: pytest.fail("every logit was computed"))
    model.learn(1)
    assert evaluate("chess", model, "random", pairs=2, seed=0).completed == 4
    assert type(train("chess", steps=1, num_envs=1, policy="dense").policy) is MaskableActorCriticPolicy


@pytest.mark.parametrize(
    "fen", ["r3k2r/1P4P1/8/3q4/4N3/8/8/R3K2R w KQkq - 0 1", "4k2r/8/8/8/3n4/5Q2/1p6/R3K3 b k - 0 1"]
)
def test_the_facts_of_a_move_are_python_chesss(fen):
    state, board = load_game("chess", fen=fen, history=2).new_initial_state(), chess.Board(fen)
    actions, flip = np.array(state.legal_actions()), 0 if board.turn else 56
    seen = state.observation_array(state.current_player()).reshape(1, -1)
    movers, facts = np.divmod(facts_of(seen, np.zeros_like(actions), actions), sum(FACTS))
    king = board.king(not board.turn) ^ flip
    for action, mover, found in zip(actions.tolist(), movers, facts - np.cumsum((0, *FACTS[:-1])), strict=True):
        move = board.parse_san(state.action_to_string(state.current_player(), action))
        squares = move.from_square ^ flip, move.to_square ^ flip
        offsets = [(each // 8 - king // 8 + 7) * 15 + each % 8 - king % 8 + 7 for each in squares]
        assert (mover == board.piece_type_at(move.from_square) - 1).all()
        assert np.delete(found, 1).tolist() == [board.piece_type_at(move.to_square) or 0, *squares, *offsets]
        assert (found[1] < FACTS[1] - 1) == (board.is_castling(move) or move.promotion not in (None, chess.QUEEN))


def test_a_policy_that_does_not_fit_is_refused():
    for game, policy in ("kuhn_poker", "chess"), ("pendulum", "sparse"), ("chess", "tree"):
        with pytest.raises(SpecError, match=r"[pP]olicy"):
            train(game, steps=1, num_envs=1, policy=policy)
    with pytest.raises(SpecError, match="Discrete"):
        build(SparsePolicy, "pendulum")
    with pytest.raises(SpecError, match="features_extractor_class"):
        build(ChessPolicy, "chess", features_extractor_class=NatureCNN)


def test_importing_the_wrappers_leaves_torch_alone():
    code = "import sys; from gamelab.wrappers import *; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_the_chess_recipe_scores_80_percent_against_random():
    model = train("chess", steps=500_000, policy="chess", seed=0)
    assert evaluate("chess", model, "random", pairs=500, seed=100).low > 0.6
