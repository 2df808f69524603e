"""Attempts and commits: each change is stored with its receipt, once, and only over the revision that it read."""

import contextlib
import hashlib
import itertools
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, get_args

from ...envs import SpecError
from ...envs.core.errors import is_integer, shown
from . import lease, transitions
from .draft import Draft
from .errors import AttemptReused, Conflict, Damaged, StorageError
from .match import Match
from .reader import R, Reader, Runnable
from .records import Head, Outcome, Record, Standing, Status
from .store import Attempt, Queries

MAX_KEY, MAX_MANY = 200, 1_000_000
GROUP = 256  # matches in one commit


def checked_name(what: str, text: Any) -> str:
    if not (isinstance(text, str) and text.isprintable() and 0 < len(text) <= MAX_KEY):
        raise SpecError(f"{what} must be text of 1 to {MAX_KEY} printable characters, not {shown(text)}.")
    return text


def attempt_key(given: Any) -> str:
    """The caller's key, or a new one. New keys ascend, which keeps their index compact."""
    return f"{time.time_ns() >> 20:x}{os.urandom(6).hex()}" if given is None else checked_name("attempt_key", given)


def _plain(value: Any) -> Any:
    """One spelling for equal numbers."""
    if value is None or isinstance(value, str):
        return value and str(value)
    if isinstance(value, (tuple, list)):
        return [*map(_plain, value)]
    whole = is_integer(value) or (isinstance(value, float) and value.is_integer())
    return hex(int(value)).encode() if whole else value


class Request(NamedTuple):
    key: str
    digest: bytes

    @classmethod
    def of(cls, key: str, *command: Any) -> "Request":
        return cls(key, hashlib.blake2b(ascii(_plain(command)).encode(), digest_size=12).digest())

    @classmethod
    def many(cls, key: str | None, command: str, shared: Any, items: list[Any]) -> "list[Request]":
        """A request for each item. All share a digest, and the first has the key itself, so the key fits one list.

        A caller's key cannot hold a tab, so the others collide with none.
        """
        first = cls.of(attempt_key(key), command, shared, items)
        return [cls(f"{first.key}\t{index:05x}", first.digest) if index else first for index in range(len(items))]


def listed(what: str, items: Any) -> list[Any]:
    if not isinstance(items, Iterable) or len(found := list(itertools.islice(items, MAX_MANY + 1))) > MAX_MANY:
        raise SpecError(f"{what} must be a list of at most {MAX_MANY:,}, not {shown(items)}.")
    return found


class Ledger:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.store = reader, reader.store

    def earlier(self, queries: Queries, request: Request) -> Attempt | None:
        attempt = queries.attempt(request.key)
        if attempt and attempt.request != request.digest:
            raise AttemptReused(f"The attempt key {request.key!r} was used for a different request. Use a new key.")
        return attempt

    def look_up(self, requests: Sequence[Request], matches: Sequence[int] | None = None) -> list[Any]:
        """For each request its earlier receipt, or else its match's record (None without `matches`).

        One transaction reads both, so a duplicate that commits meanwhile is never mistaken for a conflict.
        """
        with self.store.reading() as queries:
            found = [
                self.earlier(queries, request) or (queries.record(matches[at]) if matches else None)
                for at, request in enumerate(requests)
            ]
        return [
            self.repeat(request, each) if isinstance(each, Attempt) else each
            for request, each in zip(requests, found, strict=True)
        ]

    def repeat(self, request: Request, attempt: Attempt) -> Match:
        """An earlier attempt's receipt. A run that has not ended has none yet, and shows how it stands."""
        record = self.reader.record(attempt.subject)
        if attempt.receipt is None:
            with self.store.reading() as queries:
                attempt = queries.attempt(request.key) or attempt
        if attempt.receipt is not None:
            record = record.but(
                head=Head(attempt.receipt, self.reader.checkpoint(record, attempt.receipt.decisions), 0)
            )
        return self.receipt(request, record)

    def receipt(self, request: Request, record: Record) -> Match:
        match = Match(self.reader, record, quick=True)
        match.attempt_key = request.key
        return match

    @contextlib.contextmanager
    def writing(self, request: Request) -> Iterator[Queries]:
        try:
            with self.store.writing() as queries:
                yield queries
        except StorageError as error:
            error.attempt_key = request.key.partition("\t")[0]
            raise

    def commit(self, changes: Sequence[tuple[Request, Draft]], parent: Record | None = None) -> list[Match]:
        """Store these in one transaction, or none of them. A branch's `parent` must also be as it was read."""
        if not changes:
            return []
        chunks, done = [draft.prepare() for _, draft in changes], list[Attempt | Record]()
        with self.writing(changes[0][0]) as queries:
            for (request, draft), steps in zip(changes, chunks, strict=True):
                if attempt := self.earlier(queries, request):
                    done.append(attempt)
                    continue
                if parent:
                    transitions.require(
                        queries.record(parent.id).head.standing, "branch", parent.head.standing.revision
                    )
                record, standing = draft.record, draft.standing
                if not record.id:
                    record = record.but(id=queries.insert(record))
                elif not queries.update(record, draft.base.head.standing.revision):
                    revision = queries.record(record.id).head.standing.revision
                    raise Conflict(f"Match {record.id} moved on to revision {revision} meanwhile. Inspect it again.")
                queries.append(record.id, steps)
                queries.add_attempt(
                    request.key, Attempt(request.digest, record.id, None if standing.status == "running" else standing)
                )
                self.end_run(queries, draft.base, draft.base.head.standing)
                done.append(record)
        receipts = []
        for (request, draft), result in zip(changes, done, strict=True):
            if isinstance(result, Attempt):
                receipts.append(self.repeat(request, result))
                continue
            draft.stored(result)
            if result.head.standing.status in ("ready", "paused"):
                self.reader.give_back(result, draft.playout)
            receipts.append(self.receipt(request, result))
        return receipts

    def halt(
        self, request: Request, match: int, command: str, revision: Any, run_revision: Any, outcome: Outcome | None
    ) -> Match:
        """Pause or stop. This is decided under the lock, or a fast worker would always win."""
        with self.writing(request) as queries:
            if not (attempt := self.earlier(queries, request)):
                before = self.reader.as_shown(queries.record(match))
                standing = transitions.halt(before.head.standing, command, revision, run_revision, outcome)
                queries.update(after := self.halted(queries, before, standing), before.head.standing.revision)
                queries.add_attempt(request.key, Attempt(request.digest, match, standing))
        return self.repeat(request, attempt) if attempt else self.receipt(request, after)

    def halted(self, queries: Queries, before: R, standing: Standing) -> R:
        """A match or a tournament with this standing, and without the run that it had."""
        was = before.head.standing
        self.end_run(queries, before, standing if was.status == "running" else was)
        return before.but(head=before.head.but(standing=standing, worker=None))

    def _deletable(self, queries: Queries, match: int, revision: Any) -> Record | None:
        """The match, if it may be deleted at this revision. None for a damaged one, which always may."""
        transitions.require_own(queries.controller(match), "delete")
        try:
            record = self.reader.as_shown(queries.record(match))
        except Damaged:
            return None
        transitions.require(record.head.standing, "delete", revision, *(set(get_args(Status)) - {"running"}))
        return record

    def delete(self, request: Request, match: int, revision: Any) -> None:
        with self.store.reading() as queries:  # look first, so that a refusal creates no file
            if self.earlier(queries, request):
                return
            self._deletable(queries, match, revision)
        with self.writing(request) as queries:
            if self.earlier(queries, request):
                return
            standing = Standing(0, "failed", None, 0)  # as a damaged match is listed
            if record := self._deletable(queries, match, revision):
                standing = record.head.standing
                self.end_run(queries, record, standing)
            queries.delete("id", match)
            queries.add_attempt(request.key, Attempt(request.digest, match, standing))

    def end_run(self, queries: Queries, record: Runnable, receipt: Standing) -> None:
        """Give a run that someone else ends its receipt."""
        if worker := record.head.worker:
            queries.close_attempt(worker.attempt, receipt)
            if record.head.standing.status != "running":
                lease.discard(self.reader.path, worker.lease)  # its worker died, and left the file

    def publish(self, request: Request, draft: Draft) -> bool:
        """Store a worker's progress. False if the match was paused, stopped or resumed, which raises its revision."""
        over = draft.standing.status != "running"
        if over:
            draft.head = draft.head.but(worker=None)
        chunks, record = draft.prepare(), draft.record
        with self.writing(request) as queries:
            if not queries.update(record, draft.base.head.standing.revision):
                return False
            queries.append(record.id, chunks)
            if over:
                queries.close_attempt(request.key, draft.standing)
        draft.stored(record)
        return True
