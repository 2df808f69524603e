"""A formula game's definitions, with every result checked, as a way from one position to the next."""

import ast
import dataclasses
import functools
import hashlib
import json
import math
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core.errors import listing, shown
from ..core.types import move_text
from ..kernels.row import CHANCE, SIMULTANEOUS, TERMINAL
from ..tables import MAX_CHANCE_RUN
from . import moves
from .errors import FAULTS, Fault, RulesError
from .moves import ActionSpace, Options
from .program import Program
from .syntax import Statement
from .values import FUEL, NUMBERS, Meter, integer

T = TypeVar("T")
REQUIRED = ("start", "actors", "legal", "transition", "rewards", "terminal")
FUNCTIONS = {
    "actors": ["state"],
    "legal": ["state", "seat"],
    "transition": ["state", "move"],
    "rewards": ["state"],
    "terminal": ["state"],
    "chance": ["state"],
    "observation": ["state", "seat"],
    "features": ["view", "seat"],
}
FLAGS = ("simultaneous", "stepwise", "zero_sum", "perfect_information", "public_moves")
SETTINGS = ("name", "players", "bounds", "max_length", "reasons", "actions", "outcomes")
OPTIONAL = ("chance", "observation", "features", *SETTINGS, *FLAGS)
MAX_PLAYERS, MAX_LENGTH, DEFAULT_LENGTH, MAX_RETURN = 16, 10**7, 1000, 1e100
FINISHED = "finished"
STEP_FUEL = 2 * FUEL  # for all the calls from one decision to the next
ASK_COST, OUTCOME_COST, VIEW_CHARACTERS = 40, 12, 16  # gamelab's own work on the results counts too
_dumps = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


@dataclasses.dataclass(frozen=True, slots=True)
class Position:
    """All that the rules say about one state. It never changes, so copies share it."""

    state: Any
    returns: list[float]
    paid: list[float]
    views: list[str]  # by seat, as JSON
    recall: list[str]  # by seat, if anything is hidden: a hash of all that it has seen and done
    player: int = TERMINAL
    reason: str | None = None
    options: Mapping[int, Options] = dataclasses.field(default_factory=dict)  # by actor
    outcomes: Mapping[int, tuple[Any, float]] = dataclasses.field(default_factory=dict)
    chance_run: int = 0  # how many chance events in a row led here
    spent: int = 0  # fuel, since the last decision

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _flag(value: Any) -> bool:
    if type(value) is not bool:
        raise Fault(f"it must be True or False, not {shown(value)}")
    return value


def _numbers(value: Any, count: int) -> list[float]:
    if type(value) is not list or len(value) != count:
        raise Fault(f"it must give a list of {count} numbers, not {shown(value)}")
    if not all(type(each) in NUMBERS and abs(each) <= MAX_RETURN for each in value):
        raise Fault(f"it must give numbers no larger than {MAX_RETURN}, not {shown(value)}")
    return [float(each) for each in value]


def _bounds(value: Any) -> list[float]:
    low, high = _numbers(value, 2)
    if low >= high:
        raise Fault(f"the lowest return must come before the highest, unlike {shown(value)}")
    return [low, high]


def _written_reasons(terminal: Statement) -> list[str]:
    """The texts that `terminal` returns as they stand, and FINISHED if it may return True."""
    if isinstance(terminal, ast.Assign):
        results: list[ast.expr | None] = [terminal.value.body] if isinstance(terminal.value, ast.Lambda) else []
    else:
        results = [node.value for node in ast.walk(terminal) if isinstance(node, ast.Return)]
    reasons = set()
    for node in results:
        match node:
            case ast.IfExp():
                results += node.body, node.orelse
            case ast.BoolOp():
                results += node.values if isinstance(node.op, ast.Or) else node.values[-1:]
            case ast.Constant(value=str(text)) if text:
                reasons.add(text)
            case ast.Constant(value=None | False | "") | None:
                pass
            case _:
                reasons.add(FINISHED)
    return sorted(reasons)


def _as_is(value: Any) -> Any:
    return value


class _Step:
    """The calls from one decision to the next. Each has its own fuel, and their sum has a limit too."""

    __slots__ = ("program", "spent")

    def __init__(self, program: Program, spent: int = 0) -> None:
        self.program, self.spent = program, spent

    def ask(self, name: str, read: Callable[[Any], T], *arguments: Any) -> T:
        try:
            result = self.program.call(name, *arguments, meter=(meter := Meter()))
            self.pay(name, FUEL - meter.fuel + ASK_COST)
            return read(result)
        except FAULTS as cause:
            raise self.error(name, cause) from None

    def pay(self, name: str, units: int) -> None:
        self.spent += units
        if self.spent > STEP_FUEL:
            error = self.error(name, f"out of fuel: the rules may spend {STEP_FUEL:,} units between two decisions")
            error.fuel = self.spent
            raise error

    def error(self, name: str, cause: Exception | str) -> RulesError:
        placed = self.program.error(name, cause)
        error = RulesError(*placed.args)
        error.fuel = placed.fuel
        return error


class Rules:
    def __init__(self, program: Program) -> None:
        self.program = program
        for name, parameters in FUNCTIONS.items():
            if name in program:
                program.uses(name, parameters)
        step = _Step(program)

        def setting(name: str, read: Callable[[Any], T], default: T) -> T:
            return step.ask(name, read) if name in program else default

        self.name = setting("name", moves.move_id, "Formula")
        self.seats = setting("players", lambda value: integer("it", value, 1, MAX_PLAYERS), 2)
        self.max_length = setting("max_length", lambda value: integer("it", value, 1, MAX_LENGTH), DEFAULT_LENGTH)
        self.bounds = setting("bounds", _bounds, [-1.0, 1.0])
        self.simultaneous, self.stepwise = setting("simultaneous", _flag, False), setting("stepwise", _flag, False)
        self.zero_sum, self.public_moves = setting("zero_sum", _flag, False), setting("public_moves", _flag, False)
        self.hidden = not setting("perfect_information", _flag, "observation" not in program)
        self.space = setting("actions", ActionSpace, ActionSpace())
        self.outcome_ids: dict[str, int] | None = setting("outcomes", moves.outcome_ids, None)
        written = _written_reasons(program.statements["terminal"]) or [FINISHED]
        self.reasons = setting("reasons", lambda value: list(moves.outcome_ids(value)), written)

    def blank(self) -> Position:
        """What there is before the start."""
        return Position(None, [0.0] * self.seats, [0.0] * self.seats, [""] * self.seats, [""] * self.seats)

    @functools.cached_property
    def start(self) -> Position:
        step = _Step(self.program)
        return self._arrive(step, step.ask("start", _as_is), self.blank(), None)

    def after_chance(self, position: Position, outcome: int) -> Position:
        move = {"seat": None, "id": position.outcomes[outcome][0], "amount": None}
        step = _Step(self.program, position.spent)
        return self._arrive(step, step.ask("transition", _as_is, position.state, move), position, {})

    def after_moves(self, position: Position, actions: Mapping[int, int]) -> Position:
        """`actions` has a legal one for each actor."""
        records: list[Any] = [None] * self.seats
        texts = {}
        for seat, options in position.options.items():
            name, amount = options.move_of(actions[seat]) or ("", None)
            records[seat] = {"seat": seat, "id": options.given[name], "amount": amount}
            texts[seat] = move_text(name, amount)
        move = records if self.simultaneous else records[position.player]
        step = _Step(self.program)
        return self._arrive(step, step.ask("transition", _as_is, position.state, move), position, texts)

    def _arrive(self, step: _Step, state: Any, before: Position, played: Mapping[int, str] | None) -> Position:
        """Ask everything at once, so that a fault shows at the step that causes it. `played` is None at the start."""
        reason = step.ask("terminal", self._reason, state)
        actors = [] if reason else step.ask("actors", self._actors, state)
        options = {seat: step.ask("legal", self.space.options, state, seat) for seat in actors}
        outcomes, chance_run = {}, before.chance_run + 1 if played == {} else 0
        if reason:
            player = TERMINAL
        elif actors:
            player = SIMULTANEOUS if self.simultaneous else actors[0]
        elif chance_run >= MAX_CHANCE_RUN:
            raise step.error("chance", f"at most {MAX_CHANCE_RUN:,} chance events may follow one another")
        else:
            player, outcomes = CHANCE, step.ask("chance", lambda each: moves.outcomes(each, self.outcome_ids), state)
            step.pay("chance", OUTCOME_COST * len(outcomes))
        paid, returns = [0.0] * self.seats, before.returns
        if reason or (self.stepwise and played is not None):
            paid = step.ask("rewards", lambda value: _numbers(value, self.seats), state)
            returns = [earlier + reward for earlier, reward in zip(returns, paid, strict=True)]
        if reason:
            self._check_returns(step, returns)
        if "observation" in self.program:
            views = [step.ask("observation", _dumps, state, seat) for seat in range(self.seats)]
        else:
            views = [_dumps(state)] * self.seats
        step.pay("start" if played is None else "transition", sum(map(len, views)) // VIEW_CHARACTERS)
        recall = before.recall
        if self.hidden:
            recall = [self._recall(s, before, views[s], options.get(s), played or {}) for s in range(self.seats)]
        return Position(state, returns, paid, views, recall, player, reason, options, outcomes, chance_run, step.spent)

    def _recall(
        self, seat: int, before: Position, view: str, options: Options | None, played: Mapping[int, str]
    ) -> str:
        """A step that shows a seat nothing leaves its recall as it was, so it cannot count hidden steps."""
        seen = {actor: move for actor, move in played.items() if actor == seat or self.public_moves}
        if not seen and options is None and view == before.views[seat]:
            return before.recall[seat]
        news = _dumps([before.recall[seat], seen, options and options.moves]) + view
        return hashlib.blake2b(news.encode(), digest_size=10).hexdigest()

    def _reason(self, value: Any) -> str | None:
        if value is None or value is False:
            return None
        if (reason := FINISHED if value is True else value) not in self.reasons:
            raise Fault(f"it gave {shown(value)}, not None or one of {listing(self.reasons, 10)}: see `reasons`")
        return str(reason)

    def _actors(self, value: Any) -> list[int]:
        given = value if type(value) is list else [] if value is None else [value]
        seats = sorted(integer("a seat", seat, 0, self.seats - 1) for seat in given[: self.seats + 1])
        if len(set(seats)) < len(seats):
            raise Fault(f"it gives a seat twice, in {shown(value)}")
        if len(seats) > 1 and not self.simultaneous:
            raise Fault("several seats act at once only in a game that sets `simultaneous = True`")
        if not seats and "chance" not in self.program:
            raise Fault("nobody acts, but the game is not over and defines no `chance`")
        return seats

    def _check_returns(self, step: _Step, returns: list[float]) -> None:
        low, high = self.bounds
        slack = 1e-9 * max(1.0, abs(low), abs(high))
        if not all(low - slack <= each <= high + slack for each in returns):
            raise step.error("rewards", f"the returns {shown(returns)} are outside `bounds`, which is {self.bounds}")
        if self.zero_sum and abs(math.fsum(returns)) > slack:
            raise step.error("rewards", f"the returns {shown(returns)} do not sum to 0, as `zero_sum` promises")

    def features(self, position: Position, seat: int, shape: list[int] | None = None) -> NDArray[np.float64]:
        """They are made from the seat's view, so they cannot show more than it does."""

        def read(value: Any) -> NDArray[np.float64]:
            array = np.array(value, object)
            numeric = all(type(each) in NUMBERS and abs(each) < 1e38 for each in array.ravel().tolist())
            if not (numeric and array.size and 0 < array.ndim <= 8):
                raise Fault(f"it must give a list of numbers, or lists of equal lengths, not {shown(value)}")
            if shape is not None and list(array.shape) != shape:
                raise Fault(f"it gave the shape {list(array.shape)}, but {shape} at the start")
            return array.astype(np.float64)

        return _Step(self.program).ask("features", read, json.loads(position.views[seat]), seat)
