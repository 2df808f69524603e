"""The static evaluation, in hundredths of a pawn.

Each term has a middlegame and an endgame value, packed into one integer so that they add together. The total is
blended by the material left. Each side is scored on a board turned so that it plays upwards.
"""

import numpy as np

from ...games.chess import attacks
from ...games.chess.actions import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK
from ...games.chess.attacks import pawn_attacks, sideways, turned
from ...games.chess.board import SIDE, colour, piece_attacks, pieces
from ...kernels.bits import bit, lowest, popcount, u64, without_lowest
from ...kernels.jit import rule
from ...kernels.row import Row

HALF = 24  # bits for the middlegame value


def _term(middle: int, end: int) -> int:
    return middle + (end << HALF)


def _placement(kind: int, square: int) -> int:
    """A piece's worth on a square. Pieces like the centre, except that the king hides until the endgame."""
    rank, file = divmod(square, 8)
    inward = min(file, 7 - file)
    central = inward + min(rank, 7 - rank) - 3
    return (
        _term(80 + (0, 0, 4, 9)[inward] * (min(rank, 4) - 1), 100 + 3 * rank),
        _term(315 + 7 * central + 4 * min(rank, 5), 310 + 7 * central),
        _term(340 + 3 * central - 12 * (rank == 0), 325 + 3 * central),
        _term(460 + 4 * inward + 15 * (rank == 6), 550 + 12 * (rank == 6)),
        _term(980 + central, 1000 + 5 * central),
        _term((20, 30, 0, -15)[inward] - 22 * min(rank, 4), 11 * central),
    )[kind]


PLACEMENT: Row = np.array([_placement(kind, square) for kind in range(6) for square in range(64)])
MOBILITY = 0, _term(5, 4), _term(5, 4), _term(2, 4), _term(1, 3)  # for each square more than usual
USUAL_MOBILITY = 0, 4, 6, 6, 12
MENACE = 0, 3, 2, 3, 4  # for each attacked square beside the other king
PASSED: Row = np.array([_term(2 * steps**2, 8 + 4 * steps**2) for steps in range(-1, 7)])  # by rank
ISOLATED, DOUBLED, CONNECTED = _term(-10, -12), _term(-8, -18), _term(6, 6)
BISHOP_PAIR, PAWN_THREAT, SHIELD = _term(28, 50), _term(40, 30), _term(11, 0)
NO_OWN_PAWN, NO_PAWN = _term(14, 8), _term(16, 0)  # on a rook's file
ENDGAME = _term(0, 1)
TEMPO = 12
OPENING_FORCE, WINNING_FORCE = 62, 4  # see `force`


@rule
def below(squares: int) -> int:
    """Every square down the board from one of these."""
    squares >>= u64(8)
    squares |= squares >> u64(8)
    squares |= squares >> u64(16)
    return squares | squares >> u64(32)


@rule
def files_of(squares: int) -> int:
    return ((squares | below(squares)) & u64(0xFF)) * u64(attacks.A_FILE)


@rule
def distance(first: int, second: int) -> int:
    return max(abs((first >> 3) - (second >> 3)), abs((first & 7) - (second & 7)))


@rule
def pawn_terms(pawns: int, their_pawns: int, king: int, their_king: int, occupied: int) -> int:
    total = ISOLATED * popcount(pawns & ~sideways(files_of(pawns))) + DOUBLED * popcount(pawns & below(pawns))
    total += CONNECTED * popcount(pawns & (sideways(pawns) | pawn_attacks(pawns, 0)))
    shield = (bit(king) | sideways(bit(king))) << u64(8)
    total += SHIELD * (popcount(pawns & shield) + popcount(pawns & (shield | shield << u64(8))))
    passed = pawns & ~below(pawns | their_pawns | sideways(their_pawns))
    while passed:
        ahead, rank = lowest(passed) + 8, lowest(passed) >> 3
        escort = 5 * distance(their_king, ahead) - 2 * distance(king, ahead) - (8 if occupied & bit(ahead) else 0)
        total += PASSED[u64(rank)] + ENDGAME * escort * max(rank - 2, 0)
        passed = without_lowest(passed)
    while pawns:
        total += PLACEMENT[u64(lowest(pawns))]
        pawns = without_lowest(pawns)
    return total


@rule
def side_terms(row: Row, side: int) -> int:
    ours, theirs = turned(colour(row, side), side), turned(colour(row, 1 - side), side)
    all_pawns, kings = turned(pieces(row, PAWN), side), turned(pieces(row, KING), side)
    pawns, king, their_king = all_pawns & ours, lowest(kings & ours), lowest(kings & theirs)
    total = PLACEMENT[u64(KING * 64 + king)] + pawn_terms(pawns, all_pawns & theirs, king, their_king, ours | theirs)
    total += PAWN_THREAT * popcount(pawn_attacks(pawns, 0) & theirs & ~all_pawns)
    total += BISHOP_PAIR * (popcount(pieces(row, BISHOP) & colour(row, side)) > 1)
    rooks = turned(pieces(row, ROOK), side) & ours
    total += NO_OWN_PAWN * popcount(rooks & ~files_of(pawns)) + NO_PAWN * popcount(rooks & ~files_of(all_pawns))

    safe, zone = ~(pawns | pawn_attacks(all_pawns & theirs, 1)), attacks.KING[u64(their_king)]
    menace = besiegers = 0
    for kind in range(KNIGHT, KING):
        rest = turned(pieces(row, kind), side) & ours
        while rest:
            square = lowest(rest)
            reach = piece_attacks(kind, square, ours | theirs)
            total += PLACEMENT[u64(kind * 64 + square)]
            total += MOBILITY[kind] * (popcount(reach & safe) - USUAL_MOBILITY[kind])
            menace += MENACE[kind] * popcount(reach & zone)
            besiegers += reach & zone != 0
            rest = without_lowest(rest)
    return total + min(menace * besiegers * (3 if pieces(row, QUEEN) & colour(row, side) else 1), 500)


@rule
def force(row: Row, side: int) -> int:
    """A side's pieces other than pawns, counted in pawns."""
    own = colour(row, side)
    minors = popcount((pieces(row, KNIGHT) | pieces(row, BISHOP)) & own)
    return 3 * minors + 5 * popcount(pieces(row, ROOK) & own) + 9 * popcount(pieces(row, QUEEN) & own)


@rule
def cornering(row: Row, side: int) -> int:
    """Leads `side` towards mating a bare king: drive it to a corner, and follow it."""
    kings = pieces(row, KING)
    king, prey = lowest(kings & colour(row, side)), lowest(kings & colour(row, 1 - side))
    outward = abs(2 * (prey >> 3) - 7) + abs(2 * (prey & 7) - 7)
    apart = abs((king >> 3) - (prey >> 3)) + abs((king & 7) - (prey & 7))
    return 10 * outward + 16 * (14 - apart)


@rule
def evaluate(row: Row) -> int:
    """The position's worth to the mover."""
    side = row[SIDE]
    total = side_terms(row, side) - side_terms(row, 1 - side)
    end = total + (1 << HALF - 1) >> HALF
    middle, phase = total - (end << HALF), min(force(row, 0) + force(row, 1), OPENING_FORCE)
    score = (middle * phase + end * (OPENING_FORCE - phase)) // OPENING_FORCE

    leader = side if score > 0 else 1 - side
    if not pieces(row, PAWN) & colour(row, leader) and force(row, leader) - force(row, 1 - leader) < WINNING_FORCE:
        return score // 8
    if popcount(colour(row, 1 - leader)) == 1 and force(row, leader) >= WINNING_FORCE:
        score += cornering(row, leader) if leader == side else -cornering(row, leader)
    return score + TEMPO
