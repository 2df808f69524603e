"""The bound on Processes that run at once, across all of a user's programs and databases.

A slot is a lock on an empty file, as a run's lease is, so the system frees it if its holder dies.
"""

import contextlib
import time
from collections.abc import Iterator

import apsw

from .. import locks
from ..matches.errors import StorageError
from ..matches.trust import key_path

PATIENCE = 300  # seconds


def _take(number: int) -> apsw.Connection | None:
    folder = key_path().with_name("slots")
    try:
        folder.mkdir(exist_ok=True)
        return locks.take(folder / str(number))
    except (OSError, apsw.Error) as error:
        raise StorageError(f"Cannot take a slot in {str(folder)!r}: the folder is read-only or full.") from error


@contextlib.contextmanager
def slot(count: int) -> Iterator[bool]:
    """Hold one of `count` slots. False if none came free in time."""
    give_up = time.monotonic() + PATIENCE
    while not (lock := next(filter(None, map(_take, range(count))), None)) and time.monotonic() < give_up:
        time.sleep(0.02)
    try:
        yield lock is not None
    finally:
        if lock:
            lock.close(True)
