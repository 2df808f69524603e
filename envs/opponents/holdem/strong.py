"""The hold'em opponent `strong`."""

from typing import Any

from ...games.holdem.game import Holdem
from ...games.holdem.rules import ACTIONS, BIG_BLIND, CALL, CARDS, FLOP, FOLD, PREFLOP, RIVER, STREET
from ...kernels.jit import rule
from ...kernels.row import Row
from ...kernels.streams import below, draw, unit
from ..compiled import CompiledOpponent
from .betting import (
    AS_BLUFF,
    AS_TRAP,
    BLIND,
    BY_EQUITY,
    BY_STANDING,
    FOR_VALUE,
    Spot,
    check_or_fold,
    commits,
    explanation,
    knows_hand,
    raise_by,
    raise_pot,
    read_spot,
)
from .preflop import standing
from .ranges import equities, read_range

BUTTON = 1
SAMPLE_LANE, SIZE_LANE, MIX_LANE = range(3)
# Fractions of the pot, by street. A size is drawn without looking at the hand, so that it gives nothing away.
SIZES = ((0.75, 1.0, 1.0, 1.25), (0.33, 0.5, 0.75, 1.0), (0.5, 0.75, 1.0, 1.25), (0.5, 0.75, 1.0, 1.5))
OPENING_SIZES = (0.5, 0.625, 0.75, 1.0)
PUSH_OR_FOLD = 11  # big blinds
OPENS, TRAPS = 0.9, 0.15  # shares of starting hands, and of strong hands that only check or call
VALUE = 0.55  # the equity against calling hands above which it raises
MOST_ROUNDS = 8


@rule
def open_pot(row: Row, params: Row, spot: Spot, key: int) -> tuple[int, float]:
    """The button's first decision: raise most hands, or with a short stack push the better ones."""
    place = standing(row[CARDS + 2 * BUTTON], row[CARDS + 2 * BUTTON + 1])
    depth = spot.blinds + spot.behind / params[BIG_BLIND]
    if depth <= PUSH_OR_FOLD:
        share, action = 0.48 + 1 / depth, raise_by(row, params, spot, spot.behind)
    else:
        fraction = OPENING_SIZES[below(draw(key, SIZE_LANE), len(OPENING_SIZES))] if depth > 30 else OPENING_SIZES[0]
        share, action = min(OPENS, 0.6 + depth / 200), raise_pot(row, params, spot, fraction)
    if place < share:
        return action, BY_STANDING + place
    return CALL if 5 * spot.owed < spot.pot else FOLD, BY_STANDING + place


@rule
def realised(spot: Spot, street: int) -> float:
    """How much of its equity a hand that calls can expect to keep through the betting to come."""
    if street == RIVER:
        return 1.0
    return 1 - min(1.0, spot.behind / spot.pot) * (0.08 if spot.seat == BUTTON else 0.2)


@rule
def bluff_rate(spot: Spot, street: int, share: float, when_called: float) -> float:
    """Before the river it bluffs hands that can improve; on the river, those that cannot win a showdown."""
    if street == RIVER:
        return 0.0 if share > 0.2 else 0.03 if spot.owed else 0.45
    if street == PREFLOP:
        return 0.1 if when_called > 0.3 and spot.blinds < 5 else 0.0
    drawing = when_called > 0.25 and when_called > 0.75 * share  # it does about as well against good hands as bad
    if spot.owed:
        return 0.15 if drawing else 0.02
    rate = 0.75 if drawing else 0.45 if share < 0.4 else 0.15 if street == FLOP else 0.0
    return rate if spot.seat == BUTTON else 0.6 * rate


@rule
def by_ranges(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    spot, street = read_spot(row, params), min(row[STREET], RIVER)
    if not knows_hand(row, spot.seat):
        return check_or_fold(spot), float(BLIND)
    if street == PREFLOP and row[ACTIONS + PREFLOP] == 0 and spot.can_raise:
        return open_pot(row, params, spot, key)
    rounds = min(1 + int(spot.blinds / 5) + (street == PREFLOP), MOST_ROUNDS)  # more samples when more is at stake
    held = read_range(row, params, 1 - spot.seat)
    share, when_called = equities(row, spot.seat, held, rounds, scratch, draw(key, SAMPLE_LANE))
    if spot.can_raise:
        fraction, mix = SIZES[street][below(draw(key, SIZE_LANE), len(SIZES[0]))], unit(draw(key, MIX_LANE))
        all_in, last_word = commits(spot, fraction), street == RIVER and (spot.seat == BUTTON or spot.owed > 0)
        needed = VALUE
        if all_in and street < RIVER and share > 0.5:  # a favourite pushes at pot odds, and so denies free cards
            needed = spot.behind / (spot.pot + 2 * spot.behind)
        if when_called > needed:
            if mix < TRAPS and not last_word:
                return CALL, AS_TRAP + share
            return raise_pot(row, params, spot, fraction), FOR_VALUE + share
        if mix < bluff_rate(spot, street, share, when_called) and not (all_in and spot.owed):
            return raise_pot(row, params, spot, fraction), AS_BLUFF + share
    return CALL if share * realised(spot, street) * spot.pot >= spot.owed else FOLD, BY_EQUITY + share


class Strong(CompiledOpponent):
    """Narrows the other seat's range from its betting, and plays its equity against that range by position and odds."""

    name, chooser, plays = "strong", by_ranges, (Holdem, "holdem")

    def explain(self, score: float) -> str:
        return explanation(score, "the likely range")
