"""Starting scripted.py as a player, and watching the processes that it leaves."""

import subprocess
import sys
import time
from pathlib import Path

from gamelab.envs.core.spec import Spec

SCRIPT = Path(__file__).with_name("scripted.py")


def scripted(name, folder, behaviour, *reply, **parameters):
    kind = "engine" if name == "uci" else "program"
    command = [sys.executable, "-I", "-S", str(SCRIPT), kind, str(folder), behaviour, *reply]
    return str(Spec(name, {"command": command, **parameters}))


def started(folder):
    return [int(path.stem) for path in folder.glob("*.pid")]


def alive(folder):
    """Zombies count."""
    return [pid for pid in started(folder) if Path(f"/proc/{pid}").exists()]


def heard(folder):
    path = folder / "heard"
    return path.read_text().splitlines() if path.exists() else []


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def host(game, spec, then=""):
    """An interpreter that asks a player for one decision, and never closes it."""
    code = f"""
import os, time
from gamelab.envs import load_game, load_opponent
state = load_game({game!r}).new_initial_state()
player = load_opponent({spec!r}, state.get_game())
try:
    print(player.choose(state).action, flush=True)
except KeyboardInterrupt:
    print("interrupted", flush=True)
{then}
"""
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", code], stdin=pipe, stdout=pipe, stderr=pipe, text=True)
