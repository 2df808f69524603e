"""The base class of every player, and finding players by name."""

import functools
import inspect
import json
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..opponents import holdem, matrix
from .errors import PlayerError, SpecError, shown
from .game import Game
from .parameters import Parameter, gives_local, resolve
from .registry import Registry, load_game
from .seeds import Randomness, as_key
from .spec import Spec, parse_spec
from .state import State

if TYPE_CHECKING:
    from ..tables import Tables

MAX_MEMORY = 1_000_000  # characters of JSON
MAX_MEMORY_DEPTH, MAX_EXPLANATION = 64, 10_000
NO_LIMITS: Mapping[str, Any] = {}
EPSILON = "epsilon"


@dataclass(frozen=True)
class Decision:
    """A move by name, and what came with it."""

    action: Any = None  # a move id; in a continuous game, a list of numbers
    amount: int | None = None
    memory: Any = None
    explanation: str | None = None
    weights: Mapping[str, float] | None = None  # probabilities by move; an amount is written "raise 300"


class Choice(NamedTuple):
    """A decision in the form that environments and the lab take: a legal action id, and memory as JSON text."""

    action: int
    memory: str | None = None
    explanation: str | None = None
    weights: dict[str, float] | None = None


def is_sb3_model(player: Any) -> bool:
    """Told by its attributes, so that asking does not import PyTorch."""
    return hasattr(player, "predict") and hasattr(player, "policy")


def name_of(player: Any) -> str:
    """`module:name` of a function or class, of an instance's class, or of what a partial or a Policy wraps."""
    player = getattr(player, "network", player) if hasattr(player, "for_game") else player
    player = player.func if isinstance(player, functools.partial) else player
    named = player if hasattr(player, "__qualname__") else type(player)
    return f"{named.__module__}:{named.__qualname__}"


def _require_plain(value: Any, depth: int) -> None:
    if depth > MAX_MEMORY_DEPTH:
        raise ValueError(f"it nests deeper than {MAX_MEMORY_DEPTH} levels")
    if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
        raise ValueError("keys must be text")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        _require_plain(item, depth + 1)


def memory_text(memory: Any) -> str | None:
    """Memory as JSON. Keys that are not text are refused: JSON would change them, and look-ups would quietly miss."""
    if memory is None:
        return None
    try:
        text = json.dumps(memory, allow_nan=False, separators=(",", ":"))
        if len(text) <= MAX_MEMORY:
            _require_plain(memory, 0)
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"its memory, and a class's instance attributes, must be JSON values ({error}).") from error
    if len(text) > MAX_MEMORY:
        raise ValueError(f"its memory is {len(text):,} characters of JSON; the limit is {MAX_MEMORY:,}.")
    return text


def storable(choice: Any, state: State, seat: int) -> Choice:
    """The choice in plain values, or a ValueError if it is illegal or could not be recorded."""
    action, memory, explanation, weights = choice if isinstance(choice, Choice) else (None,) * 4
    if not state.is_legal(action, seat):
        raise ValueError(f"{shown(choice)} is not a Choice, or its action is not legal.")
    if explanation is not None and not (isinstance(explanation, str) and len(explanation) <= MAX_EXPLANATION):
        raise ValueError(f"an explanation is text of at most {MAX_EXPLANATION:,} characters, not {shown(explanation)}.")
    if weights is not None:
        weights = {move.encode().decode(): float(weight) for move, weight in weights.items()}
        if not all(map(math.isfinite, weights.values())):
            raise ValueError("its weights must be finite.")
    memory = None if memory is None else memory_text(json.loads(memory))
    explanation = explanation and explanation.encode(errors="replace").decode()  # a lone surrogate cannot be stored
    return Choice(operator.index(action or 0), memory, explanation, weights)


class Opponent(ABC):
    """A player of one game. It keeps nothing between decisions: its memory is handed to it each time."""

    name: str
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {}
    # True if only `local` parameters and `specs_in` can make it run foreign code, open a file or spend money.
    trusted = False
    # True if it may be asked only once all that came before is on disk, as a player that spends money must be.
    sequential = False

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        self.game = game
        self.parameters = resolve(self.name, self.parameter_specification, parameters)

    @abstractmethod
    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        """Choose for an acting seat, with 63 random bits. Callers go through `ask`."""

    @property
    def uses_key(self) -> bool:
        """Whether the weights that it gives may depend on its random key."""
        return not self.trusted

    def ask(
        self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any] = NO_LIMITS
    ) -> Choice:
        """`decide`, with a legal and storable result or else a PlayerError."""
        if self.trusted:
            return self.decide(state, seat, key, memory, limits)
        try:
            choice = self.decide(state, seat, key, memory, limits)
        except PlayerError:
            raise
        except (Exception, SystemExit) as error:
            raise PlayerError(f"{self} raised {type(error).__name__}: {str(error)[:1000]}") from error
        try:
            return storable(choice, state, seat)
        except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise PlayerError(f"{self} returned an invalid decision: {error}") from error

    def act(self, tables: "Tables", which: NDArray[np.int64]) -> tuple[NDArray[np.int64], dict[int, PlayerError]]:
        """An action for the seat to act at each of these tables, and the error at each table where there is none."""
        actions, errors = np.full(len(which), -1, tables.action_dtype), {}
        for at, index in enumerate(which.tolist()):
            seat = int(tables.turn[index])
            try:
                choice = self.ask(tables.state(index), seat, tables.key(index), tables.memory(index, seat))
            except PlayerError as error:
                errors[index] = error
            else:
                actions[at] = choice.action
                tables.remember(index, seat, choice)
        return actions, errors

    def standalone(self) -> Self:
        """This player, for an environment or as part of another player. One that needs a lab's record refuses."""
        return self

    def require_turn(self, state: State, seat: int | None) -> int:
        """The seat, by default the first that is to act, if it is to act in a state of this player's game."""
        if not isinstance(state, State) or state.get_game() != self.game:
            raise SpecError(f"{self} was loaded for {shown(str(self.game))}, so it cannot choose in {shown(state)}.")
        return state._actor(seat, "a move")

    def choose(self, state: State, seed: Randomness = None, *, seat: int | None = None, memory: Any = None) -> Decision:
        """The decision for a seat, by default the first that is to act. `memory` is the last decision's."""
        seat = self.require_turn(state, seat)
        try:
            text = memory_text(memory)
        except ValueError as error:
            raise SpecError(f"Cannot give {shown(memory)} to {self}: {error}") from error
        choice = self.ask(state, seat, as_key(seed), text)
        kept = None if choice.memory is None else json.loads(choice.memory)
        move, amount = state.action_to_move(choice.action, seat)
        box = self.game.action_box
        return Decision(box.vector(choice.action) if box else move, amount, kept, choice.explanation, choice.weights)

    def probabilities(self, state: State, seat: int, memory: str | None) -> dict[int, float] | None:
        """The exact probability of each action, if the player can tell without deciding."""
        return None

    def close(self) -> None:  # noqa: B027
        """End any process that the player started. It starts again when it is next asked."""

    @classmethod
    def require_game(cls, game: Game) -> None:
        """Refuse a game that the player cannot play with its default parameters, without any long preparation."""
        cls(game)

    @classmethod
    def specs_in(cls, parameters: Mapping[str, Any]) -> list[Spec]:
        """The other players that these parameters name."""
        return []

    def has_spec(self) -> bool:
        """Whether loading `str(self)` gives this player again."""
        return self.name in OPPONENTS.entries and OPPONENTS.get(self.name) is type(self)

    def identity(self) -> str | None:
        """A hash of what the player depends on besides its spec, such as a model file."""
        return None

    @classmethod
    def identity_of(cls, parameters: Mapping[str, Any]) -> str | None:
        """The identity that a player with these parameters would have, found without running any of its code."""
        return None

    def __str__(self) -> str:
        return str(Spec(self.name, self.parameters)) if self.parameters else self.name


OPPONENTS = Registry(
    "opponent",
    {
        "alphabeta": ".opponents.alphabeta:AlphaBeta",
        "forager": ".opponents.forager:Forager",
        "balance": ".opponents.control:Balance",
        "formula": ".formula.player:FormulaPlayer",
        "greedy": ".opponents.greedy:Greedy",
        "mcts": ".opponents.mcts:Mcts",
        "mixture": ".opponents.mixture:Mixture",
        "nash": ".opponents.nash:Nash",
        "program": ".opponents.external.program:Program",
        "python": ".opponents.strategy:ImportedStrategy",
        "random": ".opponents.uniform:Uniform",
        "table": ".opponents.table:TableFile",
        "uci": ".opponents.external.uci:Uci",
        **holdem.PLAYERS,
        **matrix.PLAYERS,
    },
)


def registered_opponents() -> list[str]:
    return sorted(OPPONENTS.entries)


def register_opponent(name: str, target: type[Opponent] | str) -> None:
    """Make an `Opponent` subclass, or a lazy "module:attribute", loadable by name."""
    OPPONENTS.add(name, target)


def is_trusted_spec(spec: Spec) -> bool:
    """Whether a spec can be loaded and played without running foreign code, opening a file or spending money."""
    kind = OPPONENTS.get(spec.name)
    is_data = kind.trusted and not gives_local(kind.parameter_specification, spec.parameters)
    return is_data and all(map(is_trusted_spec, kind.specs_in(spec.parameters)))


def identity_of_spec(spec: Spec) -> str | None:
    identity: str | None = OPPONENTS.get(spec.name).identity_of(spec.parameters)
    return identity


def load_opponent(player: Any, game: Game | str, **parameters: Any) -> Opponent:
    """A player of `game` from a spec string, an `Opponent`, a `Policy`, an SB3 model, a table, a function or a class.

    Keywords add to a spec's parameters. Every player takes `epsilon`, the probability of a random move.
    """
    game = load_game(game)
    opponent: Opponent
    if isinstance(player, str | Spec):
        spec = parse_spec(player) if isinstance(player, str) else player
        kind, given = OPPONENTS.get(spec.name), {**spec.parameters, **parameters}
        is_noise = EPSILON in given and EPSILON not in kind.parameter_specification
        parameters = {EPSILON: given.pop(EPSILON)} if is_noise else {}
        opponent = kind(game, **given)
    elif others := parameters.keys() - {EPSILON}:
        raise SpecError(f"Only a spec takes the parameter {min(others)!r}. Other players take just {EPSILON}.")
    elif isinstance(player, Opponent):
        if player.game != game:
            raise SpecError(f"{player} was loaded for {shown(str(player.game))}, not for {shown(str(game))}.")
        opponent = player
    elif hasattr(player, "for_game") and not inspect.isclass(player):
        opponent = player.for_game(game)
    elif is_sb3_model(player):
        opponent = OPPONENTS.get("sb3").from_model(game, player)
    else:
        from ..opponents.strategy import Strategy
        from ..solvers.table import PolicyTable, is_table

        opponent = PolicyTable(game, player).for_game(game) if is_table(player) else Strategy(game, player)
    if parameters:
        from ..opponents.noise import Noisy

        opponent = Noisy(opponent, parameters[EPSILON])
    return opponent
