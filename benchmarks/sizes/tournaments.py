"""Tournaments of few and many competitors, and of few and many pairs."""

import functools

from gamelab.lab import Lab

from .. import stock
from ..timing import Grid, Work

SHAPES = {"2 players, 20 hands": (2, 10), "2 players, 5,000 hands": (2, 2500), "50 players, 4,900 hands": (50, 2)}


def _play(lab: Lab, players: int, pairs: int) -> str:
    ready = lab.tournament("holdem", ["random"] * players, pairs=pairs, seed=0)
    return lab.run_tournament(ready.id, revision=ready.revision, until_done=True, workers=1).id


def _fill(lab: Lab) -> None:
    for shape in SHAPES.values():
        _play(lab, *shape)


# Its tournaments are those of SHAPES, from 1.
finished = functools.partial(stock.copy_of, "tournaments", _fill)


def play(players: int, pairs: int) -> Work:
    lab = Lab(stock.scratch())
    return lambda: len([_play(lab, players, pairs)])


READINGS = {
    "Standings and cross-table": lambda tournament: tournament.to_dict(),
    "The first 50 fixtures of a player": lambda tournament: tournament.fixtures("random")[:50],
    "The HTML report": lambda tournament: tournament.write_html(stock.scratch("report.html")),
}


def read(title: str, id: str) -> Work:
    lab = Lab(finished())
    return lambda: len([READINGS[title](lab.inspect_tournament(id))])


IDS = [str(number) for number in range(1, len(SHAPES) + 1)]
GRIDS = [
    Grid(
        "Tournaments of hold'em by their size, in milliseconds",
        tuple(SHAPES),
        {
            "Create and run, with one worker": [("sizes.tournaments:play", *shape) for shape in SHAPES.values()],
            **{title: [("sizes.tournaments:read", title, id) for id in IDS] for title in READINGS},
        },
        milliseconds=True,
        rounds=1,
    )
]
