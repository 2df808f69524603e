"""Showdowns on sampled boards."""

from typing import Any

from ...kernels.bits import u64
from ...kernels.jit import rule
from ...kernels.row import Row
from ...kernels.streams import below, draw
from .ranking import DECK_SIZE, EMPTY_TALLY, MASK, rank_of, with_cards

BOARD_SIZE = 5


@rule
def shuffle(deck: Row, size: int, count: int, key: int, trial: int) -> None:
    """Bring `count` random cards, at most eight, to the front of the first `size`: the first steps of a shuffle."""
    for index in range(count):
        other = u64(index + below(draw(key, trial * 8 + index), size - index))
        deck[u64(index)], deck[other] = deck[other], deck[u64(index)]


@rule
def sample_boards(hand: Row, other: Row, board: Row, trials: int, deck: Row, key: int) -> tuple[int, int]:
    """How often `hand` beats `other`, and ties with it, when the board is completed at random."""
    known_tally, known_mask = with_cards(EMPTY_TALLY, 0, board, 0, len(board))
    own_tally, own_mask = with_cards(known_tally, known_mask, hand, 0, 2)
    their_tally, their_mask = with_cards(known_tally, known_mask, other, 0, 2)
    size, missing, wins, ties = 0, BOARD_SIZE - len(board), 0, 0
    for card in range(DECK_SIZE):
        deck[u64(size)] = card
        size += (own_mask | their_mask) & MASK[card] == 0
    for trial in range(trials):
        shuffle(deck, size, missing, key, trial)
        tally, mask = with_cards(0, 0, deck, 0, missing)
        mine, theirs = rank_of(own_tally + tally, own_mask + mask), rank_of(their_tally + tally, their_mask + mask)
        wins, ties = wins + (mine < theirs), ties + (mine == theirs)
    return wins, ties


def sample_range(hand: Row, others: Any, board: Row, trials: int, shares: Row, deck: Row, key: int) -> tuple[int, int]:
    """Wins and ties against hands drawn from `others`. `shares` has a zero for each, and counts its trials."""
    for trial in range(trials):
        shares[u64(below(draw(key, len(others) + trial), len(others)))] += 1
    wins = ties = 0
    for at in range(len(others)):
        if shares[at]:
            won, tied = sample_boards(hand, others[at], board, shares[at], deck, draw(key, at))
            wins, ties = wins + won, ties + tied
    return wins, ties
