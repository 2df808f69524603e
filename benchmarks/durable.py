"""Durable matches. The files go in the system's temporary folder, which must be on a real disk (TMPDIR moves it)."""

import itertools
import random
import statistics
import tempfile
import time
from pathlib import Path

import apsw

from gamelab.envs import load_game
from gamelab.lab import Lab

from .timing import Work

_FOLDER = tempfile.TemporaryDirectory()
_PATH = Path(_FOLDER.name) / "lab.db"
SEATS = ["random", "random"]


def _timed(prepare, play) -> Work:
    """Work whose preparation is not timed."""

    def work():
        prepared = prepare()
        began = time.perf_counter()
        return play(prepared), time.perf_counter() - began

    return work


def run(spec: str) -> Work:
    """One `run` call, and so at least one commit, for each match."""
    lab, seeds = Lab(_PATH), itertools.count()
    return _timed(lambda: lab.create(spec, SEATS, seed=next(seeds)), lambda m: lab.run(m.id, revision=m.revision).at)


def run_many(spec: str, with_creation: bool = False) -> Work:
    lab, seeds = Lab(_PATH), itertools.count()

    def create():
        return lab.create_many(spec, SEATS, itertools.islice(seeds, 500))

    def play(matches):
        return sum(match.at for match in lab.run_many(matches))

    return (lambda: play(create())) if with_creation else _timed(create, play)


def act(spec: str) -> Work:
    """Human seats play games that were drawn beforehand."""
    lab, game, rng = Lab(_PATH), load_game(spec), random.Random(0)

    def prepare():
        state, moves = game.new_initial_state(), []
        while not state.is_terminal():
            action = rng.choice(state.legal_actions())
            moves.append((state.current_player(), state.action_to_move(action)[0]))
            state.apply_action(action)
        return lab.create(game, ["human", "human"]), moves

    def play(prepared):
        match, moves = prepared
        for seat, move in moves:
            match = lab.act(match.id, seat=seat, action=move, revision=match.revision)
        return len(moves)

    return _timed(prepare, play)


def bare_sqlite() -> Work:
    connection = apsw.Connection(str(_PATH))
    connection.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (data)").fetchall()

    def work() -> int:
        for _ in range(50):
            connection.execute("INSERT INTO rows VALUES (?)", ("x" * 100,))
        return 50

    return work


def reading_rows():
    """(title, milliseconds, limit), each the median of 9 calls on a newly opened file of 100,000 hands."""
    with Lab(_PATH) as lab:
        chess = lab.create("chess", SEATS, seed=0)
        chess = lab.run(chess.id, revision=chess.revision)
        lab.run_many(lab.create_many("holdem", ["random", "call"], range(100_000)))
    calls = {
        "List and count all": lambda lab: len(lab.matches()),
        "List by status": lambda lab: len(lab.matches(status="completed")),
        "List by player": lambda lab: len(lab.matches(player="call")),
        "List by game, finding only the oldest": lambda lab: len(lab.matches(game="chess")),
        "Inspect a hand as a seat": lambda lab: lab.inspect("50000", seat=0).to_dict(),
        f"Inspect a chess game of {chess.at} plies": lambda lab: lab.inspect(chess.id).to_dict(),
    }
    for title, call in calls.items():
        times = []
        for _ in range(9):
            began = time.perf_counter()
            with Lab(_PATH) as lab:
                call(lab)
            times.append(time.perf_counter() - began)
        yield title, 1000 * statistics.median(times), 50
    print(f"\nThe file holds {_PATH.stat().st_size / 100_000:.0f} bytes for each hand, receipts included.")
