"""The hold'em opponents `call` and `equity`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ...core.parameters import Parameter
from ...games.holdem import rules
from ...games.holdem.game import Holdem
from ...games.holdem.ranking import EMPTY_TALLY, rank_of, with_cards
from ...games.holdem.rules import ALL_CARDS, CALL, CARDS, DEALT, FOLD, HOLE_CARDS
from ...games.holdem.sampling import shuffle
from ...kernels.jit import rule
from ...kernels.row import Row
from ..compiled import CompiledOpponent
from .betting import knows_hand, raise_by, read_spot

SAMPLES, RAISE_ABOVE = 0, 1


@rule
def always_call(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    return CALL, 0.0


@rule
def equity(row: Row, seat: int, samples: int, deck: Row, key: int) -> float:
    """The seat's share of the pot against a random hand, sampled from the cards that it has not seen."""
    hole, missing = CARDS + 2 * seat, ALL_CARDS - row[DEALT]
    if not knows_hand(row, seat):
        return 0.0
    unseen = rules.list_unseen(row, seat, deck, 0)
    known_tally, known_mask = with_cards(EMPTY_TALLY, 0, row, CARDS + HOLE_CARDS, CARDS + row[DEALT])
    own_tally, own_mask = with_cards(0, 0, row, hole, hole + 2)
    halves = 0
    for sample in range(samples):
        shuffle(deck, unseen, missing + 2, key, sample)
        tally, mask = with_cards(known_tally, known_mask, deck, 2, 2 + missing)
        their_tally, their_mask = with_cards(tally, mask, deck, 0, 2)
        mine, theirs = rank_of(tally + own_tally, mask + own_mask), rank_of(their_tally, their_mask)
        halves += (mine < theirs) + (mine <= theirs)
    return halves / (2 * samples)


@rule
def by_equity(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    spot = read_spot(row, params)
    share = equity(row, spot.seat, int(settings[SAMPLES]), scratch, key)
    if share > settings[RAISE_ABOVE] and spot.can_raise:
        return raise_by(row, params, spot, int(spot.pot * share)), share
    return CALL if share * spot.pot >= spot.owed else FOLD, share


class Call(CompiledOpponent):
    """Always checks or calls."""

    name, chooser, plays = "call", always_call, (Holdem, "holdem")


class Equity(CompiledOpponent):
    """Estimates its equity against a random hand. Raises that share of the pot when strong; else calls at pot odds."""

    name, chooser, plays = "equity", by_equity, (Holdem, "holdem")
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "samples": Parameter(int, 200, "Showdowns sampled for each decision.", 1, 10_000_000),
        "raise_above": Parameter(float, 0.65, "The equity above which it raises.", 0, 1),
    }

    def explain(self, score: float) -> str:
        return f"equity about {score:.0%}"
