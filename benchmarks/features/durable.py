"""Durable matches. The files go in the system's temporary folder, which must be on a real disk (TMPDIR moves it)."""

import itertools
import random

import apsw

from gamelab.envs import load_game
from gamelab.lab import Lab

from ..stock import HUMANS, SEATS, scratch
from ..timing import Case, Work, timed


def run(spec: str) -> Work:
    """One `run` call, and so at least one commit, for each match."""
    lab, seeds = Lab(scratch()), itertools.count()
    return timed(lambda: lab.create(spec, SEATS, seed=next(seeds)), lambda m: lab.run(m.id, revision=m.revision).at)


def run_many(spec: str, with_creation: bool = False) -> Work:
    lab, seeds = Lab(scratch()), itertools.count()

    def create():
        return lab.create_many(spec, SEATS, itertools.islice(seeds, 500))

    def play(matches):
        return sum(match.at for match in lab.run_many(matches))

    return (lambda: play(create())) if with_creation else timed(create, play)


def act(spec: str) -> Work:
    """Human seats play games that were drawn beforehand."""
    lab, game, rng = Lab(scratch()), load_game(spec), random.Random(0)

    def prepare():
        state, moves = game.new_initial_state(), []
        while not state.is_terminal():
            action = rng.choice(state.legal_actions())
            moves.append((state.current_player(), state.action_to_move(action)[0]))
            state.apply_action(action)
        return lab.create(game, HUMANS), moves

    def play(prepared):
        match, moves = prepared
        for seat, move in moves:
            match = lab.act(match.id, seat=seat, action=move, revision=match.revision)
        return len(moves)

    return timed(prepare, play)


def bare_sqlite() -> Work:
    connection = apsw.Connection(str(scratch()))
    connection.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (data)").fetchall()

    def work() -> int:
        for _ in range(50):
            connection.execute("INSERT INTO rows VALUES (?)", ("x" * 100,))
        return 50

    return work


CASES = [
    Case(
        "Durable run, chess", ("features.durable:run", "chess"), {"PettingZoo": ("peers:pettingzoo_aec", "chess")}, 10
    ),
    Case(
        "Durable run_many, hold'em",
        ("features.durable:run_many", "holdem"),
        {"PettingZoo": ("peers:pettingzoo_aec", "holdem")},
        2,
    ),
    Case(
        "Durable run_many, hold'em, timing creation too",
        ("features.durable:run_many", "holdem", True),
        {"PettingZoo": ("peers:pettingzoo_aec", "holdem")},
    ),
    Case(
        "Durable run, hold'em, a commit for each hand",
        ("features.durable:run", "holdem"),
        {"PettingZoo": ("peers:pettingzoo_aec", "holdem")},
        2,
    ),
    Case(
        "Durable act, chess, a commit for each",
        ("features.durable:act", "chess"),
        {"bare SQLite": ("features.durable:bare_sqlite",)},
        0.4,
    ),
]
