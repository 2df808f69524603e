"""The sequential test of chess testers: a generalised SPRT on five-bin pair counts, in logistic Elo."""

import math
import numbers
from collections.abc import Sequence
from typing import Literal

import msgspec

from ...envs import SpecError
from ...envs.core.errors import shown
from ..evaluation.units import ELO

Verdict = Literal["H0", "H1"]
SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a pair in each bin
EMPTY = 1e-3  # stands for an empty bin, so that every expected score has a most likely distribution
MAX_ELO = 1000


class Sprt(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """H0: the first competitor leads by `elo0`. H1: by `elo1`. `alpha` and `beta` are the risks of rejecting each."""

    elo0: float = 0.0
    elo1: float = 5.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        values = self.elo0, self.elo1, self.alpha, self.beta
        if not all(isinstance(value, numbers.Real) and not isinstance(value, bool) for value in values):
            raise SpecError(f"An SPRT's elo0, elo1, alpha and beta are numbers, not {shown(values)}.")
        if not -MAX_ELO <= self.elo0 < self.elo1 <= MAX_ELO:
            raise SpecError(f"An SPRT needs elo0 below elo1, both within ±{MAX_ELO:,}, not {shown(values[:2])}.")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise SpecError(f"An SPRT's alpha and beta must lie between 0 and 0.5, not {shown(values[2:])}.")
        for name, value in zip(self.__struct_fields__, values, strict=True):
            msgspec.structs.force_setattr(self, name, float(value))  # numpy's numbers cannot be stored

    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which H0 and H1 are accepted."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, bins: Sequence[int]) -> float:
        if not any(bins):
            return 0.0
        counts = [count or EMPTY for count in bins]
        return _misfit(counts, self.elo0) - _misfit(counts, self.elo1)

    def verdict(self, worst: Sequence[int], best: Sequence[int]) -> Verdict | None:
        """The bins count undecided games as lost, and as won. A verdict must hold for either."""
        (lower, upper), least = self.bounds(), self.llr(worst)
        if least >= upper:
            return "H1"
        return "H0" if (least if best == worst else self.llr(best)) <= lower else None


def _misfit(counts: Sequence[float], elo: float) -> float:
    """How much less log-likelihood than the counts' own shares the best distribution with this Elo difference has.

    That distribution divides each share by `1 + tilt * gap`, with the tilt at which it has the right mean.
    """
    from scipy import optimize, special  # only now, as it takes longer than most commands

    expected = float(special.expit(elo / ELO))
    terms = [(count, score - expected) for count, score in zip(counts, SCORES, strict=True)]
    inside = 1 - 1e-14
    tilt = optimize.brentq(
        lambda tilt: sum([count * gap / (1 + tilt * gap) for count, gap in terms]),
        -inside / (1 - expected),
        inside / expected,
    )
    return sum(count * math.log1p(tilt * gap) for count, gap in terms)
