"""Template: the kernels behind a compiled `State`.

A state keeps its cells in an `array.array`, which Python copies and reads several times faster than a NumPy array.
They hold the row, then each seat's return as float bits.
"""

from typing import Any

from .bits import as_float, as_word
from .jit import UNBOUND
from .row import CHANCE, INVALID, PLAYER, Row, Rules, as_row
from .streams import draw

KEEP_GIL = ("start", "allows", "apply", "deal", "deal_all", "reward", "observe", "resample")
rules: Rules = UNBOUND


def _advance(row: Row, params: Row, seats: int, action: int) -> None:
    rules.apply(row, params, action)
    for seat in range(seats):
        cell = len(row) - seats + seat
        row[cell] = as_word(as_float(row[cell]) + rules.reward(row, params, seat))


def start(cells: Any, params: Any) -> None:
    rules.start(as_row(cells), as_row(params))


def allows(cells: Any, params: Any, action: int) -> bool:
    row = as_row(cells)
    return row[PLAYER] >= CHANCE and rules.allows(row, as_row(params), action)


def apply(cells: Any, params: Any, seats: int, action: int) -> int:
    """Play an action and return who acts next. For an illegal one, change nothing and return INVALID."""
    if not allows(cells, params, action):
        return INVALID
    row: Row = as_row(cells)
    _advance(row, as_row(params), seats, action)
    return row[PLAYER]


def deal(cells: Any, params: Any, key: int) -> int:
    return rules.deal(as_row(cells), as_row(params), key)


def deal_all(cells: Any, params: Any, seats: int, key: int, played: int, outcomes: Any) -> int:
    """Play chance until a seat acts or `outcomes` is full. Return how many outcomes it now holds.

    Draws are numbered from the `played` actions before them, so one key may serve a whole game.
    """
    row, count = as_row(cells), 0
    while row[PLAYER] == CHANCE and count < len(outcomes):
        outcomes[count] = deal(cells, params, draw(key, played + count))
        _advance(row, as_row(params), seats, outcomes[count])
        count += 1
    return count


def reward(cells: Any, params: Any, seat: int) -> float:
    return rules.reward(as_row(cells), as_row(params), seat)


def observe(cells: Any, params: Any, seat: int, out: Any) -> None:
    rules.observe(as_row(cells), as_row(params), seat, out)


def resample(cells: Any, params: Any, seat: int, key: int) -> None:
    rules.resample(as_row(cells), as_row(params), seat, key)
