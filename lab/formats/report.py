"""What an import did. Its lists lie in a temporary database, so that memory does not grow with the file."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import apsw

from ..matches.match import Match, Paged
from ..matches.reader import Reader

T = TypeVar("T")
PAGE = 256


class Refusal(NamedTuple):
    number: int  # the game's place in the file, from 1
    line: int  # where it begins
    cause: str

    @property
    def place(self) -> str:
        return f"game {self.number}, line {self.line}"

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


class Spool(Paged[T]):
    """A list that grows on disk."""

    def __init__(self, scratch: apsw.Connection, table: str, width: int, make: Callable[..., T]) -> None:
        self._scratch, self._table, self._make, self._length = scratch, table, make, 0
        self._insert = f"INSERT INTO {table} VALUES ({', '.join('?' * width)})"
        scratch.execute(f"CREATE TABLE {table} ({', '.join(f'c{column}' for column in range(width))})")

    def add(self, *row: Any) -> None:
        self._scratch.execute(self._insert, row)
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def _stretch(self, first: int, stop: int) -> Iterator[T]:
        query = f"SELECT * FROM {self._table} WHERE rowid > ? AND rowid <= ?"
        for start in range(first, stop, PAGE):
            for row in self._scratch.execute(query, (start, min(start + PAGE, stop))).fetchall():
                yield self._make(*row)


class Imported:
    """`matches` are the new ones, in the file's order. `duplicates` counts those that the lab had already."""

    def __init__(self, reader: Reader, format: str) -> None:
        self.format, self.duplicates = format, 0
        self._scratch = scratch = apsw.Connection("")
        scratch.execute("PRAGMA cache_size = -256; CREATE TABLE seen (key PRIMARY KEY, n) WITHOUT ROWID; BEGIN")
        self.matches = Spool(scratch, "matches", 1, lambda match: Match(reader, reader.record(match)))
        self.refused = Spool(scratch, "refused", 3, Refusal)

    def occurrence(self, fingerprint: bytes) -> int:
        """Counts a game, and says how often the file has had it."""
        query = "INSERT INTO seen VALUES (?, 1) ON CONFLICT DO UPDATE SET n = n + 1 RETURNING n"
        return int(self._scratch.execute(query, (fingerprint,)).get)

    def __str__(self) -> str:
        return f"{len(self.matches):,} imported, {self.duplicates:,} already there, {len(self.refused):,} refused"

    def __repr__(self) -> str:
        return f"<Imported {self.format}: {self}>"
