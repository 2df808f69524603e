"""The `tit_for_tat` opponent."""

from typing import Any

from ...games.matrix import rules
from ...games.matrix.game import MatrixGame
from ...kernels.jit import rule
from ...kernels.row import COUNT, PLAYER, Row
from ..compiled import CompiledOpponent


@rule
def copy_last(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    if row[rules.ROUND] == 0:
        return 0, 0.0
    action = rules.action_in(params, rules.past_cell(row, params, 0), (row[PLAYER] + 1) % params[rules.SEATS])
    return action if action < row[COUNT] else 0, 0.0


class TitForTat(CompiledOpponent):
    """Plays its first action, then whatever the next seat played last round."""

    name, chooser, plays = "tit_for_tat", copy_last, (MatrixGame, "matrix games")
