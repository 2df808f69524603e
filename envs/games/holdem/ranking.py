"""Ranks seven cards with four table look-ups. The tables extend treys' five-card ranks.

A card is `rank * 4 + suit`, with ranks from deuce to ace and suits in the order clubs, diamonds, hearts, spades. A hand
is two words, each the sum of its cards' words: a *tally* of its ranks and suits, and a *mask* of its cards.
"""

import math
from typing import Any

import numpy as np
from treys import Card
from treys.lookup import LookupTable

from ...kernels.bits import lowest, u64
from ...kernels.jit import rule
from ...kernels.row import Row

DECK_SIZE = 52
NAMES = [rank + suit for rank in Card.STR_RANKS for suit in "cdhs"]
WORST = int(LookupTable.MAX_HIGH_CARD)  # 1 is a royal flush

# A tally counts the seven low ranks and the six high ranks in base 5, and each suit in four bits. Suit counts start at
# 3, so a fifth card sets the count's top bit.
LOW_RANKS, HIGH_SHIFT, SUIT_SHIFT = 7, 17, 32
LOW_FIELD, HIGH_FIELD = (1 << HIGH_SHIFT) - 1, (1 << SUIT_SHIFT - HIGH_SHIFT) - 1
EMPTY_TALLY, FLUSH_BITS = 0x3333 << SUIT_SHIFT, 0x8888 << SUIT_SHIFT
_RANK_TALLY = np.array([5**rank if rank < LOW_RANKS else 5 ** (rank - LOW_RANKS) << HIGH_SHIFT for rank in range(13)])
TALLY: Row = np.array([_RANK_TALLY[card // 4] + (1 << SUIT_SHIFT + 4 * (card % 4)) for card in range(DECK_SIZE)])
MASK: Row = np.array([1 << 13 * (card % 4) + card // 4 for card in range(DECK_SIZE)])
SUIT = (1 << 13) - 1  # one suit's bits of a mask


def _extend(hands: Any, ranks: Any, cards: Any, has_room: Any) -> tuple[Any, Any]:
    """Every hand with one card more, ranked as the best of the hands inside it."""
    larger, inherited = (hands[:, None] + cards)[has_room], np.broadcast_to(ranks[:, None], has_room.shape)[has_room]
    ordered = np.sort(larger << 13 | inherited)
    first = np.diff(ordered >> 13, prepend=-1) != 0
    return ordered[first] >> 13, ordered[first] & 0x1FFF


def _five_card_hands(lookup: dict[int, int]) -> tuple[Any, Any]:
    """treys keys a hand by the product of its ranks' primes. Return each hand's count of every rank, and its rank."""
    products, primes = np.array(list(lookup))[:, None], np.array(Card.PRIMES)
    return sum(products % primes**power == 0 for power in range(1, 5)), np.array(list(lookup.values()))


def _flush_table(lookup: dict[int, int]) -> Any:
    counts, ranks = _five_card_hands(lookup)
    cards, table = 1 << np.arange(13), np.zeros(1 << 13, np.uint16)
    hands = counts @ cards
    for _ in range(5, 8):
        table[hands] = ranks
        hands, ranks = _extend(hands, ranks, cards, hands[:, None] & cards == 0)
    return table


def _unsuited_tables(lookup: dict[int, int]) -> tuple[Any, Any, Any]:
    """A perfect hash: seven ranks sit at `high_start[high] + low_index[low]` in the table of ranks."""
    counts, ranks = _five_card_hands(lookup)
    hands = counts @ _RANK_TALLY
    for _ in range(2):
        fields = np.where(np.arange(13) < LOW_RANKS, hands[:, None] & LOW_FIELD, hands[:, None] & ~LOW_FIELD)
        hands, ranks = _extend(hands, ranks, _RANK_TALLY, fields // _RANK_TALLY % 5 < 4)
    highs, starts, block = np.unique(hands >> HIGH_SHIFT, return_index=True, return_inverse=True)
    high_start, low_index = np.zeros(5 ** (13 - LOW_RANKS), np.uint16), np.zeros(5**LOW_RANKS, np.uint16)
    high_start[highs] = starts
    low_index[hands & LOW_FIELD] = np.arange(len(hands)) - starts[block]  # the same in every block that holds it
    assert len(hands) == math.comb(19, 7) - 13 * math.comb(14, 2)  # all multisets but those with five of a rank
    return high_start, low_index, ranks.astype(np.uint16)


_treys = LookupTable()
FLUSH: Row = _flush_table(_treys.flush_lookup)
HIGH_START, LOW_INDEX, UNSUITED = _unsuited_tables(_treys.unsuited_lookup)


@rule
def rank_of(tally: int, mask: int) -> int:
    """The rank of the best five of seven cards; lower is better. Seven cards with a flush hold no better pattern."""
    if tally & FLUSH_BITS:
        suit = (lowest(tally & FLUSH_BITS) - SUIT_SHIFT) >> 2
        return int(FLUSH[u64(mask >> 13 * suit & SUIT)])
    return int(
        UNSUITED[u64(HIGH_START[u64(tally >> HIGH_SHIFT & HIGH_FIELD)]) + u64(LOW_INDEX[u64(tally & LOW_FIELD)])]
    )


@rule
def with_cards(tally: int, mask: int, cards: Row, start: int, stop: int) -> tuple[int, int]:
    for index in range(start, stop):
        card = u64(cards[index])
        tally, mask = tally + TALLY[card], mask + MASK[card]
    return tally, mask
