"""A Python game with two seats and a vector of three numbers, whose ids outgrow a machine word."""

import copy

import numpy as np
import pytest

from gamelab.envs import ActionBox, IllegalAction, Policy, load_opponent
from gamelab.lab import Lab, evaluate
from gamelab.wrappers import gym_env
from tests.support import play


def aim(view, legal_moves, memory, limits):
    return [0.5, 0, 0]


@pytest.mark.parametrize("player", [aim, Policy(lambda observations, masks: np.tile([0.5, 0, 0], (len(masks), 1)))])
def test_strategies_and_networks_return_vectors(player):
    opponent = load_opponent("mixture", "darts", players=["random", player], epsilon=0.5)
    assert evaluate("darts", player, opponent, pairs=30, seed=0).low > 5
    assert load_opponent(player, "darts").choose(play("darts")).action == [0.5, 0, 0]


def test_a_vector_outside_the_box_is_a_failure():
    result = evaluate("darts", lambda *_: [0, 0, 9], pairs=2, seed=0)
    assert result.failed == 4 and "outside the action space" in next(iter(result.failures))


def test_a_copy_has_the_same_future():
    env = gym_env("darts", seat=1)
    env.reset(seed=0)
    env.step([0.1, 0.2, 0.3])
    assert copy.deepcopy(env).step([0, 0, 0])[1] == env.step([0, 0, 0])[1] != 0


@pytest.mark.parametrize(("game", "seats", "vector"), [("darts", 2, [0.25, -1, 2]), ("pendulum(horizon=3)", 1, [-0.5])])
def test_a_match_stores_vectors(tmp_path, game, seats, vector):
    with Lab(tmp_path / "lab.db") as lab:
        match = lab.create(game, ["human", "random"][:seats], seed=0)
        with pytest.raises(IllegalAction, match="outside the action space"):
            lab.act(match.id, seat=0, action=[9] * len(vector), revision=0)
        match = lab.act(match.id, seat=0, action=np.array(vector), revision=0)
        branch = lab.branch(match.id, revision=match.revision, seats={0: "random"})
        assert lab.run(branch.id, revision=branch.revision).status == "completed"
        recorded = lab.record(gym_env(game, seat=0))
        recorded.reset(seed=0)
        while not any(recorded.step(vector)[2:4]):
            pass
    with Lab(tmp_path / "lab.db") as lab:
        assert [lab.replay(each.id).to_dict()["decisions"][0]["action"] for each in lab.matches()] == [vector] * 3
        assert lab.env_at(branch.id, at=1).game_state().history() == lab.inspect(match.id)._state.history()


def test_a_vector_can_be_written_read_and_undone():
    state = play("darts")
    assert state.action_to_string([0.5, 0, 1]) == state.action_to_string(0, [0.5, 0, 1]) == "[0.5, 0.0, 1.0]"
    state.apply_action(state.string_to_action("[0.5, 0.0, 1.0]"))
    with pytest.raises(IllegalAction, match="Cannot undo"):
        state.undo_action(0, [0, 0, 1])
    state.undo_action(0, [0.5, 0, 1])
    assert not state.history()


def test_a_trainers_full_scale_action_is_the_bound_although_it_rounds_past_it():
    box = ActionBox([-0.7] * 40, np.linspace(0.01, 0.4, 40))
    scaled = box.low + np.float32(1) * (box.high - box.low)  # as SB3's unscale_action, which SAC and TD3 use
    assert (scaled > box.high).any()
    assert box.vector(box.id(scaled)) == np.minimum(scaled, box.high).tolist()
    with pytest.raises(IllegalAction, match="outside the action space"):
        box.id(box.high + 1e-6)
