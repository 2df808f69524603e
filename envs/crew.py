"""Threads that share out short compiled calls.

Waking a thread takes about as long as a step of a few hundred games. So each side watches for the other for a moment
before it sleeps. Queues and locks alone keep the order; the counters that are watched only save time.
"""

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from .kernels.jit import kernel

POSTED, DONE = 0, 16  # a hand's counters, in different lines of the cache
PATIENCE = 2**18  # looks at a counter before sleeping: about a tenth of a millisecond
GRACE = 2**14  # further looks after a job is posted, in which the poster lets go of the interpreter's lock
LONGEST_REST = 256


def _load_afresh(context: Any, cells: Any, index: Any) -> Any:
    """`cells[index]`, which the compiler may not assume to stay the same."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(cells)(context, builder, arguments[0]).data
        return builder.load_atomic(builder.gep(data, [arguments[1]]), "monotonic", 8)

    return types.int64(cells, types.int64), generate


_look: Any = intrinsic(_load_afresh)


def _watch(counters: Any, index: int, number: int, looks: int) -> bool:
    """Whether a counter reaches `number` in time. A hand first says that it is done, now that it holds no lock."""
    if index == POSTED:
        counters[DONE] = number - 1
    for _ in range(looks):
        if _look(counters, index) >= number:
            for _ in range(GRACE if index == POSTED else 0):
                _look(counters, index)
            return True
    return False


_watch_kernel = kernel(_watch, "threads")


class _Watcher:
    """Watching in vain wastes a core that the other side may need, so each time it does, it sits out more turns."""

    def __init__(self, counters: Any, index: int) -> None:
        self._counters, self._index, self._rest, self._resting = counters, index, 0, 0

    def wait(self, number: int) -> None:
        if _watch_kernel(self._counters, self._index, number, 0 if self._resting else PATIENCE):
            self._rest //= 2
        elif self._resting:
            self._resting -= 1
        else:
            self._resting, self._rest = self._rest, min(2 * self._rest + 1, LONGEST_REST)


class _Job:
    """A call that is made once, by the first thread to come. Any other waits for it."""

    def __init__(self, number: int, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self.number, self.lock = number, threading.Lock()
        self._call: Any = function, arguments
        self.result: Any = None
        self.error: Exception | None = None

    def finish(self) -> None:
        with self.lock:
            if self._call:
                (function, arguments), self._call = self._call, None
                try:
                    self.result = function(*arguments)
                except Exception as error:
                    self.error = error


def _work(jobs: "SimpleQueue[Any]", watcher: _Watcher) -> None:
    while job := jobs.get():
        job.finish()
        number, job = job.number, None  # its error might keep the crew alive
        watcher.wait(number + 1)


def _dismiss(queues: list["SimpleQueue[Any]"]) -> None:
    for jobs in queues:
        jobs.put(None)


class Crew:
    """The calling thread and `size - 1` hands, which end when the crew is dropped."""

    def __init__(self, size: int) -> None:
        self.process, self._number = os.getpid(), 0
        self._queues = [SimpleQueue[Any]() for _ in range(size - 1)]
        self._counters = list(np.zeros((size - 1, 2 * DONE), np.int64))
        self._watchers = [_Watcher(counters, DONE) for counters in self._counters]
        weakref.finalize(self, _dismiss, self._queues)
        for jobs, counters in zip(self._queues, self._counters, strict=True):
            threading.Thread(target=_work, name="gamelab", args=(jobs, _Watcher(counters, POSTED)), daemon=True).start()

    def run(self, function: Callable[..., Any], parts: Sequence[Sequence[Any]]) -> list[Any]:
        """`[function(*part) for part in parts]`, for `size` parts. Even Ctrl-C leaves no call running."""
        self._number += 1
        own, *others = jobs = [_Job(self._number, function, part) for part in parts]
        try:
            for queue, counters, job in zip(self._queues, self._counters, others, strict=True):
                queue.put(job)
                counters[POSTED] = self._number
            own.finish()
            for watcher, job in zip(self._watchers, others, strict=True):
                if job.lock.locked():
                    watcher.wait(self._number)
                job.finish()  # here, if its hand has not come for it, perhaps for want of a core
        except BaseException:
            for job in jobs:
                job.finish()
            raise
        for job in jobs:
            if job.error:
                raise job.error
        return [job.result for job in jobs]
