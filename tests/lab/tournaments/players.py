"""Players that workers import. It imports nothing heavy, so that they start quickly."""

import os
import signal
import time
from pathlib import Path


def slow(view, moves, memory, limits):
    time.sleep(0.004)
    return moves[(limits["key"] + (memory or 0)) % len(moves)], (memory or 0) + 1


def signing(view, moves, memory, limits):
    """Leaves its process's id in the folder that WORKER_IDS names."""
    Path(os.environ["WORKER_IDS"], str(os.getpid())).touch()
    return slow(view, moves, memory, limits)


def deadly(view, moves, memory, limits):
    """Kills its process in some games, the same ones each time."""
    if limits["key"] % 16 == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return moves[0]


def fragile(view, moves, memory, limits):
    """Fails in exactly the games in which `deadly` kills."""
    if limits["key"] % 16 == 0:
        raise ValueError("no idea")
    return moves[0]
