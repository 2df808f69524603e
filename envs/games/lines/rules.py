"""The rules that Connect Four and tic-tac-toe share. Cells are numbered row by row from the top left."""

from typing import Any

from ...kernels.bits import u64
from ...kernels.jit import rule
from ...kernels.row import HEADER, PLAYER, REASON, Row, finish, turn
from ...kernels.unpack import unpack

LINE, FULL_BOARD = 0, 1

PAYOFF = HEADER  # seat 0's
STONES = PAYOFF + 1  # bit sets of cells: seat 0's first 64, seat 1's first 64, seat 0's next 64, and so on

PLANES = 3  # the observer's stones, the other seat's, and 1 throughout for seat 0 or 2 for seat 1


@rule
def begin(row: Row, first: int, count: int) -> None:
    """Seat 0 is to choose among `count` actions."""
    row[PAYOFF] = row[REASON] = 0  # search hashes the whole row, so nothing may be left of an earlier game
    for action in range(count):
        row[u64(first + action)] = action
    turn(row, 0, first, count)


@rule
def owns(row: Row, seat: int, cell: int) -> int:
    return row[STONES + 2 * (cell >> 6) + seat] >> (cell & 63) & 1


@rule
def end_turn(row: Row, seat: int, won: bool, full: bool) -> None:
    row[PLAYER] = 1 - seat
    if won | full:
        row[PAYOFF] = won * (1 - 2 * seat)
        finish(row, LINE if won else FULL_BOARD)


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    return float(row[PAYOFF] * (1 - 2 * seat))


@rule
def draw_planes(row: Row, seat: int, cells: int, out: Any) -> None:
    word, done = STONES, 0
    while done < cells:
        count = min(64, cells - done)
        unpack(out, done, row[u64(word + seat)], count, 1)
        unpack(out, cells + done, row[u64(word + 1 - seat)], count, 1)
        unpack(out, 2 * cells + done, -1, count, 1 + seat)
        word, done = word + 2, done + 64
