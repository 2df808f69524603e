"""What the other seat's betting in this hand says about its cards, and a hand's equity against those cards."""

from typing import NamedTuple

from ...games.holdem import rules
from ...games.holdem.ranking import EMPTY_TALLY, MASK, SUIT, TALLY, rank_of, with_cards
from ...games.holdem.rules import ACTIONS, ALL_CARDS, CARDS, DEALT, HOLE_CARDS, KEPT_ACTIONS, PREFLOP, STREET, TOTALS
from ...games.holdem.sampling import shuffle
from ...kernels.bits import popcount, u64
from ...kernels.jit import rule
from ...kernels.row import Row
from ...kernels.streams import below, draw, unit
from .preflop import HANDS

NARROWEST = 0.035  # no betting is taken to mean a smaller share of hands than this
LOOSE_ENTRIES = 0.2  # how often a seat holds any two cards, whatever it did before the flop
CONTINUING = 0.5  # the share of a range that is taken to call a raise
EIGHT = 1 << 6
PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS = (kind << 26 for kind in range(1, 8))
# The scratch row holds the deck, then a round of samples: each a strength, and two bits of half pots won.
SAMPLED, ROUND = 64, 64


class Range(NamedTuple):
    starting: float  # the share of starting hands, from the best down
    current: float  # the share of those, from the best on this board down
    bluffs: float  # the chance that the hand is instead any of the starting ones


@rule
def starting_share(row: Row, params: Row, other: int) -> float:
    """Larger and later raises before the flop mean fewer hands. A call means about twice the raiser's share."""
    stack = min(params[rules.STACKS], params[rules.STACKS + 1])
    high, raises, share, raiser = params[rules.BIG_BLIND], 0, 1.0, 1.0
    for index in range(min(row[ACTIONS + PREFLOP], KEPT_ACTIONS)):
        total = min(row[TOTALS + index], stack)
        raised = total > high
        if raised:
            raiser = min(0.85, 2.4 * (total / params[rules.BIG_BLIND]) ** -0.62)  # near the push-or-fold equilibrium
            raiser *= (0.8 if total == stack else 0.45) ** raises
            high, raises = total, raises + 1
        if index & 1 != other and raises:  # the button, seat 1, acts first
            share = min(share, raiser if raised else 0.9 * raiser + min(raiser, 0.2))
    return max(share, NARROWEST)


@rule
def read_range(row: Row, params: Row, other: int) -> Range:
    """After the flop each bet or call narrows the range by more the larger it is, and a check widens it again."""
    stack = min(params[rules.STACKS], params[rules.STACKS + 1])
    pot, share, bluffs = 0, 1.0, 0.0
    for street in range(min(row[STREET], rules.RIVER) + 1):
        high, size = params[rules.BIG_BLIND] if street == PREFLOP else 0, 0.0
        for index in range(min(row[ACTIONS + street], KEPT_ACTIONS)):
            total = min(row[TOTALS + street * KEPT_ACTIONS + index], stack - pot // 2)
            if total > high:
                size = (total - high) / (pot + 2 * high)
            if street > PREFLOP and index & 1 == other:
                if total > high:
                    share /= (1.5 + min(size, 6.0)) * (1.6 if high else 1)
                    odds = min(size, 1.0) / (1 + 2 * min(size, 1.0))  # the share of bluffs at which a call breaks even
                    bluffs = odds * (0.7 if high else 1.3) + 0.04 * (rules.RIVER - street)
                elif total:
                    share, bluffs = share / (1 + 0.7 * size), 0.1
                else:
                    share, bluffs = min(1.0, 1.3 * share), 0.3
            high = max(high, total)
        pot += 2 * high
    return Range(starting_share(row, params, other), max(share, NARROWEST), bluffs)


@rule
def paired(mask: int) -> int:
    """The ranks that appear more than once."""
    clubs, diamonds, hearts, spades = mask & SUIT, mask >> 13 & SUIT, mask >> 26 & SUIT, mask >> 39
    return clubs & diamonds | hearts & spades | (clubs | diamonds) & (hearts | spades)


@rule
def strength(mask: int, board: int) -> int:
    """Orders five to seven cards roughly as a bettor would: by the hand made, a good draw counting as middle pair."""
    clubs, diamonds, hearts, spades = mask & SUIT, mask >> 13 & SUIT, mask >> 26 & SUIT, mask >> 39
    ranks, pairs = clubs | diamonds | hearts | spades, paired(mask)
    trips = clubs & diamonds & (hearts | spades) | hearts & spades & (clubs | diamonds)
    longest = max(
        popcount(clubs) << 13 | clubs,
        popcount(diamonds) << 13 | diamonds,
        popcount(hearts) << 13 | hearts,
        popcount(spades) << 13 | spades,
    )
    ladder = ranks << 1 | ranks >> 12  # an ace is also low
    fours = ladder & ladder >> 1 & ladder >> 2 & ladder >> 3
    if clubs & diamonds & hearts & spades:
        return QUADS | ranks
    if trips and popcount(pairs) > 1:
        return FULL_HOUSE | trips << 13 | pairs
    if longest >> 13 >= 5:
        return FLUSH | longest & SUIT
    if fours & ladder >> 4:
        return STRAIGHT | fours & ladder >> 4
    if trips:
        return TRIPS | trips << 13 | ranks
    if popcount(board) < 5 and (longest >> 13 == 4 or fours) and pairs == paired(board):
        pairs |= EIGHT
    return min(popcount(pairs), 2) * PAIR | pairs << 13 | ranks


@rule
def sample_round(row: Row, seat: int, starting: float, unseen: int, scratch: Row, key: int) -> None:
    """Play out ROUND showdowns against the best `starting` share of hands."""
    missing = ALL_CARDS - row[DEALT]
    board_tally, board = with_cards(EMPTY_TALLY, 0, row, CARDS + HOLE_CARDS, CARDS + row[DEALT])
    own_tally, own_mask = with_cards(0, 0, row, CARDS + 2 * seat, CARDS + 2 * seat + 2)
    count = trial = 0
    while count < ROUND:
        trial += 1
        share = 1.0 if unit(draw(key, -2 * trial)) < LOOSE_ENTRIES else starting
        at = below(draw(key, 1 - 2 * trial), int(share * len(HANDS)))
        one, other = u64(HANDS[u64(at), 0]), u64(HANDS[u64(at), 1])
        their_tally, their_mask = TALLY[one] + TALLY[other], MASK[one] + MASK[other]
        if their_mask & (own_mask | board):
            continue
        shuffle(scratch, unseen, missing, key, trial)
        tally, mask = with_cards(board_tally, board, scratch, 0, missing)
        if their_mask & mask:
            continue
        mine, theirs = rank_of(tally + own_tally, mask + own_mask), rank_of(tally + their_tally, mask + their_mask)
        order = strength(board + their_mask, board) if board else len(HANDS) - at
        scratch[u64(SAMPLED + count)] = order << 2 | (mine < theirs) + (mine <= theirs)
        count += 1


@rule
def within(place: float, share: float) -> float:
    """A soft cut: near 1 for a place well inside the best `share` of hands, and near 0 well outside it."""
    ratio = place * place / (share * share)
    return 1 / (1 + ratio * ratio)


@rule
def equities(row: Row, seat: int, held: Range, rounds: int, scratch: Row, key: int) -> tuple[float, float]:
    """The seat's equity against a range, and against the part of it that would call a raise."""
    unseen = rules.list_unseen(row, seat, scratch, 0)
    plain = likely = likely_weight = calling = calling_weight = 0.0
    for number in range(rounds):
        sample_round(row, seat, held.starting, unseen, scratch, draw(key, number))
        for at in range(SAMPLED, SAMPLED + ROUND):
            sample, stronger = scratch[u64(at)], 0
            for other in range(SAMPLED, SAMPLED + ROUND):
                stronger += scratch[u64(other)] > sample | 3
            place, won = (stronger + 0.5) / ROUND, (sample & 3) / 2
            weight = within(place, held.current) if held.current < 1 else 1.0
            plain, likely, likely_weight = plain + won, likely + weight * won, likely_weight + weight
            weight = within(place, CONTINUING * held.current)
            calling, calling_weight = calling + weight * won, calling_weight + weight
    return held.bluffs * plain / (rounds * ROUND) + (1 - held.bluffs) * likely / likely_weight, calling / calling_weight
