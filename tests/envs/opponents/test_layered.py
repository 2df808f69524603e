"""Noise and mixtures."""

import json
from collections import Counter

import numpy as np
import pytest

from gamelab.envs import Decision, PlayerError, SpecError, load_opponent
from gamelab.lab import Lab, SeatRefused, evaluate
from gamelab.wrappers import gym_env, vector_env
from tests.support import play

DILEMMA = "prisoners_dilemma(rounds=6)"


def cooperate(view, legal_moves, memory, limits):
    return "cooperate"


def defect(view, legal_moves, memory, limits):
    return "defect"


def count(view, legal_moves, memory, limits):
    assert (memory or 0) == view["round"]
    return "defect", (memory or 0) + 1


def fail(view, legal_moves, memory, limits):
    raise RuntimeError("no move")


def payoffs(opponent, tables=4000):
    """[round, table] what always cooperating earns: 3 against a cooperator and 0 against a defector."""
    env = vector_env(DILEMMA, tables, opponent=opponent, seed=1)
    env.reset()
    return np.array([env.step(np.zeros(tables, int))[1] for _ in range(6)])


def test_noise_replaces_that_share_of_moves_independently():
    defections = payoffs("tit_for_tat(epsilon=0.2)") == 0
    assert defections.mean() == pytest.approx(0.1, abs=0.006)
    assert (defections[0] & defections[1]).mean() == pytest.approx(0.01, abs=0.005)
    assert (payoffs("tit_for_tat(epsilon=0)") == 3).all()


def test_noise_keeps_memory_moving_blends_weights_and_hides_no_failure():
    assert evaluate(DILEMMA, load_opponent(count, DILEMMA, epsilon=0.5), pairs=20, seed=0).failed == 0
    assert evaluate(DILEMMA, load_opponent(fail, DILEMMA, epsilon=1), pairs=20, seed=0).failed == 40
    mixed = load_opponent(lambda *_: {"cooperate": 1}, DILEMMA, epsilon=0.2)
    assert mixed.choose(play(DILEMMA), 0).weights == pytest.approx({"cooperate": 0.9, "defect": 0.1})


def test_a_mixture_draws_by_weight_once_for_each_episode():
    earned = payoffs(load_opponent("mixture", DILEMMA, players=[cooperate, count, fail], weights=[3, 1, 0]))
    assert (earned == earned[0]).all() and (earned[0] == 3).mean() == pytest.approx(0.75, abs=0.025)


def test_nested_layers_draw_independently():
    inner = load_opponent("mixture", DILEMMA, players=[cooperate, defect])
    outer = load_opponent("mixture", DILEMMA, players=[inner, cooperate])
    moves = Counter(outer.choose(play(DILEMMA), seed).action for seed in range(2000))
    assert moves["defect"] == pytest.approx(500, abs=70)


def test_a_fresh_future_keeps_the_player_that_was_drawn():
    env = gym_env(DILEMMA, opponent=load_opponent("mixture", DILEMMA, players=[cooperate, defect]))
    env.reset(seed=0)
    first, snapshot = env.step(0)[1], env.clone_state()
    for seed in range(20):
        env.restore_state(snapshot, seed=seed)
        assert env.step(0)[1] == first


def test_a_batch_plays_the_player_in_its_memory_through_restarts_and_restores():
    env = vector_env(DILEMMA, 64, opponent="mixture(players=[always_cooperate,always_defect])", seed=0)
    env.reset()
    earned = np.array([env.step(np.zeros(64, int))[1] for _ in range(7 * 3)]).reshape(3, 7, 64)[:, :6]
    assert (earned == earned[:, :1]).all() and (earned[0] != earned[1]).any() and (earned[1] != earned[2]).any()

    env.reset(seed=1)
    first, snapshot = env.step(np.zeros(64, int))[1], env.clone_state()
    env.reset(seed=2)  # the same episode numbers, with other draws
    assert (env.step(np.zeros(64, int))[1] != first).any()
    env.restore_state(snapshot, seed=3)
    assert (env.step(np.zeros(64, int))[1] == first).all()


def test_a_recorded_episode_keeps_the_draw(tmp_path):
    with Lab(tmp_path / "lab.db") as lab:
        env = lab.record(gym_env(DILEMMA, opponent="mixture(players=[random,tit_for_tat(epsilon=0.5)])", seat=0))
        env.reset(seed=0)
        for _ in range(6):
            env.step(0)
        memories = {json.dumps(each.memory) for each in lab.inspect(1).decisions if each.seat == 1}
        assert memories in ({'{"player": 0}'}, {'{"player": 1}'})


def test_specs_load_again():
    for spec in ("equity(epsilon=0.25)", "mixture(players=[call,'equity(epsilon=.1)'],weights=[1,2],epsilon=0.5)"):
        player = load_opponent(spec, "holdem")
        assert player.has_spec() and player.trusted and str(load_opponent(str(player), "holdem")) == str(player)
    assert not load_opponent(defect, DILEMMA, epsilon=0.1).has_spec()


def test_a_stored_mixture_is_trusted_no_more_than_its_players(tmp_path, monkeypatch):
    seats = [f"mixture(players=[mixture(players=[python(target={__name__}:defect)])],epsilon=0.1)", "random"]
    with Lab(tmp_path / "lab.db") as lab:
        foreign, plain = lab.create(DILEMMA, seats), lab.create(DILEMMA, ["mixture(players=[random])", "random"])
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "someone else"))
    with Lab(tmp_path / "lab.db") as lab:
        assert lab.run(plain.id, revision=plain.revision).status == "completed"
        with pytest.raises(SeatRefused, match="runs code"):
            lab.run(foreign.id, revision=foreign.revision)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("random(epsilon=1.5)", "epsilon must be a number from 0 to 1"),
        ("mixture", "needs the parameter 'players'"),
        ("mixture(players=[])", "from 1 to 1,000 players"),
        ("mixture(players=[random],weights=[1,2])", "needs 1 weights"),
        ("mixture(players=[random],weights=[0])", "not all zero"),
        ("mixture(players=[random],weights=[-1])", "must be a number from 0"),
        ("mixture(players=[3])", "A player is a spec string"),
        ("mixture(players=[call])", "call plays holdem"),
    ],
)
def test_bad_parameters_are_named(spec, message):
    with pytest.raises(SpecError, match=message):
        load_opponent(spec, DILEMMA)


def test_a_mixture_refuses_a_memory_that_is_not_its_own():
    player = load_opponent("mixture(players=[tit_for_tat])", DILEMMA)
    assert player.choose(play(DILEMMA), memory={"player": 0}) == Decision("cooperate", memory={"player": 0})
    with pytest.raises(PlayerError, match="not its own"):
        player.choose(play(DILEMMA), memory={"player": 1})
