"""One pass of principal variation search, with quiescence.

The stack is explicit, so a pass can stop after any node and be resumed. A node is entered, opens its children one by
one, takes each one's score, and is left. A node whose window is wider than one point is on the principal variation.
"""

import math
from typing import Any

import numpy as np

from ...games.chess import board, moves, rules
from ...games.chess.board import CLOCK, EN_PASSANT, IN_CHECK, SIDE
from ...kernels.bits import u64
from ...kernels.jit import rule
from ...kernels.row import COUNT, Row, fill
from ...kernels.streams import draw
from . import ordering, table
from .evaluation import evaluate, force
from .nodes import (
    ACTION,
    ALPHA,
    BEST,
    BEST_ACTION,
    BETA,
    DECIDED,
    DEPTH,
    DRAWS,
    FULL_DEPTH,
    HISTORY,
    INFINITE,
    KEY,
    KILLERS,
    LINE,
    LINE_LENGTH,
    MATE,
    MAX_PLY,
    MEMORY_SIZE,
    NARROWED,
    NEXT_PLY,
    NO_ACTION,
    NODES,
    OPEN,
    PASS,
    PAST,
    PATH,
    PLY,
    PROVING,
    REDUCED,
    ROOT_DEPTH,
    SALT,
    STATIC,
    TRIED,
)  # fmt: skip

SHALLOW = 4  # the greatest depth at which the evaluation alone may prune
MARGIN = 85  # the most that the score is expected to move for each ply, without a capture or a check
MOST_CAPTURES = 6  # tried at the horizon; one fewer with each ply past it, so that quiescence always ends soon
REDUCTIONS: Row = np.array(
    [int(0.8 + math.log(depth) * math.log(tried) / 2.2) for depth in range(1, 33) for tried in range(1, 33)], np.int8
)


@rule
def is_drawn(node: Row, memory: Row) -> bool:
    """Going round in a circle within the search is a draw. A position from before it must stand for the third time."""
    ply, earlier = node[PLY], 0
    for back in range(4, min(node[CLOCK], ply + memory[PAST]) + 1, 2):
        if memory[u64(PATH + ply - back)] == node[KEY]:
            earlier += 2 if back <= ply else 1
    if earlier >= 2 or (memory[DRAWS] and rules.is_dead(node)):
        return True
    return memory[DRAWS] != 0 and node[CLOCK] >= 100 and not (node[IN_CHECK] and moves.count_moves(node) == 0)


@rule
def shortcut(node: Row, memory: Row, entries: Row) -> int:
    """The node's score if it is known without a look at the moves, or else OPEN."""
    ply, alpha, beta = node[PLY], node[ALPHA], node[BETA]
    if ply and is_drawn(node, memory):
        return 0
    worst, best = ply - MATE + (0 if node[IN_CHECK] else 2), MATE - ply - 1
    if worst >= beta or best <= alpha:
        return worst if worst >= beta else best
    if memory[PROVING]:
        return OPEN
    if node[DEPTH] > 0:
        node[BEST_ACTION], score, bound = table.look_up(entries, node, memory)
        if beta - alpha == 1 and bound & (table.AT_LEAST if score >= beta else table.AT_MOST):
            return score
    if node[IN_CHECK] and ply < MAX_PLY - 1:
        return OPEN
    static = node[STATIC] = evaluate(node)
    if ply == MAX_PLY - 1:
        return static
    prunable = node[DEPTH] <= 0 or (node[DEPTH] <= SHALLOW and beta - alpha == 1 and beta > -DECIDED)
    if prunable and static - MARGIN * max(node[DEPTH], 0) >= beta and not is_stalemated(node):
        return static
    return OPEN


@rule
def is_stalemated(node: Row) -> bool:
    """For nodes whose moves are not all listed. Stalemate of a side that has a piece is too rare to test for."""
    return force(node, node[SIDE]) == 0 and moves.count_moves(node) == 0


@rule
def captures_only(node: Row) -> moves.Limits:
    """Limits that leave out most quiet moves: all but those to the last rank, where pawns promote."""
    king, danger, allowed, pinned, capturers = moves.limits_of(node)
    theirs, last_rank = board.colour(node, 1 - node[SIDE]), u64(0xFF) << u64(56 - 56 * node[SIDE])
    return moves.Limits(king, danger | ~theirs, allowed & (theirs | last_rank), pinned, capturers)


@rule
def enter(node: Row, memory: Row, entries: Row) -> int:
    """The node's score, or OPEN with its moves listed."""
    node[LINE_LENGTH], node[TRIED], node[BEST], node[STATIC] = 0, 0, -INFINITE, -INFINITE
    node[ACTION] = node[BEST_ACTION] = NO_ACTION
    node[KEY] = memory[u64(PATH + node[PLY])] = rules.position_key(node)
    score = shortcut(node, memory, entries)
    if score != OPEN:
        return score
    quiescent = node[DEPTH] <= 0 and not node[IN_CHECK]
    moves.list_moves(node, captures_only(node) if quiescent else moves.limits_of(node))
    if node[COUNT] == 0 and (not quiescent or is_stalemated(node)):
        return node[PLY] - MATE if node[IN_CHECK] else 0
    if quiescent:  # the mover may decline every capture
        node[BEST], node[ALPHA] = node[STATIC], max(node[ALPHA], node[STATIC])
    elif node[DEPTH] > SHALLOW and node[BEST_ACTION] == NO_ACTION and node[PLY] and not memory[PROVING]:
        node[DEPTH] -= 1  # earlier passes found nothing here
    ordering.rank_moves(node, memory)
    return OPEN


@rule
def aim(child: Row, depth: int, alpha: int, beta: int) -> None:
    """Set a child's task, from a window that is its parent's."""
    child[DEPTH], child[ALPHA], child[BETA] = depth, -beta, -alpha


@rule
def try_passing(node: Row, child: Row) -> bool:
    """If a shallow search fails high even after a pass, a move would too. Pawn endings have too much zugzwang."""
    depth, beta = node[DEPTH], node[BETA]
    if depth < 3 or beta - node[ALPHA] > 1 or not -DECIDED < beta <= node[STATIC] or not force(node, node[SIDE]):
        return False
    board.copy_position(node, child)
    child[SIDE], child[EN_PASSANT], child[IN_CHECK] = 1 - node[SIDE], 0, 0
    child[CLOCK] = 0  # no repetition reaches back over a pass
    node[ACTION] = PASS
    aim(child, max(depth - 4 - depth // 5, 0), beta - 1, beta)
    return True


@rule
def is_futile(node: Row, action: int, priority: int, memory: Row) -> bool:
    """Whether a move that gives no check can be left out."""
    depth, alpha = node[DEPTH], node[ALPHA]
    if alpha >= MATE - node[PLY] - 3:  # only a mate in one would do
        return True
    if memory[PROVING] or node[BEST] < -DECIDED or not node[PLY]:
        return False
    if depth <= 0:
        gain = ordering.gain_of(node, action)
        return gain == 0 if node[IN_CHECK] else node[STATIC] + gain + 2 * MARGIN <= alpha
    if depth > SHALLOW or node[IN_CHECK] or priority >= ordering.KILLER or node[BETA] - alpha > 1:
        return False
    if priority < -ordering.HISTORY_LIMIT:  # a losing capture
        return depth <= 2
    late = node[TRIED] > 4 + 2 * depth * depth
    return late or node[STATIC] + MARGIN * (depth + 1) <= alpha or ordering.loses_material(node, action, 0)


@rule
def is_extended(node: Row, action: int, memory: Row) -> bool:
    """Whether a check is searched one ply deeper."""
    if node[DEPTH] <= 0 or node[PLY] >= 2 * memory[ROOT_DEPTH]:
        return False
    return not ordering.loses_material(node, action, ordering.gain_of(node, action))


@rule
def reduction(node: Row, priority: int) -> int:
    """How many plies less a late move that gives no check gets at first."""
    if node[DEPTH] < 3 or node[TRIED] < 2 or node[IN_CHECK] or priority >= ordering.KILLER:
        return 0
    plies = REDUCTIONS[u64((min(node[DEPTH], 32) - 1) * 32 + min(node[TRIED], 32) - 1)]
    return min(max(plies - (node[BETA] - node[ALPHA] > 1), 0), node[DEPTH] - 2)


@rule
def open_child(node: Row, child: Row, memory: Row) -> bool:
    """Set up the next position to search, if there is one."""
    if node[ACTION] == NO_ACTION and try_passing(node, child):
        return True
    while node[BEST] < node[BETA] and node[TRIED] < node[COUNT]:
        if node[DEPTH] <= 0 and node[TRIED] >= max(MOST_CAPTURES + node[DEPTH], 1) and node[BEST] > -DECIDED:
            break
        action, priority = ordering.take_next(node)
        board.copy_position(node, child)
        board.make(child, action)
        checks = child[IN_CHECK] = board.in_check(child)
        if not checks and is_futile(node, action, priority, memory):
            node[BEST] = max(node[BEST], node[ALPHA])  # all that is known of the move
            continue
        node[ACTION], node[FULL_DEPTH] = action, node[DEPTH] - 1 + (checks and is_extended(node, action, memory))
        node[REDUCED] = 0 if checks or memory[PROVING] else reduction(node, priority)
        node[NARROWED] = node[TRIED] > 1 and node[DEPTH] > 0  # later moves only have to be shown to be no better
        aim(child, node[FULL_DEPTH] - node[REDUCED], node[ALPHA], node[ALPHA] + 1 if node[NARROWED] else node[BETA])
        return True
    return False


@rule
def take_score(node: Row, child: Row, score: int, memory: Row) -> bool:
    """Use a child's result. True if it beat a reduced or narrowed search, and is set up to be searched again."""
    if node[ACTION] == PASS:
        if score >= node[BETA]:
            node[BEST] = node[BETA] if score > DECIDED else score
        return False
    if score > node[ALPHA]:
        if node[REDUCED]:
            node[REDUCED] = 0
            aim(child, node[FULL_DEPTH], node[ALPHA], node[ALPHA] + 1)
            return True
        if node[NARROWED] and score < node[BETA]:
            node[NARROWED] = False
            aim(child, node[FULL_DEPTH], node[ALPHA], node[BETA])
            return True
        node[ALPHA], node[BEST_ACTION] = score, node[ACTION]
        node[LINE], node[LINE_LENGTH] = node[ACTION], child[LINE_LENGTH] + 1
        for index in range(child[LINE_LENGTH]):
            node[u64(LINE + 1 + index)] = child[u64(LINE + index)]
        if score >= node[BETA] and node[DEPTH] > 0:
            ordering.learn(node, memory)
    node[BEST] = max(node[BEST], score)
    return False


def advance(stack: Any, memory: Row, entries: Row, most_nodes: int) -> int:
    """Search on until the pass ends, and return its score; or until the node count reaches a limit, and return OPEN."""
    ply = memory[NEXT_PLY]
    while memory[NODES] < most_nodes:
        memory[NODES] += 1
        stack[ply, PLY] = ply
        score = enter(stack[ply], memory, entries)
        while True:
            if score == OPEN:
                if open_child(stack[ply], stack[ply + 1], memory):
                    break
                score = stack[ply, BEST]
                if stack[ply, DEPTH] > 0 and not memory[PROVING]:
                    table.store(entries, stack[ply], memory)
            if ply == 0:
                return int(score)
            ply -= 1
            if take_score(stack[ply], stack[ply + 1], -score, memory):
                break
            score = OPEN
        ply += 1
    memory[NEXT_PLY] = ply
    return OPEN


def prepare(stack: Any, memory: Row, row: Row, draws: bool) -> None:
    """Start a decision at a game's row, forgetting the last one."""
    board.copy_position(row, stack[0])
    stack[0, IN_CHECK] = row[IN_CHECK]
    for ply in range(MAX_PLY):
        stack[ply, KILLERS] = stack[ply, KILLERS + 1] = NO_ACTION
    fill(memory, HISTORY, MEMORY_SIZE, 0)
    memory[NODES], memory[DRAWS], memory[SALT] = 0, draws, draw(memory[SALT], 0)
    memory[PAST] = min(row[CLOCK], row[rules.PLY], rules.KEY_COUNT - 1) if draws else 0
    for back in range(1, memory[PAST] + 1):
        memory[PATH - back] = row[rules.KEYS + (row[rules.PLY] - back & rules.KEY_COUNT - 1)]
