"""`openspiel(game=...)`: a game of OpenSpiel as a `Game`."""

import dataclasses
import secrets
import threading
import weakref
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs import (
    ChanceMode,
    Dynamics,
    Game,
    GameType,
    Information,
    Parameter,
    RewardModel,
    SpecError,
    State,
    Unsupported,
    Utility,
    load_game,
)
from ...envs.core.spec import Spec
from ..extra import require_openspiel
from . import quirks, specs
from .state import Node, OpenSpielState, ReplayedNode

SHORT_GAME = 100  # the most decisions in a game whose views are information states

# Games that no spec can load, such as one read from a file, are `object(id=...)` for as long as they live.
_OBJECT = "object"
_OBJECTS: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()


def _facts(game: Any) -> tuple[Any, ...]:
    sizes = game.num_players(), game.num_distinct_actions(), game.min_utility(), game.max_utility()
    return type(game), game.get_type().long_name, str(game.new_initial_state()), sizes


def _spec_of(game: Any) -> Spec:
    try:
        spec = specs.checked(str(game))
        if _facts(specs.load(spec)) == _facts(game):
            return spec
    except SpecError:
        pass
    name = next((name for name, known in _OBJECTS.items() if known is game), f"x{secrets.token_hex(8)}")
    _OBJECTS[name] = game
    return Spec(_OBJECT, {"id": name})


def _open(text: str) -> tuple[Spec, Any]:
    spec = specs.read(text)
    if spec.name != _OBJECT:
        spec = specs.checked(spec)
        return spec, specs.load(spec)
    found = _OBJECTS.get(str(spec.parameters.get("id")))
    if found is None:
        raise SpecError("This game was a pyspiel object that no spec can load. It lasts only as long as that object.")
    return spec, found


class OpenSpiel(Game):
    """`pyspiel_game` is the game that it wraps."""

    game_type = GameType(
        "openspiel",
        "Any game of OpenSpiel",
        parameter_specification={"game": Parameter(str, doc="OpenSpiel's name or spec, such as go(board_size=9).")},
    )

    def __init__(self, /, **parameters: Any) -> None:
        # The parameter is declared as text, because neither its names nor its grammar are the registry's.
        if isinstance(given := parameters.get("game"), require_openspiel().Game):
            given = _spec_of(given)
        if isinstance(given, Spec | int):
            parameters["game"] = str(given)
        super().__init__(**parameters)
        self.their_spec, self.pyspiel_game = _open(self.parameters["game"])
        self.parameters["game"] = specs.writable(self.their_spec)
        self.their_type = self.pyspiel_game.get_type()
        self.name: str = self.their_type.short_name
        self.actor_only = bool(self._names & quirks.ACTOR_ONLY)
        self.game_type = self._translated_type()
        self._players: int = self.pyspiel_game.num_players()
        self.node_type = ReplayedNode if self._names & quirks.UNCLONABLE else Node
        self.overshared = next((text for name, text in quirks.OVERSHARED.items() if name in self._names), None)
        self._observing = threading.Lock()

    def _translated_type(self) -> GameType:
        theirs = self.their_type
        if theirs.dynamics.name not in Dynamics.__members__:
            raise Unsupported(f"OpenSpiel's {self.name} has mean-field dynamics, which gamelab does not play.")
        chance, information = ChanceMode[theirs.chance_mode.name], Information[theirs.information.name]
        if chance == ChanceMode.DETERMINISTIC and self.pyspiel_game.new_initial_state().is_chance_node():
            chance = ChanceMode.EXPLICIT_STOCHASTIC  # Chess960
        if chance == ChanceMode.SAMPLED_STOCHASTIC and self.their_spec.name not in quirks.SEEDED_DEAL:
            raise Unsupported(f"{self} has sampled chance that cannot be seeded, so its games cannot be replayed.")
        has_recall = self.has_their_recall or information != Information.IMPERFECT_INFORMATION
        has_recall_tensor = theirs.provides_information_state_tensor and not self.actor_only
        return dataclasses.replace(
            self.game_type,
            long_name=theirs.long_name,
            dynamics=Dynamics[theirs.dynamics.name],
            chance_mode=chance,
            information=information,
            utility=Utility[theirs.utility.name],
            reward_model=RewardModel["REWARDS" if self._names & quirks.PAY_EARLY else theirs.reward_model.name],
            min_num_players=theirs.min_num_players,
            max_num_players=theirs.max_num_players,
            provides_information_state_string=has_recall,
            provides_information_state_tensor=has_recall_tensor,
            provides_observation_tensor=theirs.provides_observation_tensor or has_recall_tensor,
        )

    @cached_property
    def _names(self) -> set[str]:
        """The game's name, and those of the games that it transforms, whose quirks it inherits."""
        names, waiting = {self.name}, [self.their_spec]
        while waiting:
            names.add((spec := waiting.pop()).name)
            waiting += [value for value in spec.parameters.values() if isinstance(value, Spec)]
        return names

    @cached_property
    def has_their_recall(self) -> bool:
        return self.their_type.provides_information_state_string and not self._names & quirks.FORGETFUL

    @cached_property
    def views_recall(self) -> bool:
        """Whether a view is the information state, which grows with the game, and not the observation."""
        hides = self.game_type.information == Information.IMPERFECT_INFORMATION and self._players > 1
        return hides and self.has_their_recall and self.max_game_length() <= SHORT_GAME

    @cached_property
    def resamples(self) -> bool:
        spec = self.their_spec
        subgame = any(spec.parameters.get(key) for key in ("boardCards", "handReaches", "potSize"))
        if spec.name == "universal_poker" and (subgame or self._players != 2):
            return False  # OpenSpiel would crash
        return spec.name in quirks.RESAMPLED

    @cached_property
    def heading(self) -> str:
        """What a serialized state has before its actions."""
        if self.name not in quirks.HEADED:
            return ""
        return str(self.pyspiel_game.new_initial_state().serialize()).partition("\n")[0] + "\n"

    def new_initial_state(self) -> OpenSpielState:
        return OpenSpielState(self)

    def seeded(self, seed: int) -> Any:
        """A pyspiel game of its own, whose first deal depends only on `seed`."""
        return require_openspiel().load_game(self.name, {**self.their_spec.parameters, "rng_seed": seed % (2**31 - 1)})

    def num_players(self) -> int:
        return self._players

    def num_distinct_actions(self) -> int:
        return int(self.pyspiel_game.num_distinct_actions())

    def max_chance_outcomes(self) -> int:
        return int(self.pyspiel_game.max_chance_outcomes())

    def min_utility(self) -> float:
        return float(self.pyspiel_game.min_utility())

    def max_utility(self) -> float:
        return float(self.pyspiel_game.max_utility())

    def utility_sum(self) -> float | None:
        if self.game_type.utility == Utility.CONSTANT_SUM:
            return float(self.pyspiel_game.utility_sum())
        return super().utility_sum()

    def max_game_length(self) -> int:
        return int(self.pyspiel_game.max_game_length())

    def max_chance_nodes_in_history(self) -> int:
        return int(self.pyspiel_game.max_chance_nodes_in_history()) or super().max_chance_nodes_in_history()

    def observation_tensor_shape(self) -> list[int]:
        if self.their_type.provides_observation_tensor:
            return list(self.pyspiel_game.observation_tensor_shape())
        if self.game_type.provides_information_state_tensor:
            return self.information_state_tensor_shape()
        raise Unsupported(f"OpenSpiel's {self.name} has no observation tensor, which environments and networks need.")

    def information_state_tensor_shape(self) -> list[int]:
        if not self.game_type.provides_information_state_tensor:
            raise Unsupported(f"OpenSpiel's {self.name} has no information-state tensor.")
        return list(self.pyspiel_game.information_state_tensor_shape())

    @cached_property
    def _observer(self) -> tuple[Any, NDArray[np.float32]]:
        """OpenSpiel's observer, and the buffer that it fills."""
        from open_spiel.python import observation

        shape = self.observation_tensor_shape()
        recall = None if self.their_type.provides_observation_tensor else observation.INFO_STATE_OBS_TYPE
        observer = observation.make_observation(self.pyspiel_game, recall)
        return observer, observer.tensor.reshape(shape)

    def observe(self, state: Any, seat: int) -> NDArray[np.float32]:
        """The observation of a pyspiel state."""
        with self._observing:
            observer, buffer = self._observer
            observer.set_from(state, seat)
            return buffer.astype(np.float32)

    def openspiel_spec(self) -> Spec:
        return specs.TheirSpec(*self.their_spec)

    def deserialize_state(self, text: str) -> State:
        if isinstance(text, str):
            first, _, rest = text.partition("\n")
            text = rest if first.strip() == self.heading.strip() else text
            text = text.partition("Double Dummy Results")[0]  # bridge's cache of what the deal decides
        return super().deserialize_state(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.identity,)
