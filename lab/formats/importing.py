"""Storing a file's games, many to a commit, each only once."""

import functools
import io
import time
from collections.abc import Callable
from typing import Any

import msgspec

from ...envs import GamelabError, SpecError, load_game
from ..matches.errors import StorageError
from ..matches.reader import Reader
from ..matches.store import Queries
from ..process import store as intents
from . import acpc, kinds, reading
from .entry import Entry
from .report import Imported

GROUP, GROUP_BYTES, GROUP_SECONDS = 256, 2**20, 1.0  # of one commit


def _is_stored(queries: Queries, fingerprint: bytes, occurrence: int) -> bool:
    """A match that has since been deleted may be imported again."""
    query = """SELECT 1 FROM imports i JOIN matches m ON m.id = i.match
        WHERE principal = ? AND fingerprint = ? AND occurrence = ?"""
    return bool(queries.rows(query, queries.principal, fingerprint, occurrence))


def _store(queries: Queries, entry: Entry, fingerprint: bytes, occurrence: int) -> int:
    match = queries.insert(entry.record)
    queries.append(match, entry.chunks)
    for intent, evidence in entry.processes:
        intents.write(queries, intent.but(match=match), evidence)
    queries.rows("REPLACE INTO imports VALUES (?, ?, ?, ?)", queries.principal, fingerprint, occurrence, match)
    return match


class Importer:
    def __init__(self, reader: Reader, format: kinds.Format) -> None:
        self._reader, self._format, self.report = reader, format, Imported(reader, format.name)
        self._waiting: list[tuple[Entry, bytes, int]] = []
        self._bytes, self._since = 0, time.monotonic()
        with reader.store.reading() as queries:
            self._newest = max((match or 0 for (match,) in queries.rows("SELECT max(id) FROM matches")), default=0)

    def _is_our_export(self, match: int, fingerprint: bytes) -> bool:
        """Whether a match that was here before this import exports as this game."""
        reader, format = self._reader, self._format
        try:
            written = io.StringIO("".join(format.write(reader, reader.record(match), 1)))
            _, text = next(format.split(enumerate(written, 1)))
            return format.read(text, reader).fingerprint() == fingerprint
        except GamelabError:
            return False

    def add(self, number: int, line: int, text: Any) -> None:
        try:
            entry = self._format.read(text, self._reader)
            fingerprint = entry.fingerprint()
        except StorageError:
            raise
        except (GamelabError, msgspec.DecodeError, RecursionError, UnicodeError) as error:
            self.report.refused.add(number, line, str(error)[:2000].encode(errors="replace").decode())
            return
        occurrence = self.report.occurrence(fingerprint)
        if any(match <= self._newest and self._is_our_export(match, fingerprint) for match in entry.claims):
            self.report.duplicates += 1
            return
        self._waiting.append((entry, fingerprint, occurrence))
        self._bytes += entry.record.head.size + entry.record.head.evidence
        if len(self._waiting) >= GROUP or self._bytes >= GROUP_BYTES or time.monotonic() > self._since + GROUP_SECONDS:
            self.commit()

    def commit(self) -> None:
        """Looking inside the transaction keeps two imports of one file from both adding a game."""
        waiting, self._waiting, self._bytes = self._waiting, [], 0
        if waiting:
            with self._reader.store.writing() as queries:
                added = [_store(queries, *each) for each in waiting if not _is_stored(queries, *each[1:])]
            for match in added:
                self.report.matches.add(match)
            self.report.duplicates += len(waiting) - len(added)
        self._since = time.monotonic()


def import_file(
    reader: Reader, file: Any, format: str | None, game: Any, encoding: str, progress: Callable[[int], None] | None
) -> Imported:
    with reading.opened(file, encoding) as source:
        kind, lines = source.lines(kinds.named(format, reading.name_of(file)))
        if game is not None:
            if kind.name != "acpc":
                raise SpecError(f"Only an ACPC log needs to be told its game, and {source.title} is {kind.name}.")
            kind = kind._replace(read=functools.partial(acpc.read, game=load_game(game).identity))
        importer = Importer(reader, kind)
        try:
            for number, (line, text) in enumerate(kind.split(lines), 1):
                importer.add(number, line, text)
                if progress:
                    progress(source.done)
        except SpecError as error:  # the rest of the file cannot be read
            importer.commit()
            raise SpecError(str(error) + f" Before that: {importer.report}." * bool(source.done)) from error
        importer.commit()
    return importer.report
