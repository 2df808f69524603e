"""Counting move sequences, the standard check of a move generator."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...kernels.jit import kernel
from ...kernels.row import COUNT
from . import board

MAX_DEPTH = 16


def _walk(stack: Any) -> int:
    """Depth-first, with a row for each ply. A row's COUNT counts down the moves still to try."""
    board.generate(stack[0])
    leaves = ply = 0
    while ply >= 0:
        row = stack[ply]
        if ply == len(stack) - 1 or row[COUNT] == 0:
            leaves += row[COUNT]
            ply -= 1
        else:
            row[COUNT] -= 1
            ply += 1
            board.copy_position(row, stack[ply])
            board.make(stack[ply], row[board.MOVES + row[COUNT]])
            board.generate(stack[ply])
    return leaves


@functools.cache
def _compiled() -> Any:
    return kernel(_walk, "perft")


def count(row: Sequence[int], depth: int) -> int:
    if depth == 0:
        return 1
    stack = np.zeros((depth, board.BOARD_END), np.int64)
    stack[0] = row[: board.BOARD_END]
    return int(_compiled()(stack))
