"""Named tables: two starters, and OpenSpiel's `matrix_*` games."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .game import RECALL, ROUNDS, MatrixGame, matrix_type
from .table import payoff_table

Grid = Sequence[Sequence[float]]


def _named(name: str, title: str, moves: str, first: Grid, second: Grid | None = None) -> type[MatrixGame]:
    """A two-player game from each seat's payoffs. Without `second` it is symmetric."""
    payoffs = np.stack([first, np.transpose(first) if second is None else second], axis=-1)
    is_starter = not name.startswith("matrix_")

    class Named(MatrixGame):
        game_type = matrix_type(name, title, {"rounds": ROUNDS, "recall": RECALL} if is_starter else {})

        def __init__(self, /, **parameters: Any) -> None:
            super().__init__(**parameters)
            table = payoff_table(payoffs.tolist(), moves.split(), titled=True)
            self._play(table, self.parameters.get("rounds", 1), self.parameters.get("recall", 1))

    Named.__name__ = Named.__qualname__ = name  # pickle finds a class by its name in this module
    return Named


_HANDS = "rock paper scissors"
_CYCLE = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]

prisoners_dilemma = _named("prisoners_dilemma", "Prisoner's Dilemma", "cooperate defect", [[3, 0], [5, 1]])
rock_paper_scissors = _named("rock_paper_scissors", "Rock, Paper, Scissors", _HANDS, _CYCLE)

matrix_bos = _named("matrix_bos", "Bach or Stravinsky", "bach stravinsky", [[3, 0], [0, 2]], [[2, 0], [0, 3]])
matrix_brps = _named("matrix_brps", "Biased Rock, Paper, Scissors", _HANDS, [[0, -25, 50], [25, 0, -5], [-50, 5, 0]])
matrix_cd = _named("matrix_cd", "Chicken-Dare", "dare chicken", [[0, 4], [1, 3]])
matrix_coordination = _named("matrix_coordination", "Coordination", "left right", [[1, 0], [0, 1]])
matrix_mp = _named("matrix_mp", "Matching Pennies", "heads tails", [[1, -1], [-1, 1]], [[-1, 1], [1, -1]])
matrix_pd = _named("matrix_pd", "Prisoner's Dilemma", "cooperate defect", [[5, 0], [10, 1]])
matrix_rps = _named("matrix_rps", "Rock, Paper, Scissors", _HANDS, _CYCLE)
matrix_rpsw = _named("matrix_rpsw", "Rock, Paper, Scissors, Water", f"{_HANDS} water", np.pad(_CYCLE, (0, 1)).tolist())
matrix_sh = _named("matrix_sh", "Stag Hunt", "stag hare", [[2, 0], [1, 1]])
matrix_shapleys_game = _named("matrix_shapleys_game", "Shapley's Game", _HANDS, [[0, 0, 1], [1, 0, 0], [0, 1, 0]])
