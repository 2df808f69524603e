"""Which move to try next: the table's, captures that hold, killers, quiet moves by history, then losing captures.

A node's list of actions is ranked in place: each cell gets a priority above its action id.
"""

from ...games.chess import actions, attacks, board
from ...games.chess.actions import KING, PAWN, QUEEN
from ...games.chess.board import EN_PASSANT, IN_CHECK, MOVES, SIDE, colour, kind_at, pieces
from ...kernels.bits import bit, lowest, u64
from ...kernels.jit import rule
from ...kernels.row import COUNT, Row
from .nodes import ACTION, BEST_ACTION, DEPTH, HISTORY, KILLERS, TRIED

VALUES = 100, 325, 325, 500, 975, 10_000
ID_BITS = 13
ID_MASK = (1 << ID_BITS) - 1
HISTORY_LIMIT = 1 << 14
LOSING, KILLER, CAPTURE, FIRST = -4 * HISTORY_LIMIT, HISTORY_LIMIT + 1, 2 * HISTORY_LIMIT, 8 * HISTORY_LIMIT


@rule
def gain_of(node: Row, action: int) -> int:
    """The material that a move wins at once. Quiet moves win none."""
    origin, target = board.squares_of(node, action)
    gain = VALUES[kind_at(node, target)] if colour(node, 1 - node[SIDE]) & bit(target) else 0
    if bit(target) & (u64(attacks.BACK_RANKS) | u64(node[EN_PASSANT])) and pieces(node, PAWN) & bit(origin):
        queens = bit(target) & u64(attacks.BACK_RANKS) and actions.promotion_of(action) == QUEEN
        gain += VALUES[QUEEN] - VALUES[PAWN] if queens else VALUES[PAWN] * (bit(target) == u64(node[EN_PASSANT]))
    return gain


@rule
def loses_material(node: Row, action: int, gain: int) -> bool:
    """Play out the captures on the move's target, cheapest piece first, each side stopping when it is ahead."""
    origin, target = board.squares_of(node, action)
    side, kind, occupied = node[SIDE], kind_at(node, origin), (colour(node, 0) | colour(node, 1)) ^ bit(origin)
    while kind != KING and gain < VALUES[kind]:  # `gain` is that of `side`, whose piece stands on the target
        takers = board.attackers(node, target, 1 - side, occupied)
        takers |= attacks.KING[u64(target)] & pieces(node, KING) & colour(node, 1 - side)
        if not takers:
            break
        # An even trade is no loss for the mover, so its opponent has to come out at least one point ahead.
        gain, side, kind = VALUES[kind] - gain - 1, 1 - side, PAWN
        if gain < 0:
            return side == node[SIDE]
        while not takers & pieces(node, kind):
            kind += 1
        occupied ^= bit(lowest(takers & pieces(node, kind)))
        if kind == KING and board.attackers(node, target, 1 - side, occupied):
            return side == node[SIDE]
    return side != node[SIDE]


@rule
def history_cell(node: Row, action: int) -> int:
    origin, target = board.squares_of(node, action)
    return u64(HISTORY + (node[SIDE] * 6 + kind_at(node, origin)) * 64 + target)


@rule
def rank_moves(node: Row, memory: Row) -> None:
    """Rank the list. From the horizon on, keep only the captures and promotions that hold, unless in check."""
    everything, end = node[DEPTH] > 0 or node[IN_CHECK] != 0, MOVES
    for cell in range(MOVES, MOVES + node[COUNT]):
        action = node[u64(cell)]
        gain = gain_of(node, action)
        if gain:
            priority = LOSING if loses_material(node, action, gain) else CAPTURE
            if priority == LOSING and not everything:
                continue
            priority += 8 * gain - kind_at(node, board.squares_of(node, action)[0])
        elif not everything:
            continue
        elif action == node[KILLERS] or action == node[KILLERS + 1]:
            priority = KILLER + (action == node[KILLERS])
        else:
            priority = memory[history_cell(node, action)]
        node[u64(end)], end = (FIRST if action == node[BEST_ACTION] else priority) << ID_BITS | action, end + 1
    node[COUNT] = end - MOVES


@rule
def take_next(node: Row) -> tuple[int, int]:
    """The best untried action and its priority. Most nodes need one or two, so the list is sorted as it is used."""
    first = MOVES + node[TRIED]
    best = node[u64(first)]
    for cell in range(first + 1, MOVES + node[COUNT]):
        best, node[u64(cell)] = max(best, node[u64(cell)]), min(best, node[u64(cell)])
    node[u64(first)] = best
    node[TRIED] += 1
    return best & ID_MASK, best >> ID_BITS


@rule
def learn(node: Row, memory: Row) -> None:
    """After a cutoff by a quiet move, favour it over the quiet moves that were tried before it."""
    if gain_of(node, node[ACTION]):
        return
    if node[KILLERS] != node[ACTION]:
        node[KILLERS], node[KILLERS + 1] = node[ACTION], node[KILLERS]
    step = min(16 * node[DEPTH] * node[DEPTH], HISTORY_LIMIT // 8)
    for index in range(node[TRIED]):
        action = node[u64(MOVES + index)] & ID_MASK
        if not gain_of(node, action):
            cell = history_cell(node, action)
            # The second term fades old results, and keeps the cell within the limit.
            memory[cell] += (step if action == node[ACTION] else -step) - memory[cell] * step // HISTORY_LIMIT
