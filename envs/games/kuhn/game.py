"""Kuhn poker's parameters and notation. Ids and strings are OpenSpiel's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.compiled import CompiledGame, CompiledState
from ...core.errors import IllegalAction, shown
from ...core.parameters import Parameter
from ...core.types import ChanceMode, GameType, Utility
from ...kernels.row import CHANCE
from . import rules

if TYPE_CHECKING:
    from PIL.Image import Image

CARD_NAMES = "JQK"
MOVE_IDS = ("pass", "bet")


class KuhnState(CompiledState):
    def _deals(self, row: Sequence[int]) -> list[int]:
        return [card for card in row[rules.CARDS : rules.CARDS + 2] if card != rules.NO_CARD]

    def _betting(self) -> str:
        return "".join("pb"[action] for action in self._history[2:])

    def _stakes(self) -> list[int]:
        return [rules.stake(self._row, seat) for seat in (0, 1)]

    def __str__(self) -> str:
        return " ".join([*map(str, self._history[:2]), self._betting()]).strip()

    def _position(self, seat: int) -> str:
        visible = (seat, 1 - seat) if rules.shown(self._row) else (seat,)
        cards = (str(card) if owner in visible else "?" for owner, card in enumerate(self._history[:2]))
        return " ".join([*cards, self._betting()]).strip()

    def _information_state_string(self, seat: int) -> str:
        return f"{self._history[seat]}{self._betting()}" if seat < len(self._history) else ""

    def _observation_string(self, seat: int) -> str:
        return "".join(map(str, [self._history[seat], *self._stakes()])) if seat < len(self._history) else ""

    def _information_state_tensor(self, seat: int) -> Any:
        return self._observation_tensor(seat)

    def _action_to_string(self, player: int, action: int) -> str:
        if action > (2 if player == CHANCE else 1):
            raise IllegalAction(f"Kuhn poker has actions 0 and 1 and cards 0 to 2, not {shown(action)}.")
        return f"Deal:{action}" if player == CHANCE else MOVE_IDS[action].title()

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        return MOVE_IDS[action], None

    def _spell(self, move: str) -> str:
        return move.lower()

    def _view(self, seat: int | None) -> Any:
        cards = [CARD_NAMES[card] for card in self._history[:2]] + [None] * (2 - len(self._history))
        return {
            "seat": seat,
            "card": None if seat is None else cards[seat],
            "shown": cards if seat is None or rules.shown(self._row) else [None, None],
            "history": [MOVE_IDS[action] for action in self._history[2:]],
            "stakes": self._stakes(),
            "to_act": self._player if self._player >= 0 else None,
        }


class Kuhn(CompiledGame):
    game_type = GameType(
        "kuhn_poker",
        "Kuhn Poker",
        chance_mode=ChanceMode.EXPLICIT_STOCHASTIC,
        utility=Utility.ZERO_SUM,
        provides_information_state_tensor=True,
        parameter_specification={"players": Parameter(int, 2, "Accepted so that OpenSpiel's text loads.", 2, 2)},
        terminal_reasons=("fold", "showdown"),
        public_moves=True,
    )
    rules, state_class, label, log_dtype = rules, KuhnState, "Kuhn poker", np.int8

    def __init__(self, /, **parameters: Any) -> None:
        super().__init__(**parameters)
        self._configure(rules.ROW_SIZE, [0])

    def num_distinct_actions(self) -> int:
        return 2

    def max_chance_outcomes(self) -> int:
        return 3

    def max_chance_nodes_in_history(self) -> int:
        return 2

    def min_utility(self) -> float:
        return -2.0

    def max_utility(self) -> float:
        return 2.0

    def max_game_length(self) -> int:
        return 3

    def observation_tensor_shape(self) -> list[int]:
        return [rules.OBSERVATION_SIZE]

    def information_state_tensor_shape(self) -> list[int]:
        return [rules.OBSERVATION_SIZE]

    def diagram(self, view: Any) -> str:
        seats = (f"Seat {s}: {_card(view, s)}  stake {view['stakes'][s]}" for s in (0, 1))
        return "\n".join([*seats, _betting(view)])

    def picture(self, view: Any) -> "Image":
        from ...core.drawing import card_table

        captions = [f"Seat {s}: stake {view['stakes'][s]}" for s in (0, 1)]
        return card_table([[_card(view, s)] for s in (0, 1)], captions, [], _betting(view), view)


def _card(view: Any, seat: int) -> str:
    return (view["card"] if view["seat"] == seat else view["shown"][seat]) or "?"


def _betting(view: Any) -> str:
    return "Betting: " + (", ".join(view["history"]) or "none yet")
