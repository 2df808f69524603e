"""The static evaluation, in hundredths of a pawn.

Each term has a middlegame and an endgame weight, packed into one integer so that they add together. The total is
blended by the material left. Each side is scored on a board turned so that it plays upwards.
"""

from ...games.chess import attacks, moves
from ...games.chess.actions import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK
from ...games.chess.attacks import DARK_SQUARES, pawn_attacks, sideways, turned
from ...games.chess.board import SIDE, colour, piece_attacks, pieces
from ...kernels.bits import bit, lowest, popcount, u64, without_lowest
from ...kernels.jit import rule
from ...kernels.row import Row
from . import weights

MENACE = 0, 3, 2, 3, 4  # for each attacked square beside the other king
OPENING_FORCE, WINNING_FORCE = 62, 4  # see `force`
OUTPOST_RANKS = 0xFFFFFF << 24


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
def owned(row: Row, kind: int, owner: int, side: int) -> int:
    """One player's pieces of a kind, on the board as `side` sees it."""
    return turned(pieces(row, kind) & colour(row, owner), side)


@rule
def pawn_terms(row: Row, side: int, occupied: int, covered: int) -> int:
    """The pawns, and the king that they shelter. `covered` is what the other side attacks."""
    pawns, their_pawns = owned(row, PAWN, side, side), owned(row, PAWN, 1 - side, side)
    king, their_king = lowest(owned(row, KING, side, side)), lowest(owned(row, KING, 1 - side, side))
    supported, abreast = pawns & pawn_attacks(pawns, 0), pawns & sideways(pawns)
    total = weights.SUPPORTED * popcount(supported) + weights.ABREAST * popcount(abreast)
    total += weights.ISOLATED * popcount(pawns & ~sideways(files_of(pawns)))
    total += weights.DOUBLED * popcount(pawns & below(pawns))
    total += weights.EXPOSED * popcount(pawns & ~(supported | abreast | below(their_pawns)))
    total += weights.MOBILE_PAWN * popcount(pawns << u64(8) & ~occupied)

    flank = bit(king) | sideways(bit(king))
    total += weights.PLACEMENT[u64(KING * 64 + king)] + weights.SHIELD * popcount(pawns & (flank | flank << u64(8)))
    total += weights.FAR_SHIELD * popcount(pawns & flank << u64(16))
    total += weights.OPEN_BY_KING * popcount(flank & ~files_of(pawns))

    passed = pawns & ~below(pawns | their_pawns | sideways(their_pawns))
    while passed:
        ahead, rank = lowest(passed) + 8, lowest(passed) >> 3
        outlook = weights.OWN_KING_FAR * distance(king, ahead) + weights.THEIR_KING_FAR * distance(their_king, ahead)
        outlook += weights.BLOCKED * (occupied & bit(ahead) != 0) + weights.WATCHED * (covered & bit(ahead) != 0)
        total += weights.PASSED[u64(rank)] + outlook * max(rank - 2, 0)
        passed = without_lowest(passed)
    while pawns:
        total += weights.PLACEMENT[u64(lowest(pawns))]
        pawns = without_lowest(pawns)
    return total


@rule
def post_terms(row: Row, side: int) -> int:
    """How the pieces stand among the pawns."""
    pawns, their_pawns = owned(row, PAWN, side, side), owned(row, PAWN, 1 - side, side)
    bishops, rooks = owned(row, BISHOP, side, side), owned(row, ROOK, side, side)
    outposts = pawn_attacks(pawns, 0) & ~below(sideways(their_pawns)) & u64(OUTPOST_RANKS)
    total = weights.OUTPOST * popcount(outposts & (bishops | owned(row, KNIGHT, side, side)))
    total += weights.NO_OWN_PAWN * popcount(rooks & ~files_of(pawns))
    total += weights.NO_PAWN * popcount(rooks & ~files_of(pawns | their_pawns))
    if without_lowest(bishops):
        total += weights.BISHOP_PAIR
    elif bishops:
        dark = u64(DARK_SQUARES)
        total += weights.BISHOP_BLOCKER * popcount(pawns & (dark if bishops & dark else ~dark))
    return total


@rule
def side_terms(row: Row, side: int) -> int:
    ours, theirs = turned(colour(row, side), side), turned(colour(row, 1 - side), side)
    pawns, their_pawns = owned(row, PAWN, side, side), owned(row, PAWN, 1 - side, side)
    covered = turned(moves.attacked(row, 1 - side, colour(row, 0) | colour(row, 1)), side)
    total = pawn_terms(row, side, ours | theirs, covered) + post_terms(row, side)
    total += weights.PAWN_THREAT * popcount(pawn_attacks(pawns, 0) & theirs & ~their_pawns)

    their_king, safe = lowest(owned(row, KING, 1 - side, side)), ~(pawns | pawn_attacks(their_pawns, 1))
    zone, prey = attacks.KING[u64(their_king)], theirs & ~their_pawns & ~bit(their_king)
    menace = besiegers = 0
    for kind in range(KNIGHT, KING):
        rest = owned(row, kind, side, side)
        prey &= ~owned(row, kind, 1 - side, side)  # now the pieces of later kinds
        checks = piece_attacks(kind, their_king, ours | theirs) & ~(ours | covered)
        while rest:
            square = lowest(rest)
            reach = piece_attacks(kind, square, ours | theirs)
            room = popcount(reach & safe)
            total += weights.PLACEMENT[u64(kind * 64 + square)] + weights.SAFE_CHECK[kind] * (reach & checks != 0)
            total += weights.MOBILITY[kind] * room + weights.CRAMPED[kind] * max(4 - room, 0)
            total += weights.THREAT[kind] * popcount(reach & prey) + weights.LOOSE * popcount(reach & theirs & ~covered)
            menace += MENACE[kind] * popcount(reach & zone)
            besiegers += reach & zone != 0
            rest = without_lowest(rest)
    siege = min(menace * besiegers, 160)
    return total + (weights.SIEGE_WITH_QUEEN if owned(row, QUEEN, side, side) else weights.SIEGE) * siege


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
    total = side_terms(row, side) - side_terms(row, 1 - side) + weights.TEMPO
    end = total + (1 << weights.HALF - 1) >> weights.HALF
    middle, phase = total - (end << weights.HALF), min(force(row, 0) + force(row, 1), OPENING_FORCE)
    score = (middle * phase + end * (OPENING_FORCE - phase)) // OPENING_FORCE

    leader = side if score > 0 else 1 - side
    if not pieces(row, PAWN) & colour(row, leader) and force(row, leader) - force(row, 1 - leader) < WINNING_FORCE:
        return score // 8
    if popcount(colour(row, 1 - leader)) == 1 and force(row, leader) >= WINNING_FORCE:
        score += cornering(row, leader) if leader == side else -cornering(row, leader)
    return score
