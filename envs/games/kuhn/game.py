"""Kuhn poker's parameters and notation. Ids and strings are OpenSpiel's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.compiled import CompiledGame, CompiledState
from ...core.errors import IllegalAction, shown
from ...core.parameters import Parameter
from ...core.types import ChanceMode, GameType, Utility
from ...kernels.row import CHANCE
from ..hands import MAX_PLAYERS, held, rank_names
from . import rules

if TYPE_CHECKING:
    from PIL.Image import Image

MOVE_IDS = ("pass", "bet")


class KuhnState(CompiledState):
    def _deals(self, row: Sequence[int]) -> list[int]:
        return [held(row[rules.HANDS], seat) for seat in range(len(self._cards()))]

    def _cards(self) -> list[int]:
        return self._history[: self._game._seats]

    def _moves_made(self) -> list[int]:
        return self._history[self._game._seats :]

    def _betting(self) -> str:
        return "".join("pb"[action] for action in self._moves_made())

    def _stakes(self) -> list[int]:
        return [rules.stake(self._row, seat) for seat in range(self._game._seats)]

    def __str__(self) -> str:
        return " ".join([*map(str, self._cards()), self._betting()]).strip()

    def _position(self, seat: int) -> str:
        visible = rules.shown(self._row) | 1 << seat
        cards = (str(card) if visible >> owner & 1 else "?" for owner, card in enumerate(self._cards()))
        return " ".join([*cards, self._betting()]).strip()

    def _information_state_string(self, seat: int) -> str:
        return f"{self._history[seat]}{self._betting()}" if seat < len(self._history) else ""

    def _observation_string(self, seat: int) -> str:
        return "".join(map(str, [self._history[seat], *self._stakes()])) if seat < len(self._history) else ""

    def _information_state_tensor(self, seat: int) -> Any:
        return self._observation_tensor(seat)

    def _action_to_string(self, player: int, action: int) -> str:
        highest = self._game._seats
        if action > (highest if player == CHANCE else 1):
            raise IllegalAction(f"Kuhn poker has actions 0 and 1 and cards 0 to {highest}, not {shown(action)}.")
        return f"Deal:{action}" if player == CHANCE else MOVE_IDS[action].title()

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        return MOVE_IDS[action], None

    def _spell(self, move: str) -> str:
        return move.lower()

    def _view(self, seat: int | None) -> Any:
        seats, visible = self._game._seats, -1 if seat is None else rules.shown(self._row)
        names = rank_names(seats + 1)
        cards = [names[card] for card in self._cards()] + [None] * (seats - len(self._history))
        return {
            "seat": seat,
            "card": None if seat is None else cards[seat],
            "shown": [card if visible >> owner & 1 else None for owner, card in enumerate(cards)],
            "history": [MOVE_IDS[action] for action in self._moves_made()],
            "stakes": self._stakes(),
            "to_act": self._player if self._player >= 0 else None,
        }


class Kuhn(CompiledGame):
    game_type = GameType(
        "kuhn_poker",
        "Kuhn Poker",
        chance_mode=ChanceMode.EXPLICIT_STOCHASTIC,
        utility=Utility.ZERO_SUM,
        max_num_players=MAX_PLAYERS,
        provides_information_state_tensor=True,
        parameter_specification={"players": Parameter(int, 2, "The deck has one card more.", 2, MAX_PLAYERS)},
        terminal_reasons=("fold", "showdown"),
        public_moves=True,
    )
    rules, state_class, label, log_dtype = rules, KuhnState, "Kuhn poker", np.int8

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._configure(rules.LIST + self.max_chance_outcomes(), [self.num_players()])

    def num_players(self) -> int:
        return int(self.parameters["players"])

    def num_distinct_actions(self) -> int:
        return 2

    def max_chance_outcomes(self) -> int:
        return self.num_players() + 1

    def max_chance_nodes_in_history(self) -> int:
        return self.num_players()

    def min_utility(self) -> float:
        return -2.0

    def max_utility(self) -> float:
        return 2.0 * (self.num_players() - 1)

    def max_game_length(self) -> int:
        return 2 * self.num_players() - 1

    def observation_tensor_shape(self) -> list[int]:
        return [self.num_players() + self.max_chance_outcomes() + 2 * self.max_game_length()]

    def information_state_tensor_shape(self) -> list[int]:
        return self.observation_tensor_shape()

    def diagram(self, view: Any) -> str:
        seats = (f"Seat {s}: {_card(view, s)}  stake {view['stakes'][s]}" for s in range(self._seats))
        return "\n".join([*seats, _betting(view)])

    def picture(self, view: Any) -> "Image":
        from ...core.drawing import card_table

        captions = [f"Seat {s}: stake {view['stakes'][s]}" for s in range(self._seats)]
        return card_table([[_card(view, s)] for s in range(self._seats)], captions, [], _betting(view), view)


def _card(view: Any, seat: int) -> str:
    return (view["card"] if view["seat"] == seat else view["shown"][seat]) or "?"


def _betting(view: Any) -> str:
    return "Betting: " + (", ".join(view["history"]) or "none yet")
