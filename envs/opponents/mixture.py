"""The `mixture` opponent."""

import bisect
import itertools
import json
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..core.errors import PlayerError, SpecError, shown
from ..core.game import Game
from ..core.opponent import Choice, identity_of_spec, load_opponent, memory_text
from ..core.parameters import Parameter
from ..core.spec import Spec, parse_spec
from ..core.state import State
from ..kernels.book import NUMBER
from .layered import Layered, joint_identity

if TYPE_CHECKING:
    from ..tables import Indices, Tables

MAX_PLAYERS = 1000


class Mixture(Layered):
    """Draws one of several players for each episode."""

    name, trusted = "mixture", True
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "players": Parameter(list, doc="Their specs."),
        "weights": Parameter(list, [], "One number for each player. Equal if empty."),
    }

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        players = self.parameters["players"]
        if not 1 <= len(players) <= MAX_PLAYERS:
            raise SpecError(f"mixture's players must list from 1 to {MAX_PLAYERS:,} players, not {len(players):,}.")
        weights = self.parameters["weights"] or [1] * len(players)
        numbers = [Parameter(float, low=0, high=1e300).check("Each of mixture's weights", each) for each in weights]
        if len(numbers) != len(players) or not (total := math.fsum(numbers)):
            raise SpecError(f"mixture needs {len(players)} weights, not all zero, but got {shown(weights)}.")
        self._hold([load_opponent(player, game) for player in players])
        self.weights = [number / total for number in numbers]
        self.parameters = {"players": [parse_spec(str(p)) if p.has_spec() else str(p) for p in self.players]}
        self.parameters["weights"] = weights
        last = max(number for number, weight in enumerate(self.weights) if weight)
        self._edges = list(itertools.accumulate(self.weights))[:last]
        self._bare = [Choice(0, memory_text({"player": number})) for number in range(len(players))]
        self._drawn = {choice.memory: number for number, choice in enumerate(self._bare)}

    @classmethod
    def specs_in(cls, parameters: Mapping[str, Any]) -> list[Spec]:
        players = Parameter(list).check("mixture's players", parameters.get("players"))
        return [player if isinstance(player, Spec) else parse_spec(str(player)) for player in players]

    @classmethod
    def identity_of(cls, parameters: Mapping[str, Any]) -> str | None:
        return joint_identity(map(identity_of_spec, cls.specs_in(parameters)))

    def identity(self) -> str | None:
        return joint_identity(player.identity() for player in self.players)

    # Its memory is the number of the player that it drew, with that player's own memory.

    def _pack(self, number: int, memory: str | None) -> str:
        return f'{{"player":{number}}}' if memory is None else f'{{"player":{number},"memory":{memory}}}'

    def _unpack(self, memory: str) -> tuple[int, str | None]:
        if memory in self._drawn:
            return self._drawn[memory], None
        match json.loads(memory):
            case {"player": int(number), **rest} if 0 <= number < len(self.players):
                return number, memory_text(rest.get("memory"))
        raise PlayerError(f"{self} was given a memory that is not its own: {shown(memory)}.")

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        number, own = (bisect.bisect(self._edges, self._unit(key)), None) if memory is None else self._unpack(memory)
        choice = self.players[number].ask(state, seat, key, own, limits)
        return choice._replace(memory=self._pack(number, choice.memory))

    def _recall_or_draw(self, tables: "Tables", which: "Indices") -> list[int]:
        numbers: list[int] = np.searchsorted(self._edges, self._units(tables, which), "right").tolist()
        for at, (index, seat) in enumerate(zip(which.tolist(), tables.turn[which].tolist(), strict=True)):
            if (memory := tables.memory(index, seat)) is None:
                tables.remember(index, seat, self._bare[numbers[at]])
            else:
                numbers[at] = self._unpack(memory)[0]
        return numbers

    def _numbers(self, tables: "Tables", which: "Indices") -> "Indices":
        """Who plays at each table. A draw is cached for its episode, so that only the first decision reads memory."""
        known, cached = np.moveaxis(tables.summaries(self, 2), -1, 0)
        seats, episodes = tables.turn[which], ~tables.books[which, NUMBER]  # inverted, as 0 must match no episode
        if len(new := np.flatnonzero(known[seats, which] != episodes)):
            place = seats[new], which[new]
            cached[place], known[place] = self._recall_or_draw(tables, which[new]), episodes[new]
        numbers: Indices = cached[seats, which]
        return numbers

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        numbers, actions = self._numbers(tables, which), np.empty(len(which), tables.action_dtype)
        errors: dict[int, PlayerError] = {}
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            inner: Any = _InnerTables(tables, self, number)
            own = np.flatnonzero(numbers == number)
            actions[own], failures = self.players[number].act(inner, which[own])
            errors |= failures
        self._note(tables, which, actions)
        return actions, errors


class _InnerTables:
    """The tables as one of a mixture's players sees them: with its own part of each memory."""

    def __init__(self, tables: "Tables", mixture: Mixture, number: int) -> None:
        self._tables, self._mixture, self._number = tables, mixture, number

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tables, name)

    def memory(self, index: int, seat: int) -> str | None:
        memory = self._tables.memory(index, seat)
        return None if memory is None else self._mixture._unpack(memory)[1]

    def remember(self, index: int, seat: int, choice: Choice) -> None:
        self._tables.remember(index, seat, choice._replace(memory=self._mixture._pack(self._number, choice.memory)))
