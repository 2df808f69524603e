"""A state of OpenSpiel as a `State`. OpenSpiel checks little and may crash, so it is only given legal actions."""

import random
from collections import Counter
from typing import TYPE_CHECKING, Any, Self, cast

from numpy.typing import NDArray

from ...envs import CHANCE, TERMINAL, Move, RewardModel, State, Unsupported

if TYPE_CHECKING:
    from .game import OpenSpiel


class Node:
    """A pyspiel state, and what has been read from it. Only `theirs` ever changes, once the node is left."""

    __slots__ = ("before", "legal", "names", "player", "theirs")

    def __init__(self, theirs: Any, before: list[float] | None = None) -> None:
        self.theirs = theirs
        self.before = before  # the returns before the last action, in a game that pays along the way
        self.player = TERMINAL if theirs.is_terminal() else int(theirs.current_player())
        self.legal: dict[int, list[Any]] = {}  # by seat; CHANCE has outcomes with their probabilities
        self.names: dict[int, dict[int, str]] = {}

    def __deepcopy__(self, memo: Any = None) -> "Node":
        twin = type(self)(self._copy_theirs(), self.before)
        twin.legal, twin.names = self.legal, self.names
        return twin

    def _copy_theirs(self) -> Any:
        return self.theirs.clone()


class ReplayedNode(Node):
    """For a game whose own clones are unsafe."""

    def _copy_theirs(self) -> Any:
        twin = self.theirs.get_game().new_initial_state()
        for action in self.theirs.history():
            twin.apply_action(action)
        return twin


class OpenSpielState(State):
    _game: "OpenSpiel"

    def __init__(self, game: "OpenSpiel") -> None:
        super().__init__(game)
        self._node = game.node_type(game.pyspiel_game.new_initial_state())

    def _save(self) -> Node:
        return self._node.__deepcopy__()

    def _load(self, position: Node) -> None:
        self._node = position

    def __str__(self) -> str:
        return str(self._node.theirs)

    def serialize(self) -> str:
        return self._game.heading + super().serialize()

    # Playing.

    def current_player(self) -> int:
        return self._node.player

    def _legal_actions(self, seat: int) -> list[int]:
        node = self._node
        if seat not in node.legal:
            node.legal[seat] = node.theirs.legal_actions(seat)
        return node.legal[seat]

    def legal_actions(self, player: int | None = None) -> list[int]:
        seat = self._node.player
        if seat >= 0 and (player is None or player is seat):
            return self._legal_actions(seat).copy()
        return super().legal_actions(player)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        self._needs_chance()
        node = self._node
        if CHANCE not in node.legal:
            node.legal[CHANCE] = [(0, 1.0)] if self._is_sampled() else sorted(node.theirs.chance_outcomes())
        return node.legal[CHANCE].copy()

    def submit(self, action: int, seat: int | None = None) -> None:
        """The usual case, one seat's legal action, without the general checks."""
        player = self._node.player
        if player >= 0 and seat is None and type(action) is int and action in self._legal_actions(player):
            self._apply_action(action)
            self._history.append(action)
        else:
            super().submit(action, seat)

    def _apply_action(self, action: int) -> None:
        theirs, before = self._node.theirs, self._before()
        if self._node.player == CHANCE and self._is_sampled():
            theirs, action = self._game.seeded(action).new_initial_state(), 0
        theirs.apply_action(action)
        self._node = self._game.node_type(theirs, before)

    def _apply_actions(self, actions: list[int]) -> None:
        theirs, before = self._node.theirs, self._before()
        theirs.apply_actions(actions)
        self._node = self._game.node_type(theirs, before)

    def _before(self) -> list[float] | None:
        return self.returns() if self._game.game_type.reward_model is RewardModel.REWARDS else None

    def returns(self) -> list[float]:
        return list(map(float, self._node.theirs.returns()))

    def rewards(self) -> list[float]:
        """OpenSpiel's own are undefined at chance nodes, and repeat after them."""
        before = self._node.before
        return super().rewards() if before is None else [a - b for a, b in zip(self.returns(), before, strict=True)]

    # Names.

    def _action_to_string(self, player: int, action: int) -> str:
        """OpenSpiel can name only an action that is legal now."""
        known = action in self.legal_actions(player)
        return str(self._node.theirs.action_to_string(player, action) if known else action)

    def _names(self, seat: int) -> dict[int, str]:
        """Move ids are OpenSpiel's strings, with the action's id where a string alone would not do."""
        node = self._node
        if seat not in node.names:
            names = {action: node.theirs.action_to_string(seat, action).strip() for action in self._legal_actions(seat)}
            uses = Counter(names.values())
            node.names[seat] = {a: name if name and uses[name] == 1 else f"{name}#{a}" for a, name in names.items()}
        return node.names[seat]

    def _moves(self, seat: int) -> list[Move]:
        return [Move(name) for name in self._names(seat).values()]

    def _move_of(self, seat: int, action: int) -> tuple[str, None]:
        return self._names(seat)[action], None

    # What a seat sees.

    def _is_blind(self, seat: int) -> bool:
        return self._game.actor_only and seat != self._node.player

    def _information_state_string(self, seat: int) -> str:
        if self._is_blind(seat):
            return ""
        if self._game.has_their_recall:
            return str(self._node.theirs.information_state_string(seat))
        if self._has_secrets():
            raise Unsupported(f"OpenSpiel's {self._game.name} has no information states with perfect recall.")
        return self.history_str()

    def _observation_string(self, seat: int) -> str:
        kind, theirs = self._game.their_type, self._node.theirs
        if self._is_blind(seat):
            return ""
        if kind.provides_observation_string:
            text: str = theirs.observation_string(seat)
            return self._game.overshared.sub("", text) if self._game.overshared else text
        if not self._has_secrets():
            return str(self)
        if not kind.provides_information_state_string:
            raise Unsupported(f"OpenSpiel's {self._game.name} has no text for what a seat sees.")
        return str(theirs.information_state_string(seat))

    def _view(self, seat: int | None) -> str:
        if seat is None:
            return str(self)
        return self._information_state_string(seat) if self._game.views_recall else self._observation_string(seat)

    def _position(self, seat: int) -> str:
        return self._view(seat) if self._has_secrets() else str(self)

    def _information_state_tensor(self, seat: int) -> Any:
        self._game.information_state_tensor_shape()  # refuses if there is none
        return self._node.theirs.information_state_tensor(seat)

    def _observation_tensor(self, seat: int) -> Any:
        return self._game.observe(self._node.theirs, seat)

    def observation_array(self, player: int | None = None) -> NDArray[Any]:
        return self._game.observe(self._node.theirs, self._seat(player))

    def _resample(self, seat: int, key: int) -> Self:
        game = self._game
        if not self._has_secrets():
            return self.clone()
        if not game.resamples:
            raise Unsupported(f"{game} cannot resample what a seat does not see: OpenSpiel has no way that is sound.")
        if not self._history:
            return self.clone()
        if self._node.player < 0:
            raise Unsupported(f"{game} can resample only at the start, and where a seat is to act.")
        history = self._node.theirs.resample_from_infostate(seat, random.Random(key).random).history()
        return cast(Self, game.state_after(history))
