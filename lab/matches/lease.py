"""Telling a live worker from a dead one.

A worker holds the lock on an empty file beside the database.
"""

import contextlib
import re
import secrets
from pathlib import Path

import apsw

from .. import locks
from .errors import StorageError


def _file(database: Path, token: str) -> Path:
    return Path(f"{database}-run-{token if re.fullmatch('[0-9a-f]{16}', token) else 'invalid'}")


class Lease:
    def __init__(self, database: Path) -> None:
        self._database, self.token = database, secrets.token_hex(8)
        try:
            self._lock = locks.take(_file(database, self.token))
        except apsw.Error as error:
            raise StorageError(
                f"Cannot start a run beside {str(database)!r}: the folder is read-only or full."
            ) from error

    def release(self) -> None:
        assert self._lock  # nobody else knew its name
        self._lock.close(True)
        discard(self._database, self.token)


def is_held(database: Path, token: str) -> bool:
    return locks.is_taken(_file(database, token))


def discard(database: Path, token: str) -> None:
    with contextlib.suppress(OSError):
        _file(database, token).unlink()
