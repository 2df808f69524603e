"""A tournament's running sums. Their size depends on the competitors, and not on the pairs played."""

from msgspec import Struct, field

from ..evaluation.intervals import Bounds, Sample
from ..evaluation.schedule import Pairing
from ..evaluation.units import Unit
from ..process.usage import Usage
from .measures import Measures
from .sprt import Sprt, Verdict

WHOLE = 4  # the bin of two wins


def _bins() -> list[int]:
    return [0] * (WHOLE + 1)


class Scores(Struct):
    """A competitor's mean return in each of some pairs or rounds."""

    raw: Sample = field(default_factory=Sample)
    adjusted: Sample = field(default_factory=Sample)


class Meeting(Struct):
    """One pairing. In a game rated in Elo, bins count its pairs by side 0's score."""

    pairing: Pairing
    sides: tuple[Scores, Scores] = field(default_factory=lambda: (Scores(), Scores()))  # over complete pairs
    lead: Sample = field(default_factory=Sample)  # side 0's return less side 1's
    dropped: int = 0  # pairs with an unfinished game
    points: tuple[float, float] = (0.0, 0.0)  # side 0's, at one for each pair, with undecided games lost and won
    bins: list[int] = field(default_factory=_bins)  # complete pairs
    worst: list[int] = field(default_factory=_bins)  # all pairs, with undecided games as side 0's losses
    best: list[int] = field(default_factory=_bins)  # and as its wins
    first: list[int] = []  # the fingerprints of the first complete pair
    varied: bool = False  # whether another differed
    seen: set[int] = set()  # the fingerprints of the first games
    repeated: int = 0
    replays: bool | None = None  # whether all games since the openings started over were repeats, as far as is seen


class Entrant(Struct):
    """One competitor."""

    rounds: Scores = field(default_factory=Scores)
    ranked: Sample = field(default_factory=Sample)  # every pair, with unfinished games forfeited
    games: dict[str, int] = {}  # by status
    faults: int = 0
    endings: dict[str, int] = {}
    measures: Measures = {}
    usage: Usage = {}
    decisions: int = 0
    seconds: float = 0.0


class Turnout(Struct):
    """What a competitor has scored in the round being played."""

    scores: Scores = field(default_factory=Scores)
    points: float = 0.0


class Counts(Struct):
    game: str
    names: list[str]
    seats: int
    bounds: Bounds
    unit: Unit
    sprt: Sprt | None
    entrants: list[Entrant]
    turnouts: list[Turnout]
    point_sums: list[float]  # over rounds, of each competitor's points
    point_products: list[list[float]]  # and of each two competitors' points multiplied
    meetings: dict[str, Meeting] = {}
    rounds: int = 0  # closed ones
    in_round: int = 0  # pairs since
    games: dict[str, int] = {}  # by status
    endings: dict[str, int] = {}
    troubles: list[tuple[str, str, int | None, int]] = []  # unfinished games: status, reason, who is to blame, count
    verdict: Verdict | None = None
    gauntlet: bool = False
    period: int = 0  # the rounds after which the openings start over, if they do
