"""A game of chess: the board's moves, plus the ways to end and the past positions."""

from typing import Any

from ...kernels.bits import popcount, u64
from ...kernels.jit import rule
from ...kernels.row import COUNT, PLAYER, REASON, TERMINAL, Row, fill, finish, listed, nothing_hidden, pick, turn
from ...kernels.streams import draw
from ...kernels.unpack import unpack
from . import board, moves
from .actions import BISHOP, KNIGHT, PAWN, QUEEN, ROOK
from .attacks import DARK_SQUARES, turned
from .board import CASTLING, CLOCK, COLOURS, EN_PASSANT, PIECES, POSITION_END, SIDE, pieces

CHECKMATE, INSUFFICIENT_MATERIAL, STALEMATE, FIFTY_MOVES, THREEFOLD_REPETITION = range(5)

# Parameters. The starting position sits at the offsets that it has in a row.
AUTO_DRAW, HISTORY = 0, 1

KEYS, KEY_COUNT = board.BOARD_END, 128  # a ring of position hashes, by ply
SEEN, SEEN_WORDS = KEYS + KEY_COUNT, 8  # a Bloom filter of those since the last capture or pawn move
PLY = SEEN + SEEN_WORDS  # since the starting position
REPEATS = PLY + 1  # how often this position has stood before
FRAMES, FRAME_SIZE = REPEATS + 1, 8  # a ring of HISTORY positions: six piece boards, White's board, REPEATS

# Planes of the observation. Each frame has the seat's six kinds of piece, the other's six, and two repetition flags.
SEE_BLACK, SEE_TO_MOVE, SEE_CASTLING, SEE_EN_PASSANT, SEE_CLOCK, SEE_FRAMES, FRAME_PLANES = 0, 1, 2, 3, 4, 6, 14

allows, deal, resample = listed, pick, nothing_hidden


@rule
def position_key(row: Row) -> int:
    """The boards are mixed apart and then joined, which the processor does side by side."""
    key = 0
    for cell in range(PIECES, SIDE):
        key ^= draw(row[cell], cell)
    return key


@rule
def may_repeat(row: Row, key: int) -> bool:
    """Add a position to the filter, and say whether it seemed to be there. Mostly this saves searching the ring."""
    kept = 0 - (min(row[CLOCK], row[PLY]) > 0)
    for cell in range(SEEN, SEEN + SEEN_WORDS):
        row[cell] &= kept
    word, bits = u64(SEEN + (key & SEEN_WORDS - 1)), 1 << (key >> 8 & 63) | 1 << (key >> 16 & 63)
    found = row[word] & bits == bits
    row[word] |= bits
    return found


@rule
def remember(row: Row, params: Row) -> None:
    """Count this position's repetitions and add it to both rings. Only every second ply has the same side to move."""
    ply, key, repeats = row[PLY], position_key(row), 0
    if may_repeat(row, key):
        slot = ply - 2  # stepped round the ring: computed afresh each time, it is vectorised into slow gathers
        for _ in range(min(row[CLOCK], ply, KEY_COUNT - 1) // 2 - 1):
            slot = slot - 2 & KEY_COUNT - 1
            repeats += row[u64(KEYS + slot)] == key
    row[KEYS + (ply & KEY_COUNT - 1)], row[REPEATS] = key, repeats
    frame = FRAMES + ply % params[HISTORY] * FRAME_SIZE
    for offset in range(COLOURS - PIECES + 1):
        row[u64(frame + offset)] = row[PIECES + offset]
    row[frame + FRAME_SIZE - 1] = repeats


@rule
def is_dead(row: Row) -> bool:
    """Insufficient material: one minor piece at most, or only bishops, all on one colour."""
    if pieces(row, PAWN) | pieces(row, ROOK) | pieces(row, QUEEN):
        return False
    bishops, dark = pieces(row, BISHOP), u64(DARK_SQUARES)
    if pieces(row, KNIGHT):
        return popcount(pieces(row, KNIGHT) | bishops) == 1
    return bishops & dark == 0 or bishops & ~dark == 0


@rule
def judge(row: Row, params: Row) -> None:
    moves.generate(row)
    remember(row, params)
    turn(row, row[SIDE], board.MOVES, row[COUNT])
    if row[COUNT] == 0 and row[board.IN_CHECK]:
        finish(row, CHECKMATE)
    elif params[AUTO_DRAW] and is_dead(row):
        finish(row, INSUFFICIENT_MATERIAL)
    elif row[COUNT] == 0:
        finish(row, STALEMATE)
    elif params[AUTO_DRAW] and row[CLOCK] >= 100:
        finish(row, FIFTY_MOVES)
    elif params[AUTO_DRAW] and row[REPEATS] >= 2:
        finish(row, THREEFOLD_REPETITION)


@rule
def start(row: Row, params: Row) -> None:
    for cell in range(PIECES, POSITION_END):
        row[cell] = params[cell]
    row[PLY] = 0
    judge(row, params)


@rule
def apply(row: Row, params: Row, action: int) -> None:
    board.make(row, action)
    row[PLY] += 1
    judge(row, params)


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    if row[PLAYER] != TERMINAL or row[REASON] != CHECKMATE:
        return 0.0
    return -1.0 if seat == row[SIDE] else 1.0


@rule
def mark(out: Any, plane: int, squares: int, seat: int) -> None:
    unpack(out, plane * 64, turned(u64(squares), seat), 64, 1)


@rule
def observe_frame(row: Row, frame: int, seat: int, out: Any, plane: int) -> None:
    own, repeats = row[u64(frame + COLOURS - PIECES)] ^ -seat, row[u64(frame + FRAME_SIZE - 1)]
    for kind in range(6):
        squares = row[u64(frame + kind)]
        mark(out, plane + kind, squares & own, seat)
        mark(out, plane + 6 + kind, squares & ~own, seat)
    fill(out, (plane + 12) * 64, (plane + 12 + min(repeats, 2)) * 64, 1)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    """Planes of [rank, file], with ranks mirrored for Black. The clock fills one cell for each ply."""
    mark(out, SEE_BLACK, -seat, 0)
    mark(out, SEE_TO_MOVE, 0 - (row[SIDE] == seat), 0)
    mark(out, SEE_CASTLING, row[CASTLING], seat)
    mark(out, SEE_EN_PASSANT, row[EN_PASSANT], seat)
    for half in range(2):
        plies = max(0, row[CLOCK] - 64 * half)
        mark(out, SEE_CLOCK + half, (1 << plies) - 1 if plies < 64 else -1, 0)
    slot = row[PLY] % params[HISTORY]
    for back in range(min(params[HISTORY], row[PLY] + 1)):
        observe_frame(row, FRAMES + slot * FRAME_SIZE, seat, out, SEE_FRAMES + back * FRAME_PLANES)
        slot = (slot or params[HISTORY]) - 1
