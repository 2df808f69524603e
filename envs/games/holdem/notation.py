"""Reads cards and ranges as poker players write them."""

import itertools
import re
from collections.abc import Collection, Mapping
from typing import Any

from ...core.errors import SpecError, shown

RANKS, SUITS = "23456789tjqka", "cdhs"
ALL_HANDS = list(itertools.combinations(range(len(RANKS) * len(SUITS)), 2))

_SYMBOLS = str.maketrans("♣♦♥♠", SUITS)
_CARD = re.compile(f"([{RANKS}])([{SUITS}])")
_CLASS = f"([{RANKS}])([{RANKS}])([so]?)"
_TERM = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?")


def _plain(text: str) -> str:
    return text.lower().replace("10", "t").translate(_SYMBOLS)


def _items(given: Any) -> list[Any]:
    """The parts of a list, or of text with commas. Anything else is its own only part."""
    if isinstance(given, str):
        return given.split(",")
    return list(given) if isinstance(given, Collection) and not isinstance(given, Mapping) else [given]


def _cards(given: Any) -> list[int] | None:
    items = _items(given)
    if not all(isinstance(item, str) for item in items):
        return None
    words = _plain(" ".join(items)).split()
    if any(_CARD.sub("", word) for word in words):
        return None
    return [4 * RANKS.index(rank) + SUITS.index(suit) for rank, suit in _CARD.findall("".join(words))]


def require_distinct(cards: list[int]) -> None:
    for at, card in enumerate(cards):
        if card in cards[:at]:
            raise SpecError(f"The card {RANKS[card // 4].upper()}{SUITS[card % 4]} appears twice.")


def read_cards(name: str, given: Any, counts: tuple[int, ...]) -> list[int]:
    """Card ids from "AsAh", "As Ah" or ["As", "Ah"]. There must be one of `counts` of them."""
    cards = _cards(given)
    if cards is None:
        raise SpecError(f"{name} must be cards such as 'As Td', each a rank and one of {SUITS}, not {shown(given)}.")
    if len(cards) not in counts:
        raise SpecError(f"{name} must have {' or '.join(map(str, counts))} cards, not {len(cards)}: {shown(given)}.")
    require_distinct(cards)
    return cards


def _rank_pairs(term: re.Match[str]) -> list[tuple[int, int]]:
    """The (high, low) ranks that a term spans, or none if it makes no sense."""
    low, high = sorted(map(RANKS.index, term.group(1, 2)))
    if high == low and term[3]:
        return []
    if term[4]:
        end = (len(RANKS) - 1, len(RANKS) - 1) if high == low else (high, high - 1)
    elif term[5]:
        ranks = [*map(RANKS.index, term.group(5, 6))]
        end = max(ranks), min(ranks)
        if term[7] != term[3] or (high == low) != (end[0] == end[1]):
            return []
    else:
        end = high, low
    lows = range(min(low, end[1]), max(low, end[1]) + 1)
    if end[0] - end[1] == high - low:
        return [(rank + high - low, rank) for rank in lows]
    return [(high, rank) for rank in lows] if end[0] == high else []


def _term_hands(word: str) -> list[tuple[int, ...]]:
    if _cards(word):
        return [tuple(sorted(read_cards("A hand in a range", word, (2,))))]
    term = _TERM.fullmatch(_plain(word))
    if term is None or not (ranks := _rank_pairs(term)):
        raise SpecError(f"{shown(word)} is not a hand such as 'AsKd', or a range such as 'QQ+,AKs,AQo,A5s-A2s'.")
    return [
        (4 * low + one, 4 * high + other)
        for high, low in ranks
        for one, other in itertools.product(range(4), repeat=2)
        if (low, one) < (high, other) and term[3] != ("o" if one == other else "s")
    ]


def read_range(given: Any) -> list[tuple[int, ...]]:
    """The distinct hands, in ascending order, of "random", one hand, a list of hands, or notation such as "QQ+,AKs"."""
    if isinstance(given, str) and given == "random":
        return [*ALL_HANDS]
    hands: set[tuple[int, ...]] = set()
    for item in [given] if len(_cards(given) or ()) == 2 else _items(given):
        if isinstance(item, str) and len(_cards(item) or ()) != 2:
            hands.update(*map(_term_hands, item.split()))
        else:
            hands.add(tuple(sorted(read_cards("The opponent's hand", item, (2,)))))
    if not hands:
        raise SpecError(f"The range {shown(given)} is empty. For any hand, write 'random'.")
    return sorted(hands)
