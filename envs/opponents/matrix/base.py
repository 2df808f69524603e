"""What the players of matrix games share."""

from typing import Any

from ...core.errors import SpecError
from ...core.game import Game
from ...games.matrix.game import MatrixGame
from ...kernels.bits import as_float, as_word
from ...kernels.jit import rule
from ...kernels.row import Row
from ...kernels.streams import unit
from ..compiled import CompiledOpponent


@rule
def sample(weights: Row, count: int, key: int) -> int:
    """Draw an action by its weight, and leave probabilities in place of the weights. Both are float bits."""
    total = 0.0
    for action in range(count):
        total += as_float(weights[action])
    chosen, left = 0, unit(key)
    for action in range(count):
        probability = as_float(weights[action]) / total
        weights[action] = as_word(probability)
        if left >= 0 and probability > 0:  # if rounding leaves something over, the last possible action gets it
            chosen = action
        left -= probability
    return chosen


class MatrixOpponent(CompiledOpponent):
    game: MatrixGame
    plays = MatrixGame, "matrix games"
    needs_two_seats = False

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        if self.needs_two_seats and isinstance(game, MatrixGame) and game.table.seats != 2:
            raise SpecError(
                f"{self.name} plays tables of two seats, not {game.table.seats}. regret_matching plays any table."
            )
        super().__init__(game, **parameters)
