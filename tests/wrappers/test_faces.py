import copy
import functools
import pickle
import random
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils import env_checker
from stable_baselines3.common import env_checker as sb3_checker

from gamelab.envs import Choice, IllegalAction, Opponent, PlayerError, ResetNeeded, SnapshotError, SpecError, load_game
from gamelab.wrappers import gym_env, sb3_env, vector_env
from tests.support import FAMILIES, NO_DECISIONS, REGISTERED, VARIANTS, legal, over, play

FACES = {
    "gym": gym_env,
    "next step": functools.partial(vector_env, num_envs=3),
    "same step": functools.partial(vector_env, num_envs=3, autoreset_mode="SameStep"),
    "sb3": functools.partial(sb3_env, num_envs=3),
}


def counter(view, moves, memory, limits):
    """Its move depends on its memory."""
    return moves[(memory or 0) % len(moves)].id if moves[-1].min is None else "call", (memory or 0) + 1


def run(env, steps, seed):
    rng, trace = random.Random(seed), []
    for _ in range(steps):
        masks = env.action_masks()
        if not masks.any():
            env.reset()
            continue
        result = env.step(legal(masks, rng) if masks.ndim == 1 else np.array([legal(mask, rng) for mask in masks]))
        assert np.array_equal(result[0], env.get_observation()) and result[0].flags.c_contiguous
        trace.append([np.asarray(part).tobytes() for part in result[:-1]])
    return trace


@over(REGISTERED + VARIANTS + NO_DECISIONS)
def test_both_checkers_accept_every_game(spec):
    env = gymnasium.make(f"gamelab/{spec}-v0") if spec in REGISTERED else gym_env(spec)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings(
            "ignore", ".*(image|resolution|alternative render modes)"
        )  # SB3 takes planes for a photo
        warnings.filterwarnings("ignore", ".*symmetric and normalized")  # pendulum has Gymnasium's own bounds
        env_checker.check_env(env)
        sb3_checker.check_env(env)


@over(FAMILIES + NO_DECISIONS)
def test_whole_masked_episodes_pay_the_learners_return_and_seats_rotate(spec):
    env, rng, seats = gym_env(spec, seed=0), random.Random(0), []
    for _ in range(6):
        (_, info), total, over_ = env.reset(), 0.0, False
        while not over_:
            observation, reward, over_, truncated, info = env.step(legal(info["action_mask"], rng))
            total += reward
            assert observation in env.observation_space and not truncated
        state = env.game_state()
        assert (total, info["terminal_reason"]) == (state.returns()[info["seat"]], state.terminal_reason())
        seats.append(info["seat"])
    assert seats == [episode % env.game.num_players() for episode in range(6)]
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_seats_rotate_over_seeds_unless_one_is_fixed():
    assert [gym_env("kuhn_poker").reset(seed=seed)[1]["seat"] for seed in range(4)] == [0, 1, 0, 1]
    for stride in (1, 2, 10, 101, 1000):
        env = gym_env("kuhn_poker")
        assert 400 <= sum(env.reset(seed=stride * at)[1]["seat"] for at in range(1000)) <= 600
    env = gym_env("kuhn_poker", seat=1)
    assert {env.reset()[1]["seat"] for _ in range(4)} == {1}


def test_a_hand_folded_before_the_learner_acts_counts():
    env = gym_env("holdem", opponent=lambda *_: "fold", seat=0)
    _, info = env.reset(seed=0)
    assert info["action_mask"].tolist() == [0, 1, 0, 0, 0, 0]
    assert env.step(1)[1:3] == (50, True)


@over(FAMILIES)
@pytest.mark.parametrize("face", FACES)
def test_snapshots_and_copies_keep_the_future_with_opponent_memory(spec, face):
    env, other = (FACES[face](spec, opponent=[counter, "random"], seed=seed, max_steps=12) for seed in (1, 2))
    env.reset()
    for ply in range(8):
        other.restore_state(pickle.loads(pickle.dumps(env.clone_state())))
        assert np.array_equal(other.get_observation(), env.get_observation())
        assert np.array_equal(other.action_masks(), env.action_masks())
        futures = [run(twin, 10, 0) for twin in (other, copy.deepcopy(env), pickle.loads(pickle.dumps(env)))]
        assert futures[0] == futures[1] == futures[2]
        run(env, 1, ply)
    with pytest.raises(SnapshotError, match="against"):
        FACES[face](spec, max_steps=12).restore_state(env.clone_state())


@over([*FAMILIES, NO_DECISIONS[0]])
@pytest.mark.parametrize("face", ["next step", "same step", "sb3"])
def test_a_vector_envs_first_table_plays_what_the_single_env_plays(spec, face):
    single, vector, rng = (
        gym_env(spec, seed=4, max_steps=40),
        FACES[face](spec, seed=4, max_steps=40, threads=2),
        random.Random(0),
    )
    single.reset()
    vector.reset()
    for _ in range(100):
        assert np.array_equal(vector.get_observation()[0], single.get_observation())
        actions = np.array([legal(mask, rng) for mask in vector.action_masks()])
        observation, reward, terminated, truncated, _ = single.step(actions[0])
        result = vector.step(actions)
        assert result[1][0] == reward
        if face == "sb3":
            info = result[3][0]
            assert (result[2][0], info.get("TimeLimit.truncated", False)) == (terminated or truncated, truncated)
            final = info.get("terminal_observation")
        else:
            assert (result[2][0], result[3][0]) == (terminated, truncated)
            final = result[4].get("final_obs", result[0])[0]
        if terminated or truncated:
            assert np.array_equal(final, observation)
            single.reset()
            if face == "next step":
                result = vector.step(np.array([legal(mask, rng) for mask in vector.action_masks()]))
                assert (result[1][0], result[2][0], result[3][0]) == (0, False, False)
    vector.close()


def test_gymnasiums_own_tools_work_on_the_vector_env():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec("gamelab/kuhn_poker-v0", 8))
    env.reset(seed=0)
    for _ in range(20):
        observations, *_ = env.step(env.action_space.sample())
        assert observations in env.observation_space
    assert set(env.return_queue) == {-2, -1, 1, 2}


def test_masks_and_opponents_work_under_spawn():
    make = functools.partial(gym_env, "holdem", opponent="equity")
    results = []
    for env in (
        gymnasium.vector.AsyncVectorEnv([make] * 2, context="spawn"),
        gymnasium.vector.SyncVectorEnv([make] * 2),
    ):
        env.reset(seed=0)
        steps = [env.step(np.array([1, 1])) for _ in range(12)]
        results.append(
            [(step[1].tolist(), step[4]["action_mask"].tolist()) for step in steps]
            + [np.array(env.call("action_masks")).tolist()]
        )
        env.close()
    assert results[0] == results[1]


def test_an_illegal_action_costs_the_most_and_is_reported():
    env = sb3_env("chess", 2, seed=0)
    env.reset()
    _, rewards, dones, infos = env.step(np.array([0, 0]))
    assert (rewards.tolist(), dones.all(), infos[0]["illegal_action"], infos[0]["episode"]["r"]) == (
        [-1, -1],
        True,
        True,
        -1,
    )
    strict = gym_env("chess", on_illegal="raise")
    strict.reset()
    with pytest.raises(IllegalAction, match="Action 0 is not legal"):
        strict.step(0)


def test_a_failing_opponent_raises_and_never_hands_its_turn_to_the_learner():
    env = gym_env("kuhn_poker", opponent=lambda *_: 1 / 0, seat=0)
    env.reset()
    with pytest.raises(PlayerError, match="ZeroDivisionError"):
        env.step(0)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_the_learner_is_shown_only_its_own_cards():
    env = gym_env("holdem", render_mode="ansi", seat=1)
    env.reset(seed=0)
    theirs, mine = env.game_state().view(None)["shown"]
    assert " ".join(mine) in env.render() and theirs[0] not in env.render()


@pytest.mark.parametrize("seeded", [False, True])
def test_a_list_of_opponents_is_met_in_turn_from_each_seat(seeded):
    met = []
    opponents = [lambda view, *_, name=name: met.append((name, view["seat"])) or "defect" for name in "ab"]
    env = gym_env("prisoners_dilemma", opponent=opponents, seed=0)
    for episode in range(4):
        env.reset(seed=episode if seeded else None)
        env.step(0)
    assert met == [("a", 1), ("a", 0), ("b", 1), ("b", 0)]


@pytest.mark.parametrize("act", [None, lambda *_: (np.ones(1, np.int64), {}), lambda *_: (np.full(4, 99), {})])
def test_an_opponent_class_cannot_pass_bad_actions_to_the_kernels(act):
    class Wild(Opponent):
        name = "wild"

        def decide(self, state, seat, key, memory, limits):
            return Choice(99)

    Wild.act = act or Wild.act
    with pytest.raises(PlayerError, match="not legal|must give 4 actions|illegal action"):
        vector_env("holdem", 4, opponent=Wild(load_game("holdem")), seat=0).reset()


def test_starting_from_a_state_does_not_pay_for_its_past():
    env = gym_env("prisoners_dilemma(rounds=10)", max_steps=3, seat=0)
    env.reset(options={"state": play(env.game, *["cooperate"] * 12)})
    assert env.step(0)[1:4] == (0, False, True)


def test_sb3_requests_for_single_environments_are_refused():
    env = sb3_env("kuhn_poker", 2)
    env.set_options([{"state": play("kuhn_poker")}, {}])
    for call in (env.reset, lambda: env.env_method("reset", indices=[0]), lambda: env.set_attr("reward_scale", 0)):
        with pytest.raises(SpecError, match="one batch"):
            call()
