"""What is stored of a tournament, and every query on it. All of them see one principal's rows only."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from ..matches.errors import Damaged, NotFound
from ..matches.records import Standing, Stored, Worker, decode, encode
from ..matches.store import Queries
from .measures import Played
from .plan import Plan

SINCE_VERSION = 2


class Head(Stored, frozen=True):
    """The part of a tournament that changes."""

    standing: Standing  # its `decisions` are the fixtures that have ended
    tally: msgspec.Raw  # of the whole pairs among them
    seals: tuple[str | None, ...]  # by competitor: shows which user chose it
    pending: tuple[Played, ...] = ()  # the games since the last whole pair
    current: int | None = None  # the match of the next fixture, if it has begun
    worker: Worker | None = None


class Entry(Stored, frozen=True):
    id: int
    digest: bytes
    plan: Plan
    head: Head


class Ended(NamedTuple):
    number: int
    match: int
    result: Played


class Wanted(NamedTuple):
    """Some of a tournament's fixtures."""

    tournament: int
    below: int
    pairings: Sequence[int] | None = None
    status: str | None = None


_WANTED = """FROM fixtures WHERE tournament = ?1 AND number < ?2
    AND (?3 = 'null' OR pairing IN (SELECT value FROM json_each(?3))) AND (?4 IS NULL OR status = ?4)"""


def _values(wanted: Wanted) -> tuple[Any, ...]:
    return wanted.tournament, wanted.below, json.dumps(wanted.pairings), wanted.status


def _sum(first: int, second: int, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(b"%d %d" % (first, second)))


def digest_of(principal: str, plan: bytes) -> bytes:
    return hashlib.blake2b(b"%b\n%b" % (principal.encode(), plan), digest_size=16).digest()


def _rows(queries: Queries, query: str, *values: Any) -> list[Any]:
    """A file from before tournaments has none."""
    return queries.rows(query, *values) if queries.version >= SINCE_VERSION else []


def read(queries: Queries, tournament: int) -> Entry:
    query = """SELECT digest, plan, revision, sum, head FROM tournaments
        LEFT JOIN tournament_heads ON tournament = id WHERE id = ? AND principal = ?"""
    what = f"Tournament {tournament}"
    for digest, plan, stored, checksum, head in _rows(queries, query, tournament, queries.principal):
        plan, head = str(plan).encode(), str(head).encode()
        if digest != digest_of(queries.principal, plan) or checksum != _sum(tournament, 0, head):
            raise Damaged(f"{what} is damaged: it fails its checksum.")
        entry = Entry(tournament, digest, decode(Plan, plan, what), decode(Head, head, what))
        plan, head = entry.plan, entry.head
        count = head.standing.decisions
        sizes_agree = len(plan.names) == len(plan.setup.seats) == len(head.seals) and count <= plan.total
        in_step = stored == head.standing.revision and len(head.pending) == count % plan.pair_size
        if not (sizes_agree and in_step and 0 <= plan.seed < 2**256):
            raise Damaged(f"{what} is damaged: its fields contradict each other.")
        return entry
    raise NotFound(f"There is no tournament {tournament} of {queries.principal!r} in {str(queries.path)!r}.")


def revision(queries: Queries, tournament: int) -> int | None:
    found = queries.rows("SELECT revision FROM tournament_heads WHERE tournament = ?", tournament)
    return found[0][0] if found else None


def newest(queries: Queries) -> list[int]:
    query = "SELECT id FROM tournaments WHERE principal = ? ORDER BY id DESC"
    return [tournament for (tournament,) in _rows(queries, query, queries.principal)]


def count(queries: Queries, wanted: Wanted) -> int:
    return sum(found for (found,) in queries.rows(f"SELECT count(*) {_WANTED}", *_values(wanted)))


def fixtures(queries: Queries, wanted: Wanted, first: int, skip: int, most: int) -> list[Ended]:
    query = f"SELECT number, match, sum, result {_WANTED} AND number >= ?5 ORDER BY number LIMIT ?6 OFFSET ?7"
    page = []
    for number, match, checksum, result in queries.rows(query, *_values(wanted), first, most, skip):
        what, result = f"Fixture {number} of tournament {wanted.tournament}", str(result).encode()
        if {type(number), type(match)} != {int} or checksum != _sum(number, match, result):
            raise Damaged(f"{what} is damaged: it fails its checksum.")
        page.append(Ended(number, match, decode(Played, result, what)))
    return page


def insert(queries: Queries, entry: Entry) -> Entry:
    query = "INSERT INTO tournaments VALUES (NULL, ?, ?, ?) RETURNING id"
    ((tournament,),) = queries.rows(query, queries.principal, entry.digest, encode(entry.plan).decode())
    update(queries, entry := entry.but(id=tournament))
    return entry


def update(queries: Queries, entry: Entry) -> None:
    head = encode(entry.head)
    row = entry.id, entry.head.standing.revision, _sum(entry.id, 0, head), head.decode()
    queries.rows("INSERT OR REPLACE INTO tournament_heads VALUES (?, ?, ?, ?)", *row)


def add_fixture(queries: Queries, tournament: int, pairing: int, fixture: Ended) -> None:
    number, match, body = fixture.number, fixture.match, encode(fixture.result)
    row = tournament, number, match, pairing, fixture.result.status, _sum(number, match, body), body.decode()
    queries.rows("INSERT INTO fixtures VALUES (?, ?, ?, ?, ?, ?, ?)", *row)


def delete(queries: Queries, tournament: int) -> None:
    """With its fixtures. Attempts stay, as they do for a match."""
    queries.delete("controller", tournament)
    for query in (
        "DELETE FROM fixtures WHERE tournament = ?",
        "DELETE FROM tournament_heads WHERE tournament = ?",
        "DELETE FROM tournaments WHERE id = ?",
    ):
        queries.rows(query, tournament)
