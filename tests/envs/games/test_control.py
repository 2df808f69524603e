import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test

from gamelab.envs import (
    IllegalAction,
    SpecError,
    Unsupported,
    aec_env,
    batch_env,
    load_game,
    load_opponent,
    parallel_env,
)
from gamelab.lab import evaluate, solve, train
from gamelab.wrappers import gym_env, sb3_env, vector_env

THEIRS = {
    "cartpole": ("CartPole-v1", ["position", "velocity", "angle", "spin"]),
    "pendulum": ("Pendulum-v1", ["angle", "spin"]),
}


@pytest.mark.parametrize("player", ["random", "balance", "balance(epsilon=0.3)"])
@pytest.mark.parametrize("name", THEIRS)
def test_whole_episodes_track_gymnasium(name, player):
    ours, theirs, chooser = gym_env(name), gymnasium.make(THEIRS[name][0]), load_opponent(player, name)
    for seed in range(4):
        ours.reset(seed=seed), theirs.reset()
        theirs.unwrapped.state = np.array([ours.game_state().view(0)[key] for key in THEIRS[name][1]])
        rng, over = random.Random(seed), False
        while not over:
            state = ours.tables.state(0)
            action = chooser.choose(state, rng).action
            action = np.array(action, np.float32) if name == "pendulum" else state.move_to_action(action)
            (seen, reward, *ends, _), (expected, pay, *their_ends, _) = ours.step(action), theirs.step(action)
            assert np.allclose(seen, expected, atol=1e-6) and reward == pytest.approx(pay) and ends == their_ends
            over = any(ends)


def test_starts_are_drawn_as_in_gymnasium_or_given():
    starts = batch_env("cartpole", 4000, seed=0).reset().observation
    assert 0.0498 < np.abs(starts).max() <= 0.05 and np.abs(np.corrcoef(starts.T) - np.eye(4)).max() < 0.06
    assert gym_env("pendulum(start=[0,-3])").reset()[0].tolist() == [1, 0, -3]
    for start, message in [("[1]", "give angle, spin"), ("[0,9]", "starting spin must be a number from -8")]:
        with pytest.raises(SpecError, match=message):
            load_game(f"pendulum(start={start})")


def test_the_horizon_truncates_an_environment_and_completes_an_evaluation():
    env = sb3_env("cartpole(horizon=3)", 2, seed=0)
    env.reset()
    infos = [env.step(np.array([0, 1]))[3] for _ in range(3)][-1]
    assert [(info["TimeLimit.truncated"], info["episode"]["r"]) for info in infos] == [(True, 3)] * 2
    result = evaluate("cartpole", "balance", pairs=200, seed=0)
    assert (result.mean, result.completed, result.incomplete) == (500, 200, 0)
    assert evaluate("cartpole", "balance", pairs=5, seed=0, max_steps=20).incomplete == 5
    assert evaluate("pendulum", "balance", pairs=200, seed=0).mean > -170
    assert evaluate("pendulum", "random", pairs=50, seed=0).mean < -1000


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", THEIRS)
def test_the_ecosystems_checkers_pass(name):
    check_env(gymnasium.make(f"gamelab/{name}-v0"))
    api_test(aec_env(name), 300)
    parallel_api_test(parallel_env(name), 300)


def test_tree_calls_refuse_a_continuous_game():
    state = load_game("pendulum").new_initial_state()
    state.sample_chance(0)
    for call in (state.legal_actions, state.legal_actions_mask, state.num_distinct_actions, lambda: solve("pendulum")):
        with pytest.raises((Unsupported, SpecError), match="continuous"):
            call()
    for player in ("mcts", "alphabeta"):
        with pytest.raises(SpecError, match="continuous"):
            load_opponent(player, "pendulum")


def test_a_state_takes_a_vector_in_any_usual_form():
    state = load_game("pendulum").new_initial_state()
    state.sample_chance(0)
    children = [state.child(form) for form in (1, 1.0, [1], (1.0,), np.ones(1), np.float32(1))]
    state.apply_move("[1]")
    assert {each.serialize() for each in children} == {pickle.loads(pickle.dumps(state)).serialize()}
    assert state.legal_moves()[0] == ("vector", [-2.0], [2.0])


@pytest.mark.parametrize("action", [2.01, [-3], [np.nan], [1e300], [0, 0], "1", None, True, [[0], [0, 0]], 2**40])
def test_anything_else_is_refused_and_changes_nothing(action):
    env = gym_env("pendulum")
    before, state = env.reset(seed=0)[0], env.game_state()
    for step in (env.step, state.apply_action):
        with pytest.raises(IllegalAction):
            step(action)
    assert not state.is_legal(action) and len(state.history()) == 1 and (env.get_observation() == before).all()


def test_batches_take_and_give_vectors():
    batch, vector = batch_env("pendulum", 500, seed=0), vector_env("pendulum", 500, seed=0)
    batch.reset(), vector.reset()
    actions = batch.random_actions()
    assert actions.shape == (500, 1) and actions.dtype == np.float32 and actions.min() < -1.9 < 1.9 < actions.max()
    assert (batch.step(actions).observation == vector.step(actions)[0]).all()
    actions[7] = 5
    with pytest.raises(IllegalAction, match=r"\[5.0\] of environment 7 is outside"):
        batch.step(actions)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "steps", "least"), [("cartpole", 100_000, 475), ("pendulum", 500_000, -250)])
def test_sb3_learns_both(name, steps, least):
    assert evaluate(name, train(name, steps=steps, seed=0), pairs=2000, seed=9).mean >= least
