"""A user's function or class as a player. It gets only the view, the legal moves, its memory and limits."""

import dis
import functools
import inspect
import json
import math
import numbers
import os
import pkgutil
import sys
from collections.abc import Mapping
from typing import Any, ClassVar

from ..core.errors import IllegalAction, PlayerError, SpecError, shown
from ..core.game import Game
from ..core.opponent import Choice, Decision, Opponent, memory_text, name_of
from ..core.parameters import Parameter
from ..core.seeds import one_way, sample_chance_outcome
from ..core.state import State
from ..core.types import Move, move_text
from ..kernels.streams import unit

_CALL = "(view, legal_moves, memory, limits)"


def _entry(player: Any) -> Any:
    return getattr(player, "choose", player)


def _first_entry(player: Any) -> Any:
    """What would be called, found without running a class's `__init__`."""
    try:
        return _entry(object.__new__(player) if inspect.isclass(player) else player)
    except TypeError:
        return None


def is_strategy(player: Any) -> bool:
    try:
        entry = _first_entry(player)
        return callable(entry) and bool(inspect.signature(entry).bind(*range(4)))
    except (TypeError, ValueError):
        return False


class Strategy(Opponent):
    """A function, an object or a class, called as `player(view, legal_moves, memory, limits)` or through `choose`.

    A class gets a new instance for each game, and the instance's attributes are kept with its memory.
    """

    def __init__(self, game: Game, player: Any) -> None:
        self.name = name_of(player)
        super().__init__(game)
        self._adopt(player)

    def _adopt(self, player: Any) -> None:
        self.player = player
        if not callable(_first_entry(player)):
            kinds = "a spec string, an SB3 model, a Policy, a table or a callable"
            raise SpecError(f"A player is {kinds}, not {shown(player)}.")
        if not is_strategy(player):
            raise SpecError(f"The player {self} must take {_CALL}. Wrap a function of (observations, masks) in Policy.")

    @functools.cached_property
    def uses_key(self) -> bool:
        """Unless its code never mentions its fourth argument."""
        entry = _first_entry(self.player)
        code, names = getattr(entry, "__code__", None), [*inspect.signature(entry).parameters][3:4]
        if code is None or code.co_flags & inspect.CO_VARARGS or not names or names[0] not in code.co_varnames:
            return True
        return any(names[0] in instruction.argrepr for instruction in dis.get_instructions(code))

    def _call(self, view: Any, moves: list[Move], kept: Any, limits: dict[str, Any]) -> tuple[Any, Any, Any]:
        """The player's output, the memory that it was given, and a class's instance attributes."""
        if not inspect.isclass(self.player):
            return _entry(self.player)(view, moves, kept, limits), kept, None
        if kept is None:
            instance, memory = self.player(), None
        else:
            instance, memory = object.__new__(self.player), kept["memory"]
            vars(instance).update(kept["attributes"])
        return _entry(instance)(view, moves, memory, limits), memory, vars(instance)

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        view, moves, kept = state.view(seat), state.legal_moves(seat), None if memory is None else json.loads(memory)
        output, given, attributes = self._call(view, moves.copy(), kept, {**limits, "key": one_way(key)})
        try:
            decision = as_decision(output, state, moves, given)
            kept = decision.memory if attributes is None else {"memory": decision.memory, "attributes": attributes}
            return choice_of(decision, kept, state, seat, key)
        except (TypeError, ValueError, OverflowError) as error:
            raise PlayerError(f"{self} returned an invalid decision: {error}") from error


class ImportedStrategy(Strategy):
    """Your own function or class, imported by name."""

    name = "python"
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {"target": Parameter(str, doc="As `module:name`.")}

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        Opponent.__init__(self, game, **parameters)
        sys.path.append(here := os.getcwd())  # the `gamelab` command does not look in the current folder by itself
        try:
            player = pkgutil.resolve_name(self.parameters["target"])
        except Exception as error:
            raise SpecError(f"Cannot import the player {shown(self.parameters['target'])}: {error!r}.") from error
        finally:
            del sys.path[len(sys.path) - 1 - sys.path[::-1].index(here)]
        self._adopt(player)


def as_decision(output: Any, state: State, moves: list[Move], memory: Any) -> Decision:
    """Read any of the shapes that a strategy may return. One that names no memory keeps the memory it was given."""
    if isinstance(output, Decision):
        return output
    if isinstance(output, Mapping) and "action" in output and Move("action") not in moves:
        return Decision(**{"memory": memory, **output})
    if isinstance(output, tuple) and not isinstance(output, Move) and 2 <= len(output) <= 3:
        name = output[0].id if isinstance(output[0], Move) else output[0]
        priced = [move.id for move in moves if move.min is not None]
        if len(output) > 2 or not (
            priced and isinstance(name, str) and (name in priced or state._spell(name) in priced)
        ):
            first = _bare_decision(output[0], output[1])
            return Decision(first.action, first.amount, output[1], output[2] if output[2:] else None, first.weights)
    return _bare_decision(output, memory)


def _bare_decision(output: Any, memory: Any) -> Decision:
    if isinstance(output, Mapping):
        return Decision(memory=memory, weights=output)
    action, amount = output if type(output) is tuple and len(output) == 2 else (output, None)
    return Decision(action, amount, memory)


def _action(state: State, seat: int, move: Any, legal: set[str]) -> int:
    """The action for a key of the weights: a move, (move, amount), or "move amount"."""
    if type(move) is tuple and len(move) == 2:
        return state.move_to_action(move[0], move[1], seat)
    if isinstance(move, str) and move not in legal:
        name, _, amount = move.rpartition(" ")
        if name and amount.removeprefix("-").isdecimal():
            return state.move_to_action(name, int(amount), seat)
    return state.move_to_action(move, None, seat)


def choice_of(decision: Decision, memory: Any, state: State, seat: int, key: int) -> Choice:
    """The decision's action, which is drawn with `key` if it gives only weights."""
    action, weights = _resolve(decision, state, seat, key)
    return Choice(action, memory_text(memory), decision.explanation, weights)


def _resolve(decision: Decision, state: State, seat: int, key: int) -> tuple[int, dict[str, float] | None]:
    name: Any = decision.action
    if decision.weights is None:
        return state.move_to_action(name, decision.amount, seat), None
    weights: dict[int, float] = {}
    legal = {move.id for move in state.legal_moves(seat) if move.min is None}
    for move, weight in dict(decision.weights).items():
        if not isinstance(weight, numbers.Real) or not 0 <= float(weight) < math.inf:
            raise ValueError(f"the weight of {shown(move)} must be a finite number of at least 0, not {shown(weight)}.")
        action = _action(state, seat, move, legal)
        weights[action] = weights.get(action, 0.0) + float(weight)
    if not 0 < (total := sum(weights.values())) < math.inf:
        raise ValueError("its weights must have a positive, finite sum.")
    outcomes = [(action, weight / total) for action, weight in sorted(weights.items())]
    chosen = (
        sample_chance_outcome(outcomes, unit(key))
        if name is None
        else state.move_to_action(name, decision.amount, seat)
    )
    if not weights.get(chosen):
        raise IllegalAction(f"it chose {shown(name)}, to which its weights give no chance.")
    return chosen, {move_text(*state.action_to_move(action, seat)): p for action, p in outcomes}
