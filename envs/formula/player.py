"""A formula as a player."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar

from ..core.compiled import CompiledGame
from ..core.errors import PlayerError
from ..core.game import Game
from ..core.opponent import MAX_MEMORY, Choice, Opponent, load_opponent, storable
from ..core.parameters import Parameter
from ..core.seeds import one_way
from ..core.spec import Spec
from ..core.state import State
from ..core.types import Move
from ..opponents.strategy import as_decision, choice_of
from .errors import FAULTS, Fault
from .moves import move_id
from .program import PARAMETERS, Program, load_program
from .values import from_json

DECIDE, ARGUMENTS = "decide", ("view", "legal_moves", "memory", "limits")
MAX_MOVES = 1024


def load_strategy(parameters: Mapping[str, Any]) -> Program:
    program = load_program(parameters, [DECIDE], ["name"])
    program.uses(DECIDE, ARGUMENTS)
    return program


class FormulaPlayer(Opponent):
    """A strategy written as a bounded formula. A stranger's is safe to run."""

    name, trusted = "formula", True
    parameter_specification: ClassVar[Mapping[str, Parameter]] = PARAMETERS

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        self.program = load_strategy(parameters)
        self.game, self.parameters = game, {"source": self.program.source}
        self._uses = self.program.uses(DECIDE, ARGUMENTS)
        self._has_plain_views = isinstance(game, CompiledGame)
        self._actions: dict[str, int] = {}  # the id that each move had when it was last played

    @property
    def uses_key(self) -> bool:
        return self._uses[-1]

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        uses_view, uses_moves, _, uses_limits = self._uses  # an argument that it never reads is not built
        try:
            view = state.view(seat) if uses_view else None
            if not self._has_plain_views:
                view = from_json(json.dumps(view))
            moves = [move._asdict() for move in state.legal_moves(seat)] if uses_moves else None
            if moves and self.game.action_box:
                moves = from_json(json.dumps(moves))
            kept = None if memory is None else _recalled(memory)
            told = {**limits, "key": one_way(key)} if uses_limits else None
            output = self.program.call(DECIDE, view, moves, kept, told)
            if type(output) is str and kept is None:
                return Choice(self._action(output, state, seat))
            return self._choice(output, state, seat, key, kept)
        except FAULTS as error:
            raise PlayerError(f"{self.program.label} failed: {self.program.error(DECIDE, error)}") from None

    def _action(self, move: str, state: State, seat: int) -> int:
        """Checking a guess is several times faster than listing the legal moves."""
        action = self._actions.get(move)
        if action is None or not state._allows(seat, action) or state._move_of(seat, action) != (move, None):
            action = state.move_to_action(move, None, seat)
            if len(self._actions) < MAX_MOVES:
                self._actions[move] = action
        return action

    def _choice(self, output: Any, state: State, seat: int, key: int, kept: Any) -> Choice:
        """Read and check an output as a Python strategy's, whose tuples are lists here."""
        vectors = bool(self.game.action_box)
        if type(output) is dict and "action" in output and Move("action") not in state.legal_moves(seat):
            output = output | {"action": _move(output["action"], vectors=vectors)}
        output = _move(output, vectors=vectors)
        decision = as_decision(output, state, state.legal_moves(seat), kept)
        if decision.weights is not None and (type(decision.weights) is not dict or len(decision.weights) > MAX_MOVES):
            raise Fault(f"weights are a record of at most {MAX_MOVES:,} moves")
        choice = choice_of(decision, decision.memory, state, seat, key)
        # The memory has just been checked, and a large one is slow to check again.
        return storable(choice._replace(memory=None), state, seat)._replace(memory=choice.memory)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_opponent, (Spec(self.name, self.parameters), self.game)


def _move(output: Any, *, vectors: bool) -> Any:
    """An output with tuples where Python would have them, and an id in place of a number or a legal move's record."""
    if type(output) in (int, float) and not vectors:
        return move_id(output)
    if type(output) is dict and output.keys() == {"id", "min", "max"}:
        return output["id"]
    if type(output) is list and output and not (vectors and type(output[0]) in (int, float)):
        return _move(output[0], vectors=vectors), *output[1:]
    return output


def _recalled(memory: str) -> Any:
    """Memory may come from someone else's database."""
    try:
        if len(memory) > MAX_MEMORY:
            raise Fault("it is too long")
        return from_json(memory)
    except FAULTS as error:
        raise Fault(f"its memory is damaged ({error})") from None
