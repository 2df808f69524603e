"""The state row, and what a rules module provides.

A position is one flat row of 64-bit integers. It starts with the header below; the rest belongs to the game.
"""

from typing import Any, Protocol

import numpy as np
from numba import types
from numba.core.types.common import Buffer
from numba.extending import intrinsic

from .bits import u64
from .jit import rule
from .streams import below

PLAYER = 0  # the seat to act, CHANCE or TERMINAL
FIRST = 1  # where in the row the ascending list of legal actions, or chance outcomes, starts
COUNT = 2  # how long that list is
REASON = 3  # once the game is over, an index into its terminal reasons
HEADER = 4

CHANCE, SIMULTANEOUS, INVALID, TERMINAL = -1, -2, -3, -4


class Row(Protocol):
    """A one-dimensional array of integers, as the rules see it."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...
    def __len__(self) -> int: ...


class Rules(Protocol):
    """A module of `@rule` functions. In a simultaneous game the seats submit one by one, in seat order."""

    def start(self, row: Row, params: Row) -> None:
        """Write the initial position over whatever the row held."""

    def apply(self, row: Row, params: Row, action: int) -> None:
        """Play an action or a chance outcome that is known to be legal, and bring the header up to date."""

    def allows(self, row: Row, params: Row, action: int) -> bool:
        """Whether an action, which may be any integer, is legal. `listed` serves games that list every action."""

    def deal(self, row: Row, params: Row, key: int) -> int:
        """The chance outcome that 63 random bits select. `pick` serves games whose outcomes are equally likely."""

    def reward(self, row: Row, params: Row, seat: int) -> float:
        """What the last action paid to a seat."""

    def observe(self, row: Row, params: Row, seat: int, out: Any) -> None:
        """Write a seat's observation into a flat array of zeros."""

    def resample(self, row: Row, params: Row, seat: int, key: int) -> None:
        """Redraw whatever a seat cannot see."""


def _as_row(context: Any, cells: Any) -> Any:
    """View an `array.array("q")` as a NumPy array, so that the rules compile once for both. They share a layout."""
    if not (isinstance(cells, Buffer) and (cells.dtype, cells.ndim, cells.layout) == (types.int64, 1, "C")):
        return None
    return types.int64[::1](cells), lambda context, builder, signature, arguments: arguments[0]


as_row: Any = intrinsic(_as_row)


@rule
def listed(row: Row, params: Row, action: int) -> bool:
    found = False
    for index in range(row[FIRST], row[FIRST] + row[COUNT]):
        found |= row[u64(index)] == action  # no early exit, so that the loop vectorises
    return found


@rule
def pick(row: Row, params: Row, key: int) -> int:
    """One of the listed actions, uniformly."""
    return row[u64(row[FIRST] + below(key, row[COUNT]))]


@rule
def seed_from(row: Row, params: Row, key: int) -> int:
    """`deal` for sampled chance: a seed for the game to draw from. Such a node lists only 0, and allows the rest."""
    return key | 1


@rule
def nothing_hidden(row: Row, params: Row, seat: int, key: int) -> None:
    """`resample` for a game of perfect information."""


@rule
def number_in(action: int) -> Any:
    """The float32 in the id of a continuous action, where the `ActionBox` has one number."""
    return np.uint32(action & 2**32 - 1).view(np.float32)


@rule
def number_id(number: float) -> int:
    return 2**32 + int(np.float32(number).view(np.uint32))


@rule
def is_number_within(action: int, low: float, high: float) -> bool:
    return action >> 32 == 1 and low <= number_in(action) <= high


@rule
def turn(row: Row, player: int, first: int, count: int) -> None:
    """Give the turn to `player`, whose actions are listed from cell `first`."""
    row[PLAYER], row[FIRST], row[COUNT] = player, first, count


@rule
def finish(row: Row, reason: int) -> None:
    row[PLAYER], row[COUNT], row[REASON] = TERMINAL, 0, reason


@rule
def fill(cells: Any, start: int, stop: int, value: int) -> None:
    for index in range(start, stop):
        cells[u64(index)] = value  # an unsigned index has no wrap-around test, so this becomes a memset
