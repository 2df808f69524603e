"""The hold'em opponents `tight`, `loose` and `aggressive`: one way of playing, with different settings."""

import math
from collections.abc import Mapping
from typing import Any

from ...core.parameters import Parameter
from ...games.holdem.game import Holdem
from ...games.holdem.rules import CALL, CARDS, PREFLOP, STREET
from ...kernels.jit import rule
from ...kernels.row import Row
from ...kernels.streams import draw, unit
from ..compiled import CompiledOpponent
from .betting import (
    AS_BLUFF,
    BLIND,
    BY_EQUITY,
    BY_STANDING,
    FOR_VALUE,
    Spot,
    check_or_fold,
    explanation,
    knows_hand,
    raise_pot,
    read_spot,
)
from .preflop import standing
from .simple import equity

PLAYS, RAISES, BETS_ABOVE, BLUFFS, CAUTION, SIZE = range(6)
SAMPLES = 100
USUAL_OPEN, SHORT_STACK = 3, 12  # in big blinds


@rule
def before_flop(row: Row, params: Row, settings: Any, spot: Spot) -> tuple[int, float]:
    """Its shares of hands shrink as the price rises above a usual open, and grow as the stacks get short."""
    place = standing(row[CARDS + 2 * spot.seat], row[CARDS + 2 * spot.seat + 1])
    depth = spot.blinds + 2 * spot.behind * spot.blinds / spot.pot
    scale = min(1.0, USUAL_OPEN / spot.blinds) ** 0.6 * max(1.0, SHORT_STACK / depth) ** 0.6
    if spot.can_raise and place < settings[RAISES] * scale * (1 if spot.blinds <= 1 else 0.3):
        return raise_pot(row, params, spot, settings[SIZE]), BY_STANDING + place
    return CALL if place < settings[PLAYS] * scale else check_or_fold(spot), BY_STANDING + place


@rule
def by_style(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    spot = read_spot(row, params)
    if not knows_hand(row, spot.seat):
        return check_or_fold(spot), float(BLIND)
    if row[STREET] == PREFLOP:
        return before_flop(row, params, settings, spot)
    share = equity(row, spot.seat, SAMPLES, scratch, draw(key, 0))
    # The chance of beating several random hands stands in for that of beating one that bets into a large pot.
    worth = share ** (1 + settings[CAUTION] * math.log2(1 + spot.blinds)) if spot.owed else share
    if spot.can_raise and worth > settings[BETS_ABOVE]:
        return raise_pot(row, params, spot, settings[SIZE]), FOR_VALUE + share
    if spot.can_raise and unit(draw(key, 1)) < settings[BLUFFS] * (0.2 if spot.owed else 1):
        return raise_pot(row, params, spot, settings[SIZE]), AS_BLUFF + share
    return CALL if worth * spot.pot >= spot.owed else check_or_fold(spot), BY_EQUITY + share


def _style(
    *, plays: float, raises: float, bets_above: float, bluffs: float, caution: float, size: float
) -> Mapping[str, Parameter]:
    return {
        "plays": Parameter(float, plays, "The share of starting hands that it pays to play.", 0, 1),
        "raises": Parameter(float, raises, "The share with which it raises an unraised pot before the flop.", 0, 1),
        "bets_above": Parameter(float, bets_above, "The equity above which it bets after the flop.", 0, 1),
        "bluffs": Parameter(float, bluffs, "How often it bets a weaker hand.", 0, 1),
        "caution": Parameter(float, caution, "How much a bet makes it doubt its hand; 0 is not at all.", 0, 10),
        "size": Parameter(float, size, "Its bets and raises, as a fraction of the pot.", 0, 100),
    }


class Style(CompiledOpponent):
    chooser, plays = by_style, (Holdem, "holdem")

    def explain(self, score: float) -> str:
        return explanation(score, "a random hand")


class Tight(Style):
    """Plays few hands, bets good ones, hardly bluffs, and believes a bet."""

    name = "tight"
    parameter_specification = _style(plays=0.2, raises=0.15, bets_above=0.75, bluffs=0.03, caution=1.0, size=0.6)


class Loose(Style):
    """Plays nearly every hand, seldom raises, and calls too much."""

    name = "loose"
    parameter_specification = _style(plays=0.9, raises=0.1, bets_above=0.85, bluffs=0.03, caution=0.0, size=0.5)


class Aggressive(Style):
    """Raises most of the hands that it plays, bets the pot, and bluffs often."""

    name = "aggressive"
    parameter_specification = _style(plays=0.75, raises=0.7, bets_above=0.55, bluffs=0.6, caution=0.05, size=1.0)
