"""Template: the kernels behind a compiled opponent."""

from collections.abc import Callable
from typing import Any

from .book import KEY, STEPS, TURN
from .jit import UNBOUND
from .row import Row, as_row
from .streams import seat_key

RELEASE_GIL = True

# (row, params, settings, a scratch row, 63 random bits) -> (the action, a number that explains it)
Chooser = Callable[[Row, Row, Any, Row, int], tuple[int, float]]
chooser: Chooser = UNBOUND


def one(cells: Any, params: Any, settings: Any, scratch: Any, key: int) -> tuple[int, float]:
    return chooser(as_row(cells), as_row(params), settings, as_row(scratch), key)


def many(rows: Any, books: Any, params: Row, settings: Any, scratch: Row, which: Any, actions: Any) -> None:
    for at in range(len(which)):
        book = books[which[at]]
        key = seat_key(book[KEY], book[TURN], book[STEPS])
        actions[at] = chooser(rows[which[at]], params, settings, scratch, key)[0]
