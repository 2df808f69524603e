"""A match's Processes and their evidence, as a part of its JSON Lines record."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec.structs import asdict

from ...envs import SpecError
from ..matches.errors import Damaged
from ..matches.reader import Reader
from ..matches.records import Count, Record, decode, encode
from ..matches.seats import needs_seal
from ..process import store
from ..process.journal import CALL_BYTES, MAX_EVIDENCE
from ..process.store import Call, Intent
from ..process.usage import Usage

MAX_TEXT = 2 * MAX_EVIDENCE  # Base64 adds a third
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e18)] | None  # so that sums stay finite


class _Call(Call, frozen=True, array_like=False, kw_only=True):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cost: Amount = None
    seconds: Amount = None
    request: bytes  # evidence is written in Base64, since a provider may send any bytes
    response: bytes | None = None


class _Process(msgspec.Struct):
    seat: Count
    at: Count
    revision: Count
    status: store.Status
    reason: str | None
    note: str | None
    arguments: bytes
    calls: Annotated[list[_Call], msgspec.Meta(min_length=1, max_length=64)]


def _whole(intent: Intent, parts: dict[str, bytes]) -> _Process:
    calls = [
        _Call(**asdict(call), request=parts[store.REQUEST.format(n)], response=parts.get(store.RESPONSE.format(n)))
        for n, call in enumerate(intent.calls, 1)
    ]
    facts = intent.seat, intent.at, intent.revision, intent.status, intent.reason, intent.note
    return _Process(*facts, parts[store.ARGUMENTS], calls)


def write(reader: Reader, record: Record) -> Iterator[str]:
    """Oldest first. Those that a run has begun since the record was read are left out."""
    if not any(map(needs_seal, record.setup.seats)):  # which saves a query for humans and built-ins
        return
    try:
        with reader.store.reading() as queries:
            intents = store.newest(queries, record.id, None, store.EVERY)
        for intent in reversed(intents):
            if intent.revision <= record.head.standing.revision:
                with reader.store.reading() as queries:  # read again, as a call may have ended meanwhile
                    process = _whole(store.read(queries, intent.id), store.evidence(queries, intent.id))
                yield encode(process).decode()
    except (Damaged, KeyError) as error:
        raise Damaged(f"Match {record.id} is damaged: its evidence is incomplete or fails its checksum.") from error


def _evidence(process: _Process) -> dict[str, bytes]:
    parts = {store.ARGUMENTS: process.arguments}
    for n, call in enumerate(process.calls, 1):
        parts[store.REQUEST.format(n)] = call.request
        if call.response is not None:
            parts[store.RESPONSE.format(n)] = call.response
    return parts


def read(texts: list[msgspec.Raw], record: Record) -> list[tuple[Intent, dict[str, bytes]]]:
    """Each Process with its evidence. Running totals are counted anew, and no run or lease is named."""
    found, totals = [], list[Usage]({} for _ in record.setup.seats)
    standing, at, revision, retained = record.head.standing, 0, 0, 0
    for number, text in enumerate(texts, 1):
        what = f"Process {number}"
        if len(text) > MAX_TEXT:
            raise SpecError(f"{what} has {len(text):,} bytes, and the limit is {MAX_TEXT:,}.")
        process = decode(_Process, text, what)
        in_order = at <= process.at <= standing.decisions and revision <= process.revision <= standing.revision
        if not in_order or process.seat >= len(totals):
            raise SpecError(f"{what} is out of order, or its seat, checkpoint or revision is not one of the match's.")
        if not needs_seal(record.setup.seats[process.seat]):
            raise SpecError(f"{what} belongs to seat {process.seat}, which is no language model.")
        parts, seat, at, revision = _evidence(process), process.seat, process.at, process.revision
        calls = tuple(Call(*(getattr(call, name) for name in Call.__struct_fields__)) for call in process.calls)
        retained += sum(map(len, parts.values())) + CALL_BYTES * len(calls)
        intent = Intent(0, 0, seat, at, revision, "", "", totals[seat], retained, process.status, process.reason, calls)
        totals[seat] = intent.total
        found.append((intent.but(note=process.note), parts))
    return found
