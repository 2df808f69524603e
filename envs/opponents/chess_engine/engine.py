"""Iterative deepening within a budget."""

import functools
import math
import time
from typing import Any

import numpy as np

from ...core.game import Game
from ...kernels.jit import kernel, pinned
from ..analysis import Analysis, Budget
from . import nodes, search, table
from .nodes import DECIDED, INFINITE, MATE, OPEN

# Pruning can hide a quiet mate, so these depths start with a pass that leaves nothing out and looks only for one.
PROVED_DEPTHS = 3, 5
# From WINDOW_DEPTH on, a pass assumes that the score stays near the last one, and allows more each time it is wrong.
WINDOW, WIDEST_WINDOW, WINDOW_DEPTH = 40, 1000, 4
# Nodes between returns to Python, which reads the clock and handles Ctrl-C.
TIMED_SLICE, SLICE = 1 << 10, 1 << 17


@functools.cache
def _kernel(function: Any) -> Any:
    return kernel(function, "the chess engine")


class Engine:
    """Searches the positions of one game. Nothing carries over between searches. For one thread at a time."""

    def __init__(self, game: Game, budget: Budget) -> None:
        self._budget = budget._replace(depth=min(budget.depth, nodes.MAX_DEPTH))
        self._draws = bool(game.parameters["auto_draw"])
        self._slice = SLICE if math.isinf(budget.seconds) else TIMED_SLICE
        self._stack = np.zeros((nodes.MAX_PLY, nodes.NODE_SIZE), np.int64)
        self._memory = np.zeros(nodes.MEMORY_SIZE, np.int64)
        self._entries = np.zeros(table.size_for(self._budget.depth, budget.nodes), np.int64)
        self._prepare = _kernel(search.prepare)
        self._advance = pinned(_kernel(search.advance), self._stack, self._memory, self._entries, 0)

    def search(self, row: Any, key: int) -> Analysis:
        """Analyse a game's row, which must have a legal move. The engine is deterministic, and has no use for `key`."""
        self._prepare(self._stack, self._memory, row, self._draws)
        deadline = time.monotonic() + self._budget.seconds
        depth, score = 1, self._pass(1, -INFINITE, INFINITE, math.inf, math.inf)
        line = self._line()
        while depth < self._budget.depth and MATE - abs(score) > depth:
            deeper = self._deepen(depth + 1, score, deadline)
            if deeper == OPEN:
                break
            depth, score, line = depth + 1, deeper, self._line()
        moves = (MATE - abs(score) + 1) // 2
        mate = moves if score > DECIDED else -moves if score < -DECIDED else None
        return Analysis(depth, score / 100, self._memory.item(nodes.NODES), line, mate)

    def _deepen(self, depth: int, guess: int, deadline: float) -> int:
        """The score at a depth, or OPEN if a limit came first."""
        if depth in PROVED_DEPTHS:
            too_slow = MATE - depth - 1
            score = self._pass(depth, too_slow, INFINITE, self._budget.nodes, deadline)
            if score > too_slow:
                return score
        width = WINDOW if depth >= WINDOW_DEPTH and abs(guess) < DECIDED else INFINITE
        while True:
            alpha, beta = (guess - width, guess + width) if width < WIDEST_WINDOW else (-INFINITE, INFINITE)
            score = self._pass(depth, alpha, beta, self._budget.nodes, deadline)
            if score == OPEN or alpha < score < beta:
                return score
            guess, width = score, 4 * width if abs(score) < DECIDED else INFINITE

    def _pass(self, depth: int, alpha: int, beta: int, most_nodes: float, deadline: float) -> int:
        """The root's score, which is only a bound outside the window, or OPEN if a limit came first."""
        memory, root, score = self._memory, self._stack[0], OPEN
        root[nodes.DEPTH], root[nodes.ALPHA], root[nodes.BETA] = depth, alpha, beta
        memory[nodes.NEXT_PLY], memory[nodes.ROOT_DEPTH], memory[nodes.PROVING] = 0, depth, alpha > DECIDED
        while score == OPEN and (count := memory.item(nodes.NODES)) < most_nodes and time.monotonic() < deadline:
            score = self._advance(self._stack, memory, self._entries, min(count + self._slice, most_nodes))
        return score

    def _line(self) -> list[int]:
        line: list[int] = self._stack[0, nodes.LINE : nodes.LINE + self._stack[0, nodes.LINE_LENGTH]].tolist()
        return line
