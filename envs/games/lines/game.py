"""The notation that Connect Four and tic-tac-toe share."""

from abc import abstractmethod
from typing import Any

import numpy as np

from ...core.compiled import CompiledGame, CompiledState
from ...core.errors import IllegalAction, shown
from ...core.parameters import Parameter
from ...core.types import GameType, Information, Utility
from ...kernels.row import CHANCE
from .rules import PAYOFF, PLANES, owns

MARKS, EMPTY = "xo", "."


def line_game_type(short_name: str, long_name: str, **parameters: Parameter) -> GameType:
    return GameType(
        short_name,
        long_name,
        information=Information.PERFECT_INFORMATION,
        utility=Utility.ZERO_SUM,
        provides_information_state_tensor=True,
        parameter_specification=parameters,
        terminal_reasons=("line", "full_board"),
    )


class LineState(CompiledState):
    _game: "LineGame"

    def __str__(self) -> str:
        return "\n".join(self._board()) + self._game.text_end

    def _board(self) -> list[str]:
        game, row = self._game, self._row
        cells = range(game.rows * game.columns)
        marks = "".join((EMPTY + MARKS)[owns(row, 0, cell) + 2 * owns(row, 1, cell)] for cell in cells)
        return [marks[start : start + game.columns] for start in cells[:: game.columns]]

    def _action_to_string(self, player: int, action: int) -> str:
        game = self._game
        if player == CHANCE or action >= len(game.move_ids):
            raise IllegalAction(
                f"{game.game_type.long_name} has no chance, and actions 0 to {len(game.move_ids) - 1}: "
                f"player {player} cannot play {shown(action)}."
            )
        return MARKS[player] + game.place(action)

    def _move_of(self, seat: int, action: int) -> tuple[str, int | None]:
        return self._game.move_ids[action], None

    def _spell(self, move: str) -> str:
        move = move.lower()
        for action, move_id in enumerate(self._game.move_ids):
            if move in (str(action), self._action_to_string(self._player, action)):
                return move_id
        return move

    def _view(self, seat: int | None) -> Any:
        return {
            "seat": seat,
            "mark": None if seat is None else MARKS[seat],
            "board": self._board(),
            "history": [self._game.move_ids[action] for action in self._history],
            "winner": {1: 0, -1: 1}.get(self._row[PAYOFF]),
            "to_act": self._player if self._player >= 0 else None,
        }


class LineGame(CompiledGame):
    state_class, log_dtype = LineState, np.int8
    observation_dtype, observation_bounds = np.int8, (0.0, 2.0)
    rows: int
    columns: int
    move_ids: list[str]  # by action
    text_end = ""  # what follows the last row in `str(state)`

    @abstractmethod
    def place(self, action: int) -> str:
        """What follows the mark in OpenSpiel's name of an action."""

    def num_distinct_actions(self) -> int:
        return len(self.move_ids)

    def min_utility(self) -> float:
        return -1.0

    def max_utility(self) -> float:
        return 1.0

    def max_game_length(self) -> int:
        return self.rows * self.columns

    def observation_tensor_shape(self) -> list[int]:
        return [PLANES, self.rows, self.columns]


def status(view: Any) -> str:
    if view["to_act"] is not None:
        return f"Seat {view['to_act']} ({MARKS[view['to_act']]}) to move"
    return "A draw" if view["winner"] is None else f"Seat {view['winner']} ({MARKS[view['winner']]}) wins"
