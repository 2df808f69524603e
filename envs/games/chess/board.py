"""A position, and making a move on it. `moves` finds the legal ones; draw rules and history are in `rules`."""

from ...kernels.bits import bit, i64, lowest, u64
from ...kernels.jit import rule
from ...kernels.row import HEADER, Row
from . import actions, attacks
from .actions import BISHOP, BURST, CASTLE_LONG, KING, KNIGHT, PAWN, QUEEN, ROOK
from .attacks import (
    BACK_RANKS,
    bishop_attacks,
    forward,
    pawn_attacks,
    rook_attacks,
)

PIECES = HEADER  # a bitboard for each kind of piece
COLOURS = PIECES + 6  # White's, then Black's
CASTLING = COLOURS + 2  # the rooks that may still castle
EN_PASSANT = CASTLING + 1  # the square that a pawn can legally capture on, as a bitboard
SIDE = EN_PASSANT + 1
CLOCK = SIDE + 1  # plies since a capture or a pawn move
MOVE_NUMBER = CLOCK + 1
POSITION_END = MOVE_NUMBER + 1
IN_CHECK = POSITION_END
MOVES = IN_CHECK + 1
BOARD_END = MOVES + 15 * 27 + 8 + 2 + BURST  # at most fifteen queens, the king and castling; room to overshoot


@rule
def pieces(row: Row, kind: int) -> int:
    return u64(row[PIECES + kind])


@rule
def colour(row: Row, side: int) -> int:
    return u64(row[u64(COLOURS + side)])


@rule
def kind_at(row: Row, square: int) -> int:
    """The kind of piece on a square. An empty one reads as PAWN."""
    kind = 0
    for candidate in range(KNIGHT, KING + 1):
        kind += candidate * (row[PIECES + candidate] >> square & 1)
    return kind


@rule
def piece_attacks(kind: int, square: int, occupied: int) -> int:
    """What a knight, bishop, rook or queen attacks."""
    if kind == KNIGHT:
        return attacks.KNIGHT[u64(square)]
    diagonal = u64(0) if kind == ROOK else bishop_attacks(square, occupied)
    return diagonal | (u64(0) if kind == BISHOP else rook_attacks(square, occupied))


@rule
def attackers(row: Row, square: int, side: int, occupied: int) -> int:
    """The pieces of `side` that attack a square, other than its king."""
    found = pawn_attacks(bit(square), 1 - side) & pieces(row, PAWN)
    found |= attacks.KNIGHT[u64(square)] & pieces(row, KNIGHT)
    found |= bishop_attacks(square, occupied) & (pieces(row, BISHOP) | pieces(row, QUEEN))
    found |= rook_attacks(square, occupied) & (pieces(row, ROOK) | pieces(row, QUEEN))
    return found & colour(row, side) & occupied


@rule
def in_check(row: Row) -> bool:
    side = row[SIDE]
    king = lowest(pieces(row, KING) & colour(row, side))
    return attackers(row, king, 1 - side, colour(row, 0) | colour(row, 1)) != 0


@rule
def squares_of(row: Row, action: int) -> tuple[int, int]:
    """The origin and target of an action of the mover."""
    mirror = 56 * row[SIDE]
    return actions.ORIGIN[u64(action)] ^ mirror, actions.TARGET[u64(action)] ^ mirror


@rule
def toggle(row: Row, side: int, kind: int, squares: int) -> None:
    row[u64(PIECES + kind)] ^= i64(squares)
    row[u64(COLOURS + side)] ^= i64(squares)


@rule
def make(row: Row, action: int) -> None:
    """Play a legal action on the position. The list of moves is stale until `moves.generate` runs."""
    side = row[SIDE]
    mirror, (origin, target) = 56 * side, squares_of(row, action)
    kind, landing, passed = kind_at(row, origin), bit(target), u64(row[EN_PASSANT])
    row[EN_PASSANT] = 0
    row[CLOCK] += 1
    if colour(row, 1 - side) & landing:
        toggle(row, 1 - side, kind_at(row, target), landing)
        row[CLOCK] = 0
    toggle(row, side, kind, bit(origin) | landing)
    row[CASTLING] &= ~i64(bit(origin) | landing)
    if kind == PAWN:
        row[CLOCK] = 0
        if landing == passed:
            toggle(row, 1 - side, PAWN, forward(landing, 1 - side))
        elif abs(target - origin) == 16:
            row[EN_PASSANT] = i64(bit(origin + target >> 1))
        elif landing & u64(BACK_RANKS):
            toggle(row, side, PAWN, landing)
            toggle(row, side, actions.promotion_of(action), landing)
    elif kind == KING:
        row[CASTLING] &= ~i64(u64(0xFF) << u64(mirror))
        if action >= CASTLE_LONG:
            toggle(row, side, ROOK, u64(0x09 if action == CASTLE_LONG else 0xA0) << u64(mirror))  # a1, d1; f1, h1
    row[MOVE_NUMBER] += side
    row[SIDE] = 1 - side


@rule
def copy_position(source: Row, target: Row) -> None:
    for cell in range(PIECES, POSITION_END):
        target[cell] = source[cell]
