"""The `nash` opponent."""

import functools
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..core.game import Game
from ..core.parameters import Parameter
from ..core.state import State
from ..games.matrix.game import MatrixGame
from ..solvers import passes
from ..solvers.cfr import solve
from ..solvers.matrix import one_equilibrium
from ..solvers.table import PolicyTable
from ..solvers.tree import flatten, make_of, require_solvable
from .table import Sampler, TablePlayer

if TYPE_CHECKING:
    from ..tables import Indices, Tables


class _StagePlayer(Sampler):
    """Plays the same equilibrium of a payoff table in every round."""

    name = "nash"

    def __init__(self, game: MatrixGame) -> None:
        super().__init__(game)
        self._profile = one_equilibrium(game.table)
        self._start, self._policy = np.cumsum([0, *map(len, self._profile)]), np.concatenate(self._profile)

    def probabilities(self, state: State, seat: int, memory: str | None) -> dict[int, float]:
        return dict(enumerate(self._profile[seat].tolist()))

    def sample(self, tables: "Tables", which: "Indices", actions: "Indices") -> None:
        passes.play_stage(self._start, self._policy, tables.books, which, actions)


@functools.lru_cache(maxsize=16)
def _solution(game: Game, make: Hashable, iterations: int) -> Sampler:
    if isinstance(game, MatrixGame):
        return _StagePlayer(game)
    tree = flatten(game)
    if len(tree.texts) < np.count_nonzero(tree.nodes.mover >= 0):  # some seat cannot tell where it is
        return TablePlayer(game, solve(game, iterations))
    passes.induct(tree.nodes, policy := tree.zeros(), tree.nodes.returns.copy())
    return TablePlayer(game, PolicyTable.of(tree, tree.normalised(policy)))


class Nash(Sampler):
    """Plays the solution of a small game. In a matrix game, it plays an equilibrium of the table in every round."""

    name, trusted = "nash", True
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "iterations": Parameter(int, 5000, "Of CFR+, in a game with hidden information.", 1, 1_000_000)
    }

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        self.player = _solution(game, make_of(game), self.parameters["iterations"])

    @classmethod
    def require_game(cls, game: Game) -> None:
        if not isinstance(game, MatrixGame):
            require_solvable(game)

    def probabilities(self, state: State, seat: int, memory: str | None) -> dict[int, float]:
        return self.player.probabilities(state, seat, memory)

    def sample(self, tables: "Tables", which: "Indices", actions: "Indices") -> None:
        self.player.sample(tables, which, actions)
