"""A rod to swing up with a weak motor. Angle 0 is upright. It rounds as Gymnasium's Pendulum-v1 does."""

import math
from typing import Any

import numpy as np

from ...kernels.bits import as_word
from ...kernels.jit import rule
from ...kernels.row import CHANCE, PLAYER, Row, is_number_within, nothing_hidden, number_in, seed_from
from . import episode
from .episode import VALUES, value

ANGLE, SPIN = range(2)
MOST_TORQUE, MOST_SPIN, TICK = 2.0, 8.0, 0.05
PULL, LEVERAGE = 15.0, np.float32(3)  # angular acceleration by gravity when level, and by a unit of torque
SPIN_COST, TORQUE_COST = 0.1, np.float32(0.001)
MOST_COST = 16.274  # a little above pi**2 + SPIN_COST * MOST_SPIN**2 + TORQUE_COST * MOST_TORQUE**2

start, deal, reward, resample = episode.start, seed_from, episode.reward, nothing_hidden


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    return action > 0 if row[PLAYER] == CHANCE else is_number_within(action, -MOST_TORQUE, MOST_TORQUE)


@rule
def from_upright(angle: float) -> float:
    return (angle + math.pi) % (2 * math.pi) - math.pi


@rule
def apply(row: Row, params: Row, action: int) -> None:
    if row[PLAYER] == CHANCE:
        episode.place(row, params, action, 2, 0)
        return
    angle, spin, torque = value(row, ANGLE), value(row, SPIN), number_in(action)
    cost = from_upright(angle) ** 2 + SPIN_COST * spin**2 + TORQUE_COST * (torque * torque)
    spin = max(-MOST_SPIN, min(spin + (PULL * math.sin(angle) + LEVERAGE * torque) * TICK, MOST_SPIN))
    row[VALUES + ANGLE], row[VALUES + SPIN] = as_word(angle + spin * TICK), as_word(spin)
    episode.pay(row, params, -cost)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    out[0], out[1], out[2] = math.cos(value(row, ANGLE)), math.sin(value(row, ANGLE)), value(row, SPIN)
