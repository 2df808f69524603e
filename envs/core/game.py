"""The base class of every game."""

import copy
import inspect
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .errors import GamelabError, SnapshotError, Unsupported, shown, whole
from .parameters import resolve
from .spec import Spec
from .types import ChanceMode, Dynamics, GameType, Information, Utility

if TYPE_CHECKING:
    from PIL.Image import Image

    from .box import ActionBox
    from .state import State

PENDING, STREAM = "Pending:", "Stream:"


class Game(ABC):
    """A game with its parameters fixed. It never changes, so copies share it.

    A subclass sets `game_type` and writes the abstract methods. Its checked parameters are in `self.parameters`.
    """

    game_type: GameType
    observation_dtype: type[np.generic] = np.float32
    observation_bounds: tuple[float, float] = (-math.inf, math.inf)
    idle_action = 0  # the only legal action of an environment step in which there is nothing to decide
    action_box: "ActionBox | None" = None  # the actions of a `ContinuousGame`
    players_leave = False  # whether a seat's game can end before the others'; see `State.has_left`
    names_its_file = False  # whether its errors point into a file, which its spec has forgotten

    _arguments: tuple[str, ...]  # the named arguments of a subclass's `__init__` that this game was given

    def __new__(cls, /, *values: Any, **keywords: Any) -> Self:
        game, code = super().__new__(cls), inspect.unwrap(cls.__init__).__code__
        names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        game._arguments = tuple(name for at, name in enumerate(names) if at < len(values) or name in keywords)
        return game

    def __init__(self, /, **parameters: Any) -> None:
        self.parameters = resolve(self.game_type.short_name, self.game_type.parameter_specification, parameters)
        self._given = tuple(parameters)

    @abstractmethod
    def new_initial_state(self) -> "State": ...

    @abstractmethod
    def num_distinct_actions(self) -> int:
        """The size of the action space. Chance outcomes are counted apart."""

    @abstractmethod
    def min_utility(self) -> float: ...

    @abstractmethod
    def max_utility(self) -> float: ...

    @abstractmethod
    def max_game_length(self) -> int:
        """The most decisions in one game. A simultaneous round counts once, and chance does not count."""

    def new_match_state(self) -> "State":
        """The start for a match. Where its rules fail it ends, with the cause after RULES_FAULT, and does not raise."""
        return self.new_initial_state()

    def num_players(self) -> int:
        return self.game_type.min_num_players

    def utility_sum(self) -> float | None:
        """The sum of the returns of every finished game, or None if it varies."""
        if self.game_type.utility == Utility.CONSTANT_SUM:
            raise Unsupported(f"{self.game_type.short_name} is constant-sum, so it must define utility_sum().")
        return 0.0 if self.game_type.utility == Utility.ZERO_SUM else None

    def max_chance_outcomes(self) -> int:
        return 0

    def max_chance_nodes_in_history(self) -> int:
        """OpenSpiel's default. A compiled game must give a true bound, which sizes its environments' logs."""
        return 0 if self.game_type.chance_mode == ChanceMode.DETERMINISTIC else self.max_game_length()

    def max_move_number(self) -> int:
        return self.max_game_length() + self.max_chance_nodes_in_history()

    def max_history_length(self) -> int:
        return self.max_game_length() * self.decisions_per_step() + self.max_chance_nodes_in_history()

    def decisions_per_step(self) -> int:
        """The most decisions in one step of the game's length."""
        return self.num_players() if self.game_type.dynamics == Dynamics.SIMULTANEOUS else 1

    @property
    def mask_size(self) -> int:
        """A continuous game has no mask."""
        return 0 if self.action_box else self.num_distinct_actions()

    def policy_tensor_shape(self) -> list[int]:
        return [self.num_distinct_actions()]

    def observation_tensor_shape(self) -> list[int]:
        """By default, the information state's."""
        if not self.game_type.provides_information_state_tensor:
            raise Unsupported(
                f"{self.game_type.short_name} has no observation_tensor_shape(), which environments need."
            )
        return self.information_state_tensor_shape()

    def information_state_tensor_shape(self) -> list[int]:
        raise Unsupported(f"{self.game_type.short_name} has no information-state tensor.")

    @cached_property
    def has_tensor(self) -> bool:
        """Whether there is an observation for environments and networks. Other players need none."""
        try:
            self.observation_tensor_shape()
        except Unsupported:
            return False
        return True

    def observation_tensor_size(self) -> int:
        return math.prod(self.observation_tensor_shape())

    def information_state_tensor_size(self) -> int:
        return math.prod(self.information_state_tensor_shape())

    def opening_length(self) -> int:
        """How many random moves open an evaluation game, so that deterministic players do not repeat one game."""
        kind = self.game_type
        varies = kind.chance_mode != ChanceMode.DETERMINISTIC or kind.dynamics == Dynamics.SIMULTANEOUS
        return 0 if varies or self.num_players() == 1 else min(4, self.max_game_length() // 4)

    def encoding(self) -> str:
        """Names what the observation tensor and the action ids mean. A network fits games of one encoding."""
        return self.identity

    def diagram(self, view: Any) -> str:
        """A view, as text for people."""
        return view if isinstance(view, str) else json.dumps(view)

    def picture(self, view: Any) -> "Image":
        """A view, as an RGB image whose size never changes."""
        from .drawing import text_picture

        return text_picture(self.diagram(view))

    def get_type(self) -> GameType:
        return self.game_type

    def get_parameters(self) -> dict[str, Any]:
        """Every parameter, defaults included."""
        return copy.deepcopy(self.parameters)

    @property
    def moves_are_public(self) -> bool:
        return self.game_type.public_moves or self.game_type.information != Information.IMPERFECT_INFORMATION

    @property
    def spec(self) -> Spec:
        """The name, and the parameters that were given."""
        return Spec(self.game_type.short_name, {key: self.parameters[key] for key in self._given})

    @cached_property
    def identity(self) -> str:
        """The spec with every default written out. Equal games have equal identities."""
        return str(Spec(self.game_type.short_name, self.parameters))

    @property
    def undeclared(self) -> list[str]:
        """The arguments that it was made with and that its spec does not hold, so that an equal game may differ."""
        return [name for name in self._arguments if name not in self.parameters]

    def openspiel_spec(self) -> Spec:
        """The spec as OpenSpiel takes it, where OpenSpiel has this game."""
        return self.spec

    def serialize_state(self, state: "State") -> str:
        return state.serialize()

    def deserialize_state(self, text: str) -> "State":
        """The inverse of `State.serialize`. Every action is checked."""
        if not isinstance(text, str):
            raise SnapshotError(f"A serialized state is text, not {shown(text)}.")
        lines = [line for line in map(str.strip, text.splitlines()) if line]
        try:
            actions = [int(line) for line in lines if not line.startswith((PENDING, STREAM))]
            pending = [tuple(map(int, line[len(PENDING) :].split())) for line in lines if line.startswith(PENDING)]
            streams = [int(line[len(STREAM) :]) for line in lines if line.startswith(STREAM)]
            return self.state_after(actions, pending, *streams[:1])
        except GamelabError as error:
            raise SnapshotError(f"The serialized state is not a game of {shown(str(self))}: {error}") from error
        except ValueError as error:
            raise SnapshotError(f"A serialized state has one action id on each line: {error}") from error

    def state_after(
        self, history: Sequence[int], pending: Sequence[Sequence[int]] = (), stream: int | None = None
    ) -> "State":
        """The state with this `history()`, and these (seat, action) submissions to an unfinished round."""
        state = self.new_initial_state()
        if stream is not None:
            state._stream = whole("The random stream", stream, 0, 2**63 - 1)
        for _ in state.replaying(history):
            pass
        for seat, action in pending:
            state.submit(action, seat)
        return state

    def clone(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @cached_property
    def _text(self) -> str:
        return str(self.spec)  # which holds all of a payoff table

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"load_game({str(self)!r})"
