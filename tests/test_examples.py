import os
import subprocess
import sys
import tomllib

from tests.support import ROOT

PIG = ROOT / "examples" / "pig"
USE_PIG = """
import gymnasium
from gamelab.envs import check_game
from gamelab.lab import Lab, evaluate

check_game("pig(goal=20)")
gymnasium.make("gamelab/pig-v0").reset(seed=0)
assert evaluate("pig(goal=20)", "mcts(simulations=100)", "random", pairs=200, seed=0).low > 0
with Lab("lab.db") as lab:
    match = lab.create("pig", ["random", "random"], seed=0)
    assert lab.replay(lab.run(match.id, revision=0).id).status == "completed"
"""


def run(*arguments, cwd, **environment):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_nim_is_short_and_runs(tmp_path):
    assert len((ROOT / "examples" / "nim.py").read_text().splitlines()) < 60
    assert "40 completed" in run(ROOT / "examples" / "nim.py", cwd=tmp_path)


def test_a_compiled_game_in_another_package_is_found_by_its_entry_point(tmp_path):
    points = tomllib.loads((PIG / "pyproject.toml").read_text())["project"]["entry-points"]["gamelab.games"]
    (installed := tmp_path / "gamelab_pig-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: gamelab-pig\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(f"[gamelab.games]\npig = {points['pig']}\n")
    run("-c", USE_PIG, cwd=tmp_path, PYTHONPATH=str(PIG))
