"""What the hold'em players share: reading the stakes, sizing a raise, and saying why."""

from typing import NamedTuple

from ...games.holdem import rules
from ...games.holdem.rules import BETS, BIG_BLIND, CALL, CARDS, FOLD, MAX_RAISE, MIN_RAISE, SPENT, STACKS
from ...kernels.jit import rule
from ...kernels.row import PLAYER, Row

COMMITTED = 0.4  # a raise that would put in this share of the effective stack is made all-in


class Spot(NamedTuple):
    """The stakes for the seat to act, without the chips that either seat cannot match."""

    seat: int
    owed: int
    pot: int  # after calling
    behind: int  # the most that can be won or lost on top of a call
    blinds: float  # what each seat has put in after calling, in big blinds
    can_raise: bool


@rule
def read_spot(row: Row, params: Row) -> Spot:
    seat = row[PLAYER]
    owed = rules.to_call(row, params, seat)
    matched = row[SPENT + seat] + owed
    behind = max(0, min(params[STACKS], params[STACKS + 1]) - matched)
    return Spot(seat, owed, 2 * matched, behind, matched / params[BIG_BLIND], row[MIN_RAISE] <= row[MAX_RAISE])


@rule
def knows_hand(row: Row, seat: int) -> bool:
    return max(row[CARDS + 2 * seat], row[CARDS + 2 * seat + 1]) != rules.UNKNOWN


@rule
def check_or_fold(spot: Spot) -> int:
    return FOLD if spot.owed else CALL


@rule
def raise_by(row: Row, params: Row, spot: Spot, chips: int) -> int:
    """The legal raise that comes nearest to adding `chips` to a call."""
    target = row[BETS + spot.seat] + spot.owed + chips
    return params[rules.MENU_SIZE] + max(row[MIN_RAISE], min(target, row[MAX_RAISE]))


@rule
def commits(spot: Spot, fraction: float) -> bool:
    return (0.5 + fraction) * spot.pot >= COMMITTED * (spot.pot / 2 + spot.behind)


@rule
def raise_pot(row: Row, params: Row, spot: Spot, fraction: float) -> int:
    """Raise by a fraction of the pot, or by the whole effective stack if too little of it would be left."""
    return raise_by(row, params, spot, spot.behind if commits(spot, fraction) else int(fraction * spot.pot + 0.5))


# A chooser explains itself with one number: one of these, plus a share from 0 to 1.
BY_STANDING, BY_EQUITY, FOR_VALUE, AS_BLUFF, AS_TRAP, BLIND = range(0, 12, 2)
_WORDS = (
    "a starting hand in the top {share:.0%}",
    "equity about {share:.0%} against {other}",
    "for value, with equity about {share:.0%} against {other}",
    "a bluff, with equity about {share:.0%} against {other}",
    "a trap, with equity about {share:.0%} against {other}",
    "its own cards are unknown",
)


def explanation(score: float, other: str) -> str:
    reason, share = divmod(score, 2)
    return _WORDS[int(reason)].format(share=max(share, 0.01), other=other)
