import copy

import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from gamelab.envs import PlayerError, SpecError, load_opponent
from gamelab.lab import EvaluationCallback, evaluate, train
from gamelab.wrappers import gym_env, sb3_env
from tests.support import play


def test_a_short_training_beats_random_and_call_and_the_saved_model_plays_the_same(tmp_path):
    model = train("holdem", steps=500_000, seed=0, path=tmp_path / "agent")
    saved = load_opponent(f"sb3(path='{tmp_path / 'agent'}')", "holdem")
    for opponent in ("random", "call"):
        result = evaluate("holdem", saved, opponent, pairs=10_000, seed=1)
        assert result.low > 0 and result.failed == 0
    assert evaluate("holdem", model, "call", pairs=10_000, seed=1).mean == result.mean
    assert sum(saved.choose(play("holdem", "As", "Ah", "7d", "2c")).weights.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("trained", "fits", "other"),
    [
        ("holdem", "holdem(stack=900)", "holdem(bets=[0.25,0.5,1])"),
        ("chess", "chess(auto_draw=false)", "chess(history=2)"),
        ("prisoners_dilemma", "prisoners_dilemma(rounds=5)", "matrix_mp"),
    ],
)
def test_a_model_refuses_another_encoding(tmp_path, trained, fits, other):
    model = MaskablePPO("MlpPolicy", sb3_env(trained, 2), n_steps=8, batch_size=16).learn(16)
    model.save(tmp_path / "model.zip")
    for player in (model, f"sb3(path={tmp_path / 'model.zip'})"):
        assert evaluate(fits, player, "random", pairs=2, seed=0, max_steps=30).failed == 0
        with pytest.raises(SpecError, match="was trained on the encoding"):
            load_opponent(player, other)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_models_trained_without_masks_still_play_legal_moves(tmp_path, algorithm):
    algorithm("MlpPolicy", gym_env("holdem")).save(tmp_path / "model.zip")
    assert evaluate("holdem", f"sb3(path={tmp_path / 'model.zip'})", "random", pairs=50, seed=0).pairs == 50


def test_bad_files_and_paths_are_named_before_any_training(tmp_path):
    (tmp_path / "junk.zip").write_text("junk")
    for name, message in [("junk.zip", "is not a Stable-Baselines3 model"), ("absent.zip", "Cannot read the model")]:
        with pytest.raises(SpecError, match=message):
            load_opponent(f"sb3(path={tmp_path / name})", "holdem")
    with pytest.raises(SpecError, match="Cannot write"):
        train("kuhn_poker", steps=10**12, path=tmp_path / "junk.zip" / "model.zip")


def test_an_interrupted_training_is_saved_once_it_has_learned_something(tmp_path):
    def interrupt(share):
        if share > 0.4:
            raise KeyboardInterrupt

    (path := tmp_path / "model.zip").write_text("an earlier model")
    small = {"path": path, "num_envs": 4, "n_steps": 8, "batch_size": 32}
    with pytest.raises(PlayerError):
        train("kuhn_poker", lambda view, moves, memory, limits: "a typo", **small)
    assert path.read_text() == "an earlier model"
    with pytest.raises(KeyboardInterrupt), pytest.warns(RuntimeWarning, match="saved in .*model.zip"):
        train("kuhn_poker", steps=320, progress=interrupt, **small)
    assert [*tmp_path.iterdir()] == [path] and load_opponent(f"sb3(path={path})", "kuhn_poker")


def test_a_normalized_model_gets_normalized_observations_or_is_refused(tmp_path):
    env = VecNormalize(sb3_env("kuhn_poker", 4))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=16, learning_rate=0.05).learn(64)
    state = play("kuhn_poker", "Deal:0", "Deal:1")
    tensor = model.policy.obs_to_tensor(env.normalize_obs(state.observation_array()))[0]
    expected = model.policy.get_distribution(tensor).distribution.probs[0].tolist()
    assert list(load_opponent(model, "kuhn_poker").choose(state).weights.values()) == pytest.approx(expected)
    model.save(tmp_path / "model.zip")
    with pytest.raises(SpecError, match="VecNormalize"):
        load_opponent(f"sb3(path={tmp_path / 'model.zip'})", "kuhn_poker")


def test_a_normalized_model_is_refused_where_its_inputs_could_pass_for_raw_ones(tmp_path):
    path, small = tmp_path / "model.zip", {"n_steps": 8, "batch_size": 16}
    PPO("MlpPolicy", VecNormalize(sb3_env("cartpole", 4)), **small).learn(32).save(path)
    for player in f"sb3(path={path})", PPO.load(path, sb3_env("cartpole", 4)):
        with pytest.raises(SpecError, match="VecNormalize"):
            load_opponent(player, "cartpole")
    assert "raw=True" in str(load_opponent(f"sb3(path={path},raw=True)", "cartpole"))
    PPO("MlpPolicy", VecNormalize(sb3_env("kuhn_poker", 4), norm_obs=False), **small).learn(32).save(path)
    assert load_opponent(f"sb3(path={path})", "kuhn_poker")


def test_an_environment_against_a_trained_model_is_copied():
    model = MaskablePPO("MlpPolicy", sb3_env("kuhn_poker", 4), n_steps=8, batch_size=16).learn(32)
    env = gym_env("kuhn_poker", opponent=model, seat=0)
    env.reset(seed=0)
    assert copy.deepcopy(env).step(1)[1:4] == env.step(1)[1:4]


def test_the_callback_keeps_the_results_of_earlier_calls():
    model = MaskablePPO("MlpPolicy", sb3_env("kuhn_poker", 4), n_steps=8, batch_size=16)
    callback = EvaluationCallback("kuhn_poker", every=32, pairs=2)
    model.learn(64, callback).learn(32, callback)
    assert [each.steps for each in callback.history] == [32, 64, 32]


def test_an_unseeded_run_resumes_with_the_seed_that_its_model_shows(tmp_path):
    small = {"folder": tmp_path, "num_envs": 4, "n_steps": 8, "batch_size": 32}
    seed = train("matrix_mp", steps=32, **small).seed
    assert train("matrix_mp", steps=64, seed=seed, **small).num_timesteps == 64


def test_a_trained_dqn_is_not_mistaken_for_a_normalized_one(tmp_path):
    DQN("MlpPolicy", gym_env("kuhn_poker"), learning_starts=5).learn(20).save(tmp_path / "model.zip")
    assert evaluate("kuhn_poker", f"sb3(path={tmp_path / 'model.zip'})", "random", pairs=5).pairs == 5
