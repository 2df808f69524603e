"""The rules interface over a game written in Python, so that the kernels' source can run it uncompiled."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.errors import SpecError, shown
from .row import CHANCE, COUNT, HEADER, TERMINAL, finish, turn

if TYPE_CHECKING:
    from ..core.game import Game

# The row is an object array: the header, the State, what the last action paid, the seats that left, and the list.
STATE, REWARDS, GONE, LIST = range(HEADER, HEADER + 4)


def _wipe(array: Any, first: int, stop: int) -> None:
    array[first:stop] = 0


def _mark_listed(row: Any, mask: Any) -> None:
    mask[row[LIST : LIST + row[COUNT]].tolist()] = 1


# What the loops run in place of the parts that only compile, or that are slow uncompiled.
UNCOMPILED = {"wipe": _wipe, "_mark_listed": _mark_listed, "_fetch": lambda arrays, index: None}


class Adapter:
    def __init__(self, game: "Game") -> None:
        self.game = game
        self.row_size = LIST + game.mask_size

    def start(self, row: Any, params: Any) -> None:
        row[STATE] = self.game.new_initial_state()
        self._write_header(row)

    def apply(self, row: Any, params: Any, action: int) -> None:
        state = row[STATE]
        before = list(state.returns())
        state.submit(action)
        row[REWARDS] = [after - earlier for after, earlier in zip(state.returns(), before, strict=True)]
        self._write_header(row)

    def allows(self, row: Any, params: Any, action: int) -> bool:
        return bool(row[STATE].is_legal(action))

    def deal(self, row: Any, params: Any, key: int) -> int:
        return int(row[STATE].chance_outcome(key))

    def reward(self, row: Any, params: Any, seat: int) -> float:
        return float(row[REWARDS][seat])

    def observe(self, row: Any, params: Any, seat: int, out: Any) -> None:
        out[:] = np.ravel(row[STATE].observation_array(seat))

    def _write_header(self, row: Any) -> None:
        state = row[STATE]
        if self.game.players_leave:
            row[GONE] = sum(state.has_left(seat) << seat for seat in range(self.game.num_players()))
        if (player := state.current_player()) == TERMINAL:
            reasons, reason = self.game.game_type.terminal_reasons, state.terminal_reason()
            finish(row, reasons.index(reason) if reason in reasons else len(reasons))
        elif player == CHANCE or self.game.action_box:
            turn(row, player, LIST, 0)
        else:
            seat = state.actors()[0]
            actions = state.legal_actions(seat)
            if (
                not actions
                or min(actions) < 0
                or max(actions) >= self.row_size - LIST
                or len(set(actions)) < len(actions)
            ):
                raise SpecError(
                    f"{self.game} lists the actions {shown(actions)}: they must be distinct ids of its space."
                )
            row[LIST : LIST + len(actions)] = actions
            turn(row, seat, LIST, len(actions))
