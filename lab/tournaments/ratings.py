"""Bradley-Terry ratings, on the Elo scale."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..evaluation.intervals import TAIL
from ..evaluation.units import ELO, Estimate

Array = NDArray[np.float64]


def _laplacian(weights: Array) -> Array:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights, np.float64)


def _inverse(laplacian: Array) -> Array:
    """Among ratings that sum to zero."""
    return np.asarray(np.linalg.inv(laplacian + 1 / len(laplacian)) - 1 / len(laplacian), np.float64)


def _fit(points: Array) -> tuple[Array, Array]:
    """The log-odds that make `points[i, j]`, won by i from j, most likely, and their sensitivity to each total."""
    pairs, strengths = points + points.T, np.zeros(len(points))
    for _ in range(200):
        chances = special.expit(strengths[:, None] - strengths)
        sensitivity = _inverse(_laplacian(pairs * chances * chances.T))
        step = sensitivity @ (points - pairs * chances).sum(axis=1)
        size = np.abs(step).max()
        strengths += step / max(1, size)  # a long Newton step may overshoot
        if size < 1e-9:
            break
    return strengths, sensitivity


def ratings(points: Array, undecided: Array, covariance: Array | None, rounds: int) -> list[Estimate]:
    """Ratings that average zero, for competitors that are all linked by pairs. A pair is worth one point.

    `undecided[i, j]` points could have gone to either. `covariance` is that of the competitors' total points, measured
    over `rounds` rounds; without it there are no intervals.
    """
    met = (points + points.T + undecided > 0) / 2
    points = points + met  # one imagined tie for each pairing keeps a perfect score finite
    strengths, sensitivity = _fit(points)
    if covariance is None:
        return [Estimate(ELO * each, None, None) for each in strengths.tolist()]
    # The variance of an imagined win and loss keeps results that never varied from claiming to have no error.
    covariance = (covariance + _laplacian(met)) * special.stdtrit(rounds - 1, 1 - TAIL) ** 2

    def end(index: int, sign: int) -> float:
        """One end of an interval, with the competitor's undecided points all lost or all won."""
        fitted, slopes = strengths, sensitivity
        if undecided[index].any():
            won = np.zeros_like(points)
            won[index] = undecided[index]
            fitted, slopes = _fit(points + (won if sign > 0 else won.T))
        return ELO * float(fitted[index] + sign * np.sqrt(slopes[index] @ covariance @ slopes[index]))

    return [Estimate(ELO * each, end(at, -1), end(at, 1)) for at, each in enumerate(strengths.tolist())]
