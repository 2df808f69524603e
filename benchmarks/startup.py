"""How long new processes take."""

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
GAMES = ["chess", "holdem", "kuhn_poker", "prisoners_dilemma"]


def _seconds(arguments: list[str], runs: int, **environment: str) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=os.environ | environment)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def rows():
    """(title, seconds, limit)"""
    yield "`gamelab --help`", _seconds(["-m", "gamelab.lab.cli", "--help"], 5), 0.3
    for game in GAMES:
        with tempfile.TemporaryDirectory() as cache:
            script = ["-c", FIRST_STEP.format(game)]
            yield f"First step, {game}, empty cache", _seconds(script, 1, NUMBA_CACHE_DIR=cache), 15
            yield f"First step, {game}, cached", _seconds(script, 3, NUMBA_CACHE_DIR=cache), 1.5
