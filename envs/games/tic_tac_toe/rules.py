"""Tic-tac-toe. An action is a cell."""

from typing import Any

import numpy as np

from ...kernels.bits import u64
from ...kernels.jit import rule
from ...kernels.row import COUNT, PLAYER, Row, nothing_hidden, pick
from ..lines import rules as lines
from ..lines.rules import STONES, begin, draw_planes, end_turn

SIDE, CELLS = 3, 9
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o124, 0o421)  # an octal digit is a row
HAS_LINE = np.array([any(stones & line == line for line in LINES) for stones in range(1 << CELLS)])

LIST = STONES + 2  # the empty cells, then CELLS in every place that is left
ROW_SIZE = LIST + CELLS

deal, reward, resample = pick, lines.reward, nothing_hidden


@rule
def start(row: Row, params: Row) -> None:
    row[STONES] = row[STONES + 1] = 0
    begin(row, LIST, CELLS)


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    return 0 <= action < CELLS and not (row[STONES] | row[STONES + 1]) >> action & 1


@rule
def apply(row: Row, params: Row, action: int) -> None:
    seat = row[PLAYER]
    row[u64(STONES + seat)] = stones = row[u64(STONES + seat)] | 1 << action
    for index in range(LIST, ROW_SIZE - 1):  # a fixed length, and a choice of index, leave no branch to mispredict
        row[index] = row[u64(index + (row[index] >= action))]
    row[ROW_SIZE - 1] = CELLS
    row[COUNT] -= 1
    end_turn(row, seat, HAS_LINE[u64(stones)], row[COUNT] == 0)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    draw_planes(row, seat, CELLS, out)
