"""An evaluation's result, and the interval in it."""

import dataclasses
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

TAIL = 0.025


@dataclasses.dataclass(frozen=True)
class Evaluation:
    game: str
    player: str
    opponent: str
    seed: int
    opening: int  # random decisions at the start of each game
    mean: float | None  # the player's return per game, over complete pairs
    low: float | None  # a 95% interval for the mean; None if there is no honest one, and `note` says why
    high: float | None
    pairs: int  # pairs whose games all completed; only these enter the estimate
    completed: int  # games that the rules ended
    incomplete: int  # games cut off by a limit
    failed: int  # games in which a player raised, or chose an illegal action
    repeated: int  # completed games that were move for move an earlier one, from the same seat
    failures: dict[str, int]  # the commonest reasons, with counts
    note: str | None

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def __str__(self) -> str:
        mean = "no estimate" if self.mean is None else f"{self.mean:+.4g} per game"
        interval = "no interval" if self.low is None else f"95% interval {self.low:+.4g} to {self.high:+.4g}"
        counts = {"completed": self.completed, "incomplete": self.incomplete, "failed": self.failed}
        games = ", ".join(f"{count:,} {name}" for name, count in (counts | {"repeated": self.repeated}).items())
        lines = [f"{self.player} against {self.opponent}: {mean}, {interval}", f"{self.pairs:,} pairs; games: {games}"]
        lines.append(
            f"seed {self.seed}" + (f"; each pair opened with {self.opening} random decisions" if self.opening else "")
        )
        lines += (f"{count:,} failed: {reason}" for reason, count in self.failures.items())
        return "\n  ".join([*lines, self.note] if self.note else lines)


def interval(
    means: NDArray[np.float64], distinct: int, bounds: tuple[float, float], dropped: int = 0
) -> tuple[Any, Any, str | None]:
    """(low, high, note) for the mean of independent pairs, of which `distinct` were played differently.

    The `dropped` pairs are no fair sample, since a player may fail just when it is losing. They could be anything.
    """
    low, high, note = _over_complete_pairs(means, distinct, bounds)
    if low is None or not dropped:
        return low, high, note
    share = dropped / (dropped + len(means))
    note = f"The mean leaves out {dropped:,} unfinished pairs. The interval allows for any result of theirs."
    return low + share * (bounds[0] - low), high + share * (bounds[1] - high), note


def _over_complete_pairs(
    means: NDArray[np.float64], distinct: int, bounds: tuple[float, float]
) -> tuple[Any, Any, str | None]:
    count, (least, most) = len(means), bounds
    if count < 2:
        return None, None, "An interval needs at least two complete pairs."
    if distinct == 1:
        return None, None, "Every pair repeated the same games, so there is no interval. Vary them with an opening."
    mean = float(means.mean())
    if np.ptp(means) <= 1e-12 * max(abs(least), abs(most)):
        # Other results could still have this probability, and lie anywhere within the utility bounds.
        unseen = 1 - TAIL ** (1 / count)
        note = "All pairs had one result, so the interval bounds what unseen results could change."
        return mean - unseen * (mean - least), mean + unseen * (most - mean), note
    margin = float(special.stdtrit(count - 1, 1 - TAIL) * means.std(ddof=1)) / math.sqrt(count)
    return max(mean - margin, least), min(mean + margin, most), None
