"""The base of the built-in players, whose choices are compiled."""

import functools
import weakref
from array import array
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..core.compiled import CompiledGame, CompiledState
from ..core.errors import PlayerError, SpecError
from ..core.game import Game
from ..core.opponent import Choice, Opponent
from ..core.state import State
from ..core.types import move_text
from ..kernels import choose
from ..kernels.jit import Kernels, rule
from ..kernels.row import Row

if TYPE_CHECKING:
    from ..tables import Indices, Tables

_NO_CACHES = np.zeros((0, 0, 0), np.int64)
# By state, then by player and seat: (the state's row at the time, how much of its history was read, the summary).
_SUMMARIES = weakref.WeakKeyDictionary[State, dict[Hashable, tuple[Any, int, "array[int]"]]]()


@rule
def _learn_nothing(summary: Row, params: Row, settings: Any, seat: int, step: Row) -> None:
    pass


@functools.cache
def _kernels(chooser: choose.Chooser, name: str, learner: choose.Learner = _learn_nothing) -> Kernels:
    return Kernels(choose, f"the {name} opponent", chooser=chooser, learner=learner)


class CompiledOpponent(Opponent):
    """Its chooser is trusted with the whole row, and must use only what the seat to act can see.

    A player that needs more of the past than the row holds has a `learner`, which folds each step of the history (an
    action, or a completed round) into a summary that starts as zeros. The chooser finds a copy at the front of its
    scratch row. The history alone decides a summary, so it is a cache and not memory: nothing stores it.
    """

    trusted = True
    chooser: ClassVar[choose.Chooser]
    learner: ClassVar[choose.Learner] = _learn_nothing
    plays: ClassVar[tuple[type[CompiledGame], str]]  # the games whose rows the chooser can read, and words for them
    # True if the chooser leaves each listed action's probability, as float bits, at the front of its scratch row.
    mixes: ClassVar[bool] = False

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        if not isinstance(game, self.plays[0]):
            raise SpecError(
                f"{self.name} plays {self.plays[1]}, not {game.game_type.short_name}. random plays every game."
            )
        self._params, self._row_size, self._stride = game._params, game.row_size, game.decisions_per_step()
        self._settings = np.array([*self.settings(), 0], np.float64)
        self._summary_size, self._owner = self.summary_size(), (type(self), str(self))

    def settings(self) -> Sequence[float]:
        """The numbers that the chooser and the learner get. By default, the parameters in their declared order."""
        return list(self.parameters.values())

    def summary_size(self) -> int:
        """How many cells the learner needs."""
        return 0

    def explain(self, score: float) -> str | None:
        """Words for the number that the chooser returned with its action."""
        return None

    def _loaded(self) -> Kernels:
        return _kernels(type(self).chooser, self.name, type(self).learner)

    def _summary(self, state: CompiledState, seat: int) -> "array[int]":
        summaries = _SUMMARIES.setdefault(state, {})
        # It is out of the cache while it changes, so that no interruption or other thread meets it half done.
        row, read, summary = summaries.pop((self._owner, seat), (None, 0, None))
        if summary is None or row is not state._row:  # playing on keeps the row, and undoing replaces it
            read, summary = 0, array("q", bytes(8 * self._summary_size))
        unread = np.array(state._history[read:], state._game.log_dtype)
        read += self._loaded().learn(summary, self._params, self._settings, seat, unread, self._stride)
        summaries[self._owner, seat] = state._row, read, summary[:]
        return summary

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        self.require_turn(state, seat)  # the chooser has no bounds checks
        assert isinstance(state, CompiledState)
        scratch, weights = array("q", bytes(8 * self._row_size)), None
        if self._summary_size:
            scratch = self._summary(state, seat) + scratch
        action, score = self._loaded().one(state._row_for(seat), self._params, self._settings, scratch, key)
        if self.mixes:
            moves = (move_text(*state._move_of(seat, each)) for each in state._legal_actions(seat))
            weights = dict(zip(moves, array("d", scratch.tobytes()), strict=False))
        return Choice(action, None, self.explain(score), weights)

    def batched(self, tables: "Tables") -> tuple[Any, Any]:
        """The kernel behind `act`, called as `kernel(tables.arrays, which, own, actions)`, and one thread's `own`."""
        size = self._summary_size
        caches = tables.summaries(self._owner, choose.SUMMARY + size) if size else _NO_CACHES
        return self._loaded().many, (self._settings, np.empty(size + self._row_size, np.int64), caches, self._stride)

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        def run(arrays: Any, part: "Indices", out: "Indices") -> None:
            kernel, own = self.batched(tables)
            kernel(arrays, part, own, out)

        actions = np.empty(len(which), np.int64)
        tables.spread(run, which, actions)
        return actions, {}
