"""The base of the players that search from the row."""

import contextlib
import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.compiled import CompiledState
from ..core.errors import PlayerError, SpecError
from ..core.game import Game
from ..core.opponent import Choice, Opponent
from ..core.parameters import Parameter
from ..core.state import State
from ..search.python_rows import PythonRows

if TYPE_CHECKING:
    from ..tables import Indices, Tables

SECONDS = Parameter(float, math.inf, "A time limit for each decision. With one, results no longer repeat.", 0.001)


class Searching(Opponent):
    """An *engine* holds a search's memory, and has `search(row, key)`. Each thread borrows its own."""

    trusted = True

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        if game.action_box:
            raise SpecError(f"{self.name} searches a tree, but {game.game_type.short_name} has continuous actions.")
        self.seconds: float = self.parameters["seconds"]
        if self.seconds == math.inf:
            del self.parameters["seconds"]
        self._idle: list[Any] = []

    @abstractmethod
    def _new_engine(self) -> Any: ...

    @abstractmethod
    def _action(self, found: Any) -> int: ...

    @abstractmethod
    def _explain(self, found: Any, state: State) -> str: ...

    @contextlib.contextmanager
    def _engine(self) -> Iterator[Any]:
        try:
            engine = self._idle.pop()
        except IndexError:
            engine = self._new_engine()
        yield engine
        self._idle.append(engine)

    def _search(self, state: State, seat: int, key: int) -> Any:
        self.require_turn(state, seat)
        if isinstance(state, CompiledState):
            row = np.array(state._row_for(seat), np.int64)[: state._game.row_size]
        else:
            row = PythonRows(self.game).row_for(state, seat)
        with self._engine() as engine:
            return engine.search(row, key)

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        found = self._search(state, seat, key)
        return Choice(self._action(found), None, self._explain(found, state))

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        if tables.rows.dtype.hasobject:
            return super().act(tables, which)

        def run(arrays: Any, part: "Indices", keys: "Indices", out: "Indices") -> None:
            with self._engine() as engine:
                for at, (index, key) in enumerate(zip(part.tolist(), keys.tolist(), strict=True)):
                    out[at] = self._action(engine.search(tables.rows[index], key))

        actions = np.empty(len(which), np.int64)
        tables.spread(run, which, tables.keys(which), actions)
        return actions, {}

    def close(self) -> None:
        self._idle.clear()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": []}
