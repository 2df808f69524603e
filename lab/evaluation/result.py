"""An evaluation's result."""

import dataclasses
from typing import Any

from ...envs.formula import shortened
from .units import PER_GAME, Estimate, Unit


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
    seats: int = 2  # with one, the opponent never plays
    unit: Unit = PER_GAME

    @property
    def score(self) -> Estimate:
        """The mean and its interval in `unit`."""
        return self.unit.estimate(self.mean, self.low, self.high)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"unit": self.unit.name, "score": dataclasses.asdict(self.score)}

    def __str__(self) -> str:
        mean = "no estimate" if self.mean is None else f"{self.mean:+.4g} per game"
        interval = "no interval" if self.low is None else f"95% interval {self.low:+.4g} to {self.high:+.4g}"
        counts = {"completed": self.completed, "incomplete": self.incomplete, "failed": self.failed}
        games = ", ".join(f"{count:,} {name}" for name, count in (counts | {"repeated": self.repeated}).items())
        alone = self.seats == 1
        lines = [f"{self.player}{'' if alone else f' against {self.opponent}'}: {mean}, {interval}"]
        if self.unit != PER_GAME and self.mean is not None:
            score, reach = self.unit.texts(self.mean, self.low, self.high)
            lines.append(f"{score} {self.unit.name}, {reach}")
        lines.append(f"games: {games}" if alone else f"{self.pairs:,} pairs; games: {games}")
        opened = f"; each {'game' if alone else 'pair'} opened with {self.opening} random decisions"
        lines.append(f"seed {self.seed}{opened if self.opening else ''}")
        lines += (f"{count:,} failed: {reason}" for reason, count in self.failures.items())
        return shortened("\n  ".join([*lines, self.note] if self.note else lines))
