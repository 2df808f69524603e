"""Continuous actions. A vector travels as an action id, so histories, logs and snapshots treat all games alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels.jit import kernel
from .errors import IllegalAction, SpecError, shown
from .seeds import units

MAX_SIZE, MAX_BOUND = 256, 1e9
LOW, HIGH, TOLERATED = range(3)


def _round(vectors: Any, bounds: Any, out: Any) -> int:
    """Round each vector to float32 and into the box. Return the first that is outside it, or -1."""
    for at in range(len(vectors)):
        for index in range(vectors.shape[1]):
            number = np.float32(vectors[at, index])
            if not bounds[LOW, index] <= number <= bounds[TOLERATED, index]:
                return at
            out[at, index] = bounds[HIGH, index] if number > bounds[HIGH, index] else number
    return -1


_round_kernel = kernel(_round, "continuous actions")


class ActionBox:
    """The float32 vectors from `low` to `high`. A vector's id is its bits, below one marker bit."""

    def __init__(self, low: Sequence[float], high: Sequence[float]) -> None:
        self.low, self.high = np.array(low, np.float32, ndmin=1), np.array(high, np.float32, ndmin=1)
        self.size = self.low.size
        fits = self.low.shape == self.high.shape == (self.size,) and 1 <= self.size <= MAX_SIZE
        if not (fits and ((self.low >= -MAX_BOUND) & (self.low <= self.high) & (self.high <= MAX_BOUND)).all()):
            raise SpecError(
                f"An ActionBox has 1 to {MAX_SIZE} pairs of ordered bounds within ±{MAX_BOUND:g}, "
                f"not {shown(low)} and {shown(high)}."
            )
        # Trainers scale an action as low + share * (high - low), which in float32 can round to just above `high`.
        self._bounds = np.array([self.low, self.high, np.maximum(self.high, self.low + (self.high - self.low))])
        self.marker = 1 << 32 * self.size
        self.id_dtype: Any = np.int64 if self.size == 1 else object

    def ids(self, vectors: Any, count: int) -> NDArray[Any]:
        """The ids of `count` vectors, which are checked. A vector of one number may be given as that number."""
        try:
            given = np.asarray(vectors)
        except ValueError:
            given = np.empty(0)
        bare = self.size == 1 and given.shape == (count,)
        if given.dtype.kind not in "fiu" or not (bare or given.shape == (count, self.size)):
            each = f"a vector of {self.size} number{'s' * (self.size > 1)}"
            if count == 1 and isinstance(vectors, list) and len(vectors) == 1:
                raise IllegalAction(f"An action is {each}, not {shown(vectors[0])}.")
            raise IllegalAction(f"Give {count} actions, each {each}, not {shown(vectors)}.")
        wide, rounded = (
            np.array(given, np.float64, order="C").reshape(count, self.size),
            np.empty((count, self.size), "<f4"),
        )
        if (at := _round_kernel(wide, self._bounds, rounded)) >= 0:
            where = f" of environment {at}" if count > 1 else ""
            raise IllegalAction(f"Action {shown(given[at].tolist())}{where} is outside the action space, {self}.")
        if self.size == 1:
            return np.asarray(rounded.view("<u4")[:, 0] + np.int64(self.marker))
        return np.array([int.from_bytes(row.tobytes(), "little") + self.marker for row in rounded], object)

    def id(self, vector: Any) -> int:
        return int(self.ids([vector], 1)[0])

    def vectors(self, ids: NDArray[Any]) -> NDArray[np.float32]:
        """[len(ids), size]"""
        if self.size == 1:
            return ids.astype(np.uint32).view(np.float32)[:, None]
        return np.array([self.vector(action) for action in ids], np.float32).reshape(len(ids), self.size)

    def vector(self, action: int) -> list[float]:
        return list(np.frombuffer((int(action) - self.marker).to_bytes(4 * self.size, "little"), "<f4").tolist())

    def holds(self, action: int) -> bool:
        """Whether an integer is the id of a vector in the box."""
        if not self.marker <= action < 2 * self.marker:
            return False
        bounds = zip(self.low.tolist(), self.vector(action), self.high.tolist(), strict=True)
        return all(low <= value <= high for low, value, high in bounds)

    def random_ids(self, keys: NDArray[np.int64]) -> NDArray[Any]:
        """A uniformly drawn action for each 63 random bits."""
        shares = units(keys, 0, self.size)
        return self.ids(np.minimum(self.low + shares * (self.high - self.low), self.high), len(keys))

    def __str__(self) -> str:
        return f"{self.low.tolist()} to {self.high.tolist()}"
