import itertools
import json

import numpy as np
import pytest

from gamelab.envs import Utility, load_game, parallel_env
from gamelab.envs.games.matrix import rules
from tests.support import play


def test_kuhn_has_twelve_decision_observations_and_the_known_value():
    betting = {
        "0": 0,
        "1": 0,
        "2": 0,
        "0pb": 0,
        "1pb": 1 / 3,
        "2pb": 1,
        "0p": 1 / 3,
        "1p": 0,
        "2p": 1,
        "0b": 0,
        "1b": 1 / 3,
        "2b": 1,
    }
    observations = set()

    def value(state):
        if state.is_terminal():
            return state.returns()[0]
        if state.is_chance_node():
            return sum(p * value(state.child(card)) for card, p in state.chance_outcomes())
        observations.add(tuple(state.observation_tensor()))
        bet = betting[state.information_state_string()]
        return (1 - bet) * value(state.child(0)) + bet * value(state.child(1))

    assert value(play("kuhn_poker")) == pytest.approx(-1 / 18)
    assert len(observations) == 12


def test_a_kuhn_fold_shows_no_card():
    folded, called = (play("kuhn_poker", "Deal:0", "Deal:2", "bet", last) for last in ("pass", "bet"))
    assert (folded.view(0)["shown"], folded.position(0), folded.returns()) == ([None, None], "0 ? bp", [1, -1])
    assert (called.view(0)["shown"], called.position(0), called.returns()) == (["J", "K"], "0 2 bb", [-2, 2])


def test_the_starters():
    moves = itertools.product(["cooperate", "defect"], repeat=2)
    assert [play("prisoners_dilemma", *pair).returns() for pair in moves] == [[3, 3], [0, 5], [5, 0], [1, 1]]
    assert play("rock_paper_scissors", "rock", "scissors").returns() == [1, -1]


@pytest.mark.parametrize("shape", [(2, 2), (1, 4), (3, 2, 4), (2,) * 6])
def test_any_table_pays_its_entries_round_by_round(shape):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(*shape, len(shape)))
    game = load_game("matrix", payoffs=table, rounds=20)
    state, env, total = load_game(str(game)).new_initial_state(), parallel_env(game), np.zeros(len(shape))
    env.reset()
    for _ in range(20):
        joint = tuple(rng.integers(shape))
        for action in joint:
            assert state.returns() == total.tolist()  # only completed rounds pay
            state.submit(action)
        total += table[joint]
        rewards = env.step(dict(zip(env.agents, joint, strict=True)))[1]
        assert state.rewards() == list(rewards.values()) == table[joint].tolist()
    assert state.is_terminal() and not env.agents


def test_the_utility_type_comes_from_the_table():
    tables = [[[[1, -1], [0.1, -0.1]]], [[[0.1, 0.2], [0.3, 0]]], [[[1, 1], [2, 2]]], [[[1, 0], [2, 2]]]]
    kinds = [load_game("matrix", payoffs=table).get_type().utility for table in tables]
    assert kinds == [Utility.ZERO_SUM, Utility.CONSTANT_SUM, Utility.IDENTICAL, Utility.GENERAL_SUM]


def test_a_view_stays_small_in_a_long_game():
    state = play("prisoners_dilemma(rounds=2000)", *["cooperate", "defect"] * 1000)
    assert len(json.dumps(state.view(0))) < 500 and len(str(state)) < 100
    assert state.view(0)["totals"] == [0, 5000]


def test_resampling_a_row_redraws_only_the_others_submissions():
    game = load_game("matrix", payoffs=np.zeros((3, 3, 3, 3)))
    row, params, cells = game.new_initial_state()._row, game._params, set()
    for action in (2, 1):
        game._apply(row, params, 3, action)
    for key in range(40):
        game._kernels.resample(row, params, 1, key)
        cells.add(tuple(rules.action_in(params, row[rules.CELL], seat) for seat in range(2)))
    assert cells == {(0, 1), (1, 1), (2, 1)}


@pytest.mark.parametrize(
    ("spec", "first", "second"),
    [
        ("chess", "Nf3 Nf6 Nc3 Nc6", "Nc3 Nc6 Nf3 Nf6"),
        ("prisoners_dilemma(rounds=3)", "defect defect cooperate defect", "cooperate defect cooperate defect"),
    ],
)
def test_the_information_state_tensor_recalls_what_the_observation_forgets(spec, first, second):
    one, other = play(spec, *first.split()), play(spec, *second.split())
    assert one.observation_tensor(0) == other.observation_tensor(0)
    assert one.information_state_tensor(0) != other.information_state_tensor(0)
