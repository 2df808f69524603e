"""Leduc poker, and Kuhn poker with more than two seats."""

import collections
import json

import pyspiel
import pytest

from gamelab.envs import SpecError, check_game, load_game
from gamelab.lab import expected_returns, exploitability, solve
from tests.envs.solvers.oracle import random_table
from tests.support import over, play

from .oracle import check_published, every_position, random_games

SMALL = ["kuhn_poker(players=2)", "kuhn_poker(players=3)", "leduc_poker"]
SMALL += ["leduc_poker(suit_isomorphism=true,starting_player=1)"]
LARGE = [
    "kuhn_poker(players=4)",
    "kuhn_poker(players=10)",
    "leduc_poker(players=3)",
    "leduc_poker(action_mapping=true)",
]
LARGE += ["leduc_poker(players=4,starting_player=3,action_mapping=true)"]
LARGE += ["leduc_poker(players=10,starting_player=4)", "leduc_poker(players=10,suit_isomorphism=true)"]


@over(SMALL)
def test_every_position_is_openspiels_and_different_information_has_different_tensors(spec):
    known = {}
    for state in every_position(spec):
        for seat in range(state.num_players()):
            text, tensor = state.information_state_string(seat), state.observation_array(seat)
            if not state.is_chance_node():
                assert tensor.any() and known.setdefault(tensor.tobytes(), text) == text


@over(LARGE)
def test_random_games_are_openspiels(spec):
    assert sum(state.is_terminal() for state in random_games(spec, 40)) == 40


@pytest.mark.parametrize("name", ["kuhn_poker_2p", "leduc_poker_1540482260"])
def test_the_published_games_replay(name):
    check_published(name)


@over([SMALL[1], SMALL[3], *LARGE[2:5]])
def test_they_conform(spec):
    check_game(spec, episodes=5)


@over(SMALL[1:])
def test_the_solvers_agree_with_openspiel(spec):
    theirs = pyspiel.load_game(spec)
    pairs, solver = random_table(theirs, 0), pyspiel.CFRPlusSolver(theirs)
    policy, root = pyspiel.TabularPolicy(pairs), theirs.new_initial_state()
    assert exploitability(spec, pairs) == pytest.approx(pyspiel.exploitability(theirs, policy), abs=1e-9)
    assert expected_returns(spec, pairs) == pytest.approx(pyspiel.expected_returns(root, policy, -1, True), abs=1e-9)
    for _ in range(10):
        solver.evaluate_and_update_policy()
    table, expected = solve(spec, 10, "cfr+"), solver.tabular_average_policy().policy_table()
    assert table.keys() == expected.keys()
    assert all(table[key] == pytest.approx(dict(row), abs=1e-9) for key, row in expected.items())


def test_uniform_leduc_has_the_published_exploitability():
    assert exploitability("leduc_poker", "random") == pytest.approx(2.373611, abs=1e-6)


@pytest.mark.parametrize(
    ("spec", "deals", "rest", "shown"),
    [
        ("kuhn_poker(players=4)", ([0, 1, 2, 4], [0, 3, 2, 1]), [1, 0, 1, 0], ["9", None, "J", None]),
        ("leduc_poker(players=3)", ([0, 1, 2], [0, 7, 2]), [2, 0, 1, 4, 1, 1], ["Ts", None, "Js"]),
    ],
)
def test_a_folded_card_stays_hidden_at_a_showdown(spec, deals, rest, shown):
    one, other = (load_game(spec).state_after([*deal, *rest]) for deal in deals)
    assert one.terminal_reason() == "showdown" and one.view(0)["shown"] == shown
    assert (one.view(0), one.position(0)) == (other.view(0), other.position(0))
    assert one.observation_tensor(0) == other.observation_tensor(0)
    redrawn = [[state.resample_from_infostate(0, key).history() for key in range(20)] for state in (one, other)]
    assert redrawn[0] == redrawn[1] and len({json.dumps(history) for history in redrawn[0]}) > 2


def test_ranks_are_dealt_and_redrawn_by_how_many_are_left():
    state = load_game("leduc_poker(suit_isomorphism=true)").state_after([0, 1, 1, 1])
    dealt = collections.Counter(state.chance_outcome(key << 51) for key in range(4096))
    assert dealt == {0: 1024, 1: 1024, 2: 2048}
    redrawn = collections.Counter(state.resample_from_infostate(0, key).history()[1] for key in range(2000))
    assert [redrawn[rank] / 2000 for rank in range(3)] == pytest.approx([0.2, 0.4, 0.4], abs=0.04)


def test_two_player_kuhn_redraws_the_cards_above_its_own():
    state = play("kuhn_poker", "Deal:1", "Deal:0")
    assert [state._resample(0, key).history() for key in (0, 2**63 - 1)] == [[1, 2], [1, 0]]


def test_a_leduc_view():
    state = play("leduc_poker", "Chance outcome:5", "Chance outcome:0", "bet", "call", "Chance outcome:2", "Raise")
    assert state.view(1) == {
        "seat": 1,
        "card": "Js",
        "public": "Qs",
        "shown": [None, None],
        "round": 2,
        "history": [["raise", "call"], ["raise"]],
        "stakes": [7, 3],
        "folded": [False, False],
        "pot": 10,
        "to_call": 4,
        "to_act": 1,
    }
    assert state.get_game().diagram(state.view(1)).splitlines()[:2] == ["Seat 0: ?  stake 7", "Seat 1: Js  stake 3"]


def test_a_mapped_action_is_the_move_that_it_plays():
    state = load_game("leduc_poker(action_mapping=true)").state_after([0, 1])
    assert (state.legal_actions(), [move.id for move in state.legal_moves()]) == ([0, 1, 2], ["call", "raise"])
    assert (state.action_to_move(0), state.move_to_action("call")) == (("call", None), 1)


def test_the_opener_must_be_a_seat():
    with pytest.raises(SpecError, match="starting_player must be a seat from 0 to 2, not 3"):
        load_game("leduc_poker(players=3,starting_player=3)")
