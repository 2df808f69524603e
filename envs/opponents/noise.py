"""`epsilon`, which any player takes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.errors import PlayerError
from ..core.opponent import EPSILON, Choice, Opponent
from ..core.parameters import Parameter
from ..core.spec import Spec, parse_spec
from ..core.state import State
from ..core.types import move_text
from .layered import Layered
from .uniform import Uniform

if TYPE_CHECKING:
    from ..tables import Indices, Tables


class Noisy(Layered):
    """With probability `epsilon`, a random action replaces the player's. It is still asked, so its memory moves on."""

    def __init__(self, player: Opponent, epsilon: Any) -> None:
        self.name = player.name
        super().__init__(player.game)
        self._hold([player])
        self.player, self._random = player, Uniform(player.game)
        self.epsilon: float = Parameter(float, low=0, high=1).check(EPSILON, epsilon)

    def _blend(self, own: Mapping[Any, float], listed: list[Any]) -> dict[Any, float]:
        blend = {each: (1 - self.epsilon) * probability for each, probability in own.items()}
        for each in listed:
            blend[each] = blend.get(each, 0.0) + self.epsilon / len(listed)
        return blend

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        choice = self.player.ask(state, seat, key, memory, limits)
        if choice.weights is not None:
            moves = [move_text(*state.action_to_move(action, seat)) for action in state.legal_actions(seat)]
            choice = choice._replace(weights=self._blend(choice.weights, moves))
        if self._unit(key) < self.epsilon:
            action = self._random.decide(state, seat, key, None, limits).action
            return choice._replace(action=action, explanation="a random move")
        return choice

    def probabilities(self, state: State, seat: int, memory: str | None) -> dict[int, float] | None:
        own = self.player.probabilities(state, seat, memory)
        return None if own is None else self._blend(own, state.legal_actions(seat))

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        actions, errors = self.player.act(tables, which)
        slips = self._units(tables, which) < self.epsilon
        if errors:
            slips &= ~np.isin(which, list(errors))  # noise must not hide a failure
        actions[slips] = tables.random_actions(which[slips])
        self._note(tables, which, actions)
        return actions, errors

    def has_spec(self) -> bool:
        return super().has_spec() and not isinstance(self.player, Noisy) and EPSILON not in self.player.parameters

    def identity(self) -> str | None:
        return self.player.identity()

    def __str__(self) -> str:
        if not self.has_spec():
            return f"{self.player} with {EPSILON}={self.epsilon}"
        spec = parse_spec(str(self.player))
        return str(Spec(spec.name, {**spec.parameters, EPSILON: self.epsilon}))
