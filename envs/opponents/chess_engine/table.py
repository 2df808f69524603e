"""The transposition table: a salted key and a packed entry in each pair of cells.

Each decision has its own salt, which hides the entries of earlier ones without the cost of clearing them. A new entry
always replaces the old, so what a hidden entry held has no effect.
"""

from ...games.chess.board import SIDE
from ...kernels.bits import u64
from ...kernels.jit import rule
from ...kernels.row import Row
from .nodes import BEST, BEST_ACTION, BETA, DECIDED, DEPTH, KEY, LINE_LENGTH, NO_ACTION, PLY, SALT

AT_LEAST, AT_MOST = 1, 2  # an exact score is both
DEPTH_SHIFT, ACTION_SHIFT, SCORE_SHIFT = 2, 16, 32
MOST_ENTRIES = 1 << 20


def size_for(depth: int, nodes: int) -> int:
    """Cells for a search this large. Small searches get a table that stays in the processor's cache."""
    return 2 * min(1 << 2 * depth + 6, 1 << nodes.bit_length(), MOST_ENTRIES)


@rule
def cell_of(table: Row, node: Row) -> int:
    """A position's key leaves out the side to move, so the two sides get neighbouring entries."""
    return u64(2 * (node[KEY] ^ node[SIDE]) & len(table) - 1)


@rule
def shifted(score: int, plies: int) -> int:
    """The table counts the distance to a mate from the node, and the search counts it from the root."""
    return score + plies if score > DECIDED else score - plies if score < -DECIDED else score


@rule
def store(table: Row, node: Row, memory: Row) -> None:
    bound = AT_LEAST if node[BEST] >= node[BETA] else AT_LEAST | AT_MOST if node[LINE_LENGTH] else AT_MOST
    entry = shifted(node[BEST], node[PLY]) << SCORE_SHIFT | node[BEST_ACTION] - NO_ACTION << ACTION_SHIFT
    cell = cell_of(table, node)
    table[cell], table[cell + u64(1)] = node[KEY] ^ memory[SALT], entry | node[DEPTH] << DEPTH_SHIFT | bound


@rule
def look_up(table: Row, node: Row, memory: Row) -> tuple[int, int, int]:
    """The best action, the score, and its kind of bound, which is 0 if the entry is missing or too shallow."""
    cell = cell_of(table, node)
    if table[cell] != node[KEY] ^ memory[SALT]:
        return NO_ACTION, 0, 0
    entry = table[cell + u64(1)]
    bound = entry & (AT_LEAST | AT_MOST) if (entry & 0xFFFF) >> DEPTH_SHIFT >= node[DEPTH] else 0
    return (entry >> ACTION_SHIFT & 0xFFFF) + NO_ACTION, shifted(entry >> SCORE_SHIFT, -node[PLY]), bound
