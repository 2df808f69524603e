import copy
import dataclasses
import pickle
import random

import numpy as np
import pytest
from pettingzoo.utils.conversions import aec_to_parallel

from examples.custom_game import Race, RaceState
from gamelab.envs import (
    CHANCE,
    TERMINAL,
    IllegalAction,
    ResetNeeded,
    SnapshotError,
    SpecError,
    State,
    aec_env,
    batch_env,
    load_game,
    parallel_env,
)
from gamelab.wrappers import gym_env
from tests.support import FAMILIES, THREE_PLAYERS, legal, over, play


def arrays(step):
    names = "observation", "action_mask", "player", "rewards", "terminated", "truncated", "final_observation"
    return [getattr(step, name).tobytes() for name in names]


def rollout(batch, steps=40):
    return [arrays(batch.step(batch.random_actions())) for _ in range(steps)]


def finish(env, rng):
    """Play an AEC episode out, and return each agent's total reward."""
    totals = dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        for other in env.agents:
            assert env.observe(other)["action_mask"].any() == (other == agent and not (terminated or truncated))
        env.step(None if terminated or truncated else legal(seen["action_mask"], rng))
    return list(totals.values())


@over([*FAMILIES, "holdem(stack=[30,1000])"])
def test_aec_rewards_add_up_to_the_returns_and_only_the_actor_has_a_mask(spec):
    env, rng = aec_env(spec, seed=0), random.Random(0)
    for _ in range(5):
        env.reset()
        assert finish(env, rng) == env.game_state().returns()
        assert env.game_state().is_terminal()


@over(FAMILIES)
def test_an_aec_snapshot_or_copy_has_the_same_future_at_every_ply(spec):
    env, other, rng = aec_env(spec, max_steps=25), aec_env(spec, max_steps=25), random.Random(0)
    env.reset(seed=3)
    for _ in env.agent_iter():
        other.restore_state(pickle.loads(pickle.dumps(env.clone_state())))
        futures = []
        for twin in (other, copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
            assert (twin.agent_selection, twin.rewards, twin.last(False)) == (
                env.agent_selection,
                env.rewards,
                env.last(False),
            )
            totals = finish(twin, random.Random(1)), twin.game_state().history()
            twin.reset()
            futures.append((totals, twin.game_state().history()))
        assert futures[0] == futures[1] == futures[2]
        seen, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else legal(seen["action_mask"], rng))


def test_restoring_with_a_seed_keeps_the_position_and_changes_the_future():
    env = aec_env("holdem")
    env.reset(seed=0)
    snapshot, position, flops = env.clone_state(), str(env.game_state()), []
    for seed in (None, None, 1, 1, 2):
        env.restore_state(snapshot, seed=seed)
        assert str(env.game_state()) == position
        env.step(1)
        env.step(1)
        flops.append(env.game_state().view(0)["board"])
    assert flops[0] == flops[1] != flops[2] == flops[3] != flops[4]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: batch_env("chess", 4), "snapshot's game is 'chess"),
        (lambda: batch_env("holdem(stack=500)", 4), "snapshot's game"),
        (lambda: batch_env("holdem", 5), "snapshot's size is 5, but this environment's is 4"),
        (lambda: aec_env("holdem"), "snapshot's environment is 'aec_env'"),
    ],
)
def test_a_foreign_or_damaged_snapshot_is_refused_and_changes_nothing(other, message):
    batch, foreign = batch_env("holdem", 4, seed=0), other()
    batch.reset()
    foreign.reset()
    own = batch.clone_state()
    damaged = dataclasses.replace(own, actions=bytes(len(own.actions)))
    for snapshot, words in [
        (foreign.clone_state(), message),
        ({}, "needs what clone_state"),
        (damaged, "illegal action"),
    ]:
        with pytest.raises(SnapshotError, match=words):
            batch.restore_state(snapshot)
        assert batch.clone_state() == own


@over(FAMILIES)
def test_a_seed_gives_the_same_episodes_at_any_thread_count_or_batch_size(spec):
    runs = []
    for count, threads in [(9, 1), (9, 2), (9, 4), (1, 1)]:
        batch = batch_env(spec, count, seed=7, threads=threads)
        batch.reset()
        runs.append((rollout(batch), batch.game_state(0).history()))
        batch.close()
    assert runs[0] == runs[1] == runs[2] and runs[0][1] == runs[3][1]


def test_threads_draw_the_same_actions_for_a_large_batch():
    batches = [batch_env("connect_four", 5000, seed=7, threads=threads) for threads in (1, 3)]
    for batch in batches:
        batch.reset()
    assert np.array_equal(*(batch.random_actions() for batch in batches))


def test_unseeded_batches_differ():
    first, second = (batch_env("holdem", 8).reset().observation for _ in range(2))
    assert not np.array_equal(first, second)


@over(FAMILIES)
def test_a_batch_step_agrees_with_the_tree_api_and_restarts_finished_games(spec):
    batch, finished = batch_env(spec, 4, seed=1, max_steps=30), 0
    batch.reset()
    totals = np.zeros((4, batch.game.num_players()))
    for _ in range(70):
        step = batch.step(batch.random_actions())
        totals += step.rewards
        for index in range(4):
            if step.terminated[index] or step.truncated[index]:
                state = batch.game.new_initial_state()
                for action in batch.tables.episode(index, previous=True).actions:
                    state.submit(action)
                assert (state.is_terminal(), state.returns()) == (step.terminated[index], totals[index].tolist())
                for seat, final in enumerate(step.final_observation[index]):
                    assert np.array_equal(final, state.observation_array(seat))
                totals[index], finished = 0, finished + 1
            else:
                assert not step.final_observation[index].any()
            assert step.player[index] == batch.game_state(index).actors()[0]
    assert finished >= 8


def test_returned_arrays_belong_to_the_caller_unless_it_passes_copy_false():
    for copying in (True, False):
        batch = batch_env("holdem", 16, seed=0, copy=copying)
        step = batch.reset()
        before = step.observation.copy()
        rollout(batch, 3)
        assert np.array_equal(step.observation, before) == copying


@pytest.mark.parametrize(
    "actions",
    [[0, 0], [1, 1, 6], [1, -1, 1], [1.0, 1.0, 1.0], [[1], [1], [1]], [True] * 3, None, [1, [1], 1], [2**70] * 3],
)
def test_a_batch_refuses_actions_outside_the_space(actions):
    batch = batch_env("holdem", 3, seed=0)
    with pytest.raises(ResetNeeded):
        batch.step([1, 1, 1])
    batch.reset()
    before = batch.clone_state()
    with pytest.raises(IllegalAction, match=r"3 integer actions|outside the action space, the integers from 0 to 5"):
        batch.step(actions)
    assert batch.clone_state() == before
    batch.step(np.ones(6, np.uint8)[::2])


@pytest.mark.parametrize("action", [-1, 6, 2**70, 1.0, "call", None, True])
def test_single_environments_refuse_actions_outside_the_space(action):
    aec, parallel = aec_env("holdem"), parallel_env("holdem")
    for env, step in [(aec, lambda: aec.step(action)), (parallel, lambda: parallel.step({"player_1": action}))]:
        env.reset(seed=0)
        before = env.clone_state()
        with pytest.raises(IllegalAction, match="outside the action space"):
            step()
        assert env.clone_state() == before


def test_a_masked_action_forfeits_at_the_minimum_utility():
    env = aec_env("holdem(stack=[900,20000])")
    env.reset(seed=0)
    env.step(1)
    env.step(0)  # there is no bet to fold to
    assert env.rewards == {"player_0": -900, "player_1": 900} and all(env.terminations.values())
    assert env.infos["player_0"] == {"terminal_reason": "illegal_action", "illegal_action": True}
    assert not env.infos["player_1"]["illegal_action"]


def test_after_a_forfeit_the_others_keep_their_earnings_or_share_a_constant_sum():
    env = parallel_env(THREE_PLAYERS)
    env.reset()
    earned = env.step(dict.fromkeys(env.agents, 1))[1]
    last = env.step({"player_0": 2, "player_1": 2, "player_2": 2})[1]  # masked for seats 0 and 2
    assert [earned[agent] + last[agent] for agent in last] == [-10.5, earned["player_1"], -10.5]
    batch = batch_env("matrix(payoffs=[[[2,8],[6,4]]],rounds=2)", 1)
    batch.reset()
    step = batch.step([1])
    assert (step.rewards.tolist(), step.illegal.tolist(), step.terminated.tolist()) == ([[4, 16]], [True], [True])


def test_on_illegal_raise_changes_nothing():
    batch, env = batch_env("chess", 2, on_illegal="raise"), parallel_env(THREE_PLAYERS, on_illegal="raise")
    for face, actions, message in [
        (batch, [2426, 0], "In environment 1: Action 0 is not legal.*e4"),
        (env, {"player_0": 0, "player_1": 0, "player_2": 2}, "for seat 2"),
    ]:
        face.reset()
        before = face.clone_state()
        with pytest.raises(IllegalAction, match=message):
            face.step(actions)
        assert face.clone_state() == before


def test_a_limit_is_a_truncation():
    env = parallel_env("prisoners_dilemma(rounds=9)", max_steps=2)
    env.reset()
    env.step(dict.fromkeys(env.agents, 0))
    _, rewards, terminated, truncated, infos = env.step(dict.fromkeys(env.agents, 0))
    assert (rewards["player_0"], terminated["player_0"], truncated["player_0"]) == (3, False, True)
    assert infos["player_0"]["terminal_reason"] == "step_limit"
    with pytest.raises(ResetNeeded):
        env.step({})


def test_a_parallel_env_reads_only_the_actors_action():
    env = parallel_env("chess")
    env.reset(options={"state": play("chess", "f3", "e5", "g4")})
    mate = env.game_state().move_to_action("d8h4")
    assert env.step({"player_0": "ignored", "player_1": mate})[1] == {"player_0": -1, "player_1": 1}


@over(FAMILIES)
def test_rendering(spec, capsys):
    frames = {}
    for mode in ("ansi", "rgb_array", "human"):
        env = aec_env(spec, render_mode=mode)
        env.reset(seed=0)
        first = env.render()
        finish(env, random.Random(0))
        frames[mode] = first, env.render()
    assert frames["ansi"][0] != frames["ansi"][1] and frames["ansi"][1] in capsys.readouterr().out
    assert {(frame.shape, frame.dtype.name) for frame in frames["rgb_array"]} == {((480, 480, 3), "uint8")}
    assert not np.array_equal(*frames["rgb_array"])


@pytest.mark.parametrize(
    "options", [{"seed": -1}, {"seed": 1.5}, {"threads": 0}, {"on_illegal": "ignore"}, {"max_steps": 0}, {"sed": 1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(SpecError, match=next(iter(options))):
        batch_env("kuhn_poker", 2, **options)


def test_an_oversized_batch_is_refused():
    with pytest.raises(SpecError, match="the limit is 16 GiB"):
        batch_env("chess", 10_000_000)


def test_a_forfeit_never_beats_legal_play_that_a_step_limit_cuts_short():
    for max_steps, expected in [(None, 100), (10, 0)]:
        batch = batch_env("matrix(payoffs=[[[3,3],[1,5]]],rounds=100)", 1, max_steps=max_steps)
        batch.reset()
        assert batch.step([1]).rewards[0, 0] == expected


def test_a_python_game_may_roll_more_dice_than_it_has_decisions():
    class Dice(RaceState):
        def current_player(self):
            return CHANCE if len(self.history()) < 50 else 0 if len(self.history()) == 50 else TERMINAL

    class Roll(Race):
        def new_initial_state(self):
            return Dice(self)

    env = aec_env(Roll(goal=1))
    env.reset()
    assert len(env.game_state().history()) == 50


def test_a_mistyped_option_gets_a_suggestion():
    with pytest.raises(SpecError, match="Did you mean 'render_mode'.*stack"):
        aec_env("holdem", rendermode="ansi")


def test_pettingzoo_can_convert_a_simultaneous_game():
    env = aec_to_parallel(aec_env("prisoners_dilemma(rounds=3)"))
    env.reset()
    assert env.step({"player_0": 1, "player_1": 0})[1] == {"player_0": 5, "player_1": 0}


def test_an_observation_made_during_the_step_is_handed_out_once_and_never_goes_stale():
    env = aec_env("kuhn_poker", seed=0)
    env.reset()
    start, opening = env.clone_state(), env.last()[0]["observation"]
    env.step(1)
    env.observe("player_1")["observation"][:] = 9
    assert np.array_equal(env.last()[0]["observation"], env.game_state().observation_array(1))
    env.restore_state(start)
    env.step(0)
    env.restore_state(start)
    assert np.array_equal(env.last()[0]["observation"], opening)


def test_games_that_share_their_rules_may_shape_their_observations_apart():
    class Planes(type(load_game("kuhn_poker"))):
        def observation_tensor_shape(self):
            return [1, 1, *super().observation_tensor_shape()]

    flat, planes = aec_env("kuhn_poker", seed=0), aec_env(Planes(), seed=0)
    flat.reset(), planes.reset()
    assert planes.last()[0]["observation"].tolist() == [[flat.last()[0]["observation"].tolist()]]


def test_reused_outputs_without_masks_survive_pickling():
    """An empty array comes back with other strides."""
    env = batch_env("pendulum", 1024, seed=0, copy=False)
    env.reset()
    twin, actions = pickle.loads(pickle.dumps(env)), env.random_actions()
    np.testing.assert_array_equal(twin.step(actions).observation, env.step(actions).observation)


class ByeState(State):
    """Chance pays seat 0 and sends it home. Then seat 1 moves twice."""

    def current_player(self):
        return [CHANCE, 1, 1, TERMINAL][len(self._history)]

    def chance_outcomes(self):
        return [(0, 1.0)]

    def _legal_actions(self, seat):
        return [0]

    def _apply_action(self, action):
        pass

    def has_left(self, seat):
        return seat == 0 and bool(self._history)

    def returns(self):
        return [float(bool(self._history)), 0.0]

    def _observation_tensor(self, seat):
        return [1]

    def __str__(self):
        return self.history_str()


class Bye(Race):
    players_leave = True

    def new_initial_state(self):
        return ByeState(self)

    def observation_tensor_shape(self):
        return [1]


def test_a_seat_that_is_out_before_the_first_decision_is_paid_in_every_face_and_every_copy():
    def both(env):
        env.reset(seed=0)
        return copy.deepcopy(env), env

    for env in both(parallel_env(Bye())):
        _, rewards, terminations, *_ = env.step({"player_1": 0})
        assert (rewards["player_0"], terminations["player_0"], env.agents) == (1, True, ["player_1"])
    for env in both(aec_env(Bye())):
        env.restore_state(env.clone_state())
        env.step(0)
        assert (env.agent_selection, *env.last()[1:3]) == ("player_0", 1, True)
    for env in both(gym_env(Bye(), seat=0)):
        _, reward, _, _, info = env.step(int(env.action_masks().argmax()))
        assert (reward, info["terminal_reason"]) == (1, "left_the_game")
