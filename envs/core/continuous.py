"""The base classes of games whose action is a vector. Seats take turns, and there is no tree to enumerate."""

import re
from typing import Any

import numpy as np

from ..kernels.row import CHANCE
from .box import ActionBox
from .errors import IllegalAction, Unsupported, is_integer, shown
from .game import Game
from .state import State
from .types import INVALID_ACTION, Move

VECTOR = "vector"  # the id of the one legal move, whose `min` and `max` are the box's corners


def _no_tree(game: Game, what: str) -> Unsupported:
    return Unsupported(
        f"{game.game_type.short_name} has continuous actions, {game.action_box}, so it has no {what} and no game tree."
    )


class ContinuousGame(Game):
    """A subclass sets `action_box`."""

    action_box: ActionBox
    idle_action = INVALID_ACTION  # any will do

    def num_distinct_actions(self) -> int:
        raise _no_tree(self, "number of actions")

    def opening_length(self) -> int:
        return 0


class ContinuousState(State):
    """Whatever takes an action also takes a vector. `_apply_action` gets an id, which `action_box.vector` reads."""

    @property
    def _box(self) -> Any:
        return self._game.action_box

    def _as_id(self, action: Any) -> Any:
        """Ids start above every bound, so a small integer is a number."""
        return action if is_integer(action) and action >= self._box.marker else self._box.id(action)

    def _id(self, action: Any) -> Any:
        return self._as_id(action) if self.is_player_node() else action

    def _legal_actions(self, seat: int) -> list[int]:
        raise _no_tree(self._game, "list of legal actions")

    def legal_actions(self, player: int | None = None) -> list[int]:
        return State.legal_actions(self, player)

    def is_legal(self, action: Any, seat: int | None = None) -> bool:
        if not self.is_player_node():
            return State.is_legal(self, action, seat)
        try:
            return seat in (None, self.current_player()) and bool(self._box.holds(self._id(action)))
        except IllegalAction:
            return False

    def apply_action(self, action: Any) -> None:
        self.submit(action)

    def submit(self, action: Any, seat: int | None = None) -> None:
        State.submit(self, self._id(action), seat)

    def random_action(self, seat: int, key: int) -> int:
        return int(self._box.random_ids(np.array([key], np.int64))[0])

    def _moves(self, seat: int) -> list[Move]:
        return [Move(VECTOR, self._box.low.tolist(), self._box.high.tolist())]

    def move_to_action(self, move: Any, amount: Any = None, seat: int | None = None) -> int:
        """The id of a vector, or of its text such as "[0.5, 1]"."""
        if self.is_chance_node():
            return super().move_to_action(move, amount, seat)
        self._actor(seat, f"the action {shown(move)}")
        if amount is not None:
            raise IllegalAction(f"A vector takes no amount, but got {shown(amount)}.")
        if isinstance(move, str):
            try:
                move = [float(word) for word in re.split(r"[\s,]+", move.strip().strip("[]()").strip())]
            except ValueError:
                raise IllegalAction(f"{shown(move)} is not a vector of numbers from {self._box}.") from None
        return int(self._box.id(move))

    def action_to_move(self, action: Any, seat: int | None = None) -> tuple[str, int | None]:
        return super().action_to_move(self._id(action), seat)

    def action_to_string(self, player: Any, action: Any = None) -> str:
        if action is None:
            player, action = self.current_player(), player
        return super().action_to_string(player, action if player == CHANCE else self._as_id(action))

    def string_to_action(self, player: Any, text: str | None = None) -> int:
        return self.move_to_action(player) if text is None else self.move_to_action(text, seat=player)

    def undo_action(self, player: int | None = None, action: Any = None) -> None:
        """The action to match may be an id or a vector, but not a bare integer, which could be a chance outcome."""
        super().undo_action(player, action if action is None or is_integer(action) else self._box.id(action))

    def _action_to_string(self, player: int, action: int) -> str:
        if player == CHANCE:
            return str(action)
        if not self._box.holds(action):
            raise self._refusal(action, None)
        return f"[{', '.join(str(np.float32(value)) for value in self._box.vector(action))}]"

    def _refusal(self, action: Any, seat: int | None) -> IllegalAction:
        if self.is_chance_node():
            return super()._refusal(action, seat)
        self._actor(seat, f"action {shown(action)}")
        return IllegalAction(f"{shown(action)} is not the id of a vector from {self._box}.")
