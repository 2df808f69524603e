"""A checked payoff table."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.errors import SpecError, shown
from ...core.types import Utility
from .rules import MAX_SEATS

MAX_PAYOFFS = 2_000_000
MAX_ACTIONS = 10_000
MAX_PAYOFF = 1e15
_SHAPE = "payoffs[a][b]... lists one payoff for each player, when player 0 plays a, player 1 plays b, and so on"


@dataclass(frozen=True)
class PayoffTable:
    payoffs: NDArray[np.float64]  # [action of seat 0, action of seat 1, ..., seat]
    moves: list[list[str]]  # move ids, by seat
    labels: list[list[str]]  # what action_to_string says

    @property
    def seats(self) -> int:
        return len(self.moves)

    def constant_sum(self) -> float | None:
        sums = self.payoffs.sum(axis=-1)
        noise = 1e-14 * float(np.abs(self.payoffs).max())
        if np.ptp(sums) > noise:
            return None
        return 0.0 if abs(sums.flat[0]) <= noise else float(sums.flat[0])

    def utility(self) -> Utility:
        if (total := self.constant_sum()) is not None:
            return Utility.CONSTANT_SUM if total else Utility.ZERO_SUM
        return Utility.IDENTICAL if (self.payoffs == self.payoffs[..., :1]).all() else Utility.GENERAL_SUM


class Labelled(NamedTuple):
    """A table as a file has it."""

    payoffs: NDArray[np.float64]
    labels: list[list[str]]  # by seat, and empty where the file has none


def check_shape(shape: list[int]) -> None:
    if not 2 <= len(shape) - 1 <= MAX_SEATS or shape[-1] != len(shape) - 1 or 0 in shape:
        raise SpecError(f"The payoff table has shape {shape}. For 2 to {MAX_SEATS} players, {_SHAPE}.")
    if math.prod(shape) > MAX_PAYOFFS or max(shape) > MAX_ACTIONS:
        raise SpecError(
            f"The payoff table has shape {shape}; the limits are {MAX_PAYOFFS:,} payoffs and {MAX_ACTIONS:,} actions."
        )


def _shape(payoffs: list[Any]) -> list[int]:
    shape = []
    item: Any = payoffs
    while isinstance(item, list):
        shape.append(len(item))
        item = item[0] if item else None
    check_shape(shape)
    return shape


def _check_entries(item: Any, shape: list[int], path: str) -> None:
    if not isinstance(item, list) or len(item) != shape[0]:
        raise SpecError(f"The payoff table is not complete: {path} must list {shape[0]} entries, not {shown(item)}.")
    for index, entry in enumerate(item):
        if len(shape) > 1:
            _check_entries(entry, shape[1:], f"{path}[{index}]")
        elif type(entry) not in (int, float) or not abs(entry) <= MAX_PAYOFF:
            raise SpecError(f"{path}[{index}] must be a finite number within ±{MAX_PAYOFF:g}, not {shown(entry)}.")


def _names(actions: list[Any], sizes: list[int]) -> list[list[str]]:
    if not actions:
        return [[str(action) for action in range(size)] for size in sizes]
    by_seat = actions if isinstance(actions[0], list) else [actions] * len(sizes)
    if [len(names) if isinstance(names, list) else None for names in by_seat] != sizes:
        raise SpecError(f"actions must list {sizes} names for the {len(sizes)} players, not {shown(actions)}.")
    for names in by_seat:
        readable = all(isinstance(name, str) and name.isprintable() and 0 < len(name) <= 100 for name in names)
        if not readable or len(set(names)) < len(names):
            raise SpecError(f"A player's actions need distinct names of 1 to 100 printable characters: {shown(names)}.")
    return list(by_seat)


def payoff_table(payoffs: list[Any], actions: list[Any], *, titled: bool = False) -> PayoffTable:
    """`actions` is a list of names for each seat, one list for all, or empty for numbers."""
    shape = _shape(payoffs)
    _check_entries(payoffs, shape, "payoffs")
    moves = _names(actions, shape[:-1])
    array = np.array(payoffs, np.float64)
    array.flags.writeable = False
    return PayoffTable(array, moves, [[name.title() for name in names] for names in moves] if titled else moves)
