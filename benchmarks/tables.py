"""Every table of the speed page, with what measures each of its rows."""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from typing import NamedTuple

from . import sizes, startup
from .cases import SECTIONS
from .timing import Case, Grid, rates

COMPARED = ("gamelab, per second", "Peers, per second", "Ratio", "Target")


class Table(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: dict[str, Callable[[float], list[str]]]  # from the seconds to spend, the cells


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def _compared(case: Case, seconds: float) -> list[str]:
    ours, *theirs = rates([[call] for call in (case.ours, *case.peers.values())], seconds, case.cores, case.rounds)
    if not theirs:
        return [figure(ours), "", "", ""]
    ratio = ours / max(theirs)
    peers = "; ".join(f"{name} {figure(rate)}" for name, rate in zip(case.peers, theirs, strict=True))
    target = "" if case.target is None else f"{case.target:g}x" + " (missed)" * (ratio < case.target)
    return [figure(ours), peers, f"{figure(ratio)}x", target]


def _sized(grid: Grid, calls: list[tuple | None], seconds: float) -> list[str]:
    found = iter(rates([list(filter(None, calls))], seconds / 3, grid.cores, grid.rounds))
    return [figure(1000 / next(found) if grid.milliseconds else next(found)) if call else "" for call in calls]


def _limited(measure: Callable[[], list[tuple[float, float]]], seconds: float) -> list[str]:
    return [figure(value) + f" (over {limit:g})" * (value > limit) for value, limit in measure()]


GRIDS = [
    grid
    for module in pkgutil.iter_modules(sizes.__path__)
    for grid in importlib.import_module(f"{sizes.__name__}.{module.name}").GRIDS
]
TABLES = [
    *(
        Table(title, COMPARED, {case.title: functools.partial(_compared, case) for case in cases})
        for title, cases in SECTIONS.items()
    ),
    Table(
        "Start-up, in seconds",
        ("Empty cache", "Cached"),
        {title: functools.partial(_limited, measure) for title, measure in startup.ROWS.items()},
    ),
    *(
        Table(
            grid.title,
            grid.columns,
            {title: functools.partial(_sized, grid, calls) for title, calls in grid.rows.items()},
        )
        for grid in GRIDS
    ),
]
