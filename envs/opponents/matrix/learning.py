"""Players that learn from the payoffs: `fictitious_play` and `regret_matching`.

Their summary is each action's regret: how much more the seat would have earned by playing it in every round so far.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...games.matrix import rules
from ...kernels.bits import as_float, as_word
from ...kernels.jit import rule
from ...kernels.row import COUNT, PLAYER, Row
from .base import MatrixOpponent, sample


@rule
def add_regrets(regrets: Row, params: Row, settings: Any, seat: int, step: Row) -> None:
    cell = 0
    for other in range(len(step)):
        cell += step[other] * params[rules.STRIDES + other]
    paid, stride = rules.payoff(params, cell, seat), params[rules.STRIDES + seat]
    for action in range(params[rules.SIZES + seat]):
        instead = rules.payoff(params, cell + (action - step[seat]) * stride, seat)
        regrets[action] = as_word(as_float(regrets[action]) + (instead - paid))


@rule
def match_regrets(row: Row, params: Row, settings: Any, regrets: Row, key: int) -> tuple[int, float]:
    any_regret = False
    for action in range(row[COUNT]):
        any_regret |= as_float(regrets[action]) > 0
    for action in range(row[COUNT]):
        regrets[action] = as_word(max(0.0, as_float(regrets[action])) if any_regret else 1.0)
    return sample(regrets, row[COUNT], key), 0.0


@rule
def best_response(row: Row, params: Row, settings: Any, values: Row, key: int) -> tuple[int, float]:
    """Any of the actions of the highest value, uniformly. The first round's values are the settings."""
    best = -np.inf
    for action in range(row[COUNT]):
        if row[rules.ROUND] == 0:
            values[action] = as_word(settings[row[PLAYER] * params[rules.WIDEST] + action])
        best = max(best, as_float(values[action]))
    for action in range(row[COUNT]):
        values[action] = as_word(1.0 if as_float(values[action]) == best else 0.0)
    return sample(values, row[COUNT], key), 0.0


class BestResponder(MatrixOpponent):
    mixes = True

    def settings(self) -> Sequence[float]:
        """[seat, action] values against uniform play."""
        payoffs = self.game.table.payoffs
        values = np.zeros((self.game.table.seats, self.game.num_distinct_actions()))
        for seat, size in enumerate(payoffs.shape[:-1]):
            # Sorted, so that actions with the same payoffs in another order get the very same sum.
            values[seat, :size] = np.sort(np.moveaxis(payoffs[..., seat], seat, 0).reshape(size, -1)).sum(axis=1)
        return list(values.ravel())


class FictitiousPlay(BestResponder):
    """Plays a best response to all that the other seats have played so far."""

    name, chooser, learner = "fictitious_play", best_response, add_regrets

    def summary_size(self) -> int:
        return self.game.num_distinct_actions()


class RegretMatching(MatrixOpponent):
    """Plays each action in proportion to how much more it would have earned so far."""

    name, chooser, learner, mixes = "regret_matching", match_regrets, add_regrets, True

    def summary_size(self) -> int:
        return self.game.num_distinct_actions()
