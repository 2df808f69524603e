"""OpenSpiel's action ids: `(file * 8 + rank) * 73 + kind`, from the origin, with ranks mirrored for Black.

Kinds 0 to 8 are underpromotions: to rook, bishop and knight, each straight, towards the h-file and towards the a-file.
Then come 14 steps along each of four lines, and the knight's 8. A pawn that otherwise reaches the last rank queens.
"""

from typing import Any

import numpy as np

from ...kernels.bits import lowest, u64, without_lowest
from ...kernels.jit import rule
from .attacks import KNIGHT_STEPS, LINE_STEPS, walk

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
KINDS, UNDERPROMOTIONS = 73, 9
CASTLE_LONG, CASTLE_SHORT, ACTION_COUNT = 4672, 4673, 4674
E1, C1, G1 = 4, 2, 6
BURST = 8  # moves handled at a time, whether or not they exist: that costs less than mispredicting a loop's end

_STEPS = [(file, 1) for file in (0, 1, -1)] * 3
_STEPS += [(x * distance, y * distance) for x, y in LINE_STEPS for distance in range(-7, 8) if distance]
_STEPS += KNIGHT_STEPS


def _tables() -> tuple[Any, Any, Any]:
    origin, target = np.full(ACTION_COUNT, -1, np.int8), np.full(ACTION_COUNT, -1, np.int8)
    kind_bit = np.zeros((64, 65), np.uint64)  # an empty set's lowest square is 64
    for square in range(64):
        for kind, step in enumerate(_STEPS):
            for to in walk(square, step)[:1]:
                action = (square % 8 * 8 + square // 8) * KINDS + kind
                origin[action], target[action] = square, to
                kind_bit[square, to] = 1 << kind >> UNDERPROMOTIONS
    origin[CASTLE_LONG:], target[CASTLE_LONG:] = E1, (C1, G1)
    return origin, target, kind_bit.ravel()


# Squares here are the mover's: mirror them (`^ 56`) for Black. An id that leaves the board has origin -1.
ORIGIN, TARGET, _KIND_BIT = _tables()
_AHEAD, _TWO_AHEAD, _EAST, _WEST = (_KIND_BIT[E1 * 65 + E1 + step] for step in (8, 16, 9, 7))


@rule
def kinds_of(origin: int, targets: int) -> int:
    """The kinds of a piece's moves, less UNDERPROMOTIONS, as a bit set, which sorts them."""
    kinds = u64(0)
    while True:
        for _ in range(BURST):
            kinds, targets = kinds | _KIND_BIT[u64(origin * 65 + lowest(targets))], without_lowest(targets)
        if not targets:
            return kinds


@rule
def pawn_kinds(origin: int, movers: tuple[int, int, int, int]) -> tuple[int, int]:
    """A pawn's underpromotions, and its other kinds as `kinds_of` gives them. See `moves.pawn_movers`."""
    at, one = u64(origin), u64(1)
    ahead, double = movers[0] >> at & one, movers[1] >> at & one
    east, west = movers[2] >> at & one, movers[3] >> at & one
    under = (ahead | east << one | west << u64(2)) * u64(0b001001001) if origin >> 3 == 6 else u64(0)
    return under, ahead * _AHEAD | double * _TWO_AHEAD | east * _EAST | west * _WEST


@rule
def promotion_of(action: int) -> int:
    """What a pawn becomes if this action takes it to the last rank."""
    kind = action % KINDS
    return ROOK - kind // 3 if kind < UNDERPROMOTIONS else QUEEN
