"""Measuring rates side by side."""

import contextlib
import multiprocessing
import os
import pkgutil
import statistics
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

# Does a slice of work, and says how many steps it was. One that times itself returns (steps, seconds).
Work = Callable[[], int | tuple[int, float]]
ROUNDS = 7

_works: list[Work]


class Case(NamedTuple):
    title: str
    ours: tuple
    peers: dict[str, tuple]
    target: float | None = None  # the least ratio to the fastest peer
    cores: int = 1
    rounds: int = ROUNDS  # work that takes a minute gets one


class Grid(NamedTuple):
    """Kinds of work, each at several sizes. A cell is a call, or None where the size does not apply."""

    title: str  # which names the unit
    columns: tuple[str, ...]
    rows: dict[str, list[tuple | None]]
    milliseconds: bool = False  # show the time of a step, and not the rate
    cores: int = 1
    rounds: int = 3


def timed(prepare: Callable[[], Any], play: Callable[[Any], int]) -> Work:
    """Work whose preparation is not timed."""

    def work() -> tuple[int, float]:
        prepared = prepare()
        began = time.perf_counter()
        return play(prepared), time.perf_counter() - began

    return work


def _prepare(calls: list[tuple], cores: int) -> None:
    global _works
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    warnings.simplefilter("ignore")
    _works = [pkgutil.resolve_name(f"{__package__}.{name}")(*arguments) for name, *arguments in calls]
    for work in _works:
        work()


def _round(index: int, seconds: float) -> float:
    steps = elapsed = 0
    while elapsed < seconds:
        began, done = time.perf_counter(), _works[index]()
        done, took = done if isinstance(done, tuple) else (done, time.perf_counter() - began)
        steps, elapsed = steps + done, elapsed + took
    return steps / elapsed


def rates(groups: list[list[tuple]], seconds: float, cores: int, count: int) -> list[float]:
    """Steps per second of the work that each `("module:function", *arguments)` builds.

    Each group of calls has a process of its own. All take turns, so that a drifting machine slows them alike. The rate
    is the median round, after one that warms up if there are several.
    """
    with contextlib.ExitStack() as stack:
        context, turns = multiprocessing.get_context("spawn"), []
        for calls in groups:
            pool = stack.enter_context(ProcessPoolExecutor(1, context, _prepare, (calls, cores)))
            turns += [(pool, index) for index in range(len(calls))]
        rounds = [
            [pool.submit(_round, index, seconds / count).result() for pool, index in turns]
            for _ in range(count + (count > 1))
        ]
    return [statistics.median(column) for column in zip(*rounds[-count:], strict=True)]
