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
from typing import NamedTuple

# Does a slice of work, and says how many steps it was. One that times itself returns (steps, seconds).
Work = Callable[[], int | tuple[int, float]]
ROUNDS = 7

_work: Work


class Case(NamedTuple):
    title: str
    ours: tuple
    peers: dict[str, tuple]
    target: float | None = None  # the least ratio to the fastest peer
    cores: int = 1
    rounds: int = ROUNDS  # work that takes a minute gets one


def _prepare(call: tuple, cores: int) -> None:
    global _work
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    warnings.simplefilter("ignore")
    _work = pkgutil.resolve_name(f"{__package__}.{call[0]}")(*call[1:])
    _work()


def _round(seconds: float) -> float:
    steps = elapsed = 0
    while elapsed < seconds:
        began, done = time.perf_counter(), _work()
        done, took = done if isinstance(done, tuple) else (done, time.perf_counter() - began)
        steps, elapsed = steps + done, elapsed + took
    return steps / elapsed


def rates(calls: list[tuple], seconds: float, cores: int, count: int = ROUNDS) -> list[float]:
    """Steps per second of the work that each `("module:function", *arguments)` builds.

    Each has a process of its own. They take turns, so that a drifting machine slows all alike. The rate is the median
    round, after one that warms up if there are several.
    """
    with contextlib.ExitStack() as stack:
        context = multiprocessing.get_context("spawn")
        pools = [stack.enter_context(ProcessPoolExecutor(1, context, _prepare, (call, cores))) for call in calls]
        turns = range(count + (count > 1))
        rounds = [[pool.submit(_round, seconds / count).result() for pool in pools] for _ in turns]
    return [statistics.median(column) for column in zip(*rounds[-count:], strict=True)]
