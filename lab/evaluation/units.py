"""A return per game in the units of the game's field."""

import math
from dataclasses import dataclass

from ...envs import Game
from ...envs.core.types import RewardModel
from ...envs.games.matrix.game import MatrixGame

ELO = 400 / math.log(10)  # Elo points in one unit of log-odds


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. Each is None where there is no honest, finite one."""

    mean: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Unit:
    name: str
    factor: float | None = 1.0  # None for Elo, which is not linear

    @property
    def is_elo(self) -> bool:
        return self.factor is None

    def of(self, value: float | None) -> float | None:
        """A perfect score has no Elo difference."""
        if value is None:
            return None
        if self.factor is not None:
            return value * self.factor
        return 2 * ELO * math.atanh(value) if abs(value) < 1 else None

    def estimate(self, mean: float | None, low: float | None, high: float | None) -> Estimate:
        return Estimate(self.of(mean), self.of(low), self.of(high))

    def texts(self, mean: float | None, low: float | None, high: float | None) -> tuple[str, str]:
        """A return per game and its interval, written in this unit."""

        def text(value: float) -> str:
            converted = self.of(value)
            return number(math.copysign(math.inf, value) if converted is None else converted)

        reach = "no interval" if low is None or high is None else f"{text(low)} to {text(high)}"
        return "none" if mean is None else text(mean), reach


PER_GAME = Unit("return per game")


def number(value: float) -> str:
    """Signed, with four significant digits or every whole one."""
    if math.isinf(value):
        return "+∞" if value > 0 else "-∞"
    return f"{value:+,.0f}" if abs(value) >= 1000 else f"{value + 0.0:+.4g}"


def unit_of(game: Game) -> Unit:
    if game.game_type.short_name == "holdem":
        return Unit("mbb/hand", 1000 / game.parameters["big_blind"])
    if isinstance(game, MatrixGame):
        return Unit("payoff per round", 1 / game.rounds)
    stakes = game.num_players(), game.min_utility(), game.max_utility(), game.utility_sum()
    return (
        Unit("Elo", None)
        if stakes == (2, -1, 1, 0) and game.game_type.reward_model == RewardModel.TERMINAL
        else PER_GAME
    )
