"""A position, its legal moves, and making one. Draw rules and history are in `rules`."""

from ...kernels.bits import bit, i64, lowest, swap_bytes, u64, without_lowest
from ...kernels.jit import rule
from ...kernels.row import COUNT, HEADER, Row
from . import actions, attacks
from .actions import BISHOP, CASTLE_LONG, CASTLE_SHORT, KING, KNIGHT, PAWN, QUEEN, ROOK, UNDERPROMOTIONS
from .attacks import BACK_RANKS, between, bishop_attacks, forward, pawn_attacks, ray, rook_attacks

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
BOARD_END = MOVES + 15 * 27 + 8 + 2  # sixteen pieces: no more than fifteen queens, the king and castling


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
def attackers(row: Row, square: int, side: int, occupied: int) -> int:
    """The pieces of `side` that attack a square, other than its king."""
    found = pawn_attacks(bit(square), 1 - side) & pieces(row, PAWN)
    found |= attacks.KNIGHT[u64(square)] & pieces(row, KNIGHT)
    found |= bishop_attacks(square, occupied) & (pieces(row, BISHOP) | pieces(row, QUEEN))
    found |= rook_attacks(square, occupied) & (pieces(row, ROOK) | pieces(row, QUEEN))
    return found & colour(row, side) & occupied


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
def reach(row: Row, square: int, occupied: int, theirs: int) -> int:
    """Where a piece other than the king could go, if checks and pins did not matter."""
    piece, side = bit(square), row[SIDE]
    if piece & pieces(row, PAWN):
        single = forward(piece, side) & ~occupied
        double = forward(single, side) & ~occupied & u64(0xFF) << u64(24 + 8 * side)
        return single | double | pawn_attacks(piece, side) & theirs
    if piece & pieces(row, KNIGHT):
        return attacks.KNIGHT[u64(square)]
    diagonal = u64(0) if piece & pieces(row, ROOK) else bishop_attacks(square, occupied)
    return diagonal | (u64(0) if piece & pieces(row, BISHOP) else rook_attacks(square, occupied))


@rule
def emit(row: Row, end: int, first_id: int, origin: int, targets: int, promotes: bool) -> int:
    """Append one piece's action ids in ascending order. Squares are the mover's."""
    kinds = under = u64(0)  # as bit sets, which sorts them
    while targets:
        target = lowest(targets)
        kinds |= bit(actions.kind_of(origin, target) - UNDERPROMOTIONS)
        if promotes:
            under |= u64(0b001001001) << u64((target - origin - 5) % 3)
        targets = without_lowest(targets)
    while under:
        row[u64(end)], end, under = first_id + lowest(under), end + 1, without_lowest(under)
    while kinds:
        row[u64(end)], end, kinds = first_id + UNDERPROMOTIONS + lowest(kinds), end + 1, without_lowest(kinds)
    return end


@rule
def generate(row: Row) -> None:
    """List the legal action ids in ascending order. Also sets IN_CHECK, and clears an unusable EN_PASSANT."""
    side = row[SIDE]
    ours, theirs = colour(row, side), colour(row, 1 - side)
    occupied, mirror = ours | theirs, 56 * side
    king = lowest(pieces(row, KING) & ours)
    danger = attacked(row, 1 - side, occupied ^ bit(king))  # without the king, which cannot shield itself
    row[IN_CHECK] = danger & bit(king) != 0

    allowed = ~ours
    if row[IN_CHECK]:
        checkers = attackers(row, king, 1 - side, occupied)
        allowed = u64(0) if without_lowest(checkers) else checkers | between(king, lowest(checkers))
    pinned = pinned_pieces(row, king, ours, theirs)
    capturers = en_passant_capturers(row, king, occupied) if row[EN_PASSANT] else u64(0)
    if not capturers:
        row[EN_PASSANT] = 0

    end = MOVES
    slots = attacks.transpose(swap_bytes(ours) if side else ours)  # ids order origins by file, then rank
    while slots:
        slot = lowest(slots)
        origin = (slot & 7) << 3 | slot >> 3
        square = origin ^ mirror
        if square == king:
            targets = attacks.KING[u64(king)] & ~ours & ~danger
        else:
            targets = reach(row, square, occupied, theirs) & allowed
            if pinned & bit(square):
                targets &= ray(king, square)
            if capturers & bit(square):
                targets |= u64(row[EN_PASSANT])
        promotes = origin >> 3 == 6 and pieces(row, PAWN) & bit(square) != 0
        end = emit(row, end, slot * actions.KINDS, origin, swap_bytes(targets) if side else targets, promotes)
        slots = without_lowest(slots)

    rights, blocked, unsafe = u64(row[CASTLING]) >> u64(mirror), occupied >> u64(mirror), danger >> u64(mirror)
    if rights & u64(0x01) and not (blocked & u64(0x0E) | unsafe & u64(0x1C)):  # a1; b1 to d1; c1 to e1
        row[end], end = CASTLE_LONG, end + 1
    if rights & u64(0x80) and not (blocked & u64(0x60) | unsafe & u64(0x70)):  # h1; f1 and g1; e1 to g1
        row[end], end = CASTLE_SHORT, end + 1
    row[COUNT] = end - MOVES


@rule
def count_moves(row: Row) -> int:
    generate(row)
    return row[COUNT]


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
    """Play a legal action on the position. The list of moves is stale until `generate` runs."""
    side = row[SIDE]
    mirror = 56 * side
    origin, target = actions.ORIGIN[u64(action)] ^ mirror, actions.TARGET[u64(action)] ^ mirror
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
