"""A Process as its seat or the researcher reads it."""

from typing import Any, TypedDict

from msgspec.structs import asdict

from ..matches import lease, transitions
from ..matches.errors import Damaged
from ..matches.reader import Reader
from ..matches.records import Record, decode
from . import store, wire
from .replies import MAX_CONTRIBUTION
from .store import Call, Intent
from .usage import Usage, summed, with_rates

UNSETTLED = ("unknown", "answered")


class _Message(TypedDict):
    role: str
    content: str


class _Request(TypedDict):
    """What readers rely on. An imported record could hold anything."""

    messages: list[_Message]


def status_of(reader: Reader, intent: Intent, record: Record) -> str:
    """As it is shown, which also depends on whether its worker lives and on what became of its match."""
    standing = record.head.standing
    if intent.status not in ("open", "answered"):
        return intent.status
    if intent.status == "answered" and standing.decisions > intent.at:
        return "played"
    if lease.is_held(reader.path, intent.lease):
        return "running"
    return "unknown" if intent.status == "open" else "answered" if standing.status in transitions.OPEN else "late"


class ProcessReport:
    """One attempt of a seat at one decision. Prompts and replies are read from the file only by `to_dict`."""

    def __init__(self, reader: Reader, intent: Intent, record: Record) -> None:
        self.status = status_of(reader, intent, record)
        if self.status in UNSETTLED:  # a worker that has just finished did not die
            with reader.store.reading() as queries:
                intent, record = store.read(queries, intent.id), queries.record(record.id)
            self.status = status_of(reader, intent, record)
        if intent.seat >= len(record.setup.seats):
            raise Damaged(f"Process {intent.id} is damaged: its match has no seat {intent.seat}.")
        self._reader, self._intent, self._setup = reader, intent, record.setup
        self.id, self.match, self.seat, self.at = str(intent.id), str(intent.match), intent.seat, intent.at
        self.reason, self.note = intent.reason, intent.note

    @property
    def usage(self) -> Usage:
        return with_rates(summed(call.usage for call in self._intent.calls))

    def summary(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("id", "match", "seat", "at", "status", "reason", "note", "usage")
        }

    def to_dict(self) -> dict[str, Any]:
        """The summary, the frozen arguments with what they were made from, and every call."""
        intent, setup = self._intent, self._setup
        with self._reader.store.reading() as queries:
            parts = store.evidence(queries, intent.id)
        recipe = {"game": setup.game, "version": setup.version, "player": setup.seats[self.seat].name}
        return self.summary() | {
            "revision": intent.revision,
            "recipe": recipe,
            "arguments": self._json(parts.get(store.ARGUMENTS)),
            "calls": [self._call(number, call, parts) for number, call in enumerate(intent.calls, 1)],
        }

    def _json(self, data: bytes | None) -> dict[str, Any]:
        return decode(dict[str, Any], data, f"Process {self.id}")

    def _call(self, number: int, call: Call, parts: dict[str, bytes]) -> dict[str, Any]:
        request, response = parts.get(store.REQUEST.format(number)), parts.get(store.RESPONSE.format(number))
        decode(_Request, request, f"Process {self.id}")
        text = wire.completion(call.api, response).text if response else None
        return asdict(call) | {
            "request": self._json(request),
            "response": None if response is None else response.decode(errors="replace"),
            "text": text and text.encode()[:MAX_CONTRIBUTION].decode(errors="ignore"),
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ProcessReport) and self.summary() == other.summary()

    def __repr__(self) -> str:
        return f"<Process {self.id}: match {self.match}, seat {self.seat}, checkpoint {self.at}, {self.status}>"
