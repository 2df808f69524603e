"""A hold'em hand as the poker formats tell it, to and from a match."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...envs import IllegalAction, SpecError, Unsupported, load_game
from ...envs.core.errors import shown
from ...envs.core.spec import Spec
from ...envs.games.holdem.game import CARD_NAMES
from ...envs.games.holdem.notation import read_cards, require_distinct
from ...envs.games.holdem.rules import HOLE_CARDS, UNKNOWN
from ..matches.draft import Draft
from ..matches.reader import Reader
from ..matches.records import Record
from .entry import Source, checked_steps, replayed

BOARD_SIZES = (0, 3, 4, 5)  # by street
_CARDS = {name: card for card, name in enumerate(CARD_NAMES)}


class Bet(NamedTuple):
    street: int
    seat: int | None  # None for whoever is to act
    move: str
    amount: int | None = None  # a total for the street


@dataclasses.dataclass
class Hand:
    stacks: list[int]
    blinds: list[int]  # small, big
    names: list[str]
    holes: list[list[int]] = dataclasses.field(default_factory=lambda: [[UNKNOWN] * 2, [UNKNOWN] * 2])
    board: list[int] = dataclasses.field(default_factory=list)
    bets: list[Bet] = dataclasses.field(default_factory=list)
    mucker: int | None = None  # the seat that gave up at the showdown
    showdown: bool = False  # whether it ended with hands shown or mucked

    @property
    def cards(self) -> list[int]:
        return [*self.holes[0], *self.holes[1], *self.board]

    def game(self, **more: Any) -> str:
        small, big = self.blinds
        return str(Spec("holdem", {"stack": self.stacks, "small_blind": small, "big_blind": big, **more}))


def cards_in(text: str, *counts: int) -> list[int]:
    """A card of which only the rank or the suit is known counts as unknown."""
    pairs = [text[at : at + 2] for at in range(0, min(len(text), 20), 2)]
    cards = [UNKNOWN if "?" in pair else _CARDS.get(pair, -1) for pair in pairs]
    return cards if -1 not in cards and len(cards) in counts else read_cards("A deal", text, counts)


def card_text(cards: list[int]) -> str:
    return "".join(CARD_NAMES[card] for card in cards)


def _deal(state: Any, cards: Iterator[int]) -> None:
    while state.is_chance_node():
        if (card := next(cards, None)) is None:
            raise SpecError(f"The cards of the {state.view(None)['street']} are missing.")
        state.apply_action(card)


def _bet(state: Any, bet: Bet) -> None:
    view = state.view(None)
    if state.is_terminal() or view["street"] == "showdown":
        raise IllegalAction("The betting is over.")
    if len(view["history"]) - 1 != bet.street:
        raise IllegalAction(f"By the rules the hand is on the {view['street']}.")
    state.apply_move(bet.move, bet.amount, seat=bet.seat)


def play(hand: Hand, source: Source) -> Draft:
    """The hand by our rules. Two unknown hands stop before their showdown, which the rules cannot decide."""
    if UNKNOWN in hand.board:
        raise Unsupported("A card of the board is unknown.")
    require_distinct([card for card in hand.cards if card != UNKNOWN])
    special = UNKNOWN in hand.cards or hand.mucker is not None  # any other hand is a match of the ordinary game
    game, cards = load_game(hand.game(imported=special)), iter(hand.cards)
    state = game.new_initial_state()
    _deal(state, cards)
    for number, bet in enumerate(hand.bets, 1):
        try:
            _bet(state, bet)
        except IllegalAction as error:
            unit = f" Amounts are in chips of 1/{source.scale}." * (source.scale > 1 and bet.amount is not None)
            raise IllegalAction(f"Decision {number} ({bet.move}): {error}{unit}") from error
        _deal(state, cards)
    if (extra := next(cards, None)) is not None:
        raise SpecError(f"The board has {shown(CARD_NAMES[extra])}, which the betting does not reach.")
    if not state.is_terminal() and state.view(None)["street"] == "showdown":
        undecided = hand.mucker is None and all(UNKNOWN in hole for hole in hand.holes)
        while not (undecided or state.is_terminal()):
            state.apply_move("muck" if state.current_player() == hand.mucker else "show")
    return replayed(game, hand.names, state.history(), source)


def hand_of(reader: Reader, record: Record) -> Hand:
    game: Any = reader.game(record)
    blinds = [game.parameters["small_blind"], game.parameters["big_blind"]]
    hand, cards = Hand(game.stacks, blinds, [seat.name for seat in record.setup.seats]), [*record.birth.start.chance]
    for step in checked_steps(reader, record):
        if step.move == "muck":
            hand.mucker = step.seat
        elif step.move != "show":
            hand.bets.append(Bet(BOARD_SIZES.index(len(cards) - HOLE_CARDS), step.seat, step.move, step.amount))
        cards += step.after.chance
    hand.holes, hand.board = [cards[:2], cards[2:HOLE_CARDS]], cards[HOLE_CARDS:]
    hand.showdown = record.head.standing.reason in ("showdown", "muck") and not record.head.latest.actors
    return hand
