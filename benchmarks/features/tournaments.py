"""Durable tournaments, from making one to its last commit. Starting the workers is counted."""

import itertools
import tempfile
from pathlib import Path

from gamelab.lab import Lab

from ..timing import Case, Work

SEARCHERS = ["alphabeta(nodes=10000)", "alphabeta(nodes=5000)"]


def games(game: str, competitors: list[str], pairs: int, workers: int) -> Work:
    seeds, sizes = itertools.count(), itertools.chain([1], itertools.repeat(pairs))  # the first call only warms up

    def work() -> int:
        with tempfile.TemporaryDirectory() as folder, Lab(Path(folder) / "lab.db") as lab:
            ready = lab.tournament(game, competitors, pairs=next(sizes), seed=next(seeds))
            return lab.run_tournament(ready.id, revision=ready.revision, until_done=True, workers=workers).played

    return work


CASES = [
    Case(
        "Tournament games, chess searchers, two workers",
        ("features.tournaments:games", "chess", SEARCHERS, 40, 2),
        {"one worker": ("features.tournaments:games", "chess", SEARCHERS, 40, 1)},
        1.7,
        cores=2,
        rounds=1,
    ),
    Case(
        "Tournament hands, hold'em, one worker",
        ("features.tournaments:games", "holdem", ["random", "call"], 2500, 1),
        {},
    ),
]
