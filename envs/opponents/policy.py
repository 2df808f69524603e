"""Networks as players: a function from batches of observations and masks to actions or probabilities."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..core.errors import PlayerError, shown
from ..core.game import Game
from ..core.opponent import Choice, Opponent, name_of
from ..core.state import State
from ..core.types import move_text
from ..kernels.streams import unit

if TYPE_CHECKING:
    from ..tables import Indices, Tables

Network = Callable[[NDArray[Any], NDArray[np.bool_]], Any]


class NetworkPlayer(Opponent):
    """Calls its network once for all the tables where it is to act."""

    network: Network
    deterministic = False

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        super().__init__(game, **parameters)
        game.observation_tensor_shape()  # refuses a game that has none

    def _infer(self, observations: Any, masks: Any, draws: Any) -> tuple["Indices", Any]:
        """Actions, and the probabilities behind them if there are any. A row with invalid probabilities gets -1."""
        try:
            output = np.asarray(self.network(observations, masks.astype(bool)))
            if self.game.action_box:
                return self.game.action_box.ids(output, len(masks)), None
        except Exception as error:
            raise PlayerError(f"{self} raised {type(error).__name__}: {error}") from error
        if output.dtype.kind in "iu" and output.shape == (len(masks),):
            return output.astype(np.int64), None
        if output.dtype.kind not in "fiub" or output.shape != masks.shape:
            raise PlayerError(
                f"{self} returned {output.dtype} of shape {output.shape}. It must return {len(masks)} integer actions, "
                f"or probabilities of shape {masks.shape}."
            )
        totals = np.cumsum(output, axis=1, dtype=np.float64)
        valid = (np.abs(totals[:, -1] - 1) < 1e-3) & (output.min(axis=1) >= 0)
        sampled = (totals <= draws[:, None] * totals[:, -1:]).sum(axis=1)
        return np.where(valid, output.argmax(axis=1) if self.deterministic else sampled, -1), output

    def distributions(self, observations: Any, masks: Any) -> NDArray[np.float64]:
        """The probabilities [n, actions] that play follows. A row that play refuses is as the network gave it."""
        actions, output = self._infer(observations, masks, np.zeros(len(masks)))
        chosen = (np.arange(masks.shape[1]) == actions[:, None]).astype(np.float64)
        if output is None:
            return np.asarray(chosen)
        rows, valid = output.astype(np.float64), actions >= 0
        rows[valid] = chosen[valid] if self.deterministic else rows[valid] / rows[valid].sum(axis=1, keepdims=True)
        return np.asarray(rows)

    def _invalid(self, action: int, probabilities: Any) -> PlayerError:
        if action < 0 and probabilities is not None:
            return PlayerError(f"{self} returned probabilities that are negative or do not sum to 1.")
        return PlayerError(f"{self} chose action {shown(action)}, which is masked.")

    def act(self, tables: "Tables", which: "Indices") -> tuple["Indices", dict[int, PlayerError]]:
        observations, masks = tables.observe(which, tables.turn[which])
        try:
            actions, probabilities = self._infer(observations, masks, tables.units(which))
        except PlayerError as error:
            return np.full(len(which), -1, tables.action_dtype), dict.fromkeys(which.tolist(), error)
        if tables.box:
            return actions, {}
        inside = (actions >= 0) & (actions < masks.shape[1])
        legal = inside & (masks[np.arange(len(which)), np.where(inside, actions, 0)] == 1)
        errors = {int(which[at]): self._invalid(int(actions[at]), probabilities) for at in np.flatnonzero(~legal)}
        if tables.on_end and probabilities is not None:  # moves are named later, and only in episodes that are kept
            for index, action, row in zip(which.tolist(), actions.tolist(), probabilities, strict=True):
                tables.note(index, functools.partial(self._choice, action, row.copy()))
        return np.where(legal, actions, -1), errors

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        mask = np.zeros((1, self.game.mask_size), np.int8)
        if not self.game.action_box:
            mask[0, state.legal_actions(seat)] = 1
        actions, probabilities = self._infer(state.observation_array(seat)[None], mask, np.array([unit(key)]))
        action = int(actions[0])
        if not (self.game.action_box or (0 <= action < mask.size and mask[0, action])):
            raise self._invalid(action, probabilities)
        return self._choice(action, None if probabilities is None else probabilities[0], state, seat)

    def _choice(self, action: int, probabilities: Any, state: State, seat: int) -> Choice:
        if probabilities is None or self.deterministic:
            return Choice(action)
        moves = {each: move_text(*state.action_to_move(each, seat)) for each in state.legal_actions(seat)}
        return Choice(action, weights={move: float(probabilities[each]) for each, move in moves.items()})


@dataclass(frozen=True)
class Policy:
    """Marks a function as a network: `network(observations [n, *shape], masks [n, actions])`.

    It returns n action ids, or probabilities [n, actions]. Those are sampled, unless `deterministic` asks for the
    likeliest action. In a continuous game it returns n vectors.
    """

    network: Network
    deterministic: bool = False

    def for_game(self, game: Game) -> Opponent:
        return _PolicyPlayer(game, self)


class _PolicyPlayer(NetworkPlayer):
    def __init__(self, game: Game, policy: Policy) -> None:
        self.name = f"Policy({name_of(policy)})"
        super().__init__(game)
        self.network, self.deterministic = policy.network, policy.deterministic
