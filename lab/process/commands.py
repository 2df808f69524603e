"""`Lab`'s methods for Processes."""

from ...envs import SpecError
from ...envs.core.errors import one_of, whole
from ..matches import ledger, transitions
from ..matches.errors import Conflict, NotFound
from ..matches.ledger import Ledger, Request, checked_name
from ..matches.making import checkpoint
from ..matches.match import viewer
from ..matches.reader import match_number
from ..matches.records import Record
from ..matches.store import Attempt, Queries
from . import store
from .report import UNSETTLED, ProcessReport, status_of
from .store import Intent

ABANDONED = "process_abandoned"
_OUTCOMES: dict[str, store.Status] = {"retry": "retried", "abandon": "abandoned"}


class ProcessCommands:
    _ledger: Ledger

    def processes(
        self, match: str | None = None, *, seat: int | None = None, at: int | None = None, limit: int | None = None
    ) -> list[ProcessReport]:
        """The Processes of all matches or of one, newest first: all or one seat's, and those before checkpoint `at`."""
        reader, most = self._ledger.reader, store.EVERY if limit is None else whole("limit", limit, 0, store.EVERY)
        if match is None and (seat, at) != (None, None):
            raise SpecError("A seat and a checkpoint belong to a match, so name the match too.")
        with reader.store.reading() as queries:
            if match is None:
                intents = store.newest(queries, None, None, most)
            else:
                record = queries.record(match_number(match))
                below = store.horizon(record, checkpoint(record, at))
                intents = store.newest(queries, record.id, viewer(record, seat), most, below=below)
            records = {number: queries.record(number) for number in {intent.match for intent in intents}}
        return [ProcessReport(reader, intent, records[intent.match]) for intent in intents]

    def inspect_process(self, id: str, *, seat: int | None = None, at: int | None = None) -> ProcessReport:
        """One Process, unless it is not this seat's or came after checkpoint `at`."""
        with self._ledger.store.reading() as queries:
            intent = store.read(queries, match_number(id, "Process"))
            record = queries.record(intent.match)
        if viewer(record, seat) not in (None, intent.seat) or intent.at >= store.horizon(
            record, checkpoint(record, at)
        ):
            raise NotFound(f"There is no Process {intent.id} in this view of its match.")
        return ProcessReport(self._ledger.reader, intent, record)

    def reconcile_process(
        self, id: str, outcome: str, *, note: str | None = None, attempt_key: str | None = None
    ) -> ProcessReport:
        """Settle a Process whose outcome is unknown. It sends nothing, and refunds nothing.

        After "retry", resuming the match starts a new Process. "abandon" stops the match, or a fixture when its
        tournament next runs.
        """
        number, status = match_number(id, "Process"), _OUTCOMES[one_of("outcome", outcome, _OUTCOMES)]
        note = None if note is None else checked_name("A note", note)
        request = Request.of(ledger.attempt_key(attempt_key), "reconcile", number, outcome, note)
        with self._ledger.store.reading() as queries:  # look first, so that a refusal creates no file
            found = self._unsettled(queries, request, number)
        if found:
            with self._ledger.writing(request) as queries:
                if found := self._unsettled(queries, request, number):
                    self._settle(queries, request, found[0].but(status=status, note=note), found[1])
        return self.inspect_process(id)

    def _unsettled(self, queries: Queries, request: Request, number: int) -> tuple[Intent, Record] | None:
        """None if this request has already settled it."""
        if self._ledger.earlier(queries, request):
            return None
        intent, reader = store.read(queries, number), self._ledger.reader
        record = reader.as_shown(queries.record(intent.match))
        if (status := status_of(reader, intent, record)) not in UNSETTLED:
            raise Conflict(f"Cannot reconcile Process {number}: it is {status}, so there is nothing unknown to settle.")
        if record.head.standing.status == "running":
            raise Conflict(f"Cannot reconcile Process {number} while match {record.id} is running. Try again.")
        return intent, record

    def _settle(self, queries: Queries, request: Request, intent: Intent, record: Record) -> None:
        store.write(queries, intent, {})
        was = standing = record.head.standing
        if intent.status == "abandoned" and record.controller is None and was.status in transitions.OPEN:
            standing = transitions.become(was, "stopped", ABANDONED)
            queries.update(self._ledger.halted(queries, record, standing), was.revision)
        queries.add_attempt(request.key, Attempt(request.digest, record.id, standing))
