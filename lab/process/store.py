"""What is stored of a Process, and every query on it. All of them see one principal's rows only."""

import zlib
from collections.abc import Mapping
from typing import Any, Literal

from ..matches.errors import Damaged, NotFound
from ..matches.records import Count, Record, Stored, decode, encode
from ..matches.store import Queries
from .connections import Api
from .usage import Usage, summed

SINCE_VERSION, EVERY = 2, 2**62
ARGUMENTS, REQUEST, RESPONSE = "arguments", "request {}", "response {}"  # names of evidence; calls count from 1
Status = Literal["open", "answered", "late", "refused", "unknown", "stopped", "truncated", "retried", "abandoned"]

_INTENTS = """SELECT i.id, i.match, i.seat, i.at, i.revision, i.sum, i.body FROM intents i
    CROSS JOIN matches m ON m.id = i.match CROSS JOIN setups s ON s.id = m.setup WHERE s.principal = ?"""


class Call(Stored, frozen=True):
    """It is stored as unknown before it is sent."""

    step: str
    connection: str
    api: Api
    model: str
    outcome: Literal["unknown", "answered", "refused", "unsent"] = "unknown"
    http_status: int | None = None
    invalid: str | None = None  # the class of an invalid reply
    detail: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    seconds: float | None = None

    @property
    def usage(self) -> Usage:
        answered = self.outcome == "answered"
        return {
            "calls": 1,
            "replies": int(answered),
            "invalid_replies": int(self.invalid is not None),
            "reply_seconds": answered * (self.seconds or 0.0),
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cost": self.cost,
        }


class Intent(Stored, frozen=True):
    """One attempt at one decision. Only a match's latest can be unsettled, so the running totals stay true."""

    id: int  # 0 until it is stored
    match: int
    seat: Count
    at: Count  # the checkpoint that it decides at
    revision: Count  # of the match, and
    attempt: str  # the key and
    lease: str  # the lease of the run that started it
    before: Usage  # of this seat's earlier intents in the match
    retained: Count  # bytes of the match's evidence, up to and with this intent's
    status: Status = "open"
    reason: str | None = None
    calls: tuple[Call, ...] = ()
    note: str | None = None  # of whoever reconciled it
    tournament_revision: Count = 0  # in a fixture

    @property
    def total(self) -> Usage:
        return summed([self.before, *(call.usage for call in self.calls)])


def _sum(intent: int, name: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(f"{intent} {name}".encode()))


def _intents(queries: Queries, rest: str, *values: Any) -> list[Intent]:
    found = []
    rows = queries.rows(f"{_INTENTS} {rest}", queries.principal, *values) if queries.version >= SINCE_VERSION else []
    for number, *columns, checksum, body in rows:
        what, body = f"Process {number}", str(body).encode()
        intent = decode(Intent, body, what).but(id=number)
        if checksum != _sum(intent.match, "", body) or columns != _columns(intent):
            raise Damaged(f"{what} is damaged: it fails its checksum.")
        found.append(intent)
    return found


def _columns(intent: Intent) -> list[int]:
    return [intent.match, intent.seat, intent.at, intent.revision]


def read(queries: Queries, number: int) -> Intent:
    for intent in _intents(queries, "AND i.id = ?", number):
        return intent
    raise NotFound(f"There is no Process {number} of {queries.principal!r} in {str(queries.path)!r}.")


def newest(queries: Queries, match: int | None, seat: int | None, most: int, *, below: int = EVERY) -> list[Intent]:
    """Those of a match or of all, and of a seat or of all, that decide at checkpoints under `below`."""
    given = {name: value for name, value in (("match", match), ("seat", seat)) if value is not None}
    clauses = "".join(f" AND i.{name} = ?" for name in given)
    return _intents(queries, f"{clauses} AND i.at < ? ORDER BY i.id DESC LIMIT ?", *given.values(), below, most)


def horizon(record: Record, at: int) -> int:
    """The checkpoints whose intents show at `at`. The latest also shows those that led to no move."""
    return at + (at == record.head.standing.decisions)


def totals(queries: Queries, record: Record, at: int) -> list[Usage]:
    """Each seat's counters at a checkpoint, as of the record's revision."""
    rest = "AND i.match = ? AND i.seat = ? AND i.at < ? AND i.revision <= ? ORDER BY i.id DESC LIMIT 1"
    bounds = horizon(record, at), record.head.standing.revision
    latest = (_intents(queries, rest, record.id, seat, *bounds) for seat in range(len(record.setup.seats)))
    return [found[0].total if found else {} for found in latest]


def fixture_total(queries: Queries, match: int, seat: int, tournament_revision: int) -> Usage:
    """A seat's counters as of a revision of the fixture's tournament."""
    for most in 1, EVERY:  # usually the latest will do
        for intent in newest(queries, match, seat, most):
            if intent.tournament_revision <= tournament_revision:
                return intent.total
    return {}


def evidence(queries: Queries, intent: int) -> dict[str, bytes]:
    parts = {}
    for name, checksum, data in queries.rows("SELECT name, sum, data FROM evidence WHERE intent = ?", intent):
        if type(data) is not bytes or checksum != _sum(intent, name, data):
            raise Damaged(f"Process {intent} is damaged: its evidence fails its checksum.")
        parts[name] = data
    return parts


def write(queries: Queries, intent: Intent, parts: Mapping[str, bytes]) -> Intent:
    """Store an intent with more evidence."""
    body = encode(intent.but(id=0))
    row = intent.id or None, *_columns(intent), _sum(intent.match, "", body), body.decode()
    ((number,),) = queries.rows("INSERT OR REPLACE INTO intents VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id", *row)
    for name, data in parts.items():
        queries.rows("INSERT INTO evidence VALUES (?, ?, ?, ?)", number, name, _sum(number, name, data), data)
    return intent.but(id=number)
