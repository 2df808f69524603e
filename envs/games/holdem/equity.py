"""A hand's share of the pot at a showdown. The rank tables load on first use, so that importing this is cheap."""

import functools
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.errors import SpecError, one_of, shown, whole
from ...core.seeds import Randomness, as_key
from ...kernels.jit import kernel
from .notation import read_cards, read_range, require_distinct

Cards = str | Collection[str]

EXACT_UP_TO = 100_000_000  # showdowns; counting this many takes about as long as the default samples
MAX_SAMPLES = 1_000_000_000
BOARD_SIZES = (0, 3, 4, 5)


@dataclass(frozen=True)
class EquityResult:
    equity: float  # the expected share of the pot: `win + tie / 2`
    win: float
    tie: float
    standard_error: float  # of `equity`; 0 when it is exact
    exact: bool
    trials: int  # showdowns counted or sampled

    def __float__(self) -> float:
        return self.equity


@functools.cache
def _compiled(function: Any) -> Any:
    return kernel(function, "hold'em equity")


def _standard_error(wins: int, ties: int, trials: int) -> float:
    """One imagined win and one loss keep a sample that happens to be one-sided from claiming to have no error."""
    mean, square = (wins + 1 + ties / 2) / (trials + 2), (wins + 1 + ties / 4) / (trials + 2)
    return math.sqrt((square - mean**2) / trials)


def equity(
    hand: Cards,
    board: Cards | None = None,
    against: Cards | Collection[Cards] = "random",
    *,
    samples: int = 1_000_000,
    seed: Randomness = None,
    exact: bool | None = None,
) -> EquityResult:
    """How `hand` fares at the showdown, heads-up, once `board` is complete.

    Cards are written "AsTd", "As 10d" or ["As", "Td"]. `against` is "random", a hand, a list of hands, or a range such
    as "QQ+,AKs". Its hands are equally likely, except that those with a visible card are left out. Up to 100 million
    showdowns are counted exactly, which covers every board from the flop on; beyond that, `samples` of them are drawn.
    `exact=True` or `False` makes the choice yourself.
    """
    from . import counting, ranking, sampling

    own, known = read_cards("hand", hand, (2,)), read_cards("board", "" if board is None else board, BOARD_SIZES)
    hands, visible = read_range(against), {*own, *known}
    require_distinct([*own, *known, *(hands[0] if len(hands) == 1 else ())])
    hands = [other for other in hands if visible.isdisjoint(other)]
    if not hands:
        raise SpecError(f"Every hand in the range {shown(against)} uses a card of the hand or the board.")
    samples, key = whole("samples", samples, 1, MAX_SAMPLES), as_key(seed)
    cards = [np.array(part, np.int64) for part in (own, hands, known)]
    trials = len(hands) * math.comb(ranking.DECK_SIZE - len(visible) - 2, sampling.BOARD_SIZE - len(known))
    exact = bool(trials <= EXACT_UP_TO if one_of("exact", exact, (None, True, False)) is None else exact)
    if exact:
        wins, ties = _compiled(counting.count_range)(*cards)
    else:
        trials, shares, deck = samples, np.zeros(len(hands), np.int64), np.empty(ranking.DECK_SIZE, np.int64)
        wins, ties = _compiled(sampling.sample_range)(*cards, trials, shares, deck, key)
    error = 0.0 if exact else _standard_error(wins, ties, trials)
    return EquityResult((wins + ties / 2) / trials, wins / trials, ties / trials, error, exact, trials)


@functools.cache
def _preflop_equities(size: int) -> NDArray[np.float64]:
    return np.zeros(size)


def all_in_equities(deals: ArrayLike, board_sizes: ArrayLike) -> NDArray[np.float64]:
    """Seat 0's exact equity, [n], in deals where both hands are known.

    `deals` is [n, 9] card ids in the order dealt: seat 0's two, seat 1's two, the board. `board_sizes`, [n], says how
    many of the board's cards were out; the rest are ignored. The process remembers each preflop matchup that it counts.
    """
    from . import counting, ranking, rules

    cards, sizes = np.asarray(deals), np.asarray(board_sizes)
    if cards.dtype.kind not in "iu" or sizes.ndim != 1 or cards.shape != (len(sizes), rules.ALL_CARDS):
        raise SpecError(f"deals must be [n, 9] card ids and board_sizes [n], not {cards.shape} and {sizes.shape}.")
    if not np.isin(sizes, BOARD_SIZES).all():
        raise SpecError("Each of board_sizes must be 0, 3, 4 or 5.")
    cards, sizes = np.array(cards, np.int64, order="C"), sizes.astype(np.int64)
    places = np.arange(rules.ALL_CARDS)
    used = places < rules.HOLE_CARDS + sizes[:, None]
    bad = (used & ((cards < 0) | (cards >= ranking.DECK_SIZE))).any(axis=1)
    bad |= (np.diff(np.sort(np.where(used, cards, ~places))) == 0).any(axis=1)
    if bad.any():
        at = int(bad.argmax())
        raise SpecError(f"Deal {at} must be distinct card ids from 0 to 51, not {cards[at, used[at]].tolist()}.")
    out = np.empty(len(cards))
    _compiled(counting.count_deals)(cards, sizes, _preflop_equities(counting.MATCHUPS), out)
    return out
