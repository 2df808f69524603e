"""Locks on empty files, which the system drops when their holder dies.

SQLite takes them, since it does so alike on every platform and between threads.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import apsw

from ..envs import SpecError


def _open(file: Path, flags: int) -> apsw.Connection:
    return apsw.Connection(file.absolute().as_uri(), flags | apsw.SQLITE_OPEN_URI)


def is_taken(file: Path) -> bool:
    try:
        with contextlib.closing(_open(file, apsw.SQLITE_OPEN_READONLY)) as probe:
            probe.execute("PRAGMA schema_version").fetchall()
    except apsw.Error as error:
        return isinstance(error, apsw.BusyError)
    return False


def take(file: Path) -> apsw.Connection | None:
    """The lock, which lasts until it is closed, or None if another holds it or owns its file."""
    lock = _open(file, apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE)
    if not lock.readonly("main"):  # where it would seem to succeed, and keep nobody out
        with contextlib.suppress(apsw.BusyError):
            lock.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
            return lock
    lock.close(True)
    return None


@contextlib.contextmanager
def held(file: Path) -> Iterator[bool]:
    """Hold the lock for a block, making its folder if need be. False if another holds it."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock = take(file)
    except (OSError, apsw.Error) as error:
        why = getattr(error, "strerror", "it is read-only or full")
        raise SpecError(f"Cannot write in {str(file.parent.absolute())!r}: {why}.") from error
    try:
        yield lock is not None
    finally:
        if lock:
            lock.close(True)
