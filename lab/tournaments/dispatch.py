"""Sharing fixtures among a pool's workers, and putting what they return back in schedule order."""

import heapq
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from .playing import Computed, Job, Stage, computed
from .pools import Pool, WorkerDied

TICK = 0.1  # seconds between commits, and between looks for a pause
MAX_JOB = 512  # fixtures
QUEUED, AHEAD = 2, 32  # jobs for each worker: submitted at once, and finished while an earlier one is not


class Dispatcher:
    def __init__(self, pool: Pool, stage: Stage, first: int, deadline: float) -> None:
        """`deadline` is in Unix time, since other machines read it."""
        self._pool, self._stage, self._deadline = pool, stage, deadline
        self._wanted = self._unassigned = first
        self._again: list[tuple[int, int]] = []  # a heap of (first, count) that a job left undone
        self._running: dict[Future[bytes], Job] = {}
        self._finished: dict[int, list[Computed]] = {}
        self._deaths = Counter[int]()
        self._count = 1

    def _submit(self) -> None:
        size, total = self._pool.size(), self._stage.plan.total
        while len(self._running) < QUEUED * size:
            if self._again:
                first, count = heapq.heappop(self._again)
            elif self._unassigned < total and len(self._finished) < AHEAD * size:
                first = self._unassigned
                count = max(1, min(self._count, (total - first) // (QUEUED * size)))
                self._unassigned += count
            else:
                return
            job = self._stage.job(first, count, self._deadline, self._deadline)
            self._running[self._pool.submit(job)] = job

    def _bury(self, job: Job) -> None:
        """Halve a job that killed its worker, until one fixture is left to blame."""
        if half := job.length // 2:
            heapq.heappush(self._again, (job.first, half))
            heapq.heappush(self._again, (job.first + half, job.length - half))
            return
        self._deaths[job.first] += 1
        if self._deaths[job.first] < self._pool.lives:
            heapq.heappush(self._again, (job.first, 1))
        else:
            self._finished[job.first] = [self._stage.lost(job.first)]

    def _collect(self, future: Future[bytes]) -> None:
        job = self._running.pop(future)
        try:
            seconds, done = computed(self._pool.result(future))
        except WorkerDied:
            self._bury(job)
            return
        self._finished[job.first] = done
        if len(done) < job.length:
            heapq.heappush(self._again, (job.first + len(done), job.length - len(done)))
        fitting = int(len(done) * self._pool.seconds / max(seconds, 1e-6))
        self._count = max(1, min(fitting, 4 * self._count, MAX_JOB))

    def __iter__(self) -> Iterator[list[Computed]]:
        """The next fixtures of the schedule, each tick: maybe none, and only the last may be unfinished."""
        while True:
            tick = time.monotonic() + TICK
            self._submit()
            while self._running and (left := tick - time.monotonic()) > 0:
                for future in wait(self._running, left, FIRST_COMPLETED).done:
                    self._collect(future)
                self._submit()
            ready: list[Computed] = []
            while self._wanted in self._finished and (not ready or ready[-1].result):
                ready += (done := self._finished.pop(self._wanted))
                self._wanted += len(done)
            yield ready
