"""The SQLite file: opening it, its format version, transactions, and what its errors mean."""

import contextlib
import functools
import os
import re
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import apsw

from .errors import Damaged, LabError, StorageError
from .schema import ADDITIONS, FORMAT_VERSION

T = TypeVar("T")
APPLICATION_ID = int.from_bytes(b"GLab")
PATIENCE = 60  # seconds to wait for another process's transaction

_OPEN: "weakref.WeakSet[Database]" = weakref.WeakSet()


def _layout(connection: apsw.Connection) -> set[tuple[str, str]]:
    """Each table and index as its table's name and its definition, without comments or spacing."""
    query = "SELECT lower(tbl_name), sql FROM sqlite_schema WHERE type IN ('table', 'index') AND sql NOT NULL"
    return {(table, "".join(re.sub("--.*", "", str(sql)).split())) for table, sql in connection.execute(query)}


@functools.cache
def _expected_layout(version: int) -> set[tuple[str, str]]:
    with contextlib.closing(apsw.Connection(":memory:")) as connection:
        connection.execute("".join(ADDITIONS[:version]))
        return _layout(connection)


def _keep_waiting(tries: int) -> bool:
    """SQLite's own handler soon sleeps 25 ms and more, and so misses the gaps between a busy writer's commits."""
    time.sleep(0.001)
    return tries < PATIENCE * 1000


class Database:
    """One connection, opened when it is first needed and shared by threads in turn."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.version = 0  # of the file, as the current transaction sees it
        self._connection: apsw.Connection | None = None
        self._lock = threading.RLock()
        self._closed = self._read_only = self._formatted = False
        _OPEN.add(self)

    @contextlib.contextmanager
    def transaction(self, wrap: Callable[[Any], T], *, write: bool = False) -> Iterator[T]:
        """`wrap(connection)`, inside a transaction that is on disk when the block ends.

        Reading a file that is absent or empty wraps None, and creates nothing. Writing to a file of an older
        version migrates it in the same transaction.
        """
        with self._lock:
            try:
                connection = self._connect(write)
                if connection is None:
                    yield wrap(None)
                    return
                begin = "BEGIN IMMEDIATE; PRAGMA user_version" if write else "BEGIN; PRAGMA user_version"
                self._require_version(connection, connection.execute(begin).get)
                if write and self.version < FORMAT_VERSION:
                    self._migrate(connection)
                yield wrap(connection)
                connection.execute("COMMIT")
            except (apsw.Error, OSError, UnicodeDecodeError) as error:
                self._disconnect()
                raise self._explain(error) from error
            finally:
                if self._connection and self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")
                if self._closed or self._read_only:
                    self._disconnect()

    def _connect(self, write: bool) -> apsw.Connection | None:
        if self._connection is None:
            if not write and not self.path.exists():
                return None
            self._open(write)
        assert self._connection is not None
        if not self._formatted and not self._has_format(self._connection):
            if not write:
                return None
            self._format(self._connection)
        self._formatted = True
        return self._connection

    def _open(self, write: bool) -> None:
        path = self.path
        if write:
            path.parent.mkdir(parents=True, exist_ok=True)
        frozen = path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)
        self._read_only = frozen or not os.access(path.parent, os.W_OK)
        if write and self._read_only:
            raise apsw.ReadOnlyError
        self._had_log = Path(f"{path}-wal").exists()
        # Reading a WAL file makes two side files, which a reader without write access could not make or remove.
        mode = "rwc" if write else "rw" if not self._read_only else "ro" if self._had_log else "ro&immutable=1"
        flags = apsw.SQLITE_OPEN_URI | apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
        self._connection = connection = apsw.Connection(f"{path.as_uri()}?mode={mode}", flags)
        connection.set_busy_handler(_keep_waiting)
        for option in (apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, apsw.SQLITE_DBCONFIG_ENABLE_VIEW):
            connection.config(option, 0)  # a file is data: SQL stored in it never runs
        connection.execute("PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")

    def _has_format(self, connection: apsw.Connection) -> bool:
        """False for an empty file. Any other file that is not ours is refused."""
        query = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        application, version, tables = connection.execute(query).get
        if (application, version, tables) == (0, 0, 0):
            return False
        if application != APPLICATION_ID:
            raise self._refuse("is an SQLite file of another program, not a gamelab database")
        return True

    def _require_version(self, connection: apsw.Connection, version: int) -> None:
        """Another process may migrate the file between any two transactions."""
        if not 1 <= version <= FORMAT_VERSION:
            advice = ". Upgrade gamelab to open it" if version > FORMAT_VERSION else ""
            raise self._refuse(f"has format version {version}, and this gamelab reads version {FORMAT_VERSION}{advice}")
        if version != self.version:
            expected = _expected_layout(version)
            ours = {table for table, _ in expected}
            if {each for each in _layout(connection) if each[0] in ours} != expected:  # an index could run SQL
                raise apsw.CorruptError("its tables are not those of its format version")
            self.version = version

    def _migrate(self, connection: apsw.Connection) -> None:
        connection.execute(f"{''.join(ADDITIONS[self.version :])} PRAGMA user_version = {FORMAT_VERSION}")
        self.version = FORMAT_VERSION

    def _refuse(self, why: str) -> StorageError:
        if self._connection and self._had_log:
            self._connection.config(
                apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1
            )  # closing would fold the log into the file
        self._disconnect()
        return StorageError(f"{str(self.path)!r} {why}. It has not been changed.")

    def _format(self, connection: apsw.Connection) -> None:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except apsw.BusyError:  # SQLite does not wait for this lock by itself
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        connection.execute("BEGIN IMMEDIATE")
        if not self._has_format(connection):
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self._migrate(connection)
        connection.execute("COMMIT")

    def _explain(self, error: Exception) -> LabError:
        name, safe = repr(str(self.path)), "Everything acknowledged before is kept."
        match error:
            case apsw.NotADBError():
                return StorageError(f"{name} is not a gamelab database, or its header is damaged.")
            case apsw.CorruptError() | apsw.SQLError() | apsw.ConstraintError() | UnicodeDecodeError():
                return Damaged(f"{name} is damaged: {error}.")
            case apsw.ReadOnlyError():
                return StorageError(f"{name}, or its folder, is read-only. Nothing has changed.")
            case apsw.FullError():
                return StorageError(f"The disk that holds {name} is full. {safe}")
            case apsw.BusyError():
                return StorageError(f"Another program has held {name} for more than {PATIENCE} seconds. {safe}")
            case apsw.IOError():
                return StorageError(f"Cannot use {name}: {error}. The disk may be full or failing. {safe}")
        return StorageError(f"Cannot open {name}: {error}.")

    def _disconnect(self) -> None:
        connection, self._connection, self._formatted, self.version = self._connection, None, False, 0
        if connection is not None:
            connection.close(True)

    def close(self) -> None:
        """Release the file. A later transaction opens it only for as long as it lasts."""
        with self._lock:
            self._closed = True
            self._disconnect()


# A connection that crosses a fork believes in locks that the child does not hold, and can corrupt the file.
_FORKING: list[Database] = []


def _before_fork() -> None:
    for database in sorted(_OPEN, key=id):
        database._lock.acquire()
        _FORKING.append(database)
        database._disconnect()


def _after_fork() -> None:
    while _FORKING:
        _FORKING.pop()._lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
