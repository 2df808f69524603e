"""A match as the researcher or one seat sees it, at one checkpoint."""

import contextlib
import dataclasses
import itertools
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO, Any, TypeVar, overload

from msgspec.structs import asdict

from ...envs import Game, Move, SpecError, State
from ...envs.core.errors import whole
from ..process import store as intents
from ..process.usage import Usage, with_rates
from .errors import RulesUnavailable
from .reader import Reader
from .records import Checkpoint, Record, Standing, Step, as_stored

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Played:
    """An accepted decision. What the viewer may not see is None."""

    number: int  # from 1; checkpoint n follows decision n
    seat: int
    action: str | list[float] | None = None  # a move id, or in a continuous game a vector
    amount: int | None = None
    observation: Any = None  # the actor's view before it
    memory: Any = None
    explanation: str | None = None
    weights: dict[str, float] | None = None
    chance: list[int] | None = None  # the outcomes that followed
    position: str | None = None  # the state after them


def played(step: Step, number: int, seat: int | None, public: bool) -> Played:
    action = step.action if isinstance(step.action, list) else step.move
    if seat not in (None, step.seat):
        return Played(number, step.seat, action, step.amount) if public else Played(number, step.seat)
    own = step.view(), step.memory and json.loads(step.memory), step.explanation, step.weights
    after = (step.after.chance, step.after.position) if seat is None else (None, None)
    return Played(number, step.seat, action, step.amount, *own, *after)


def viewer(record: Record, seat: int | None) -> int | None:
    return None if seat is None else whole("The seat", seat, 0, len(record.setup.seats) - 1)


class Paged(Sequence[T]):
    """A list that is read from the file as it is used."""

    def _stretch(self, first: int, stop: int) -> Iterator[T]:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        span = range(len(self))[index]
        if isinstance(span, int):
            return list(self._stretch(span, span + 1))[0]  # noqa: RUF015  (an IndexError if it has gone)
        if not span:
            return []
        return list(self._stretch(min(span[0], span[-1]), max(span[0], span[-1]) + 1))[:: span.step]

    def __iter__(self) -> Iterator[T]:
        return self._stretch(0, len(self))

    def __reversed__(self) -> Iterator[T]:
        for stop in range(len(self), 0, -1024):
            yield from reversed(self[max(0, stop - 1024) : stop])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Paged | list | tuple)
            and len(self) == len(other)
            and all(a == b for a, b in zip(self, other, strict=False))
        )

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 5 else f"[{self[0]!r}, and {len(self) - 1:,} more]"


class Decisions(Paged[Played]):
    def __init__(self, match: "Match") -> None:
        self._match = match

    def __len__(self) -> int:
        return self._match.at

    def _stretch(self, first: int, stop: int) -> Iterator[Played]:
        match, record = self._match, self._match._record
        revealed = match._revealed if record.setup.public_moves and match.seat is not None else 0
        for number, step in enumerate(match._reader.steps(record.id, first, stop), first + 1):
            yield played(step, number, match.seat, number <= revealed)


class Match:
    """It does not change: a command returns a new one. Decisions, the view and legal moves load on first use."""

    attempt_key: str | None = None  # on a command's receipt: the key that repeats it

    def __init__(
        self, reader: Reader, record: Record, seat: int | None = None, at: int | None = None, *, quick: bool = False
    ) -> None:
        """If `quick`, a game that this Lab has just played stands in for a replay."""
        self._quick = quick
        self._reader, self._record, self.seat = reader, record, viewer(record, seat)
        self._standing = standing = record.head.standing
        self.at = standing.decisions if at is None else at
        if self.at < standing.decisions:  # an earlier checkpoint tells nothing of what came later
            self._standing = Standing(standing.revision, "ready", None, self.at)

    @property
    def id(self) -> str:
        return str(self._record.id)

    @property
    def revision(self) -> int:
        return self._standing.revision

    @property
    def run_revision(self) -> int | None:
        """While it is running, the revision that admitted its worker."""
        return self._standing.run if self.status == "running" else None

    @property
    def status(self) -> str:
        return self._standing.status

    @property
    def reason(self) -> str | None:
        """Why it ended or paused. A failed seat's error may quote its cards, so other seats do not get the words."""
        blame = self._standing.blame
        return self._standing.reason if blame is None or self.seat in (None, blame) else f"seat {blame} failed"

    @property
    def outcome(self) -> dict[str, Any] | None:
        """A result recorded apart from the rules', such as a resignation."""
        outcome = self._standing.outcome
        return None if outcome is None else {"reason": outcome.reason, "returns": outcome.returns.copy()}

    @property
    def game(self) -> str:
        return self._record.setup.game

    @property
    def version(self) -> int:
        return self._record.setup.version

    @property
    def seats(self) -> list[str]:
        return [seat.name for seat in self._record.setup.seats]

    @property
    def humans(self) -> list[int]:
        """The seats whose moves come through `act`."""
        return [index for index, seat in enumerate(self._record.setup.seats) if seat.kind == "external"]

    @property
    def limits(self) -> dict[str, float]:
        return asdict(self._record.setup.limits)

    @property
    def seed(self) -> int | None:
        return self._record.birth.seed if self.seat is None else None

    @property
    def created(self) -> int:
        """When it was made, in Unix time. `to_dict` leaves it out, so that equal matches export alike."""
        return self._record.birth.created

    @property
    def origin(self) -> dict[str, Any] | None:
        birth = self._record.birth
        return {"kind": birth.origin, **birth.source} if self.seat is None else None

    @property
    def actors(self) -> list[int]:
        """The seats whose turn it is."""
        return self._checkpoint.actors.copy()

    @property
    def returns(self) -> list[Any]:
        """By the rules, so far. A seat gets None for the others' until the end, if they could reveal something.

        A game that was played elsewhere ends with the result that its file records.
        """
        if self._standing.outcome and self._record.birth.foreign:
            return self._standing.outcome.returns.copy()
        return self._returns(self._checkpoint)

    def returns_after(self, first: int, stop: int) -> Iterator[list[Any]]:
        """`returns` as they stood after each of `decisions[first:stop]`."""
        return (self._returns(step.after) for step in self._reader.steps(self._record.id, first, min(stop, self.at)))

    def _returns(self, checkpoint: Checkpoint) -> list[Any]:
        public = self.seat is None or self._record.setup.public_returns or not checkpoint.actors
        return [value if public or seat == self.seat else None for seat, value in enumerate(checkpoint.returns)]

    @property
    def position(self) -> str | None:
        if self.seat is None:
            return self._checkpoint.position
        return self._state.position(self.seat) if self._state else None

    @property
    def decisions(self) -> Decisions:
        return Decisions(self)

    @property
    def usage(self) -> list[Usage | None]:
        """By seat, what its Process's calls have used up to this checkpoint. A seat gets only its own."""
        with self._reader.store.reading() as queries:
            totals = enumerate(intents.totals(queries, self._record, self.at))
        return [with_rates(total) if total and self.seat in (None, seat) else None for seat, total in totals]

    @property
    def verified(self) -> bool:
        """Whether the rules confirm every step up to this checkpoint. False if they are not installed."""
        return self._state is not None

    @property
    def view(self) -> Any:
        """`state.view(seat)`. Without the rules, the last observation that the record holds for the seat."""
        if self._state:
            return as_stored(self._state.view(self.seat))
        stop = min(self.at + (self.seat in self.actors), self._record.head.standing.decisions)
        latest = None
        for number, step in enumerate(self._reader.steps(self._record.id, 0, stop)):
            latest = step if step.seat == self.seat and number <= self.at else latest
        return latest and latest.view()

    @property
    def legal_moves(self) -> list[Move]:
        """The seat's moves; for the researcher, the first actor's."""
        return self._state.legal_moves(self.seat) if self._state else []

    def diagram(self) -> str:
        """The view as text for people."""
        if self._state:
            return self._state.get_game().diagram(self.view)
        return json.dumps(self.view) if self.position is None else self.position

    def get_game(self) -> Game:
        return self._reader.game(self._record)

    def game_state(self) -> State:
        """A copy of the state at this checkpoint. It hides nothing, so it is the researcher's alone."""
        if self.seat is not None:
            raise SpecError(f"This is seat {self.seat}'s view, which does not hold the state.")
        return (self._state or self._reader.playout(self._record, self.at).state).clone()

    def seen_by(self, seat: int | None) -> "Match":
        """The researcher's match as a seat sees it."""
        if self.seat not in (None, seat):
            raise SpecError(f"This is seat {self.seat}'s view, which does not hold anyone else's.")
        other = Match(self._reader, self._record, seat, self.at, quick=self._quick)
        if "_state" in vars(self):
            other._state = self._state
        return other

    def revisit(self, at: int | None = None) -> "Match":
        """This checkpoint or an earlier one, for browsing: steps that this Lab has confirmed are not checked again."""
        reader, record = self._reader, self._record
        other = Match(reader, record, self.seat, self.at if at is None else whole("The checkpoint", at, 0, self.at))
        with contextlib.suppress(RulesUnavailable):
            other._state = (
                reader.kept_state(record, other.at) or reader.bookmarks.playout(reader, record, other.at).state
            )
        return other

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        head = self._record.head
        return head.latest if self.at == head.standing.decisions else self._reader.checkpoint(self._record, self.at)

    @cached_property
    def _state(self) -> State | None:
        try:
            kept = self._reader.kept_state(self._record, self.at) if self._quick else None
            return kept or self._reader.playout(self._record, self.at).state
        except RulesUnavailable:
            for _ in self._reader.steps(self._record.id, 0, self.at):  # checksums need no rules
                pass
            return None

    @cached_property
    def _revealed(self) -> int:
        """How many decisions are public: all but those of an unfinished round."""
        if not self._checkpoint.mid_round:
            return self.at
        first = max(0, self.at - len(self.seats))
        latest = reversed(list(self._reader.steps(self._record.id, first, self.at)))
        return self.at - len(list(itertools.takewhile(lambda step: step.after.mid_round, latest)))

    def summary(self) -> dict[str, Any]:
        """The fields that need no replay."""
        names = "id revision run_revision status reason outcome game version seats limits seat at actors returns"
        summary = {name: getattr(self, name) for name in names.split()}
        if self.seat is None:
            models = [seat.identity for seat in self._record.setup.seats]
            summary |= {"seed": self.seed, "origin": self.origin, "identities": models, "position": self.position}
        return summary

    def _heading(self) -> dict[str, Any]:
        heading = self.summary() | {"position": self.position, "verified": self.verified, "view": self.view}
        if self.seat is None:
            start = self._record.birth.start
            heading["start"] = {"chance": start.chance.copy(), "position": start.position}
        if any(usage := self.usage):
            heading["usage"] = usage
        return heading | {"legal_moves": [move._asdict() for move in self.legal_moves]}

    def to_dict(self) -> dict[str, Any]:
        """All that the viewer may know, as JSON values."""
        return self._heading() | {"decisions": [vars(decision) for decision in self.decisions]}

    def write_json(self, file: IO[str]) -> None:
        """`to_dict` as JSON, written one decision at a time."""
        file.write(json.dumps(self._heading())[:-1] + ', "decisions": [')
        for index, decision in enumerate(self.decisions):
            file.write(", " * bool(index) + json.dumps(vars(decision)))
        file.write("]}\n")

    def __getstate__(self) -> dict[str, Any]:
        if self.seat is not None:
            raise SpecError("A seat's match is backed by the whole record, so it is not pickled. Send its to_dict().")
        return {key: value for key, value in vars(self).items() if key != "_state"}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and self.summary() == other.summary() and self.decisions == other.decisions

    def __repr__(self) -> str:
        reason = f" ({self.reason})" if self.reason else ""
        progress = f"{self.at} decisions, revision {self.revision}"
        return f"<Match {self.id}: {self._record.setup.name}, {self.status}{reason}, {progress}>"
