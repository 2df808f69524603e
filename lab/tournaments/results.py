"""What a tournament has shown. `mean`, `low` and `high` are returns per game; `score` has them in the game's unit."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from ..evaluation.units import Estimate, Unit
from ..process.usage import Usage
from .sprt import Verdict


@dataclass(frozen=True)
class Standing:
    rank: int
    name: str
    mean: float | None  # over complete pairs
    low: float | None  # a 95% interval; None if there is no honest one, and `note` says why
    high: float | None
    score: Estimate
    adjusted: Estimate | None  # in hold'em, `score` with all-in pots shared by equity
    rating: Estimate  # Bradley-Terry, on the Elo scale
    ranked_by: float | None  # the mean over all pairs, with unfinished games forfeited
    pairs: int  # complete ones
    completed: int  # games that it played in
    incomplete: int
    failed: int
    faults: int  # the unfinished games that were its own doing
    style: dict[str, float | None]
    endings: dict[str, int]  # terminal reasons
    usage: Usage
    decisions: int
    seconds_per_decision: float | None = field(compare=False)
    note: str | None


@dataclass(frozen=True)
class Cell:
    """One competitor against another."""

    name: str
    opponent: str
    mean: float | None
    low: float | None
    high: float | None
    score: Estimate
    adjusted: Estimate | None
    pairs: int  # complete ones
    unfinished: int  # the other pairs
    bins: list[int] | None  # in a game rated in Elo: the pairs in which it scored 0, 0.5, 1, 1.5 and 2
    los: float | None  # likelihood of superiority
    repeated: int  # games that were move for move an earlier one
    note: str | None


@dataclass(frozen=True)
class Trouble:
    """Games that were left unfinished for one reason."""

    status: str
    reason: str
    name: str | None  # who is to blame
    games: int


@dataclass(frozen=True)
class SprtResult:
    name: str
    opponent: str
    elo0: float
    elo1: float
    alpha: float
    beta: float
    llr: float  # with undecided games as `name`'s losses
    lower: float
    upper: float
    verdict: Verdict | None


@dataclass(frozen=True)
class Results:
    game: str
    unit: Unit
    standings: list[Standing]  # best first
    cross_table: list[Cell]  # both ways round, in the order of the standings
    sprt: SprtResult | None
    pairs: int  # complete ones
    completed: int  # games
    incomplete: int
    failed: int
    repeated: int
    endings: dict[str, int]
    troubles: list[Trouble]
    notes: list[str]

    def to_dict(self, *, timings: bool = True) -> dict[str, Any]:
        """JSON values. Without the timings, the same tournament always gives the same ones."""
        data: dict[str, Any] = msgspec.to_builtins(self) | {"unit": self.unit.name}
        if not timings:
            for standing in data["standings"]:
                del standing["seconds_per_decision"]
        return data

    def __str__(self) -> str:
        from .layout import as_text

        return as_text(self)
