"""Databases for the tables of sizes. Each is built once, and kept in the system's temporary folder."""

import functools
import itertools
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from gamelab.envs import Move, load_game
from gamelab.lab import Lab
from gamelab.lab.matches.ledger import Request, attempt_key
from gamelab.lab.matches.schema import FORMAT_VERSION
from gamelab.lab.matches.store import Attempt

KEPT = Path(tempfile.gettempdir(), f"gamelab-benchmarks-{FORMAT_VERSION}")
_SCRATCH = tempfile.TemporaryDirectory()

SEATS = ["random", "random"]
COUNTS = {"100 matches": 100, "100,000": 100_000, "1,000,000": 1_000_000}
PLAYED = 5000  # different hands in a database

_TABLE = [[[row * column % 19, (row + column) % 7] for column in range(200)] for row in range(200)]
LENGTHS = {  # a game, and the decisions that have been made in it
    "A hand": ("holdem", 3),
    "1,000 raises": ("holdem(stack=1000000000)", 1000),
    "Chess, 2,000 plies": ("chess(auto_draw=false)", 2000),
    "200 by 200 payoffs, 100 rounds": (f"matrix(payoffs={_TABLE},rounds=200)", 200),
    "100,000 rounds": ("prisoners_dilemma(rounds=200000)", 200_000),
}
HUMANS = ["human", "human"]


def scratch(name: str = "lab.db") -> Path:
    """A new path, which lasts as long as the process."""
    return Path(tempfile.mkdtemp(dir=_SCRATCH.name), name)


def _kept(name: str, fill: Callable[[Lab], object]) -> Path:
    if not (path := KEPT / f"{name}.db").exists():
        with Lab(scratch()) as lab:
            fill(lab)
        KEPT.mkdir(exist_ok=True)
        shutil.move(lab.path, path)
    return path


def played(lab: Lab, game: str, count: int, **limits: int) -> list:
    return lab.run_many(lab.create_many(game, SEATS, range(count), **limits))


def _fill_with_hands(count: int, lab: Lab) -> None:
    """Playing a million would take five minutes, so most are stored copies, each with its two receipts."""
    played(lab, "chess", 1)
    store, records = lab._reader.store, [match._record for match in played(lab, "holdem", min(PLAYED, count - 1))]
    copies = itertools.cycle([(each, [*store.chunks(each.id, 0, each.head.standing.decisions)]) for each in records])
    for first in range(len(records) + 1, count, PLAYED):
        with store.writing() as queries:
            for record, chunks in itertools.islice(copies, min(PLAYED, count - first)):
                queries.append(match := queries.insert(record), chunks)
                for request in Request.many(attempt_key(None), "copy", match, ["create", "run"]):
                    queries.add_attempt(request.key, Attempt(request.digest, match, record.head.standing))


def hands(count: int) -> Path:
    """Match 1 is a game of chess, and the rest are hands of hold'em. Whoever adds a match must delete it."""
    return _kept(f"hands-{count}", functools.partial(_fill_with_hands, count))


def least_move(moves: list[Move], rng: random.Random) -> tuple[str, int | None]:
    """The smallest raise, so that a hand goes on. In other games, any move."""
    move = moves[-1] if moves[-1].min else rng.choice(moves)
    return move.id, move.min


def _fill_with_lengths(lab: Lab) -> None:
    rng = random.Random(1)
    for game, decisions in LENGTHS.values():
        state = load_game(game).new_match_state()
        state.sample_chance(0)
        for _ in range(decisions):
            state.apply_move(*least_move(state.legal_moves(), rng))
        lab.create(state, HUMANS, seed=0)


@functools.cache
def copy_of(name: str, fill: Callable[[Lab], object]) -> Path:
    """A database that this process may change."""
    return Path(shutil.copy(_kept(name, fill), scratch()))


def lengths() -> Path:
    """Its matches are those of LENGTHS, from 1, and wait for a human's move."""
    return copy_of("lengths", _fill_with_lengths)
