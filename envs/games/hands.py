"""The cards of Kuhn and Leduc poker, in two words.

*Hands* has a field for each slot: a seat, or after the seats the public card. A *deck* is a bit set of the cards that
are left. Where two cards share an id, the second copy is SPARE bits higher, and is the first to leave.
"""

from ..kernels.bits import lowest, popcount, u64
from ..kernels.jit import rule
from ..kernels.row import CHANCE, Row, turn
from ..kernels.streams import below, draw

MAX_PLAYERS = 10
NO_CARD = -1
FIELD = 5  # bits, which hold a card plus one
SPARE = 32


def rank_names(count: int) -> str:
    """The ranks of a deck, lowest first. The king is the highest."""
    return "3456789TJQK"[-count:]


@rule
def held(hands: int, slot: int) -> int:
    return (hands >> FIELD * slot & (1 << FIELD) - 1) - 1


@rule
def holding(slot: int, card: int) -> int:
    """Hands with nothing but this card."""
    return card + 1 << FIELD * slot


@rule
def without(deck: int, card: int) -> int:
    return deck ^ (deck & 1 << SPARE + card or 1 << card)


@rule
def offer(row: Row, first: int, deck: int) -> None:
    """Give the turn to chance, and list the deck's cards from cell `first`."""
    cards, count = deck & (1 << SPARE) - 1, 0
    while cards:
        row[u64(first + count)] = lowest(cards)
        cards, count = cards & cards - 1, count + 1
    turn(row, CHANCE, first, count)


@rule
def nth_card(deck: int, index: int) -> int:
    for _ in range(index):
        deck &= deck - 1
    return lowest(deck) % SPARE


@rule
def redrawn(hands: int, deck: int, hidden: int, seat: int, key: int) -> tuple[int, int]:
    """The hands and the deck, once the cards in a bit set of slots have gone back and been dealt again."""
    slots = hidden
    while slots:
        slot, slots = lowest(slots), slots & slots - 1
        card = held(hands, slot)
        hands, deck = hands - holding(slot, card), deck | 1 << card + SPARE * (deck >> card & 1)
    while hidden:
        slot, hidden, count = lowest(hidden), hidden & hidden - 1, popcount(deck)
        lower = popcount(deck & (1 << held(hands, seat) + 1) - 1)  # counting starts above the seat's own card
        card = nth_card(deck, (lower + below(key, count)) % count)
        hands, deck, key = hands + holding(slot, card), without(deck, card), draw(key, slot)
    return hands, deck
