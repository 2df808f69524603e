"""How long new processes take."""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time

FIRST_STEP = """
import os
from gamelab.envs import batch_env
batch = batch_env({!r}, 16)
batch.reset()
batch.step(batch.random_actions())
os._exit(0)  # the clock stops at the first step, not after the interpreter's teardown
"""
GAMES = ["chess", "holdem", "kuhn_poker", "connect_four", "snake", "prisoners_dilemma"]


def _seconds(arguments: list[str], runs: int, **environment: str) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=os.environ | environment)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def _cold_and_cached(arguments: list[str], cold_limit: float, limit: float) -> list[tuple[float, float]]:
    """Each time with its limit."""
    with tempfile.TemporaryDirectory() as cache:
        return [
            (_seconds(arguments, 1, NUMBA_CACHE_DIR=cache), cold_limit),
            (_seconds(arguments, 5, NUMBA_CACHE_DIR=cache), limit),
        ]


ROWS = {
    "`gamelab --help`": functools.partial(_cold_and_cached, ["-m", "gamelab.lab.cli", "--help"], 0.3, 0.3),
    **{
        f"First step, {game}": functools.partial(_cold_and_cached, ["-c", FIRST_STEP.format(game)], 15, 1.5)
        for game in GAMES
    },
}
