"""Template: alpha-beta with a transposition table, for any game of perfect information.

Values are the searching seat's rewards since the root. Every other seat is taken to play against it, and chance nodes
average their outcomes, or a sample of them. The stack is explicit, so that a pass can stop after any node and go on
later.
"""

import math
from typing import Any, NamedTuple

from ..kernels.bits import as_float, as_word
from ..kernels.jit import UNBOUND
from ..kernels.row import CHANCE, COUNT, FIRST, PLAYER, TERMINAL, Row, Rules
from ..kernels.streams import below, draw

rules: Rules = UNBOUND
rows: Any = UNBOUND
estimate: Any = UNBOUND
guided: bool = UNBOUND  # whether the game has an estimate of its own

# A frame's integers. DEPTH is the decisions left to search; CUT says that a line below it ended for lack of depth.
DEPTH, CUT, PATH, POSITION, TRIED, FAVOURITE, OFFSET, INDEX, BEST_INDEX, LINE_LENGTH = range(10)
# ROOM is how many lines chance may yet make of this one before the next decision. LUCK is the key of its samples, which
# no decision changes, so that moves are compared on the same luck.
ROOM, LUCK, FRAME_SIZE = range(10, 13)
# Its floats: the window that it was given, the best value so far, the rewards on the way here, the child's probability.
ALPHA, BETA, BEST, EARNED, SHARE, VALUES_SIZE = range(6)
# A table entry bounds the rewards after its position. The bounds are float bits.
LOCK, ENTRY_DEPTH, ENTRY_INDEX, AT_LEAST, AT_MOST, ENTRY_SIZE = range(6)
# SEARCH numbers the decisions, so that none finds another's entries. LISTED says that chance's outcomes can be listed.
# GUESS, in float bits, is added at the horizon.
PLY, NODES, SEARCH, LISTED, GUESS, CONTROL_SIZE = range(6)
LINES, SAMPLES = 1024, 32  # the most for a run of chance events, and for one event whose outcomes are not all tried
TO_THE_END = 2**30
NONE = -1


class Stack(NamedTuple):
    rows: Any  # [plies, row]
    frames: Any  # [plies, FRAME_SIZE]
    values: Any  # [plies, VALUES_SIZE]
    lines: Any  # [plies, plies] the best line from each ply
    ranks: Any  # [plies, actions] how good each listed action looks; -inf once it is tried
    killers: Any  # [plies] the action that last refuted a move at this ply
    table: Any  # [a power of two, ENTRY_SIZE]
    control: Any


def _slot(stack: Stack, frame: Any) -> int:
    return int(frame[POSITION] & len(stack.table) - 1)


def _open(stack: Stack, params: Row, seat: int, ply: int) -> bool:
    """Set up a frame whose row, window, depth and rewards are in place. Return False if its value is already known."""
    row, frame, value = stack.rows[ply], stack.frames[ply], stack.values[ply]
    frame[TRIED] = frame[CUT] = frame[LINE_LENGTH] = frame[OFFSET] = 0
    frame[FAVOURITE] = NONE
    value[BEST] = value[EARNED]
    if row[PLAYER] == TERMINAL:
        return False
    if (frame[DEPTH] == 0 and row[PLAYER] != CHANCE) or ply == len(stack.rows) - 1:
        value[BEST], frame[CUT] = value[EARNED] + estimate(row, params, seat) + as_float(stack.control[GUESS]), 1
        return False
    if row[PLAYER] == CHANCE:
        value[BEST] = 0.0
        return True
    frame[POSITION] = rows.position(row, frame[PATH])
    entry = stack.table[_slot(stack, frame)]
    if entry[LOCK] == frame[POSITION] ^ stack.control[SEARCH] and entry[ENTRY_INDEX] < row[COUNT]:
        frame[FAVOURITE] = entry[ENTRY_INDEX]
        low, high = value[EARNED] + as_float(entry[AT_LEAST]), value[EARNED] + as_float(entry[AT_MOST])
        if ply and entry[ENTRY_DEPTH] >= frame[DEPTH] and (low >= value[BETA] or high <= value[ALPHA] or low == high):
            value[BEST], frame[CUT] = low if low >= value[BETA] else high, entry[ENTRY_DEPTH] != TO_THE_END
            return False
    value[BEST] = -math.inf if row[PLAYER] == seat else math.inf
    return True


def _rank(stack: Stack, params: Row, seat: int, ply: int) -> None:
    """Rank by the game's estimate after each action, where the search below is worth it. Else put the killer first."""
    row, frame, child, count = stack.rows[ply], stack.frames[ply], stack.rows[ply + 1], stack.rows[ply, COUNT]
    for index in range(count):
        action = row[row[FIRST] + index]
        if ply == 0:
            rank = -float((index - frame[OFFSET]) % count)
        elif guided and frame[DEPTH] > 1:
            rows.copy(row, child)
            rules.apply(child, params, action)
            rank = rules.reward(child, params, seat)
            rank += 0.0 if child[PLAYER] == TERMINAL else estimate(child, params, seat)
            rank = rank if row[PLAYER] == seat else -rank
        else:
            rank = 1.0 if action == stack.killers[ply] else 0.0
        stack.ranks[ply, index] = -math.inf if index == frame[FAVOURITE] else rank


def _next_index(stack: Stack, params: Row, seat: int, ply: int) -> int:
    """The table's action, which often makes ranking needless, then the rest by rank. NONE once all are tried."""
    frame, count = stack.frames[ply], stack.rows[ply, COUNT]
    frame[TRIED] += 1
    if frame[TRIED] > count:
        return NONE
    if frame[TRIED] == 1 and frame[FAVOURITE] != NONE:
        return int(frame[FAVOURITE])
    if frame[TRIED] == 1 + (frame[FAVOURITE] != NONE):
        _rank(stack, params, seat, ply)
    index = int(stack.ranks[ply, :count].argmax())
    stack.ranks[ply, index] = -math.inf
    return index


def _descend(stack: Stack, params: Row, seat: int, ply: int) -> bool:
    """Put the next child into the frame above. Return False if there is none, or if the rest cannot matter."""
    row, frame, value = stack.rows[ply], stack.frames[ply], stack.values[ply]
    alpha, beta, room, luck = -math.inf, math.inf, LINES, frame[LUCK]
    if row[PLAYER] == CHANCE:
        is_exact = stack.control[LISTED] and rows.outcomes(row) <= frame[ROOM]
        branches = rows.outcomes(row) if is_exact else min(frame[ROOM], SAMPLES)
        if frame[TRIED] == branches:
            return False
        room, luck = frame[ROOM] // branches, draw(luck, frame[TRIED])
        key, value[SHARE] = rows.outcome(row, frame[TRIED]) if is_exact else (luck, 1 / branches)
        action, frame[TRIED] = rules.deal(row, params, key), frame[TRIED] + 1
    else:
        alpha = max(value[ALPHA], value[BEST]) if row[PLAYER] == seat else value[ALPHA]
        beta = value[BETA] if row[PLAYER] == seat else min(value[BETA], value[BEST])
        if alpha >= beta and frame[TRIED]:
            stack.killers[ply] = stack.lines[ply, 0]
            return False
        frame[INDEX] = _next_index(stack, params, seat, ply)
        if frame[INDEX] == NONE:
            return False
        action = row[row[FIRST] + frame[INDEX]]
    child, above, window = stack.rows[ply + 1], stack.frames[ply + 1], stack.values[ply + 1]
    rows.copy(row, child)
    rules.apply(child, params, action)
    above[DEPTH], above[PATH] = frame[DEPTH] - (row[PLAYER] != CHANCE), draw(frame[PATH] + 1, action)
    above[ROOM], above[LUCK] = room, luck
    window[ALPHA], window[BETA], window[EARNED] = alpha, beta, value[EARNED] + rules.reward(child, params, seat)
    return True


def _absorb(stack: Stack, seat: int, ply: int) -> None:
    """Take in the value of the frame above."""
    row, frame, value, above = stack.rows[ply], stack.frames[ply], stack.values[ply], stack.frames[ply + 1]
    found = stack.values[ply + 1, BEST]
    frame[CUT] |= above[CUT]
    if row[PLAYER] == CHANCE:
        value[BEST] += value[SHARE] * found
    elif found > value[BEST] if row[PLAYER] == seat else found < value[BEST]:
        value[BEST], frame[BEST_INDEX], frame[LINE_LENGTH] = found, frame[INDEX], above[LINE_LENGTH] + 1
        stack.lines[ply, 0] = row[row[FIRST] + frame[INDEX]]
        for step in range(above[LINE_LENGTH]):
            stack.lines[ply, step + 1] = stack.lines[ply + 1, step]


def _store(stack: Stack, ply: int) -> None:
    frame, value = stack.frames[ply], stack.values[ply]
    entry, rest = stack.table[_slot(stack, frame)], value[BEST] - value[EARNED]
    entry[LOCK], entry[ENTRY_INDEX] = frame[POSITION] ^ stack.control[SEARCH], frame[BEST_INDEX]
    entry[ENTRY_DEPTH] = frame[DEPTH] if frame[CUT] else TO_THE_END
    entry[AT_LEAST] = as_word(rest if value[BEST] > value[ALPHA] else -math.inf)
    entry[AT_MOST] = as_word(rest if value[BEST] < value[BETA] else math.inf)


def search(arrays: Any, params: Row, depth: int, low: float, high: float, key: int, nodes: int) -> bool:
    """Begin or go on with a pass, from the row at the bottom of the stack, until it finishes or `nodes` are spent."""
    stack = Stack(*arrays)
    seat, ply, root, value = stack.rows[0, PLAYER], stack.control[PLY], stack.frames[0], stack.values[0]
    if ply == NONE:
        previous, ply = root[BEST_INDEX], 0
        if depth == 1:
            rules.resample(stack.rows[0], params, seat, key)  # in case the row holds a random stream
        root[DEPTH], root[PATH], value[ALPHA], value[BETA], value[EARNED] = depth, 0, low, high, 0.0
        root[LUCK] = draw(key, -1)
        _open(stack, params, seat, ply)
        root[FAVOURITE] = previous if depth > 1 else NONE
        root[OFFSET] = below(key, stack.rows[0, COUNT])  # equal moves are chosen at random
    while stack.control[NODES] < nodes:
        if _descend(stack, params, seat, ply):
            stack.control[NODES] += 1
            if _open(stack, params, seat, ply + 1):
                ply += 1
                continue
        elif ply == 0:
            stack.control[PLY] = NONE
            return True
        else:
            if stack.rows[ply, PLAYER] != CHANCE:
                _store(stack, ply)
            ply -= 1
        _absorb(stack, seat, ply)
    stack.control[PLY] = ply
    return False
