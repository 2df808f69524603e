"""Exact showdown counts over every board, without visiting every board.

Suits matter only for flushes. So boards are first counted by their ranks alone, as if there were no flushes, and then
corrected suit by suit where that suit makes one: a board cannot give flushes in two. Before the flop, that is tens of
thousands of cases in place of 1.7 million.
"""

import itertools
import math
from typing import Any

import numpy as np

from ...kernels.bits import popcount, u64
from ...kernels.jit import rule
from ...kernels.row import Row
from .ranking import DECK_SIZE, FLUSH, SUIT, TALLY, rank_of, with_cards
from .rules import HOLE_CARDS
from .sampling import BOARD_SIZE

WIN, TIE = 1 << 32, 1  # one word counts both
RANK_PAIRS, SUIT_PATTERNS = 13 * 14 // 2, 1 << 6
MATCHUPS = RANK_PAIRS * RANK_PAIRS * SUIT_PATTERNS


def _rank_sets(choose: Any) -> tuple[Any, Any, Any]:
    """Sets of up to five ranks, by size: where each size starts, the ranks padded with -1, and their tallies."""
    sizes = [[(*ranks, *[-1] * (BOARD_SIZE - size)) for ranks in choose(range(13), size)] for size in range(6)]
    ranks = np.array([*itertools.chain(*sizes)])
    return np.cumsum([0, *map(len, sizes)]), ranks, (np.asarray(TALLY)[4 * ranks] * (ranks >= 0)).sum(axis=1)


# Cards of any suits, whose ranks may repeat. ORDERS is the number of orders in which equal ranks can be drawn.
ANY_START, _ranks, ANY_TALLY = _rank_sets(itertools.combinations_with_replacement)
ANY_RANKS = _ranks.astype(np.int8)
ORDERS = np.array([math.factorial(n) for n in range(6)])[(_ranks[:, :, None] == np.arange(13)).sum(axis=1)].prod(axis=1)
# Cards of one suit.
SUITED_START, _ranks, SUITED_TALLY = _rank_sets(itertools.combinations)
SUITED_BITS = (1 << _ranks + 1 >> 1).sum(axis=1)


@rule
def outcome(mine: int, theirs: int) -> int:
    return WIN * (mine < theirs) + TIE * (mine == theirs)


@rule
def unseen_ranks(seen: int, suit: int) -> int:
    """A suit's unseen cards, with four bits for each rank, so that suits add up."""
    counts = 0
    for rank in range(13):
        counts += (~seen >> 13 * suit + rank & 1) << 4 * rank
    return counts


@rule
def count_ranks(own: int, their: int, left: int, size: int, own_flush: int, their_flush: int) -> tuple[int, int]:
    """The outcomes of adding `size` of the cards `left` to two tallies: ignoring flushes, and with these flush ranks.

    The tallies do not start from EMPTY_TALLY, so `rank_of` never finds a flush in them.
    """
    plain = flushed = 0
    for at in range(ANY_START[size], ANY_START[size + 1]):
        ways, rest = 1, left
        for index in range(size):
            shift = 4 * ANY_RANKS[u64(at), u64(index)]
            ways, rest = ways * (rest >> shift & 15), rest - (1 << shift)
        if ways:
            ways, tally = ways // ORDERS[u64(at)], ANY_TALLY[u64(at)]
            mine, theirs = rank_of(own + tally, 0), rank_of(their + tally, 0)
            plain += ways * outcome(mine, theirs)
            flushed += ways * outcome(own_flush or mine, their_flush or theirs)
    return plain, flushed


@rule
def count_boards(hand: Row, other: Row, board: Row) -> tuple[int, int, int]:
    """Of all ways to complete the board: how many `hand` wins against `other`, how many it ties, and their number."""
    tally, mask = with_cards(0, 0, board, 0, len(board))
    own, own_mask = with_cards(tally, mask, hand, 0, 2)
    their, their_mask = with_cards(tally, mask, other, 0, 2)
    missing, seen, left, boards = BOARD_SIZE - len(board), own_mask | their_mask, 0, 1
    for index in range(missing):
        boards = boards * (DECK_SIZE - popcount(seen) - index) // (index + 1)
    for suit in range(4):
        left += unseen_ranks(seen, suit)
    total = count_ranks(own, their, left, missing, 0, 0)[0]
    for suit in range(4):
        own_bits, their_bits = own_mask >> 13 * suit & SUIT, their_mask >> 13 * suit & SUIT
        offsuit = left - unseen_ranks(seen, suit)
        for size in range(max(0, 5 - max(popcount(own_bits), popcount(their_bits))), missing + 1):
            for at in range(SUITED_START[size], SUITED_START[size + 1]):
                bits, tally = SUITED_BITS[u64(at)], SUITED_TALLY[u64(at)]
                if bits & (own_bits | their_bits) == 0:
                    own_flush, their_flush = int(FLUSH[u64(own_bits | bits)]), int(FLUSH[u64(their_bits | bits)])
                    plain, flushed = count_ranks(
                        own + tally, their + tally, offsuit, missing - size, own_flush, their_flush
                    )
                    total += flushed - plain
    return total // WIN, total % WIN, boards


def count_range(hand: Row, others: Any, board: Row) -> tuple[int, int]:
    wins = ties = 0
    for at in range(len(others)):
        won, tied, _ = count_boards(hand, others[at], board)
        wins, ties = wins + won, ties + tied
    return wins, ties


@rule
def share_of_pot(hand: Row, other: Row, board: Row) -> float:
    wins, ties, boards = count_boards(hand, other, board)
    return (wins + ties / 2) / boards


@rule
def rank_pair(hand: Row) -> int:
    high, low = max(hand[0], hand[1]) >> 2, min(hand[0], hand[1]) >> 2
    return high * (high + 1) // 2 + low


@rule
def matchup(hand: Row, other: Row) -> int:
    """A number under MATCHUPS, from the hands' ranks and from which of their cards share a suit."""
    cards = max(hand[0], hand[1]), min(hand[0], hand[1]), max(other[0], other[1]), min(other[0], other[1])
    number = rank_pair(hand) * RANK_PAIRS + rank_pair(other)
    for first in range(HOLE_CARDS):
        for second in range(first):
            number = 2 * number + (cards[first] & 3 == cards[second] & 3)
    return number


def count_deals(deals: Any, shown: Row, preflop: Any, out: Any) -> None:
    """Seat 0's equity in each deal. `preflop` remembers each matchup's, and is zero until then: no hand draws dead."""
    for at in range(len(deals)):
        hand, other, board = deals[at, :2], deals[at, 2:HOLE_CARDS], deals[at, HOLE_CARDS : HOLE_CARDS + shown[at]]
        if shown[at]:
            out[at] = share_of_pot(hand, other, board)
            continue
        swapped = rank_pair(hand) < rank_pair(other)
        if swapped:
            hand, other = other, hand
        number = matchup(hand, other)
        if preflop[number] == 0:
            preflop[number] = share_of_pot(hand, other, board)
        out[at] = 1 - preflop[number] if swapped else preflop[number]
