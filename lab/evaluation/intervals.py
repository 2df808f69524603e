"""95% intervals for the mean of bounded, independent results, from a summary of constant size."""

import math
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import special

TAIL = 0.025
ORDINARY = 4  # standard deviations from the mean, within which Student's interval allows for a result
ENOUGH = 40  # results to measure that spread by
Bounds = tuple[float, float]


class Sample(msgspec.Struct, array_like=True):
    """A count, a sum, and the sums of squared and cubed distances from the mean."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0

    @property
    def mean(self) -> float | None:
        return self.total / self.count if self.count else None

    def add(self, value: float) -> None:
        self.merge(Sample(1, value))

    def extend(self, values: NDArray[np.float64]) -> None:
        if len(values):
            total = float(values.sum())
            away = values - total / len(values)
            squares = away * away
            self.merge(Sample(len(values), total, float(squares.sum()), float((squares * away).sum())))

    def merge(self, other: "Sample") -> None:
        """This update stays accurate where the spread is tiny beside the mean."""
        mine, theirs, both = self.count, other.count, self.count + other.count
        step = (other.total / theirs - self.total / mine) / both if mine and theirs else 0.0
        cross = step * step * mine * theirs * both
        self.cubes += other.cubes + step * (
            cross * (mine - theirs) + 3 * (mine * other.squares - theirs * self.squares)
        )
        self.squares += other.squares + cross
        self.count, self.total = both, self.total + other.total

    def at_most(self, count: float) -> "Sample":
        """With the same mean and spread, but no more weight than `count` results have."""
        if self.count <= count:
            return self
        share = count / self.count
        return Sample(int(count), share * self.total, share * self.squares, share * self.cubes)

    def is_constant(self, bounds: Bounds) -> bool:
        return math.sqrt(self.squares / self.count) <= 1e-12 * max(map(abs, bounds))


class Interval(NamedTuple):
    low: float | None
    high: float | None
    note: str | None


def _margins(sample: Sample, bounds: Bounds, tail: float) -> tuple[float, float]:
    """How far below and above the mean of two or more results the truth may lie."""
    count, mean = sample.count, sample.total / sample.count
    deviation = math.sqrt(sample.squares / (count - 1))
    # Results too rare to have appeared could still have this probability, and lie at a bound. That needs an allowance
    # only as far as the bound lies beyond the ordinary spread, which a few results cannot be trusted to show.
    unseen, ordinary = 1 - tail ** (1 / count), ORDINARY * deviation * min(1, count / ENOUGH)
    down, up = (unseen * max(0, room - ordinary) for room in (mean - bounds[0], bounds[1] - mean))
    if sample.is_constant(bounds):
        return down, up
    scale = float(special.stdtrit(count - 1, 1 - tail)) ** 2 / count
    student = math.sqrt(scale) * deviation
    # A mean further into the long tail would have a larger variance, by cubes / squares for each unit. `lean` is how
    # far that alone would reach. Added in quadrature, it matters only where a few large results carry the mean.
    lean = scale * sample.cubes / sample.squares
    return max(down, math.hypot(student, min(lean, 0))), max(up, math.hypot(student, max(lean, 0)))


def interval(
    sample: Sample, bounds: Bounds, *, varied: bool, dropped: int = 0, pooled: Sample | None = None, tail: float = TAIL
) -> Interval:
    """The interval for a sample of complete pairs. `varied` says whether any two were played differently.

    The `dropped` pairs are no fair sample, since a player may fail just when it is losing. They could be anything.
    Where pairs are correlated, they are `pooled`, and `sample` holds the means of their independent groups.
    """
    if sample.count < 2:
        return Interval(None, None, "An interval needs at least two complete pairs.")
    if not varied:
        note = "Every pair repeated the same games, so there is no interval. Vary them with an opening."
        return Interval(None, None, note)
    pooled, (least, most), (down, up) = pooled or sample, bounds, _margins(sample, bounds, tail)
    mean, share = pooled.total / pooled.count, dropped / (dropped + pooled.count)
    low, high = max(mean - down, least), min(mean + up, most)
    if dropped:
        note = f"The mean leaves out {dropped:,} unfinished pairs. The interval allows for any result of theirs."
        return Interval(low + share * (least - low), high + share * (most - high), note)
    if sample.is_constant(bounds):
        return Interval(low, high, "All pairs had one result, so the interval bounds what unseen results could change.")
    return Interval(low, high, None)
