"""Running matches: admitting a worker, and committing its decisions in groups."""

import time
from collections.abc import Callable, Iterator, Sequence

from ...envs import Opponent, SpecError
from ...envs.core.errors import shown
from ..process.player import Process
from . import transitions
from .draft import Draft
from .errors import LabError
from .lease import Lease
from .ledger import GROUP, Ledger, Request
from .match import Match
from .records import Record, Worker
from .seats import Players, Roster

GROUP_SECONDS = 0.2

Progress = Callable[[Match], None]


class Runner:
    def __init__(
        self, ledger: Ledger, roster: Roster, command: str, supplied: Players | None, progress: Progress | None
    ) -> None:
        self._ledger, self._reader, self._roster = ledger, ledger.reader, roster
        self._command, self._supplied, self._progress = command, supplied, progress
        if progress is not None and not callable(progress):
            raise SpecError(f"progress must be a function that takes a match, not {shown(progress)}.")
        self._finished: list[tuple[Request, Draft]] = []

    def run(self, orders: Sequence[tuple[Request, int, int]]) -> Iterator[Match]:
        """Run each (request, match, revision) in turn, and yield the receipts as they become durable."""
        for first in range(0, len(orders), GROUP):
            group, began = orders[first : first + GROUP], time.monotonic()
            found = self._ledger.look_up([order[0] for order in group], [order[1] for order in group])
            for (request, _, revision), record in zip(group, found, strict=True):
                if isinstance(record, Match):
                    yield from self._flush()
                    yield record
                    continue
                try:
                    draft, players = self._admit(record, revision)
                except LabError:
                    yield from self._flush()
                    raise
                deadline = time.monotonic() + record.setup.limits.seconds
                # Built-in players have no effects, so a short run of theirs is admitted and finished in one commit.
                if all(player is None or player.trusted for player in players):
                    draft.run_slice(players, deadline)
                if draft.standing.status == "running":
                    yield from self._flush()
                    yield self.work(request, draft, players, deadline)
                    continue
                draft.shelve()
                self._finished.append((request, draft))
                if time.monotonic() - began > GROUP_SECONDS:
                    yield from self._flush()
                    began = time.monotonic()
            yield from self._flush()

    def _flush(self) -> Iterator[Match]:
        finished, self._finished = self._finished, []
        for receipt in self._ledger.commit(finished):
            if self._progress:
                self._progress(receipt)
            yield receipt

    def _admit(self, record: Record, revision: int) -> tuple[Draft, list[Opponent | None]]:
        transitions.require_own(record.controller, self._command)
        record = self._reader.as_shown(record)
        transitions.require(
            record.head.standing, self._command, revision, "ready" if self._command == "run" else "paused"
        )
        draft = Draft(record, self._reader.borrow(record))
        players = self._roster.players(draft, self._supplied)
        draft.head = record.head.but(standing=transitions.admit(draft.standing), worker=None)
        return draft, players

    def work(self, request: Request, draft: Draft, players: list[Opponent | None], deadline: float) -> Match:
        """However this ends, the lease goes. A match that is still stored as running then shows as interrupted."""
        if any(isinstance(player, Process) for player in players):
            from ..process.seating import seated  # only now, as it imports the HTTP client

            players = seated(players, self._ledger, request, draft)
        play = draft.run_one if self._command == "step" else draft.run_slice
        lease = Lease(self._reader.path)
        try:
            draft.head = draft.head.but(worker=Worker(lease.token, request.key))
            (receipt,) = self._ledger.commit([(request, draft)])
            if draft.base.head is not draft.head:
                return receipt  # a duplicate of this request was admitted first
            while True:
                if self._progress:
                    self._progress(receipt)
                if draft.standing.status != "running":
                    self._reader.give_back(draft.record, draft.playout)
                    return receipt
                play(players, deadline)
                if not self._ledger.publish(request, draft):
                    ended: Match = self._ledger.look_up([request])[0]
                    return ended
                receipt = self._ledger.receipt(request, draft.record)
        finally:
            lease.release()
