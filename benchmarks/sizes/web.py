"""Requests to `gamelab serve`, which shares its core with the client and has answered each of them before."""

import functools
import random
from pathlib import Path

from .. import stock
from ..features.web import Server
from ..stock import COUNTS, HUMANS, LENGTHS
from ..timing import Grid, Work
from . import lab, tournaments

_server = functools.cache(Server)


def _get(database: Path, path: str) -> Work:
    server = _server(database)
    return lambda: len([server.get(path)])


def listing(count: int) -> Work:
    return _get(stock.hands(count), "/matches")


def life(count: int) -> Work:
    server = _server(stock.hands(count))

    def work() -> int:
        path = f"/matches/{server.change('/matches', game='kuhn_poker', seats=HUMANS)['id']}"
        match = server.change(f"{path}/act", seat=0, action="bet", revision=0)
        server.change(f"{path}/delete", revision=match["revision"])
        return 1

    return work


def checkpoint(id: str, decisions: int) -> Work:
    server, rng = _server(stock.lengths()), random.Random(0)
    server.get(f"/matches/{id}")
    return lambda: len([server.get(f"/matches/{id}", at=rng.randint(0, decisions))])


def of_match(id: str, part: str) -> Work:
    return _get(stock.lengths(), f"/matches/{id}{part}")


def of_tournament(id: str) -> Work:
    return _get(tournaments.finished(), f"/tournaments/{id}")


PARTS = {"The latest position": "", "500 decisions": "/decisions", "The rewards": "/rewards", "Export": "/export"}
GRIDS = [
    Grid(
        "HTTP by the size of the database, in milliseconds",
        tuple(COUNTS),
        {
            title: [(f"sizes.web:{work}", count) for count in COUNTS.values()]
            for title, work in [("List 50 and count all", "listing"), ("Create a hand, act and delete it", "life")]
        },
        milliseconds=True,
        rounds=1,
    ),
    Grid(
        "HTTP by the length of a match, in milliseconds",
        tuple(LENGTHS),
        {
            "Any checkpoint": [
                ("sizes.web:checkpoint", id, decisions)
                for id, (_, decisions) in zip(lab.IDS, LENGTHS.values(), strict=True)
            ],
            **{title: [("sizes.web:of_match", id, part) for id in lab.IDS] for title, part in PARTS.items()},
        },
        milliseconds=True,
        rounds=1,
    ),
    Grid(
        "HTTP by the size of a tournament, in milliseconds",
        tuple(tournaments.SHAPES),
        {"Standings and cross-table": [("sizes.web:of_tournament", id) for id in tournaments.IDS]},
        milliseconds=True,
        rounds=1,
    ),
]
