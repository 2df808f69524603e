"""The Python side of the search kernels: their memory, and their budgets."""

import functools
import math
import time
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ..core.compiled import CompiledGame
from ..core.game import Game
from ..core.types import ChanceMode, Dynamics, Information, RewardModel
from ..kernels.bits import as_word
from ..kernels.jit import Kernels
from ..kernels.row import FIRST, pick
from ..opponents.analysis import Analysis, Budget
from . import minimax, rows, uct
from .python_rows import PythonRows

SLICE_SECONDS = 0.005
MAX_EDGES, EDGES_PER_NODE, MAX_ENTRIES = 2**25, 64, 2**20
CHANCE_PLIES, CHANCE_PLIES_PER_DEPTH = 256, 4  # of a line in alpha-beta


def _bind(template: ModuleType, label: str, rules: Any, tools: Any) -> Kernels:
    estimate = getattr(rules, "estimate", rows.no_estimate)
    bindings = {"rules": rules, "rows": tools, "estimate": estimate, "guided": estimate is not rows.no_estimate}
    return Kernels(template, f"search for {label}", compiled=tools is rows, **bindings)


_bind_once = functools.cache(_bind)


def _prepare(template: ModuleType, game: Game, count: int) -> tuple[Kernels, Any, Any]:
    """A template's kernels for a game, the game's parameters, and `count` blank rows."""
    if isinstance(game, CompiledGame):
        return _bind_once(template, game.label, game.rules, rows), game.params, np.zeros((count, game.row_size), "q")
    adapter = PythonRows(game)
    return _bind(template, "", adapter, adapter), None, np.zeros((count, adapter.row_size), object)


def _slices(total: int, seconds: float, size: int) -> Iterator[int]:
    """Rising amounts of work, up to `total` or for `seconds`. Python can notice Ctrl-C between two of them."""
    done, began = min(size, total), time.perf_counter()
    yield done
    while done < total and (elapsed := time.perf_counter() - began) < seconds:
        done = min(total, done + 1 + int(done * min(3, SLICE_SECONDS / (elapsed or 1e-9))))
        yield done


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


class Simulated(NamedTuple):
    action: int
    simulations: int
    visits: int
    mean: float


class TreeSearch:
    def __init__(self, game: Game, simulations: int, seconds: float, exploration: float, horizon: int) -> None:
        self._kernels, self._params, (row,) = _prepare(uct, game, 1)
        self._simulations, self._seconds, self._exploration = simulations, seconds, exploration
        kind, seats, actions = game.game_type, game.num_players(), game.num_distinct_actions()
        hides = kind.information != Information.PERFECT_INFORMATION or kind.dynamics == Dynamics.SIMULTANEOUS
        hides |= kind.chance_mode == ChanceMode.SAMPLED_STOCHASTIC  # its outcomes never repeat, but what they show does
        sight = game.observation_tensor_size() if isinstance(game, CompiledGame) else 1
        edges = uct.FIRST_EDGE + actions + min(MAX_EDGES, simulations * min(actions, EDGES_PER_NODE))
        self._first_slice = 1 if seconds < math.inf or self._params is None else 256
        self._tree = uct.Tree(
            np.empty((_power_of_two(simulations + simulations // 2 + 1), uct.NODE_SIZE), np.int64),
            np.empty((edges, uct.EDGE_SIZE)),
            np.empty(uct.TALLY_SIZE),
            np.empty((horizon, 2), np.int64),
            np.empty(seats),
            np.empty(seats, np.int64),
            np.empty(sight if hides else 0, np.float32 if isinstance(game, CompiledGame) else np.float64),
            row,
        )

    def search(self, row: Any, key: int) -> Simulated:
        simulate, arrays, done = self._kernels.simulate, tuple(self._tree), 0
        for stop in _slices(self._simulations, self._seconds, self._first_slice):
            index, done = simulate(arrays, row, self._params, self._exploration, key, done, stop), stop
        visits, total = self._tree.edges[uct.FIRST_EDGE + index].tolist()
        return Simulated(int(row[row[FIRST] + index]), done, int(visits), total / visits)


class Minimax:
    def __init__(self, game: Game, budget: Budget) -> None:
        self._budget = budget = budget._replace(depth=min(budget.depth, game.max_game_length()))
        mode = game.game_type.chance_mode
        plies = 1 + budget.depth
        plies += 0 if mode == ChanceMode.DETERMINISTIC else CHANCE_PLIES + CHANCE_PLIES_PER_DEPTH * budget.depth
        self._kernels, self._params, stack = _prepare(minimax, game, plies)
        pays_once = game.game_type.reward_model == RewardModel.TERMINAL
        self._bounds = (float(game.min_utility()), float(game.max_utility())) if pays_once else (-math.inf, math.inf)
        width = game.num_distinct_actions() * max(1, game.max_chance_outcomes())
        self._stack = minimax.Stack(
            stack,
            np.zeros((plies, minimax.FRAME_SIZE), np.int64),
            np.zeros((plies, minimax.VALUES_SIZE)),
            np.zeros((plies, plies), np.int64),
            np.empty((plies, game.num_distinct_actions())),
            np.zeros(plies, np.int64),
            np.zeros((_power_of_two(min(MAX_ENTRIES, budget.nodes, width**budget.depth)), minimax.ENTRY_SIZE), "q"),
            np.zeros(minimax.CONTROL_SIZE, np.int64),
        )
        has_odds = not isinstance(game, CompiledGame) or game.rules.deal is pick  # a row lists no probabilities
        self._stack.control[minimax.LISTED] = has_odds and mode == ChanceMode.EXPLICIT_STOCHASTIC
        low, high = self._bounds
        if not (low < 0 < high or hasattr(getattr(game, "rules", None), "estimate")):
            self._stack.control[minimax.GUESS] = as_word((low + high) / 2)  # or an open game would count as decided

    def search(self, row: Any, key: int) -> Analysis:
        """Deepen until the budget is spent, every line has ended, or the result is the best or worst there is."""
        stack, budget, (low, high) = self._stack, self._budget, self._bounds
        stack.rows[0], stack.killers[:] = row, minimax.NONE
        stack.control[: minimax.LISTED] = minimax.NONE, 0, stack.control[minimax.SEARCH] + 1
        run, arrays = self._kernels.search, tuple(stack)
        slices = _slices(budget.nodes, budget.seconds, 16 if self._params is None else 4096)
        allowed = next(slices)
        for depth in range(1, budget.depth + 1):
            while not run(arrays, self._params, depth, low, high, key, allowed if depth > 1 else 2**62):
                if not (allowed := next(slices, 0)):
                    break
            if not allowed:
                break
            length, score = stack.frames.item(0, minimax.LINE_LENGTH), stack.values.item(0, minimax.BEST)
            found = Analysis(depth, score, 0, stack.lines[0, :length].tolist())
            if not stack.frames.item(0, minimax.CUT) or not low < score < high:
                break
        return found._replace(nodes=stack.control.item(minimax.NODES))
