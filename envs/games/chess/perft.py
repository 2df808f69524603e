"""Counting move sequences, the standard check of a move generator."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...kernels.jit import kernel
from ...kernels.row import COUNT
from . import board, moves

MAX_DEPTH = 16


def _walk(stack: Any) -> int:
    """Depth-first, with a row for each ply. A row's COUNT counts down the moves to try; the last is never listed."""
    if len(stack) == 1:
        return moves.count_moves(stack[0])
    moves.generate(stack[0])
    leaves = ply = 0
    while ply >= 0:
        row, child = stack[ply], stack[ply + 1]
        if row[COUNT] == 0:
            ply -= 1
            continue
        row[COUNT] -= 1
        board.copy_position(row, child)
        board.make(child, row[board.MOVES + row[COUNT]])
        if ply + 2 == len(stack):
            leaves += moves.count_moves(child)
        else:
            moves.generate(child)
            ply += 1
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
