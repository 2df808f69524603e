"""The ledger's rules, for tournaments: each change is stored with its receipt, once, and only over what it read."""

import contextlib
from typing import get_args

import msgspec

from ...envs import Game
from ..matches import transitions, trust
from ..matches.errors import Damaged
from ..matches.ledger import Ledger, Request
from ..matches.records import Standing, Status, encode
from ..matches.seats import needs_seal
from ..matches.store import Attempt, Queries
from . import store
from .plan import Plan
from .store import Entry, Head
from .tournament import Tournament

WHAT = "tournament"


def _message(digest: bytes, competitor: int) -> bytes:
    """A seal says that this user entered this competitor under this plan."""
    return encode([WHAT, digest, competitor])


def own_competitors(entry: Entry) -> set[int]:
    return {at for at, seal in enumerate(entry.head.seals) if trust.is_sealed(_message(entry.digest, at), seal)}


class Desk:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.reader, self._store = ledger, ledger.reader, ledger.store

    def entry(self, tournament: int) -> Entry:
        with self._store.reading() as queries:
            entry = store.read(queries, tournament)
        return self.reader.current(entry, store.read)

    def newest(self) -> list[int]:
        with self._store.reading() as queries:
            return store.newest(queries)

    def receipt(self, request: Request, entry: Entry, standing: Standing | None = None) -> Tournament:
        tournament = Tournament(self.reader, entry, standing)
        tournament.attempt_key = request.key
        return tournament

    def earlier(self, request: Request) -> Tournament | None:
        """The receipt of this request, if it has been made. A run that has not ended shows how it stands."""
        with self._store.reading() as queries:
            attempt = self.ledger.earlier(queries, request)
        if attempt is None:
            return None
        entry = self.entry(attempt.subject)
        with self._store.reading() as queries:  # the run may have ended meanwhile
            return self.receipt(request, entry, (queries.attempt(request.key) or attempt).receipt)

    def _answer(self, request: Request, entry: Entry | None) -> Tournament:
        """The receipt of a change that made `entry`, or else of the duplicate that came first."""
        receipt = self.receipt(request, entry) if entry else self.earlier(request)
        assert receipt
        return receipt

    def create(self, request: Request, plan: Plan, game: Game) -> Tournament:
        tally = msgspec.Raw(plan.empty_tally(game).encode())
        digest, standing = store.digest_of(self.reader.principal, encode(plan)), Standing(0, "ready", None, 0)
        seats = enumerate(plan.setup.seats)
        seals = tuple(trust.seal(_message(digest, at)) if needs_seal(seat) else None for at, seat in seats)
        entry = None
        with self.ledger.writing(request) as queries:
            if not self.ledger.earlier(queries, request):
                entry = store.insert(queries, Entry(0, digest, plan, Head(standing, tally, seals)))
                queries.add_attempt(request.key, Attempt(request.digest, entry.id, standing))
        return self._answer(request, entry)

    def look_up(self, request: Request, tournament: int) -> Tournament | Entry:
        """The earlier receipt, or else the tournament. One transaction reads both, as `Ledger.look_up` explains."""
        with self._store.reading() as queries:
            if not self.ledger.earlier(queries, request):
                return self.reader.as_shown(store.read(queries, tournament))
        return self._answer(request, None)

    def halt(
        self, request: Request, tournament: int, command: str, revision: int | None, run_revision: int | None
    ) -> Tournament:
        """Pause or stop, with the fixture that is under way. It is decided under the lock, as for a match."""
        if isinstance(found := self.look_up(request, tournament), Tournament):  # so that a refusal creates no file
            return found
        after = None
        with self.ledger.writing(request) as queries:
            if not self.ledger.earlier(queries, request):
                before = self.reader.as_shown(store.read(queries, tournament))
                standing = transitions.halt(before.head.standing, command, revision, run_revision, None, WHAT)
                store.update(queries, after := self.ledger.halted(queries, before, standing))
                queries.add_attempt(request.key, Attempt(request.digest, tournament, standing))
                if before.head.current:
                    self._halt_fixture(queries, before.head.current, standing)
        return self._answer(request, after)

    def _halt_fixture(self, queries: Queries, match: int, tournament: Standing) -> None:
        """Its revision rises even if it was paused, so that a worker that is about to resume it cannot."""
        before = self.reader.as_shown(queries.record(match))
        if (was := before.head.standing).status in transitions.OPEN:
            standing = Standing(was.revision + 1, tournament.status, tournament.reason, was.decisions)
            queries.update(self.ledger.halted(queries, before, standing), was.revision)

    def _deletable(self, queries: Queries, tournament: int, revision: int) -> Entry | None:
        """None for a damaged one, which may be deleted at any revision."""
        try:
            entry = self.reader.as_shown(store.read(queries, tournament))
        except Damaged:
            return None
        transitions.require(entry.head.standing, "delete", revision, *(set(get_args(Status)) - {"running"}), what=WHAT)
        return entry

    def delete(self, request: Request, tournament: int, revision: int) -> None:
        with self._store.reading() as queries:  # look first, so that a refusal creates no file
            if self.ledger.earlier(queries, request):
                return
            self._deletable(queries, tournament, revision)
        with self.ledger.writing(request) as queries:
            if self.ledger.earlier(queries, request):
                return
            standing = Standing(0, "failed", None, 0)
            if entry := self._deletable(queries, tournament, revision):
                self.ledger.end_run(queries, entry, standing := entry.head.standing)
                if entry.head.current:
                    with contextlib.suppress(Damaged):  # this removes a dead worker's lease
                        self._halt_fixture(queries, entry.head.current, standing)
            store.delete(queries, tournament)
            queries.add_attempt(request.key, Attempt(request.digest, tournament, standing))
