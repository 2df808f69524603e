"""Measuring a rate."""

import multiprocessing
import os
import pkgutil
import statistics
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

Work = Callable[[], int]  # does a slice of work and says how many steps it was


def rate(work: Work, seconds: float, rounds: int = 5) -> float:
    """Steps per second: the median of several rounds, after one round that warms up."""
    work()
    rates = []
    for _ in range(rounds + 1):
        steps, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < seconds / rounds:
            steps += work()
        rates.append(steps / elapsed)
    return statistics.median(rates[1:])


def _measure(call: tuple, seconds: float, cores: int) -> float:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    warnings.simplefilter("ignore")
    return rate(pkgutil.resolve_name(f"{__package__}.{call[0]}")(*call[1:]), seconds)


def in_new_process(call: tuple, seconds: float, cores: int) -> float:
    """The rate of the work that `("module:function", *arguments)` builds."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, call, seconds, cores).result()
