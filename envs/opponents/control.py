"""The `balance` opponent."""

import math
from typing import Any

from ..games.control import cartpole, pendulum
from ..games.control.episode import value
from ..games.control.game import ControlGame
from ..kernels.jit import rule
from ..kernels.row import COUNT, Row, number_id
from .compiled import CompiledOpponent

CATCH = 0.6  # the pendulum's angle from upright within which it is held, and beyond which it is swung


@rule
def push(row: Row) -> int:
    """Drive under the pole, and lean it towards the middle of the track."""
    lean = value(row, cartpole.ANGLE) + 0.25 * value(row, cartpole.SPIN)
    return int(lean + 0.02 * value(row, cartpole.POSITION) + 0.06 * value(row, cartpole.VELOCITY) > 0)


@rule
def torque(row: Row) -> float:
    angle, spin = pendulum.from_upright(value(row, pendulum.ANGLE)), value(row, pendulum.SPIN)
    if abs(angle) < CATCH:
        return -10 * angle - 2 * spin
    lacking = pendulum.PULL * (1 - math.cos(angle)) - spin * spin / 2  # energy, to come to rest upright
    return lacking * math.copysign(1, spin)


@rule
def steer(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    if row[COUNT]:  # only the cart lists its actions
        return push(row), 0.0
    return number_id(max(-pendulum.MOST_TORQUE, min(torque(row), pendulum.MOST_TORQUE))), 0.0


class Balance(CompiledOpponent):
    """Holds the pole upright by linear feedback. It first swings the pendulum up by adding energy."""

    name, chooser, plays = "balance", steer, (ControlGame, "cartpole and pendulum")
