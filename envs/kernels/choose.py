"""Template: the kernels behind a compiled opponent."""

from collections.abc import Callable
from typing import Any

from .bits import u64
from .book import KEY, LENGTH, NUMBER, STEPS, TURN
from .jit import UNBOUND
from .row import Row, as_row, fill
from .streams import seat_key

# (row, params, settings, a scratch row, 63 random bits) -> (the action, a number that explains it)
Chooser = Callable[[Row, Row, Any, Row, int], tuple[int, float]]
# (summary, params, settings, the seat, one step of the history) -> None
Learner = Callable[[Row, Row, Any, int, Row], None]
chooser: Chooser = UNBOUND
learner: Learner = UNBOUND

# What a seat caches at a table: the episode's number, how much of its log has been read, and the summary of that.
EPISODE, READ, SUMMARY = range(3)


def _learn(summary: Row, params: Row, settings: Any, seat: int, history: Any, stride: int) -> int:
    """Read whole steps of `stride` entries, so never a round's pending moves. Return how many entries were read."""
    read = 0
    while read + stride <= len(history):
        learner(summary, params, settings, seat, history[read : read + stride])
        read += stride
    return read


def _catch_up(cache: Any, book: Row, log: Any, params: Row, settings: Any, stride: int) -> None:
    if cache[EPISODE] != book[NUMBER]:
        fill(cache, 0, len(cache), 0)
        cache[EPISODE] = book[NUMBER]
    unread = log[book[NUMBER] & 1, cache[READ] : book[LENGTH]]
    cache[READ] += _learn(cache[SUMMARY:], params, settings, book[TURN], unread, stride)


def learn(summary: Any, params: Any, settings: Any, seat: int, history: Any, stride: int) -> int:
    return _learn(as_row(summary), as_row(params), settings, seat, history, stride)


def one(cells: Any, params: Any, settings: Any, scratch: Any, key: int) -> tuple[int, float]:
    return chooser(as_row(cells), as_row(params), settings, as_row(scratch), key)


def many(arrays: Any, which: Any, own: Any, actions: Any) -> None:
    rows, books, _, _, logs, params, _ = arrays
    settings, scratch, caches, stride = own
    for at in range(len(which)):
        index = u64(which[at])
        book = books[index]
        if len(caches):
            cache = caches[u64(book[TURN]), index]
            _catch_up(cache, book, logs[index], params, settings, stride)
            for cell in range(len(cache) - SUMMARY):
                scratch[cell] = cache[SUMMARY + cell]
        key = seat_key(book[KEY], book[TURN], book[STEPS])
        actions[at] = chooser(rows[index], params, settings, scratch, key)[0]
