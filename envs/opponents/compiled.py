"""The base of the built-in players, whose choices are compiled."""

import functools
from array import array
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..core.compiled import CompiledGame, CompiledState
from ..core.errors import PlayerError, SpecError
from ..core.game import Game
from ..core.opponent import Choice, Opponent
from ..core.state import State
from ..kernels import choose
from ..kernels.jit import Kernels

if TYPE_CHECKING:
    from ..tables import Indices, Tables


@functools.cache
def _kernels(chooser: choose.Chooser, name: str) -> Kernels:
    return Kernels(choose, f"the {name} opponent", chooser=chooser)


class CompiledOpponent(Opponent):
    """Its chooser is trusted with the whole row, and must use only what the seat to act can see.

    The chooser's settings are the parameters' values, as floats in their declared order.
    """

    trusted = True
    chooser: ClassVar[choose.Chooser]
    plays: ClassVar[tuple[type[CompiledGame], str]]  # the games whose rows the chooser can read, and words for them

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        if not isinstance(game, self.plays[0]):
            raise SpecError(
                f"{self.name} plays {self.plays[1]}, not {game.game_type.short_name}. random plays every game."
            )
        self._params, self._row_size = game._params, game.row_size
        self._settings = np.array([*self.parameters.values(), 0], np.float64)

    def explain(self, score: float) -> str | None:
        """Words for the number that the chooser returned with its action."""
        return None

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        if not isinstance(state, CompiledState) or state._game != self.game or seat not in state.actors():
            raise SpecError(f"{self} was asked to decide for a seat or a game that is not its own.")
        kernel, scratch = _kernels(type(self).chooser, self.name).one, array("q", bytes(8 * self._row_size))
        action, score = kernel(state._row_for(seat), self._params, self._settings, scratch, key)
        return Choice(action, None, self.explain(score))

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        kernel, actions = _kernels(type(self).chooser, self.name).many, np.empty(len(which), np.int64)

        def run(arrays: Any, part: "Indices", out: "Indices") -> None:
            kernel(
                tables.rows, tables.books, tables.params, self._settings, np.empty(self._row_size, np.int64), part, out
            )

        tables.spread(run, which, actions)
        return actions, {}
