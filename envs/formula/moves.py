"""Named moves and chance outcomes as the rules give them, and the action ids that stand for them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..core.errors import shown
from ..core.types import Move
from .errors import Fault
from .values import integer

MAX_LISTED = 1024  # the ids of a game that declares no actions, and the legal moves of any
MAX_DECLARED = 10_000  # declared actions, and the outcomes of one chance phase
MAX_AMOUNT, LISTED_AMOUNTS, MAX_ID = 10**15, 101, 200


def move_id(value: Any) -> str:
    """Rules name moves and outcomes with text or whole numbers. Everyone else gets text."""
    if type(value) in (int, float):
        return str(integer("a number that is an id", value, -MAX_AMOUNT, MAX_AMOUNT))
    if type(value) is not str or not 0 < len(value) <= MAX_ID or not value.isprintable():
        raise Fault(f"an id is a whole number or a line of at most {MAX_ID} characters, not {shown(value)}")
    return value


def _given_ids(values: Sequence[Any]) -> dict[str, Any]:
    """Each id as the rules wrote it, by its text."""
    given: dict[str, Any] = {}
    for value in values:
        if (name := move_id(value)) in given:
            raise Fault(f"it gives {shown(name)} twice")
        given[name] = value if type(value) is str else int(value)
    return given


def listed(value: Any, what: str, most: int) -> list[Any]:
    if type(value) is not list or not 0 < len(value) <= most:
        raise Fault(f"it must give a list of 1 to {most:,} {what}, not {shown(value)}")
    return value


def _move(entry: Any) -> Move:
    if type(entry) is not dict:
        return Move(move_id(entry))
    if "id" not in entry or not entry.keys() <= {"id", "min", "max"}:
        raise Fault(f"a move is an id, or a record of id, min and max, not {shown(entry)}")
    if entry.get("min") is None and entry.get("max") is None:
        return Move(move_id(entry["id"]))
    low = integer("a move's min", entry.get("min"), -MAX_AMOUNT, MAX_AMOUNT)
    return Move(move_id(entry["id"]), low, integer("a move's max", entry.get("max"), low, MAX_AMOUNT))


def _amounts(move: Move) -> Sequence[int | None]:
    """The amounts that get listed ids: all of a narrow range, and evenly spaced ones of a wide one."""
    if move.min is None or move.max is None:
        return [None]
    if (width := move.max - move.min) < LISTED_AMOUNTS:
        return range(move.min, move.max + 1)
    return [move.min + width * step // (LISTED_AMOUNTS - 1) for step in range(LISTED_AMOUNTS)]


class Options(NamedTuple):
    """What one seat may do. An amount that is not listed has an id past the action space, as in hold'em."""

    moves: list[Move]
    given: dict[str, Any]
    actions: dict[int, tuple[str, int | None]]  # the listed ids, ascending
    places: dict[str, tuple[int, int]]  # of each move: its position in `moves`, and its first action
    space: int

    def move_of(self, action: int) -> tuple[str, int | None] | None:
        if action < self.space:
            return self.actions.get(action)
        extra, at = divmod(action - self.space, MAX_LISTED)
        name, low, high = self.moves[at] if at < len(self.moves) else Move("")
        return None if low is None or high is None or low + extra > high else (name, low + extra)

    def action_of(self, name: str, amount: int | None) -> int | None:
        if name not in self.places:
            return None
        at, first = self.places[name]
        _, low, high = move = self.moves[at]
        if amount in (amounts := _amounts(move)):
            return first + amounts.index(amount)
        if amount is not None and low is not None and high is not None and low <= amount <= high:
            return self.space + (amount - low) * MAX_LISTED + at
        return None


class ActionSpace:
    """Ids follow the declared `actions`. Without those, an id is a position in the legal list."""

    def __init__(self, declared: Any = None) -> None:
        self.size = MAX_LISTED if declared is None else 0
        self.declared: dict[str, tuple[int, Move]] = {}  # by id: its first action, and its widest range
        if declared is not None:
            moves = list(map(_move, listed(declared, "moves", MAX_DECLARED)))
            for name, move in zip(_given_ids([move.id for move in moves]), moves, strict=True):
                self.declared[name] = self.size, move
                self.size += len(_amounts(move))
                if self.size > MAX_DECLARED:
                    raise Fault(f"a game may declare {MAX_DECLARED:,} actions, counting each listed amount")

    def options(self, legal: Any) -> Options:
        if legal == []:
            raise Fault("the seat to act has no legal action")
        moves = list(map(_move, listed(legal, "moves", MAX_LISTED)))
        given = _given_ids([entry["id"] if type(entry) is dict else entry for entry in legal])
        actions: dict[int, tuple[str, int | None]] = {}
        places = {}
        for at, move in enumerate(moves):
            first = self._first(move) if self.declared else len(actions)
            places[move.id] = at, first
            actions.update((action, (move.id, amount)) for action, amount in enumerate(_amounts(move), first))
            if len(actions) > self.size:
                raise Fault(f"it lists more than {self.size:,} moves and amounts: declare `actions`")
        return Options(moves, given, dict(sorted(actions.items())), places, self.size)

    def _first(self, move: Move) -> int:
        first, widest = self.declared.get(move.id, (0, None))
        if move == widest:
            return first
        match widest, move:
            case (_, int(least), int(most)), (_, int(low), int(high)) if least <= low and high <= most:
                return first + (low - least if most - least < LISTED_AMOUNTS else 0)
        raise Fault(f"the move {shown(str(move))} is not among the declared `actions`")


def outcome_ids(declared: Any) -> dict[str, int]:
    return {name: at for at, name in enumerate(_given_ids(listed(declared, "ids", MAX_DECLARED)))}


def outcomes(chance: Any, ids: dict[str, int] | None) -> dict[int, tuple[Any, float]]:
    """Each outcome and its probability by ascending id, from weights by id, or a list of ids or [id, weight]."""
    entries = listed(list(map(list, chance.items())) if type(chance) is dict else chance, "outcomes", MAX_DECLARED)
    pairs = [entry if type(entry) is list and len(entry) == 2 else [entry, 1] for entry in entries]
    given = _given_ids([name for name, _ in pairs])
    for name, weight in pairs:
        if type(weight) not in (int, float) or weight <= 0:
            raise Fault(f"the weight of {shown(name)} must be a positive number, not {shown(weight)}")
    total, found = math.fsum(weight for _, weight in pairs), {}
    for at, (name, value) in enumerate(given.items()):
        if ids is not None and name not in ids:
            raise Fault(f"{shown(name)} is not among the declared `outcomes`")
        if not (share := pairs[at][1] / total):
            raise Fault(f"the weight of {shown(name)} is too small beside the others")
        found[at if ids is None else ids[name]] = value, share
    return dict(sorted(found.items()))
