"""Telling a live worker from a dead one.

A worker holds an exclusive lock on an empty file beside the database, and the system drops it when the process dies.
SQLite takes the lock, since it does so alike on every platform and between threads.
"""

import contextlib
import re
import secrets
from pathlib import Path

import apsw

from .errors import StorageError


def _file(database: Path, token: str) -> Path:
    return Path(f"{database}-run-{token if re.fullmatch('[0-9a-f]{16}', token) else 'invalid'}")


def _open(database: Path, token: str, flags: int) -> apsw.Connection:
    return apsw.Connection(_file(database, token).as_uri(), flags | apsw.SQLITE_OPEN_URI)


class Lease:
    def __init__(self, database: Path) -> None:
        self._database, self.token = database, secrets.token_hex(8)
        try:
            self._lock = _open(database, self.token, apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE)
            self._lock.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
        except apsw.Error as error:
            raise StorageError(
                f"Cannot start a run beside {str(database)!r}: the folder is read-only or full."
            ) from error

    def release(self) -> None:
        self._lock.close(True)
        discard(self._database, self.token)


def is_held(database: Path, token: str) -> bool:
    try:
        with contextlib.closing(_open(database, token, apsw.SQLITE_OPEN_READONLY)) as probe:
            probe.execute("PRAGMA schema_version").fetchall()
    except apsw.Error as error:
        return isinstance(error, apsw.BusyError)
    return False


def discard(database: Path, token: str) -> None:
    with contextlib.suppress(OSError):
        _file(database, token).unlink()
