"""Every query on matches and attempts. All of them see one principal's rows only."""

import contextlib
import functools
import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .database import Database
from .errors import Damaged, NotFound
from .records import Birth, Chunk, Head, Record, Setup, Standing, decode, encode

INDEXED_SINCE = 3  # the format version
FEW = 5000  # matches

# CROSS JOIN fixes which table is walked, and which is looked up.
_MATCHES = "FROM matches m CROSS JOIN setups s ON s.id = m.setup WHERE s.principal = ?"
_BY_SETUP = "FROM setups s CROSS JOIN matches m ON s.id = m.setup WHERE s.principal = ?"
_RECORDS = f"SELECT m.id, s.id, s.digest, controller, m.status, m.revision, birth_sum, head_sum, birth, head {_MATCHES}"


class Attempt(NamedTuple):
    request: bytes
    subject: int
    receipt: Standing | None


class Filter(NamedTuple):
    name: str | None = None
    game: str | None = None
    player: str | None = None
    origin: str | None = None
    status: str | None = None
    interrupted: Sequence[int] = ()  # stored as running, and listed as paused
    among: str | None = None  # ids, as JSON


def _head_sum(match: int, head: bytes) -> int:
    return zlib.crc32(head, match & 0xFFFFFFFF)


def chunk_sum(match: int, chunk: Chunk) -> int:
    return zlib.crc32(chunk.data, zlib.crc32(b"%d %d" % (match, chunk.first)))


class Store:
    def __init__(self, path: Path, principal: str) -> None:
        self.database, self.principal = Database(path), principal
        self.setups: dict[bytes, Setup] = {}

    def reading(self) -> "contextlib.AbstractContextManager[Queries]":
        return self.database.transaction(functools.partial(Queries, self))

    def writing(self) -> "contextlib.AbstractContextManager[Queries]":
        return self.database.transaction(functools.partial(Queries, self), write=True)

    def chunks(self, match: int, first: int, stop: int) -> Iterator[Chunk]:
        """The chunks that hold steps `first` to `stop - 1`, a few at a time, with no transaction held in between."""
        while first < stop:
            with self.reading() as queries:
                page = queries.chunks(match, first, stop)
                if not page:
                    queries.record(match)  # it may have been deleted
            for chunk in page or [Chunk(0, 0, b"")]:
                if not chunk.first <= first < chunk.first + chunk.length:
                    raise Damaged(f"Match {match} is damaged: decision {first + 1} is missing.", first + 1)
                yield chunk
                first = chunk.first + chunk.length


class Queries:
    """One transaction."""

    def __init__(self, store: Store, connection: Any) -> None:
        self._store, self.principal, self._connection = store, store.principal, connection
        self.path, self.version = store.database.path, store.database.version if connection else 0
        self._execute = connection.cursor().execute if connection else None
        self._setup_ids: dict[int, tuple[int, bytes]] = {}

    def rows(self, query: str, *values: Any) -> list[Any]:
        return self._execute(query, values).fetchall() if self._execute else []

    def _digest(self, body: str) -> bytes:
        return hashlib.blake2b(f"{self.principal}\n{body}".encode(), digest_size=16).digest()

    def _setup(self, number: int, digest: bytes, what: str) -> Setup:
        known = self._store.setups
        if digest not in known:
            ((body,),) = self.rows("SELECT body FROM setups WHERE id = ?", number)
            if self._digest(body) != digest:
                raise Damaged(f"{what} is damaged: its setup fails its checksum.")
            if len(known) >= 256:
                known.clear()
            known[digest] = decode(Setup, body, what)
        return known[digest]

    def _record(self, row: Any) -> Record:
        match, setup_id, digest, controller, status, revision, birth_sum, head_sum, birth, head = row
        what = f"Match {match}"
        setup = self._setup(setup_id, digest, what)
        birth, head = str(birth).encode(), str(head).encode()
        if (birth_sum, head_sum) != (zlib.crc32(digest + birth), _head_sum(match, head)):
            raise Damaged(f"{what} is damaged: it fails its checksum.")
        record = Record(match, setup, decode(Birth, birth, what), decode(Head, head, what), controller)
        standing = record.head.standing
        agrees = (revision, status) == (standing.revision, standing.status) and len(record.birth.since) == len(
            setup.seats
        )
        if not agrees or not 0 <= record.birth.seed < 2**256 or not 0 <= record.birth.episode < 2**62:
            raise Damaged(f"{what} is damaged: its fields contradict each other.")
        return record

    def record(self, match: int) -> Record:
        for row in self.rows(f"{_RECORDS} AND m.id = ?", self.principal, match):
            return self._record(row)
        raise NotFound(f"There is no match {match} of {self.principal!r} in {str(self.path)!r}.")

    def controller(self, match: int) -> int | None:
        """The tournament of a match, even of a damaged one."""
        found = self.rows(f"SELECT controller {_MATCHES} AND m.id = ?", self.principal, match)
        return found[0][0] if found else None

    def chunks(self, match: int, first: int, stop: int) -> list[Chunk]:
        query = """SELECT sum, first, length, data FROM steps WHERE match = ?1 AND first < ?3
            AND first >= (SELECT max(first) FROM steps WHERE match = ?1 AND first <= ?2) ORDER BY first LIMIT 32"""
        chunks = []
        for checksum, *fields in self.rows(query, match, first, stop):
            chunks.append(chunk := Chunk(*fields))
            if [*map(type, chunk)] != [int, int, bytes] or checksum != chunk_sum(match, chunk):
                number = max(first, chunks[-2].first + chunks[-2].length if chunks[1:] else 0) + 1
                raise Damaged(f"Match {match} is damaged: from decision {number}, it fails its checksum.", number)
        return chunks

    def attempt(self, key: str) -> Attempt | None:
        query = "SELECT request, subject, receipt FROM attempts WHERE principal = ? AND key = ?"
        for request, subject, receipt in self.rows(query, self.principal, key):
            return Attempt(request, subject, receipt and decode(Standing, receipt, f"The receipt of {key!r}"))
        return None

    # Listing.

    def running(self) -> list[int]:
        return [match for (match,) in self.rows(f"SELECT m.id {_MATCHES} AND m.status = 'running'", self.principal)]

    def _where(self, wanted: Filter) -> tuple[str, list[Any]]:
        clauses = {
            "s.game = ?": wanted.name,
            "s.body ->> 1 = ?": wanted.game,
            "instr(replace(s.players, '(', char(10) || '('), replace(?, '(', char(10) || '('))": wanted.player
            and f"\n{wanted.player}\n",
            "m.origin = ?": wanted.origin,
            "m.id IN (SELECT value FROM json_each(?))": wanted.among,
            "m.status = ?": None if wanted.interrupted else wanted.status,
        }
        given = {clause: value for clause, value in clauses.items() if value is not None}
        text, values = "".join(f" AND {clause}" for clause in given), list[Any]([self.principal, *given.values()])
        if wanted.interrupted:
            text += """ AND m.status IN ('running', 'paused')
                AND iif(m.status = 'running' AND m.id IN (SELECT value FROM json_each(?)), 'paused', m.status) = ?"""
            values += [json.dumps(wanted.interrupted), wanted.status]
        return text, values

    def _aggregate(self, columns: str, wanted: Filter, most: int) -> list[Any]:
        text, values = self._where(wanted)
        source = _BY_SETUP if self.version >= INDEXED_SINCE else _MATCHES
        return self.rows(f"SELECT {columns} FROM (SELECT m.id {source}{text} LIMIT ?)", *values, most)

    def count(self, wanted: Filter, most: int) -> int:
        return sum(count for (count,) in self._aggregate("count(*)", wanted, most))

    def survey(self, wanted: Filter, most: int) -> tuple[int, Filter]:
        """The count, up to `most`, and the filter for its pages. A few matches are named, to save seeking them."""
        for count, ids in self._aggregate("count(*), json_group_array(id)", wanted, FEW):
            if count < FEW:
                return min(count, most), wanted._replace(among=ids)
        return self.count(wanted, most), wanted

    def page(self, wanted: Filter, below: int, skip: int, most: int) -> list[Record | tuple[int, Damaged]]:
        """Matches with ids under `below`, newest first. A damaged one comes as its id and its error."""
        text, values = self._where(wanted)
        page: list[Record | tuple[int, Damaged]] = []
        for row in self.rows(
            f"{_RECORDS}{text} AND m.id < ? ORDER BY m.id DESC LIMIT ? OFFSET ?", *values, below, most, skip
        ):
            try:
                page.append(self._record(row))
            except Damaged as error:
                page.append((row[0], error))
        return page

    # Writing.

    def _stored_setup(self, setup: Setup) -> tuple[int, bytes]:
        if id(setup) not in self._setup_ids:
            digest = self._digest(body := encode(setup).decode())
            if not (found := self.rows("SELECT id FROM setups WHERE digest = ?", digest)):
                players = "".join(f"\n{seat.name}" for seat in setup.seats) + "\n"
                query = "INSERT INTO setups VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"
                found = self.rows(query, digest, self.principal, setup.name, players, body)
            self._setup_ids[id(setup)] = found[0][0], digest
        return self._setup_ids[id(setup)]

    @functools.cached_property
    def _last_id(self) -> int:
        query = "SELECT min(CAST(seq AS INTEGER), 1 << 59) FROM sqlite_sequence WHERE name = 'matches' LIMIT 1"
        return sum(last or 0 for (last,) in self.rows(query))

    def insert(self, record: Record) -> int:
        (setup, digest), standing = self._stored_setup(record.setup), record.head.standing
        birth, head = encode(record.birth), encode(record.head)
        self._last_id = match = self._last_id + 1
        columns = match, setup, record.controller, record.birth.origin, standing.status, standing.revision
        bodies = zlib.crc32(digest + birth), _head_sum(match, head), birth.decode(), head.decode()
        self.rows("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *columns, *bodies)
        return match

    def update(self, record: Record, expected: int) -> bool:
        """Store a new head, if the match is still at the expected revision."""
        head, standing = encode(record.head), record.head.standing
        values = standing.status, standing.revision, _head_sum(record.id, head), head.decode(), record.id, expected
        change = "revision = ?2, head_sum = ?3, head = ?4 WHERE id = ?5 AND revision = ?6"
        # Setting the status writes a page of its index, even if it stays the same.
        for query in f"UPDATE matches SET {change} AND status = ?1", f"UPDATE matches SET status = ?1, {change}":
            self.rows(query, *values)
            if self._connection.changes():
                return True
        return False

    def append(self, match: int, chunks: Sequence[Chunk]) -> None:
        for chunk in chunks:
            self.rows(
                "INSERT INTO steps VALUES (?, ?, ?, ?, ?)", match, *chunk[:2], chunk_sum(match, chunk), chunk.data
            )

    def add_attempt(self, key: str, attempt: Attempt) -> None:
        receipt = attempt.receipt and encode(attempt.receipt).decode()
        self.rows("INSERT INTO attempts VALUES (?, ?, ?, ?, ?)", self.principal, key, *attempt[:2], receipt)

    def close_attempt(self, key: str, receipt: Standing) -> None:
        query = "UPDATE attempts SET receipt = ? WHERE principal = ? AND key = ? AND receipt IS NULL"
        self.rows(query, encode(receipt).decode(), self.principal, key)

    def delete(self, column: Literal["id", "controller"], value: int) -> None:
        """Remove a match, or a tournament's, with the setups that only they used.

        Attempts stay, so that a repeated request cannot bring a match back. They hold nothing of the game.
        """
        chosen = f"FROM matches WHERE {column} = ?"
        setups = self.rows(f"SELECT DISTINCT +setup {chosen}", value)
        for query in (
            f"DELETE FROM steps WHERE match IN (SELECT id {chosen})",
            f"DELETE FROM evidence WHERE intent IN (SELECT id FROM intents WHERE match IN (SELECT id {chosen}))",
            f"DELETE FROM intents WHERE match IN (SELECT id {chosen})",
            f"DELETE {chosen}",
        ):
            self.rows(query, value)
        for (setup,) in setups:
            self.rows("DELETE FROM setups WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM matches WHERE setup = ?1)", setup)
