"""A tournament as it stood at one revision, and its fixtures."""

import dataclasses
import itertools
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, get_args

import msgspec
from msgspec.structs import asdict

from ...envs import SpecError
from ...envs.core.errors import one_of, unknown
from ...envs.core.files import as_path, replacing
from ...envs.formula import Formula
from ..matches.errors import Damaged
from ..matches.match import Match, Paged
from ..matches.reader import Reader
from ..matches.records import Standing as Receipt
from ..process import store as intents
from . import analyses, layout, store
from .measures import Status
from .plan import Plan
from .results import Cell, Results, Standing
from .spec import Experiment, Limits, Settings
from .store import Ended, Entry, Wanted
from .tally import Tally

PAGE = 1000


def decoded_tally(entry: Entry) -> Tally:
    try:
        return Tally.decode(bytes(entry.head.tally))
    except msgspec.DecodeError as error:
        raise Damaged(f"Tournament {entry.id} is damaged: {error}.") from error


@dataclasses.dataclass(frozen=True)
class Fixture:
    """One game of a tournament that has ended."""

    number: int  # its place in the schedule, from 0
    id: str  # of its match
    round: int  # from 0; a round has one pair for each pairing, all on one deal
    seats: list[str]  # the competitors' names
    status: str  # completed, incomplete or failed
    reason: str
    returns: list[float] | None  # of a completed game
    blame: str | None  # the competitor that failed


class Fixtures(Paged[Fixture]):
    """In schedule order, read from the file as they are reached."""

    def __init__(self, reader: Reader, plan: Plan, wanted: Wanted) -> None:
        self._reader, self._plan, self._wanted = reader, plan, wanted
        if wanted.status is None:
            self._length = plan.count_before(wanted.below, wanted.pairings)
        else:
            with reader.store.reading() as queries:
                self._length = store.count(queries, wanted)

    def __len__(self) -> int:
        return self._length

    def ended(self, first: int, stop: int) -> Iterator[Ended]:
        number, skip, left = 0, first, stop - first
        while left > 0:
            with self._reader.store.reading() as queries:
                page = store.fixtures(queries, self._wanted, number, skip, min(PAGE, left))
            if not page:
                return
            yield from page
            number, skip, left = page[-1].number + 1, 0, left - len(page)

    def _stretch(self, first: int, stop: int) -> Iterator[Fixture]:
        for number, match, result in self.ended(first, stop):
            slot = self._plan.slot(number)
            seats = [self._plan.names[competitor] for competitor in slot.lineup]
            blame = None if result.blame is None else seats[result.blame]
            yield Fixture(
                number, str(match), slot.round, seats, result.status, result.reason, result.returns or None, blame
            )


class Tournament:
    """It does not change: a command returns a new one."""

    attempt_key: str | None = None  # on a command's receipt: the key that repeats it

    def __init__(self, reader: Reader, entry: Entry, standing: Receipt | None = None) -> None:
        """`standing` is an earlier receipt's."""
        self._reader, self._entry, self._plan = reader, entry, entry.plan
        standing, plan = standing or entry.head.standing, entry.plan
        self.id, self.revision, self.status, self.reason = (
            str(entry.id),
            standing.revision,
            standing.status,
            standing.reason,
        )
        self.run_revision = standing.run if standing.status == "running" else None
        self.game, self.competitors, self.seed, self.pairs = plan.setup.game, list(plan.names), plan.seed, plan.pairs
        self.played, self.total = standing.decisions, plan.total  # fixtures
        self.created = plan.created

    @cached_property
    def results(self) -> Results:
        """Over the whole pairs so far. Usage also has the calls of the pair that is under way."""
        tally, plan, head = self._tally(), self._plan, self._entry.head
        if any(seat.name.startswith("process(") for seat in plan.setup.seats):
            wanted, first = Wanted(self._entry.id, self.played + 1), self.played - self.played % plan.pair_size
            with self._reader.store.reading() as queries:
                begun = {each.number: each.match for each in store.fixtures(queries, wanted, first, 0, plan.pair_size)}
                if head.current and head.standing.decisions == self.played:
                    begun[self.played] = head.current
                for number, match in begun.items():
                    for seat, competitor in enumerate(plan.slot(number).lineup):
                        tally.spend(competitor, intents.fixture_total(queries, match, seat, self.revision))
        return dataclasses.replace(tally.results(), game=plan.title)

    def _tally(self) -> Tally:
        """That of an old receipt is counted again from its fixtures."""
        plan = self._plan
        if self.played // plan.pair_size == self._entry.head.standing.decisions // plan.pair_size:
            return decoded_tally(self._entry)
        tally = plan.empty_tally(self._reader.rules(plan.setup, f"Tournament {self.id}"))
        games = (each.result for each in self.fixtures().ended(0, self.played))
        for pairing, pair in zip(itertools.cycle(plan.pairings), zip(*[games] * plan.pair_size, strict=False)):
            tally.add(pairing, pair)
        return tally

    @property
    def standings(self) -> list[Standing]:
        """Best first."""
        return self.results.standings

    @property
    def cross_table(self) -> list[Cell]:
        return self.results.cross_table

    @property
    def analyses(self) -> dict[str, Formula | None]:
        """Those to show, by name. A named formula comes with its function of a view."""
        return {analyses.name_of(each): analyses.formula_of(each) for each in self._plan.analyses}

    @property
    def current(self) -> Match | None:
        """The next fixture as it stands now, if it has begun: a long one, or one that waits for a human."""
        head = self._entry.head
        if head.current is None or head.standing.decisions != self.played:
            return None
        return Match(self._reader, self._reader.record(head.current), quick=True)

    def fixtures(self, *competitors: str, status: str | None = None) -> Fixtures:
        """Those that have ended: all, one competitor's, or those between two. `status` picks one kind of ending."""
        plan = self._plan
        for name in competitors:
            if name not in plan.names:
                raise unknown("competitor", name, plan.names)
        if len(competitors) > 2:
            raise SpecError("A fixture has two competitors, so name at most two.")
        named = {plan.names.index(name) for name in competitors}
        pairings = [at for at, pairing in enumerate(plan.pairings) if named <= set(pairing)] if named else None
        one_of("status", status, [None, *get_args(Status)])
        return Fixtures(self._reader, plan, Wanted(self._entry.id, self.played, pairings, status))

    @property
    def spec(self) -> Experiment:
        """What plays this tournament again, with its book written out."""
        plan, limits = self._plan, self._plan.setup.limits
        for name, seat in zip(plan.names, plan.setup.seats, strict=True):
            if seat.kind == "object":
                raise SpecError(f"The competitor {name!r} is a Python object, which no spec can name.")
        book, sprt = [*map(str, plan.book)] or None, asdict(plan.sprt) if plan.sprt else None
        return Experiment(
            version=1,
            game=plan.title,
            competitors={name: seat.name for name, seat in zip(plan.names, plan.setup.seats, strict=True)},
            seed=plan.seed,
            analyses=list(plan.analyses),
            limits=Limits(limits.decisions, limits.seconds, limits.bytes),
            tournament=Settings(plan.pairs, plan.gauntlet, plan.opening, book, sprt),
        )

    def summary(self) -> dict[str, Any]:
        """The fields that need no statistics."""
        names = "id revision run_revision status reason game competitors seed pairs played total"
        plan = self._plan
        settings = {"gauntlet": plan.gauntlet, "opening": plan.opening, "book": len(plan.book)}
        return {name: getattr(self, name) for name in names.split()} | settings | {"limits": asdict(plan.setup.limits)}

    def to_dict(self, *, timings: bool = True) -> dict[str, Any]:
        """JSON values: the summary, and the results. `pairs` is what was planned for each pairing."""
        results = self.results.to_dict(timings=timings)
        return results | self.summary() | {"complete_pairs": results["pairs"]}

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        from . import reports

        with replacing(as_path(path)) as file:
            reports.write_csv(self.results, file)

    def write_html(self, path: str | os.PathLike[str]) -> None:
        """One self-contained page, with plots."""
        from . import reports

        with replacing(as_path(path)) as file:
            reports.write_html(self.results, file, about=f"{self._heading()}, seed {self.seed}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tournament) and self.summary() == other.summary() and self.results == other.results

    def __repr__(self) -> str:
        return f"<{self._heading()}>"

    def _heading(self) -> str:
        reason = f" ({self.reason})" if self.reason else ""
        progress = f"{self.played:,} of {self.total:,} games, revision {self.revision}"
        return f"Tournament {self.id}: {self._plan.setup.name}, {self.status}{reason}, {progress}"

    def __str__(self) -> str:
        """The tables of the plan's analyses. Unfinished games are always shown."""
        text = layout.as_text(self.results, analyses.hidden_tables(self._plan.analyses))
        return f"{layout.printable(self._heading())}, seed {self.seed}\n\n{text}"
