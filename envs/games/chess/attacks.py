"""Bitboard geometry. Bit 0 is a1, bit 7 is h1 and bit 63 is h8."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...kernels.bits import bit, swap_bytes, u64
from ...kernels.jit import rule
from ...kernels.row import Row

KNIGHT_STEPS = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (2, -1), (2, 1), (1, -2), (1, 2)]
LINE_STEPS = [(0, 1), (1, 0), (1, 1), (1, -1)]
KING_STEPS = LINE_STEPS + [(-x, -y) for x, y in LINE_STEPS]


def walk(square: int, step: tuple[int, int]) -> list[int]:
    """The squares reached by repeating a (file, rank) step, up to the edge."""
    file, rank = square % 8 + step[0], square // 8 + step[1]
    return [rank * 8 + file, *walk(rank * 8 + file, step)] if 0 <= file < 8 and 0 <= rank < 8 else []


def _bits(squares: Iterable[int]) -> int:
    return sum(1 << square for square in squares)


def _reach(steps: list[tuple[int, int]], distance: int) -> Any:
    return np.array([_bits(to for step in steps for to in walk(s, step)[:distance]) for s in range(64)], np.uint64)


def _pair_tables() -> tuple[Any, Any]:
    between, ray = np.zeros(64 * 64, np.uint64), np.zeros(64 * 64, np.uint64)
    for square in range(64):
        for step in KING_STEPS:
            path = walk(square, step)
            for index, other in enumerate(path):
                between[square * 64 + other], ray[square * 64 + other] = _bits(path[:index]), _bits(path)
    return between, ray


def _rank_reach(file: int, occupied: int) -> int:
    paths = walk(file, (1, 0)), walk(file, (-1, 0))
    return _bits(to for path in paths for index, to in enumerate(path) if not occupied & _bits(path[:index]))


KNIGHT: Row = _reach(KNIGHT_STEPS, 1)
KING: Row = _reach(KING_STEPS, 1)
FILE: Row = _reach([(0, 1), (0, -1)], 7)
DIAGONAL: Row = _reach([(1, 1), (-1, -1)], 7)
ANTIDIAGONAL: Row = _reach([(1, -1), (-1, 1)], 7)
RANK: Row = np.array([_rank_reach(file, inner << 1) for inner in range(64) for file in range(8)], np.uint8)
_BETWEEN, _RAY = _pair_tables()


A_FILE, H_FILE = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
BACK_RANKS, DARK_SQUARES = np.uint64(0xFF000000000000FF), np.uint64(0xAA55AA55AA55AA55)
SECOND_RANK: Any = np.uint64(0xFF << 8)
SEVENTH_RANK: Any = np.uint64(0xFF << 48)


@rule
def between(first: int, second: int) -> int:
    return u64(_BETWEEN[u64(first * 64 + second)])


@rule
def ray(origin: int, through: int) -> int:
    """The squares from beside `origin`, past `through`, to the edge."""
    return u64(_RAY[u64(origin * 64 + through)])


@rule
def slide(square: int, line: int, occupied: int) -> int:
    """Attacks along a line with one square on each rank.

    Subtracting the slider's bit flips everything up to the first blocker; a byte swap does the same downwards.
    """
    blockers = occupied & line
    upwards = blockers - bit(square)
    downwards = swap_bytes(swap_bytes(blockers) - bit(square ^ 56))
    return (upwards ^ downwards) & line


@rule
def bishop_attacks(square: int, occupied: int) -> int:
    return slide(square, DIAGONAL[u64(square)], occupied) | slide(square, ANTIDIAGONAL[u64(square)], occupied)


@rule
def rook_attacks(square: int, occupied: int) -> int:
    first = u64(square & 56)
    inner = occupied >> first + u64(1) & u64(63)  # the end squares never block anything
    along_rank = u64(RANK[inner * u64(8) + u64(square & 7)]) << first
    return slide(square, FILE[u64(square)], occupied) | along_rank


@rule
def turned(squares: int, side: int) -> int:
    """The board as `side` sees it, playing upwards."""
    return swap_bytes(squares) if side else squares


@rule
def sideways(squares: int) -> int:
    return (squares & ~u64(A_FILE)) >> u64(1) | (squares & ~u64(H_FILE)) << u64(1)


@rule
def forward(pawns: int, side: int) -> int:
    return pawns >> u64(8) if side else pawns << u64(8)


@rule
def pawn_attacks(pawns: int, side: int) -> int:
    return sideways(forward(pawns, side))


@rule
def transpose(board: int) -> int:
    """Swap files with ranks, by exchanging 4x4, then 2x2, then single squares across the diagonal."""
    for mask, distance in ((0x00000000F0F0F0F0, 28), (0x0000CCCC0000CCCC, 14), (0x00AA00AA00AA00AA, 7)):
        swap = (board ^ board >> u64(distance)) & u64(mask)
        board ^= swap | swap << u64(distance)
    return board
