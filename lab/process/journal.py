"""One decision's record: each call is reserved on disk before it is sent, and only while its run holds the match."""

from typing import Any

from ..matches import transitions
from ..matches.draft import Draft, Halt
from ..matches.errors import NotFound
from ..matches.ledger import Ledger, Request
from ..matches.store import Queries
from ..tournaments import store as tournaments
from . import store
from .store import Call, Intent

KIB = 1024
MAX_CONTEXT, MAX_RESPONSE, MAX_TRACE, MAX_EVIDENCE = 128 * KIB, 128 * KIB, 512 * KIB, 1024 * KIB
CALL_BYTES = 2 * KIB  # covers a call's own record and its share of the intent's
LEAST_RESPONSE = 4 * KIB  # a call is not worth sending with less room for its response
CALL_LIMIT, CONTEXT_LIMIT, TRACE_LIMIT = "call_limit", "context_limit", "trace_limit"


class Superseded(Exception):
    """The match was paused, stopped or deleted."""


class Journal:
    """What a call brought is written with the next reservation, or else with the ending."""

    def __init__(self, ledger: Ledger, request: Request, draft: Draft, seat: int, arguments: bytes) -> None:
        self._ledger, self._request, self._draft = ledger, request, draft
        match, head, controller = draft.base.id, draft.base.head, draft.base.controller
        with ledger.store.reading() as queries:
            latest, own = store.newest(queries, match, None, 1), store.newest(queries, match, seat, 1)
            under = controller and tournaments.revision(queries, controller)
        assert head.worker
        self.previous = latest[0] if latest else None
        place = match, seat, head.standing.decisions, head.standing.revision, request.key, head.worker.lease
        before = own[0].total if own else {}, latest[0].retained if latest else 0
        self.intent = Intent(0, *place, *before, tournament_revision=under or 0)
        self._unsaved: dict[str, bytes] = {}
        self._arguments, self._trace = arguments, 0
        self._count_retained()

    def _count_retained(self) -> None:
        self._draft.head = self._draft.head.but(evidence=self.intent.retained)

    def _keep(self, parts: dict[str, bytes], calls: tuple[Call, ...], overhead: int = 0) -> None:
        self._unsaved |= parts
        size = overhead + sum(map(len, parts.values()))
        self._trace += size - len(parts.get(store.ARGUMENTS, b""))
        self.intent = self.intent.but(calls=calls, retained=self.intent.retained + size)

    def _holds(self, queries: Queries) -> bool:
        return queries.record(self.intent.match).head.standing.revision == self.intent.revision

    def _room(self, request: bytes, most_calls: int) -> int:
        """The bytes that the response may have, if no limit forbids the call."""
        intent, seat, needed = self.intent, self.intent.seat, len(request) + CALL_BYTES
        if (intent.total.get("calls") or 0) >= most_calls:
            raise Halt("truncated", CALL_LIMIT, seat)
        if len(request) > MAX_CONTEXT or len(self._arguments) > MAX_EVIDENCE - MAX_TRACE:
            raise Halt("truncated", CONTEXT_LIMIT, seat)
        if self._trace + needed + MAX_RESPONSE > MAX_TRACE:
            raise Halt("truncated", TRACE_LIMIT, seat)
        used = self._draft.head.size + intent.retained + needed + (0 if intent.id else len(self._arguments))
        if (room := self._draft.base.setup.limits.bytes - used) < LEAST_RESPONSE:
            raise Halt("truncated", transitions.BYTE_LIMIT)
        return min(room, MAX_RESPONSE)

    def reserve(self, call: Call, request: bytes, most_calls: int) -> int:
        """Make a call durable, with an unknown outcome. Returns the cap on its response."""
        cap, calls = self._room(request, most_calls), (*self.intent.calls, call)
        parts = {store.REQUEST.format(len(calls)): request}
        if not self.intent.id:
            parts[store.ARGUMENTS] = self._arguments
        with self._ledger.writing(self._request) as queries:
            if not self._holds(queries):
                raise Superseded
            self._keep(parts, calls, CALL_BYTES)
            self.intent, self._unsaved = store.write(queries, self.intent, self._unsaved), {}
        return cap

    def note(self, response: bytes | None = None, **found: Any) -> None:
        """Add to what is known of the latest call."""
        *earlier, call = self.intent.calls
        parts = {} if response is None else {store.RESPONSE.format(len(earlier) + 1): response}
        self._keep(parts, (*earlier, call.but(**found)))

    def close(self, status: store.Status, reason: str | None = None) -> None:
        """Store the final evidence. An answer that the match no longer waits for is late, even if it is invalid."""
        if not self.intent.id:
            return
        try:
            with self._ledger.writing(self._request) as queries:
                if not self._holds(queries) and status not in ("unknown", "refused"):
                    status, reason = "late", None
                store.write(queries, self.intent.but(status=status, reason=reason), self._unsaved)
        except NotFound:  # the match was deleted, with its evidence
            return
        self._count_retained()
