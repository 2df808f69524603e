"""Threads that share out short compiled calls.

Waking a thread takes about as long as a step of a few hundred games. So each side watches for the other for a moment
before it sleeps. The queues alone carry the jobs and their results; the counters that are watched only save time.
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
PATIENCE = 2**19  # looks at a counter before sleeping: about a tenth of a millisecond
GRACE = 2**13  # further looks after a job is posted, in which the poster lets go of the interpreter lock


def _load_afresh(context: Any, cells: Any, index: Any) -> Any:
    """`cells[index]`, which the compiler may not assume to stay the same."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(cells)(context, builder, arguments[0]).data
        return builder.load_atomic(builder.gep(data, [arguments[1]]), "monotonic", 8)

    return types.int64(cells, types.int64), generate


_look: Any = intrinsic(_load_afresh)


def _watch(counters: Any, done: int, patience: int) -> None:
    """A hand, which has `done` that many jobs, waits for the next. With -1, the poster waits for the hand."""
    if done >= 0:
        counters[DONE] = done
    for _ in range(patience):
        if (_look(counters, POSTED) > _look(counters, DONE)) == (done >= 0):
            break
    for _ in range(min(patience, GRACE) * (done >= 0)):
        _look(counters, POSTED)


_watch_kernel = kernel(_watch, "threads")


def _work(jobs: "SimpleQueue[Any]", counters: Any, patience: int) -> None:
    done = 0
    while job := jobs.get():
        function, arguments, answers = job
        try:
            answers.put((function(*arguments), None))
        except BaseException as error:
            answers.put((None, error))
        del job, function, arguments, answers  # they would keep their arrays, and the crew, alive
        done += 1
        _watch_kernel(counters, done, patience)


def _dismiss(hands: list[tuple["SimpleQueue[Any]", Any]]) -> None:
    for jobs, _ in hands:
        jobs.put(None)


class Crew:
    """The calling thread and `size - 1` others, which end when the crew is dropped."""

    def __init__(self, size: int) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.process, self._patience = os.getpid(), PATIENCE * (size <= cores)
        self._hands = [(SimpleQueue[Any](), np.zeros(2 * DONE, np.int64)) for _ in range(size - 1)]
        weakref.finalize(self, _dismiss, self._hands)
        for hand in self._hands:
            threading.Thread(target=_work, name="gamelab", args=(*hand, self._patience), daemon=True).start()

    def run(self, function: Callable[..., Any], parts: Sequence[Sequence[Any]]) -> list[Any]:
        """Call `function(*part)` for each of `size` parts, and return the results in no particular order."""
        answers = SimpleQueue[Any]()
        for (jobs, counters), part in zip(self._hands, parts[1:], strict=True):
            jobs.put((function, part, answers))
            counters[POSTED] += 1
        try:
            own = function(*parts[0])
        finally:
            for _, counters in self._hands:
                _watch_kernel(counters, -1, self._patience)
            others = [answers.get() for _ in self._hands]
        for _, error in others:
            if error:
                raise error
        return [own, *(result for result, _ in others)]
