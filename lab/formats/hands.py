"""A hold'em hand as the poker formats tell it, to and from a match."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...envs import IllegalAction, SpecError, Unsupported, load_game
from ...envs.core.errors import shown
from ...envs.core.spec import Spec
from ...envs.games.holdem.game import CARD_NAMES
from ...envs.games.holdem.notation import read_cards, require_distinct
from ...envs.games.holdem.rules import HOLE_CARDS, RIVER, UNKNOWN
from ..matches.draft import Draft
from ..matches.reader import Reader
from ..matches.records import Outcome, Record
from .entry import Source, checked_steps, is_from, replayed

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
    ante: int = 0
    holes: list[list[int]] = dataclasses.field(default_factory=lambda: [[UNKNOWN] * 2, [UNKNOWN] * 2])
    board: list[int] = dataclasses.field(default_factory=list)
    bets: list[Bet] = dataclasses.field(default_factory=list)
    mucker: int | None = None  # the seat that gave up at the showdown
    shown: set[int] = dataclasses.field(default_factory=set)  # the seats that turned their cards over
    showdown: bool = False  # whether it ended with hands shown or mucked

    @property
    def cards(self) -> list[int]:
        return [*self.holes[0], *self.holes[1], *self.board]

    def game(self, **more: Any) -> str:
        small, big = self.blinds
        more |= {"ante": self.ante} if self.ante else {}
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


def _conceded(state: Any, reason: str, loser: int) -> Outcome:
    stake = float(state.view(None)["pot"] // 2)
    return Outcome(reason, [stake, -stake] if loser else [-stake, stake])


def _bet(state: Any, bet: Bet, is_last: bool) -> Outcome | None:
    """A fold with no bet to face is no move of ours, and becomes the hand's outcome."""
    view = state.view(None)
    if state.is_terminal() or view["street"] == "showdown":
        raise IllegalAction("The betting is over.")
    if len(view["history"]) - 1 != bet.street:
        raise IllegalAction(f"By the rules the hand is on the {view['street']}.")
    seat, amount = view["to_act"], bet.amount
    if is_last and bet.move == "fold" and bet.seat in (None, seat) and not view["to_call"]:
        return _conceded(state, "fold", seat)
    if amount and view["stacks"][1 - seat] and amount >= view["stacks"][1 - seat] + view["bets"][1 - seat]:
        amount = max(amount, state.legal_moves()[-1][1] or 0)  # any raise that covers the other seat plays the same
    state.apply_move(bet.move, amount, seat=bet.seat)
    return None


def _show_down(state: Any, hand: Hand) -> Outcome | None:
    """Our rules ask seat 0 first, so they stop short where that would show cards that stayed hidden."""
    ends_on_river = bool(hand.bets) and hand.bets[-1].street == RIVER  # an earlier all-in turns both hands over
    if hand.mucker == 1 and 0 not in hand.shown and ends_on_river:
        return _conceded(state, "muck", 1)
    undecided = hand.mucker is None and all(UNKNOWN in hole for hole in hand.holes)
    while not (undecided or state.is_terminal()):
        state.apply_move("muck" if state.current_player() == hand.mucker else "show")
    return None


def play(hand: Hand, source: Source) -> tuple[Draft, Outcome | None]:
    """The hand by our rules, and its outcome if a seat gave up where they have no move for that.

    Two unknown hands stop before their showdown, which the rules cannot decide.
    """
    if UNKNOWN in hand.board:
        raise Unsupported("A card of the board is unknown.")
    require_distinct([card for card in hand.cards if card != UNKNOWN])
    special = UNKNOWN in hand.cards or hand.mucker is not None  # any other hand is a match of the ordinary game
    game, cards = load_game(hand.game(imported=special)), iter(hand.cards)
    state, outcome = game.new_initial_state(), None
    _deal(state, cards)
    for number, bet in enumerate(hand.bets, 1):
        try:
            outcome = _bet(state, bet, number == len(hand.bets))
        except IllegalAction as error:
            unit = f" Amounts are in chips of 1/{source.scale}." * (source.scale > 1 and bet.amount is not None)
            raise IllegalAction(f"Decision {number} ({bet.move}): {error}{unit}") from error
        _deal(state, cards)
    if (extra := next(cards, None)) is not None:
        raise SpecError(f"The board has {shown(CARD_NAMES[extra])}, which the betting does not reach.")
    if not state.is_terminal() and state.view(None)["street"] == "showdown":
        outcome = _show_down(state, hand)
    return replayed(game, hand.names, state.history(), source), outcome


def seated(game: Any, names: list[str]) -> Hand:
    """A hand of this game, before the deal."""
    values = game.parameters
    return Hand(game.stacks, [values["small_blind"], values["big_blind"]], names, values["ante"])


def concession(record: Record) -> str | None:
    """The reason of the outcome that `play` gave the match, if it gave one."""
    outcome, is_read = record.head.standing.outcome, is_from(record, "phh") or is_from(record, "acpc")
    return outcome.reason if is_read and outcome and outcome.reason in ("fold", "muck") else None


def hand_of(reader: Reader, record: Record) -> Hand:
    hand, cards = seated(reader.game(record), [seat.name for seat in record.setup.seats]), [*record.birth.start.chance]
    for step in checked_steps(reader, record):
        if step.move == "muck":
            hand.mucker = step.seat
        elif step.move == "show":
            hand.shown.add(step.seat)
        else:
            hand.bets.append(Bet(BOARD_SIZES.index(len(cards) - HOLE_CARDS), step.seat, step.move, step.amount))
        cards += step.after.chance
    hand.holes, hand.board = [cards[:2], cards[2:HOLE_CARDS]], cards[HOLE_CARDS:]
    hand.showdown = record.head.standing.reason in ("showdown", "muck") and not record.head.latest.actors
    if concession(record) == "fold":
        hand.bets.append(Bet(BOARD_SIZES.index(len(hand.board)), record.head.latest.actors[0], "fold"))
    elif concession(record) == "muck":
        hand.mucker, hand.showdown = 1, True
    return hand
