"""The legal moves of a position: what the king's safety allows, then their count or their list."""

from typing import NamedTuple

from ...kernels.bits import bit, lowest, popcount, u64, without_lowest
from ...kernels.jit import rule
from ...kernels.row import COUNT, Row
from . import actions, attacks
from .actions import BISHOP, BURST, CASTLE_LONG, CASTLE_SHORT, KING, KNIGHT, PAWN, QUEEN, ROOK, UNDERPROMOTIONS
from .attacks import (
    SECOND_RANK,
    SEVENTH_RANK,
    between,
    bishop_attacks,
    forward,
    pawn_attacks,
    ray,
    rook_attacks,
    turned,
)
from .board import CASTLING, EN_PASSANT, IN_CHECK, MOVES, SIDE, attackers, colour, kind_at, piece_attacks, pieces


class Limits(NamedTuple):
    """What the safety of its king means for the mover."""

    king: int
    danger: int  # the squares that the other side attacks
    allowed: int  # where other pieces may land: in check, on the checker or in its way
    pinned: int
    capturers: int  # the pawns that may take en passant


@rule
def attacked(row: Row, side: int, occupied: int) -> int:
    """Every square that `side` attacks."""
    own = colour(row, side)
    squares = pawn_attacks(pieces(row, PAWN) & own, side) | attacks.KING[u64(lowest(pieces(row, KING) & own))]
    rest = pieces(row, KNIGHT) & own
    while rest:
        squares |= attacks.KNIGHT[u64(lowest(rest))]
        rest = without_lowest(rest)
    rest = (pieces(row, BISHOP) | pieces(row, QUEEN)) & own
    while rest:
        squares |= bishop_attacks(lowest(rest), occupied)
        rest = without_lowest(rest)
    rest = (pieces(row, ROOK) | pieces(row, QUEEN)) & own
    while rest:
        squares |= rook_attacks(lowest(rest), occupied)
        rest = without_lowest(rest)
    return squares


@rule
def pinned_pieces(row: Row, king: int, ours: int, theirs: int) -> int:
    snipers = bishop_attacks(king, theirs) & (pieces(row, BISHOP) | pieces(row, QUEEN))
    snipers = theirs & (snipers | rook_attacks(king, theirs) & (pieces(row, ROOK) | pieces(row, QUEEN)))
    pinned = u64(0)
    while snipers:
        shield = between(king, lowest(snipers)) & ours
        if not without_lowest(shield):
            pinned |= shield
        snipers = without_lowest(snipers)
    return pinned


@rule
def en_passant_capturers(row: Row, king: int, occupied: int) -> int:
    """Two pawns leave a rank at once, which pins do not cover, so each capture is tried out."""
    side, target = row[SIDE], u64(row[EN_PASSANT])
    rest = pawn_attacks(target, 1 - side) & pieces(row, PAWN) & colour(row, side)
    legal = u64(0)
    while rest:
        pawn = bit(lowest(rest))
        if not attackers(row, king, 1 - side, occupied ^ pawn ^ target ^ forward(target, 1 - side)):
            legal |= pawn
        rest ^= pawn
    return legal


@rule
def limits_of(row: Row) -> Limits:
    side = row[SIDE]
    ours, theirs = colour(row, side), colour(row, 1 - side)
    occupied, king = ours | theirs, lowest(pieces(row, KING) & ours)
    danger = attacked(row, 1 - side, occupied ^ bit(king))  # without the king, which cannot shield itself
    allowed = ~ours
    if danger & bit(king):
        checkers = attackers(row, king, 1 - side, occupied)
        allowed = u64(0) if without_lowest(checkers) else checkers | between(king, lowest(checkers))
    capturers = en_passant_capturers(row, king, occupied) if row[EN_PASSANT] else u64(0)
    return Limits(king, danger, allowed, pinned_pieces(row, king, ours, theirs), capturers)


@rule
def king_targets(row: Row, limits: Limits) -> int:
    return attacks.KING[u64(limits.king)] & ~colour(row, row[SIDE]) & ~limits.danger


@rule
def piece_targets(row: Row, limits: Limits, kind: int, square: int) -> int:
    """Where a knight, bishop, rook or queen may go."""
    targets = piece_attacks(kind, square, colour(row, 0) | colour(row, 1)) & limits.allowed
    return targets & ray(limits.king, square) if limits.pinned & bit(square) else targets


@rule
def pawn_movers(row: Row, limits: Limits) -> tuple[int, int, int, int]:
    """The pawns that may step once, step twice, capture east and capture west, on the mover's turned board."""
    side = row[SIDE]
    ours, theirs = turned(colour(row, side), side), turned(colour(row, 1 - side), side)
    pawns, empty, allowed = turned(pieces(row, PAWN), side) & ours, ~(ours | theirs), turned(limits.allowed, side)
    free, king = ~turned(limits.pinned, side), u64(limits.king ^ 56 * side)  # a pinned pawn stays on its king's line
    pushers = pawns & (free | attacks.FILE[king]) & empty >> u64(8)
    single, double = pushers & allowed >> u64(8), pushers & SECOND_RANK & (allowed & empty) >> u64(16)
    prey, passed = theirs & allowed, turned(u64(row[EN_PASSANT]), side)
    capturers = turned(limits.capturers, side)
    east = pawns & (free | attacks.DIAGONAL[king]) & prey >> u64(9) | capturers & passed >> u64(9)
    west = pawns & (free | attacks.ANTIDIAGONAL[king]) & prey >> u64(7) | capturers & passed >> u64(7)
    return single, double, east & ~u64(attacks.H_FILE), west & ~u64(attacks.A_FILE)


@rule
def castlings(row: Row, limits: Limits) -> tuple[bool, bool]:
    """Whether the mover may castle long, and short."""
    mirror = u64(56 * row[SIDE])
    rights, unsafe = u64(row[CASTLING]) >> mirror, limits.danger >> mirror
    blocked = (colour(row, 0) | colour(row, 1)) >> mirror
    long = ~rights & u64(0x01) | blocked & u64(0x0E) | unsafe & u64(0x1C)  # a1; b1 to d1; c1 to e1
    short = ~rights & u64(0x80) | blocked & u64(0x60) | unsafe & u64(0x70)  # h1; f1 and g1; e1 to g1
    return long == 0, short == 0


@rule
def count_moves(row: Row) -> int:
    """How many legal moves there are, which is several times quicker to find than their list."""
    limits = limits_of(row)
    single, double, east, west = pawn_movers(row, limits)
    long, short = castlings(row, limits)
    count = popcount(single) + popcount(double) + popcount(east) + popcount(west) + long + short
    if (single | east | west) & SEVENTH_RANK:  # three underpromotions each
        count += 3 * (popcount(single & SEVENTH_RANK) + popcount(east & SEVENTH_RANK) + popcount(west & SEVENTH_RANK))
    for kind in range(KNIGHT, KING):
        rest = pieces(row, kind) & colour(row, row[SIDE])
        while rest:
            count += popcount(piece_targets(row, limits, kind, lowest(rest)))
            rest = without_lowest(rest)
    return count + popcount(king_targets(row, limits))


@rule
def emit(row: Row, end: int, first_id: int, kinds: int) -> int:
    """Append an action id for each kind in a bit set, and return the list's new end."""
    stop = end + popcount(kinds)
    while True:
        for _ in range(BURST):
            row[u64(end)], end, kinds = first_id + lowest(kinds), end + 1, without_lowest(kinds)
        if not kinds:
            return stop


@rule
def list_moves(row: Row, limits: Limits) -> None:
    """List the action ids that are within the limits, in ascending order."""
    side, movers = row[SIDE], pawn_movers(row, limits)
    pawns, others = movers[0] | movers[1] | movers[2] | movers[3], turned(colour(row, side) & ~pieces(row, PAWN), side)

    end = MOVES
    slots = attacks.transpose(pawns | others)  # ids order origins by file, then rank
    while slots:
        slot = lowest(slots)
        origin = (slot & 7) << 3 | slot >> 3
        square = origin ^ 56 * side
        if pawns & bit(origin):
            under, kinds = actions.pawn_kinds(origin, movers)
            if under:
                end = emit(row, end, slot * actions.KINDS, under)
        elif square == limits.king:
            kinds = actions.kinds_of(origin, turned(king_targets(row, limits), side))
        else:
            kinds = actions.kinds_of(origin, turned(piece_targets(row, limits, kind_at(row, square), square), side))
        end = emit(row, end, slot * actions.KINDS + UNDERPROMOTIONS, kinds)
        slots = without_lowest(slots)

    long, short = castlings(row, limits)
    row[u64(end)], row[u64(end + long)] = CASTLE_LONG, CASTLE_SHORT  # COUNT decides whether they are listed
    row[COUNT] = end + long + short - MOVES


@rule
def generate(row: Row) -> None:
    """List the legal action ids in ascending order. Also sets IN_CHECK, and clears an unusable EN_PASSANT."""
    limits = limits_of(row)
    row[IN_CHECK] = limits.danger & bit(limits.king) != 0
    if not limits.capturers:
        row[EN_PASSANT] = 0
    list_moves(row, limits)
