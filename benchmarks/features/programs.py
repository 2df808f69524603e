"""Decisions per second of players that are other processes."""

import os
import shutil
import sys
from pathlib import Path

from gamelab.envs import load_game, load_opponent
from gamelab.envs.core.spec import Spec

from ..timing import Case, Work

EXAMPLE = [sys.executable, str(Path(__file__).parents[2] / "examples" / "program_player.py")]
STOCKFISH = shutil.which("stockfish", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/games")


def decisions(spec: str, name: str, parameters: dict) -> Work:
    """The player plays every seat of one game after another."""
    game = load_game(spec)
    player, state = load_opponent(str(Spec(name, parameters)), game), game.new_initial_state()
    count = 0

    def work() -> int:
        nonlocal state, count
        while state.is_terminal() or state.is_chance_node():
            state = game.new_initial_state() if state.is_terminal() else state
            state.sample_chance(count := count + 1)
        decision = player.choose(state, count := count + 1)
        state.apply_move(decision.action, decision.amount)
        return 1

    return work


def _case(title: str, spec: str, name: str, **parameters: object) -> Case:
    return Case(title, ("features.programs:decisions", spec, name, parameters), {})


CASES = [_case(f"program decisions, {spec}", spec, "program", command=EXAMPLE) for spec in ("holdem", "chess")]
if STOCKFISH:
    CASES.append(_case("uci decisions, Stockfish at depth 1", "chess", "uci", command=[STOCKFISH], depth=1))
