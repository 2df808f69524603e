"""The one process that writes a running tournament: its fixtures in schedule order, each commit with its head."""

import functools
import time
from collections.abc import Sequence

import msgspec

from ..evaluation.schedule import episode
from ..matches import transitions
from ..matches.ledger import Ledger, Request
from ..matches.records import Birth, Chunk, Record, Setup, Standing, Worker
from ..matches.seats import Roster
from ..matches.store import Attempt
from . import store
from .desk import WHAT, own_competitors
from .measures import Played
from .playing import Computed
from .store import Ended, Entry
from .tournament import decoded_tally

SCHEDULE, SPRT = "schedule", "sprt"  # what completed it


class Superseded(Exception):
    """Someone else has paused, stopped or taken over the tournament."""


class Writer:
    def __init__(self, ledger: Ledger, roster: Roster, request: Request, entry: Entry) -> None:
        self.entry, self.own = entry, own_competitors(entry)
        self._ledger, self._roster, self._request = ledger, roster, request
        self._tally = decoded_tally(entry)
        self._setup = functools.lru_cache(maxsize=1024)(self._new_setup)

    @property
    def standing(self) -> Standing:
        return self.entry.head.standing

    def admit(self, lease: str) -> bool:
        """False if a duplicate of the request came first."""
        before, request = self.entry, self._request
        head = before.head.but(standing=transitions.admit(self.standing), worker=Worker(lease, request.key))
        with self._ledger.writing(request) as queries:
            if self._ledger.earlier(queries, request):
                return False
            transitions.require(store.read(queries, before.id).head.standing, "run", self.standing.revision, what=WHAT)
            store.update(queries, before.but(head=head))
            queries.add_attempt(request.key, Attempt(request.digest, before.id, None))
            self._ledger.end_run(queries, before, self.standing)
        self.entry = before.but(head=head)
        return True

    def look(self) -> Record | None:
        """The fixture that is under way, as it was while this run still held the tournament."""
        with self._ledger.store.reading() as queries:
            if store.revision(queries, self.entry.id) != self.standing.revision:
                raise Superseded
            return queries.record(self.entry.head.current) if self.entry.head.current else None

    def _new_setup(self, game: str, lineup: tuple[int, ...]) -> Setup:
        setup = self.entry.plan.setup
        return setup.but(game=game, seats=tuple(setup.seats[competitor] for competitor in lineup))

    def _record(self, number: int, fixture: Computed) -> Record:
        plan, source = self.entry.plan, {WHAT: str(self.entry.id), "number": number}
        round_number, _, lineup = plan.slot(number)
        since = [0] * plan.seats
        birth = Birth(plan.seed, episode(round_number), "fixture", source, since, fixture.start, int(time.time()))
        record = Record(0, self._setup(fixture.game, lineup), birth, fixture.head, self.entry.id)
        if own := [seat for seat, competitor in enumerate(lineup) if competitor in self.own]:
            return record.but(head=record.head.but(seals=self._roster.seals(own, record, fixture.chains)))
        return record

    def add(self, fixtures: Sequence[Computed]) -> None:
        """Store the next fixtures. If the last has not ended, it becomes the one that is under way."""
        numbered = enumerate(fixtures, self.standing.decisions)
        self._commit([(self._record(number, each), each.chunks, each.result) for number, each in numbered])

    def conclude(self, record: Record, result: Played) -> None:
        """Count the fixture that was under way."""
        self._commit([(record, [], result)])

    def pause(self, reason: str | None) -> None:
        self._publish(self.entry.head.but(standing=transitions.become(self.standing, "paused", reason)), [])

    def _commit(self, fixtures: Sequence[tuple[Record, list[Chunk], Played | None]]) -> None:
        """Any fixtures after the pair that stops an SPRT are dropped, so how they were grouped leaves no trace."""
        plan, head, was = self.entry.plan, self.entry.head, self.standing
        count, pending, size, total = was.decisions, list(head.pending), plan.pair_size, plan.total
        kept, ending = 0, None
        for _, _, result in fixtures:
            kept += 1
            if result is None:
                break
            pending.append(result)
            count += 1
            if len(pending) == size:
                self._tally.add(plan.pairings[plan.slot(count - 1).pairing], pending)
                pending = []
                if ending := SPRT if self._tally.verdict() else SCHEDULE if count == total else None:
                    break
        # Each fixture raises the revision once. One that is under way does so when it ends.
        standing = was.but(revision=was.revision + count - was.decisions, decisions=count)
        standing = transitions.become(standing, "completed", ending) if ending else standing
        head = head.but(standing=standing, tally=msgspec.Raw(self._tally.encode()), pending=tuple(pending))
        self._publish(head, fixtures[:kept])

    def _publish(self, head: store.Head, fixtures: Sequence[tuple[Record, list[Chunk], Played | None]]) -> None:
        entry, over = self.entry, head.standing.status != "running"
        with self._ledger.writing(self._request) as queries:
            if store.revision(queries, entry.id) != self.standing.revision:
                raise Superseded
            current = head.current
            for number, (record, chunks, result) in enumerate(fixtures, self.standing.decisions):
                match = record.id or queries.insert(record)
                queries.append(match, chunks)
                current = None if result else match
                if result:
                    store.add_fixture(queries, entry.id, entry.plan.slot(number).pairing, Ended(number, match, result))
            entry = entry.but(head=head.but(current=current, worker=None if over else head.worker))
            store.update(queries, entry)
            if over:
                queries.close_attempt(self._request.key, head.standing)
        self.entry = entry
