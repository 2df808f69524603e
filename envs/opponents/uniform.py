"""The `random` opponent."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..core.errors import PlayerError
from ..core.opponent import Choice, Opponent
from ..core.state import State

if TYPE_CHECKING:
    from ..tables import Indices, Tables


class Uniform(Opponent):
    """Plays each listed action equally often, or a uniformly drawn vector, in any game."""

    name, trusted = "random", True

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        return Choice(state.random_action(seat, key))

    def probabilities(self, state: State, seat: int, memory: str | None) -> dict[int, float]:
        actions = state.legal_actions(seat)
        return dict.fromkeys(actions, 1 / len(actions))

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        return tables.random_actions(which), {}
