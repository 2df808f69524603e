import copy
import dataclasses
import pickle
from collections import Counter

import numpy as np
import pytest
from sb3_contrib import MaskablePPO

from gamelab.envs import Policy, SnapshotError, SpecError, load_opponent
from gamelab.lab import Lab, evaluate
from gamelab.wrappers import Pool, gym_env, sb3_env, vector_env
from tests.support import play

RPS, DILEMMA = "rock_paper_scissors(rounds=1)", "prisoners_dilemma(rounds=4)"
ROCK, PAPER, SCISSORS = range(3)


def always(action, calls=None):
    def network(observations, masks):
        if calls is not None:
            calls.append((action, len(masks)))
        return np.full(len(masks), action)

    return Policy(network)


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


def run(env, steps):
    """What a learner that takes the last legal action sees and is paid."""
    seen = []
    for _ in range(steps):
        masks = np.atleast_2d(env.action_masks())
        actions = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        observations, rewards, over, *_ = env.step(actions if hasattr(env, "num_envs") else actions.item())
        seen.append((observations.tolist(), np.asarray(rewards).tolist()))
        if over is True:
            env.reset()
    return seen


def test_members_are_met_as_often_as_their_priorities_say():
    pool = Pool(RPS, [always(SCISSORS), always(ROCK), always(PAPER)])
    env = sb3_env(RPS, 16, opponent=pool, seed=0)
    env.reset()
    for _ in range(400):
        env.step(np.full(16, ROCK))
    paid = Counter(np.concatenate([env.step(np.full(16, ROCK))[1] for _ in range(1000)]).tolist())
    beaten, even, better = pool.standings()
    assert [beaten.score, even.score, better.score] == pytest.approx([1, 0.5, 0], abs=0.04)
    assert sum(each.episodes for each in pool.standings()) == 1400 * 16
    expected = np.array([0.01, 0.26, 1.01]) / 1.28
    assert [beaten.probability, even.probability, better.probability] == pytest.approx(expected, abs=0.005)
    assert [paid[reward] / 16_000 for reward in (1, 0, -1)] == pytest.approx(expected, abs=0.02)


def test_a_member_plays_its_whole_episode_even_if_it_is_dropped():
    pool = Pool(DILEMMA, ["always_cooperate"], size=1)
    env = sb3_env(DILEMMA, 32, opponent=pool, seed=0)
    env.reset()
    rewards = []
    for step in range(40):
        pool.add("always_defect" if step % 3 else "always_cooperate")
        rewards.append(env.step(np.zeros(32, int))[1])
    episodes = np.array(rewards).reshape(10, 4, 32)
    assert (episodes == episodes[:, :1]).all() and set(episodes.flat) == {0, 3}
    assert len(pool.standings()) == 2


def test_a_full_pool_drops_its_easiest_added_member():
    pool = Pool(RPS, [always(SCISSORS)], size=2)
    pool.add(always(PAPER), "hard")
    pool.add(always(SCISSORS), "easy")
    env = sb3_env(RPS, 64, opponent=pool, seed=0)
    env.reset()
    env.step(np.full(64, ROCK))
    pool.add("random")
    assert [each.name for each in pool.standings()][1:] == ["hard", "random"]


def test_a_large_pool_takes_few_calls_per_ply_and_still_uses_everyone():
    calls = []
    pool = Pool(RPS, [always(ROCK, calls) for _ in range(40)])
    env = sb3_env(RPS, 64, opponent=pool, seed=0, seat=0)
    env.reset()
    for _ in range(600):
        calls.clear()
        env.step(np.full(64, ROCK))
        assert len(calls) <= 4 and sum(rows for _, rows in calls) == 64
    assert all(each.episodes for each in pool.standings())


def test_an_episode_that_is_cut_off_is_no_result():
    pool = Pool(DILEMMA)
    env = vector_env(DILEMMA, 4, opponent=pool, max_steps=2, seed=0)
    env.reset()
    run(env, 9)
    assert pool.standings()[0].episodes == 0


@pytest.mark.parametrize(
    "make", [gym_env, lambda game, **options: vector_env(game, 8, **options), lambda game, **o: sb3_env(game, 8, **o)]
)
def test_snapshots_and_copies_have_the_same_future_whatever_became_of_the_pool(make):
    def new():
        pool = Pool("holdem", ["random", "call"], size=1)
        return pool, make("holdem", opponent=pool, seed=0)

    pool, env = new()
    pool.add(Policy(uniform))
    env.reset()
    run(env, 20)
    pool.add("mixture(players=[call,random])")
    for _ in range(4):
        snapshot, twin = env.clone_state(), copy.deepcopy(env)
        future, standings = run(env, 25), pool.standings()
        assert run(twin, 25) == future
        pool.add("random")
        for each_pool, each in (new(), (pool, env)):
            each.restore_state(pickle.loads(pickle.dumps(snapshot)))
            assert run(each, 25) == future and each_pool.standings() == standings


def test_a_snapshot_that_does_not_fit_changes_nothing():
    pool = Pool("kuhn_poker")
    env = sb3_env("kuhn_poker", 4, opponent=pool, seed=0)
    env.reset()
    early = env.clone_state()
    run(env, 5)
    before = env.clone_state()
    with pytest.raises(SnapshotError, match="damaged"):
        env.restore_state(dataclasses.replace(early, pool_notes="{}"))
    assert env.clone_state() == before
    with pytest.raises(SnapshotError, match="environment"):
        sb3_env("kuhn_poker", 4, opponent=Pool("kuhn_poker", ["random", "random"])).restore_state(early)


def test_a_model_is_frozen_as_it_joins():
    pool, state = Pool("kuhn_poker"), play("kuhn_poker", "Deal:0", "Deal:1")
    env = sb3_env("kuhn_poker", 8, opponent=pool)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=64, learning_rate=0.05, seed=0).learn(64)
    then = load_opponent(model, "kuhn_poker").choose(state).weights
    pool.add(model)
    model.learn(128)
    assert pickle.loads(pickle.dumps(pool)).members[-1].player.choose(state).weights == then
    assert load_opponent(model, "kuhn_poker").choose(state).weights != then


def test_episodes_against_a_pool_are_recorded(tmp_path):
    pool = Pool("kuhn_poker", ["random", Policy(uniform)])
    with Lab(tmp_path / "lab.db") as lab:
        env = lab.record(sb3_env("kuhn_poker", 4, opponent=pool, seed=0))
        env.reset()
        run(env, 4)
        assert len(lab.matches()) == sum(each.episodes for each in pool.standings()) > 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Pool("kuhn_poker", []), "a list of 1 to"),
        (lambda: Pool("kuhn_poker", "random"), "a list of 1 to"),
        (lambda: Pool("kuhn_poker", size=0), "size"),
        (lambda: Pool("cartpole"), "one player"),
        (lambda: gym_env("holdem", opponent=Pool("kuhn_poker")), "was made for"),
        (lambda: evaluate("kuhn_poker", "random", Pool("kuhn_poker")), "one opponent of an environment"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(SpecError, match=message):
        call()
