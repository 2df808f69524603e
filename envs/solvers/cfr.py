"""Counterfactual regret minimisation."""

from collections.abc import Callable

from ..core.errors import one_of, whole
from ..core.game import Game
from . import passes
from .table import PolicyTable
from .tree import flatten

MAX_ITERATIONS = 1_000_000_000
VISITS = 5_000_000  # nodes in one compiled call, so that progress shows and an interrupt gets through


def solve(
    game: Game | str,
    iterations: int = 1000,
    algorithm: str = "cfr+",
    *,
    progress: Callable[[float], None] | None = None,
) -> PolicyTable:
    """The average policy after some iterations of "cfr+" or "cfr". `progress` is told how many are done.

    It approaches an equilibrium if the game has two players and a constant sum.
    """
    iterations = whole("iterations", iterations, 1, MAX_ITERATIONS)
    plus = one_of("algorithm", algorithm, ("cfr+", "cfr")) == "cfr+"
    tree = flatten(game)
    uniform = tree.normalised(tree.zeros())
    learner = passes.Learner(uniform, tree.zeros(), tree.zeros(), tree.zeros(), tree.nodes.returns.copy())
    stride = 1 + VISITS // len(tree.parent)
    for done in range(0, iterations, stride):
        passes.iterate(tree.nodes, tree.infosets, learner, done, goal := min(done + stride, iterations), plus)
        if progress:
            progress(goal)
    return PolicyTable.of(tree, tree.normalised(learner.totals))
