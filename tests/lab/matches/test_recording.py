import copy
import random

import gymnasium
import numpy as np
import pytest

from gamelab.envs import Policy, SpecError, aec_env, batch_env, parallel_env
from gamelab.lab import StorageError
from gamelab.lab.matches.store import Queries
from gamelab.wrappers import gym_env, sb3_env, vector_env
from tests.lab.matches.helpers import content, counting
from tests.support import FAMILIES, NO_DECISIONS, legal, over

OPTIONS = {"seed": 0, "max_steps": 20}


def stored(lab):
    return [lab.replay(match.id) for match in reversed(lab.matches(origin="recorded"))]


@over([*FAMILIES, NO_DECISIONS[0]])
def test_single_environments_store_each_episode(lab, spec):
    rng, ends = random.Random(0), []
    aec, parallel, gym = (lab.record(make(spec, **OPTIONS)) for make in (aec_env, parallel_env, gym_env))
    for _ in range(3):
        aec.reset()
        for _ in aec.agent_iter():
            seen, _, terminated, truncated, _ = aec.last()
            aec.step(None if terminated or truncated else legal(seen["action_mask"], rng))
        seen, _ = parallel.reset()
        while parallel.agents:
            masks = {agent: each["action_mask"] for agent, each in seen.items()}
            seen, *_ = parallel.step({agent: legal(mask, rng) for agent, mask in masks.items() if mask.any()})
        gym.reset()
        while gym.action_masks().any():
            gym.step(legal(gym.action_masks(), rng))
        ends += (env.game_state() for env in (aec, parallel, gym))
    expected = [(str(s), s.returns(), s.terminal_reason() or "step_limit") for s in ends]
    assert [(match.position, match.returns, match.reason) for match in stored(lab)] == expected


@over([*FAMILIES, NO_DECISIONS[0]])
@pytest.mark.parametrize("make", [batch_env, vector_env, sb3_env])
def test_vector_environments_store_each_episode_with_its_returns(lab, spec, make):
    env, rng, totals, ends = lab.record(make(spec, 3, **OPTIONS)), random.Random(0), np.zeros(3), []
    env.reset()
    for _ in range(45):
        if make is batch_env:
            step = env.step(env.random_actions())
            rewards, over_ = step.rewards[:, 0], step.terminated | step.truncated
        else:
            result = env.step(np.array([legal(mask, rng) for mask in env.action_masks()]))
            rewards, over_ = result[1], result[2] if make is sb3_env else result[2] | result[3]
        totals += rewards
        ends += ((index, totals[index]) for index in np.flatnonzero(over_))
        totals[over_] = 0
    assert len(ends) >= 6
    assert [(m.origin["environment"], m.returns[m.seats.index("agent")]) for m in stored(lab)] == ends


def test_one_in_n_does_not_follow_the_seat_rotation(lab):
    env = lab.record(gymnasium.wrappers.RecordEpisodeStatistics(gym_env("prisoners_dilemma", seed=0)), every=4)
    for _ in range(80):
        env.reset()
        env.step(0)
    assert [match.origin["episode"] // 4 for match in stored(lab)] == list(range(20))
    assert {match.seats.index("agent") for match in stored(lab)} == {0, 1}


def test_a_forfeit_is_a_failed_match_and_a_copy_does_not_record(lab):
    env = lab.record(aec_env("chess"))
    env.reset()
    for each in (copy.deepcopy(env), env):
        each.step(0)
    (match,) = stored(lab)
    assert (match.status, match.returns, match.outcome) == (
        "failed",
        [0, 0],
        {"reason": "illegal_action", "returns": [-1, 1]},
    )
    with pytest.raises(SpecError, match="one of gamelab's environments"):
        lab.record(gymnasium.make("CartPole-v1"))


def test_a_recorded_episode_keeps_its_opponents_memory_and_streams_so_a_branch_repeats_it(lab):
    env = lab.record(vector_env("holdem(stack=100000)", 2, opponent=counting, seed=0))
    env.reset()
    for _ in range(25):
        env.step([1, 1])
    long = [match for match in stored(lab) if match.at > 3]
    assert len(long) > 3
    for match in long:
        branch = lab.branch(match.id, revision=match.revision, at=3)
        while branch.status == "ready":
            if branch.seats[branch.actors[0]] == "agent":
                branch = lab.act(branch.id, seat=branch.actors[0], action="call", revision=branch.revision)
            else:
                branch = lab.step(branch.id, revision=branch.revision)
        assert content(branch) == content(match)


def test_episodes_that_could_not_be_stored_go_with_the_next_step(lab, monkeypatch):
    def full(*arguments):
        raise StorageError("full")

    env = lab.record(batch_env("holdem", 3, seed=0))
    env.reset()
    with monkeypatch.context() as patch, pytest.raises(StorageError):
        patch.setattr(Queries, "add_attempt", full)
        env.step([0, 0, 0])
    env.step([1, 1, 1])
    assert [match.reason for match in stored(lab)] == ["fold"] * 3
    with pytest.raises(SpecError, match="already recording"):
        lab.record(env)


def test_a_restored_episode_keeps_its_opponents_memories_and_a_network_its_probabilities(lab):
    mixed = Policy(lambda observations, masks: np.tile([0.25, 0.75], (len(masks), 1)))
    for opponent in (counting, mixed):
        env = lab.record(gym_env("prisoners_dilemma(rounds=3)", opponent=opponent, seat=0))
        env.reset()
        env.step(0)
        if opponent is counting:
            snapshot = env.clone_state()
            env.reset()
            env.restore_state(snapshot)
        env.step(0)
        env.step(0)
    first, second = (match.decisions[1::2] for match in stored(lab))
    assert [decision.memory for decision in first] == [1, 2, 3]
    assert [decision.weights for decision in second] == [{"cooperate": 0.25, "defect": 0.75}] * 3


def test_a_limit_that_the_recording_cannot_see_is_pointed_out(lab):
    with pytest.warns(RuntimeWarning, match="max_steps instead"):
        lab.record(gymnasium.make("gamelab/kuhn_poker-v0", max_episode_steps=1))
