"""Players that sample written-out probabilities, and the `table` opponent."""

import functools
import hashlib
import os
from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..core.errors import PlayerError
from ..core.game import Game
from ..core.opponent import Choice, Opponent
from ..core.parameters import Parameter
from ..core.state import State
from ..core.types import move_text
from ..solvers import passes
from ..solvers.table import PolicyTable, parse_table, read_file

if TYPE_CHECKING:
    from ..tables import Indices, Tables


class Sampler(Opponent):
    """Draws from its `probabilities`, and reports them as its weights."""

    @abstractmethod
    def probabilities(self, state: State, seat: int, memory: str | None) -> dict[int, float]: ...

    @abstractmethod
    def sample(self, tables: "Tables", which: "Indices", actions: "Indices") -> None:
        """Write the action that `decide` would take at each table."""

    def _choice(self, action: int, state: State, seat: int) -> Choice:
        odds = self.probabilities(state, seat, None)
        return Choice(action, weights={move_text(*state._move_of(seat, each)): p for each, p in odds.items()})

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        odds = self.probabilities(state, seat, None)
        return self._choice(list(odds)[passes.sample(list(odds.values()), 0, len(odds), key)], state, seat)

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        actions = np.empty(len(which), np.int64)
        self.sample(tables, which, actions)
        if tables.on_end:  # weights are named later, and only in episodes that are kept
            for index, action in zip(which.tolist(), actions.tolist(), strict=True):
                tables.note(index, functools.partial(self._choice, action))
        return actions, {}


class TablePlayer(Sampler):
    name = "policy table"

    def __init__(self, game: Game, table: PolicyTable) -> None:
        super().__init__(game)
        table.require_game(game)
        self.table = table

    def probabilities(self, state: State, seat: int, memory: str | None) -> dict[int, float]:
        if (infoset := self.table.tree.index[seat].get(state.information_state_string(seat))) is None:
            raise PlayerError("The policy table has no row for this position, which only an unlisted amount leads to.")
        return self.table.row(infoset)

    def sample(self, tables: "Tables", which: "Indices", actions: "Indices") -> None:
        tree = self.table.tree
        passes.play(tree.nodes, tree.infosets, self.table.policy, tables.books, tables.logs, which, actions)

    def identity(self) -> str:
        return self.table.digest()


class TableFile(TablePlayer):
    """A saved policy table, such as `gamelab solve --out` writes."""

    name = "table"
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {"file": Parameter(str, doc="The table's JSON file.")}

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        Opponent.__init__(self, game, **parameters)
        path = self.parameters["file"] = os.path.abspath(os.path.expanduser(self.parameters["file"]))
        content = read_file(path)
        self.table, self._hash = parse_table(content, path, game), hashlib.sha256(content).hexdigest()

    @classmethod
    def identity_of(cls, parameters: Mapping[str, Any]) -> str:
        file = cls.parameter_specification["file"].check("table's file", parameters.get("file"))
        return hashlib.sha256(read_file(file)).hexdigest()

    def identity(self) -> str:
        return self._hash
