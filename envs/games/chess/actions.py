"""OpenSpiel's action ids: `(file * 8 + rank) * 73 + kind`, from the origin, with ranks mirrored for Black.

Kinds 0 to 8 are underpromotions: to rook, bishop and knight, each straight, towards the h-file and towards the a-file.
Then come 14 steps along each of four lines, and the knight's 8. A pawn that otherwise reaches the last rank queens.
"""

from typing import Any

import numpy as np

from ...kernels.bits import u64
from ...kernels.jit import rule
from .attacks import KNIGHT_STEPS, LINE_STEPS, walk

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
KINDS, UNDERPROMOTIONS = 73, 9
CASTLE_LONG, CASTLE_SHORT, ACTION_COUNT = 4672, 4673, 4674
E1, C1, G1 = 4, 2, 6

_STEPS = [(file, 1) for file in (0, 1, -1)] * 3
_STEPS += [(x * distance, y * distance) for x, y in LINE_STEPS for distance in range(-7, 8) if distance]
_STEPS += KNIGHT_STEPS


def _tables() -> tuple[Any, Any, Any]:
    origin, target = np.full(ACTION_COUNT, -1, np.int8), np.full(ACTION_COUNT, -1, np.int8)
    kind_of = np.zeros(64 * 64, np.int8)
    for square in range(64):
        for kind, step in enumerate(_STEPS):
            for to in walk(square, step)[:1]:
                action = (square % 8 * 8 + square // 8) * KINDS + kind
                origin[action], target[action], kind_of[square * 64 + to] = square, to, kind
    origin[CASTLE_LONG:], target[CASTLE_LONG:] = E1, (C1, G1)
    return origin, target, kind_of


# Squares here are the mover's: mirror them (`^ 56`) for Black. An id that leaves the board has origin -1.
ORIGIN, TARGET, _KIND = _tables()


@rule
def kind_of(origin: int, target: int) -> int:
    return int(_KIND[u64(origin * 64 + target)])


@rule
def promotion_of(action: int) -> int:
    """What a pawn becomes if this action takes it to the last rank."""
    kind = action % KINDS
    return ROOK - kind // 3 if kind < UNDERPROMOTIONS else QUEEN
