import functools

import numpy as np
import pytest

from gamelab.envs import IllegalAction, load_game, load_opponent
from gamelab.lab import evaluate
from tests.support import play

from .oracle import check_published, every_position


@functools.cache
def positions():
    return {str(state): state for state in every_position("tic_tac_toe")}


@functools.cache
def minimax(text, depth):
    """Seat 0's value, by the textbook recursion."""
    state = positions()[text]
    if state.is_terminal() or depth == 0:
        return state.returns()[0]
    values = [minimax(str(state.child(action)), depth - 1) for action in state.legal_actions()]
    return min(values) if state.current_player() else max(values)


def test_every_position_is_openspiels_and_has_tensors_of_its_own():
    assert len(positions()) == 5478
    tensors = {state.observation_array(seat).tobytes() for state in positions().values() for seat in (0, 1)}
    assert len(tensors) == 2 * 5478 and bytes(27) not in tensors
    check_published("tic_tac_toe")


def test_a_seat_sees_its_own_stones_first():
    mine, theirs, side = play("tic_tac_toe", "a3", "c1", "b2").observation_array(1)
    assert (np.flatnonzero(mine).tolist(), np.flatnonzero(theirs).tolist()) == ([8], [0, 4]) and (side == 2).all()


def test_moves_have_three_spellings_and_the_view_names_the_winner():
    state = play("tic_tac_toe", "A3", "o(1,0)", "1", "b2", "c3")
    assert state.view(1) == {
        "seat": 1,
        "mark": "o",
        "board": ["xxx", "oo.", "..."],
        "history": ["a3", "a2", "b3", "b2", "c3"],
        "winner": 0,
        "to_act": None,
    }
    assert state.get_game().diagram(state.view(1)) == "3 x x x\n2 o o .\n1 . . .\n  a b c\nSeat 0 (x) wins"
    assert state.terminal_reason() == "line"
    for moves in (["o(0,0)"], ["a3", "a3"], ["9"]):
        with pytest.raises(IllegalAction, match="not a legal move"):
            play("tic_tac_toe", *moves)


@pytest.mark.parametrize("depth", [2, 5, 9])
def test_alphabeta_has_the_value_and_a_move_of_plain_minimax_everywhere(depth):
    player = load_opponent(f"alphabeta(depth={depth})", load_game("tic_tac_toe"))
    for seed, (text, state) in enumerate(positions().items()):
        if not state.is_terminal():
            found, value = player.analyse(state, seed), minimax(text, depth)
            assert found.score == value * (1 - 2 * state.current_player())
            assert minimax(str(state.child(found.line[0])), depth - 1) == value


def test_default_alphabeta_plays_perfectly():
    player = load_opponent("alphabeta", "tic_tac_toe")
    assert player.analyse(play("tic_tac_toe")).depth == 9
    assert evaluate("tic_tac_toe", player, "random", pairs=50, seed=0).low > 0.5
