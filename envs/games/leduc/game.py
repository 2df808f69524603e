"""Leduc poker's parameters and notation. Ids and strings are OpenSpiel's."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.compiled import CompiledGame, CompiledState
from ...core.errors import IllegalAction, SpecError, shown
from ...core.parameters import Parameter
from ...core.types import ChanceMode, GameType, Move, Utility
from ...kernels.row import CHANCE, TERMINAL
from ..hands import MAX_PLAYERS, NO_CARD, SPARE, held, rank_names
from . import rules

if TYPE_CHECKING:
    from PIL.Image import Image

MOVE_IDS = ("fold", "call", "raise")
SUITS = "sh"
MONEY, UNDEALT = 100, -10000  # in OpenSpiel's strings: what a seat starts with, and a card that is still to come
MAX_STAKE = rules.ANTE + 3 * rules.MAX_RAISES * rules.FIRST_RAISE


def _spaced(numbers: Iterable[float]) -> str:
    return " ".join(f"{number:g}" for number in numbers)


class LeducState(CompiledState):
    _game: "Leduc"

    def chance_outcomes(self) -> list[tuple[int, float]]:
        outcomes = super().chance_outcomes()
        if not self._game.parameters["suit_isomorphism"]:
            return outcomes
        deck = self._row[rules.DECK]
        return [(card, (1 + (deck >> SPARE + card & 1)) / deck.bit_count()) for card, _ in outcomes]

    def _deals(self, row: Sequence[int]) -> list[int]:
        return [held(row[rules.HANDS], slot) for slot in range(row[rules.DEALT])]

    def _cards(self, viewer: int | None) -> list[int | None]:
        """Each seat's card, then the public one. None is a card that the viewer cannot see."""
        seats, row = self._game._seats, self._row
        visible = -1 if viewer is None else rules.shown(row) | 1 << viewer | 1 << seats
        cards = (held(row[rules.HANDS], slot) for slot in range(seats + 1))
        return [UNDEALT if c == NO_CARD else c if visible >> slot & 1 else None for slot, c in enumerate(cards)]

    def _betting(self) -> list[list[int]]:
        words = self._row[rules.BETTING : rules.BETTING + 2]
        return [[(word >> at & 3) % 3 for at in range(0, word.bit_length(), 2)] for word in words]

    def _stakes(self) -> list[int]:
        return [rules.ANTE + rules.bet(self._row, seat) for seat in range(self._game._seats)]

    def _table(self) -> tuple[int, int, int, str]:
        """The round, the player, the pot and the money. Once the pot is paid, OpenSpiel names the last to move."""
        row = self._row
        if self._player == TERMINAL:
            return row[rules.ROUND] + 1, row[rules.LAST], 0, _spaced(MONEY + won for won in self.returns())
        return row[rules.ROUND] + 1, self._player, row[rules.POT], _spaced(MONEY - stake for stake in self._stakes())

    def __str__(self) -> str:
        return self._position(None)

    def _position(self, seat: int | None) -> str:
        round_, player, pot, money = self._table()
        *private, public = ("?" if card is None else str(card) for card in self._cards(seat))
        seats = "player_0 player_1" + " [...]" * (len(private) > 2)
        first, second = (", ".join(MOVE_IDS[action].title() for action in moves) for moves in self._betting())
        return (
            f"Round: {round_}\nPlayer: {player}\nPot: {pot}\nMoney ({seats}): {money}\n"
            f"Cards (public {seats}): {public} {' '.join(private)} \n"
            f"Round 1 sequence: {first}\nRound 2 sequence: {second}\n"
        )

    def _known(self, seat: int) -> str:
        (round_, player, pot, money), cards = self._table(), self._cards(seat)
        return (
            f"[Observer: {seat}][Private: {cards[seat]}][Round {round_}][Player: {player}][Pot: {pot}][Money: {money}]"
            + ("" if cards[-1] == UNDEALT else f"[Public: {cards[-1]}]")
        )

    def _information_state_string(self, seat: int) -> str:
        first, second = map(_spaced, self._betting())
        return f"{self._known(seat)}[Round1: {first}][Round2: {second}]"

    def _observation_string(self, seat: int) -> str:
        return f"{self._known(seat)}[Ante: {_spaced(self._stakes())}]"

    def _information_state_tensor(self, seat: int) -> Any:
        return self._observation_tensor(seat)

    def _action_to_string(self, player: int, action: int) -> str:
        cards = self._game.max_chance_outcomes()
        if action >= (cards if player == CHANCE else len(MOVE_IDS)):
            raise IllegalAction(f"Leduc poker has actions 0 to 2 and cards 0 to {cards - 1}, not {shown(action)}.")
        return f"Chance outcome:{action}" if player == CHANCE else MOVE_IDS[action].title()

    # Under `action_mapping`, an action that makes no sense is another id of the move `call`.

    def _moves(self, seat: int) -> list[Move]:
        return [Move(move) for action, move in enumerate(MOVE_IDS) if rules.makes_sense(self._row, seat, action)]

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        return MOVE_IDS[action if rules.makes_sense(self._row, seat, action) else rules.CALL], None

    def _action_of(self, seat: int, move: str, amount: int | None) -> int:
        return MOVE_IDS.index(move)

    def _spell(self, move: str) -> str:
        return {"check": "call", "bet": "raise"}.get(move.lower(), move.lower())

    def _view(self, seat: int | None) -> Any:
        row, names = self._row, self._game.card_names
        *cards, public = (None if card == UNDEALT or card is None else names[card] for card in self._cards(seat))
        return {
            "seat": seat,
            "card": None if seat is None else cards[seat],
            "public": public,
            "shown": [card if seat is None or rules.shown(row) >> s & 1 else None for s, card in enumerate(cards)],
            "round": row[rules.ROUND] + 1,
            "history": [[MOVE_IDS[action] for action in moves] for moves in self._betting()],
            "stakes": self._stakes(),
            "folded": [not row[rules.ACTIVE] >> s & 1 for s in range(len(cards))],
            "pot": row[rules.POT],
            "to_call": row[rules.LEVEL] - rules.bet(row, self._player) if self._player >= 0 else 0,
            "to_act": self._player if self._player >= 0 else None,
        }


class Leduc(CompiledGame):
    game_type = GameType(
        "leduc_poker",
        "Leduc Poker",
        chance_mode=ChanceMode.EXPLICIT_STOCHASTIC,
        utility=Utility.ZERO_SUM,
        max_num_players=MAX_PLAYERS,
        provides_information_state_tensor=True,
        parameter_specification={
            "players": Parameter(int, 2, "The deck has two suits, and one rank more than this.", 2, MAX_PLAYERS),
            "starting_player": Parameter(int, 0, "The seat that opens each round.", 0, MAX_PLAYERS - 1),
            "suit_isomorphism": Parameter(bool, False, "Deal ranks instead of cards, which makes the tree smaller."),
            "action_mapping": Parameter(bool, False, "Allow all three actions always, and play illegal ones as calls."),
        },
        terminal_reasons=("fold", "showdown"),
        public_moves=True,
    )
    rules, state_class, label, log_dtype = rules, LeducState, "Leduc poker", np.int8
    observation_dtype = np.int8

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        players, opener = self.num_players(), self.parameters["starting_player"]
        if opener >= players:
            raise SpecError(f"leduc_poker's starting_player must be a seat from 0 to {players - 1}, not {opener}.")
        suited = not self.parameters["suit_isomorphism"]
        self.card_names = [rank + suit for rank in rank_names(players + 1) for suit in (SUITS if suited else [""])]
        kinds = len(self.card_names)
        deck = (1 << kinds) - 1
        deck |= 0 if suited else deck << SPARE
        params = [players, kinds, suited, deck, opener, self.parameters["action_mapping"], self.max_game_length()]
        self._configure(rules.LIST + kinds, params)

    def num_players(self) -> int:
        return int(self.parameters["players"])

    def num_distinct_actions(self) -> int:
        return len(MOVE_IDS)

    def max_chance_outcomes(self) -> int:
        return len(self.card_names)

    def max_chance_nodes_in_history(self) -> int:
        return self.num_players() + 1

    def min_utility(self) -> float:
        return -float(MAX_STAKE)

    def max_utility(self) -> float:
        return float(MAX_STAKE * (self.num_players() - 1))

    def max_game_length(self) -> int:
        return 2 * (3 * self.num_players() - 2)

    def observation_tensor_shape(self) -> list[int]:
        players = self.num_players()
        return [players + 2 * self.max_game_length() + (1 + players) * len(self.card_names)]

    def information_state_tensor_shape(self) -> list[int]:
        return self.observation_tensor_shape()

    def diagram(self, view: Any) -> str:
        seats = (f"Seat {seat}: {card}  {note}" for seat, (card, note) in enumerate(_seats(view)))
        return "\n".join([*seats, f"Public: {view['public'] or 'none yet'}", _betting(view)])

    def picture(self, view: Any) -> "Image":
        from ...core.drawing import card_table

        seats = _seats(view)
        captions = [f"Seat {seat}: {note}" for seat, (_, note) in enumerate(seats)]
        board = [view["public"]] if view["public"] else []
        return card_table([[card] for card, _ in seats], captions, board, _betting(view), view)


def _seats(view: Any) -> list[tuple[str, str]]:
    """Each seat's card, and its part in the pot."""
    return [
        ((view["card"] if seat == view["seat"] else card) or "?", "folded" if folded else f"stake {stake}")
        for seat, (card, stake, folded) in enumerate(zip(view["shown"], view["stakes"], view["folded"], strict=True))
    ]


def _betting(view: Any) -> str:
    rounds = (f"Round {at + 1}: {', '.join(view['history'][at]) or 'no move yet'}" for at in range(view["round"]))
    return "\n".join([f"Pot {view['pot']}", *rounds])
