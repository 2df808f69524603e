"""A pole on a cart (Barto, Sutton and Anderson, 1983), by Euler steps. It rounds as Gymnasium's CartPole-v1 does."""

import math
from typing import Any

from ...kernels.bits import as_word
from ...kernels.jit import rule
from ...kernels.row import CHANCE, PLAYER, Row, finish, nothing_hidden, seed_from
from . import episode
from .episode import VALUES, value

LEFT, RIGHT = 0, 1
POLE_FELL, OFF_TRACK = 1, 2
POSITION, VELOCITY, ANGLE, SPIN = range(4)

GRAVITY, PUSH, TICK = 9.8, 10.0, 0.02
POLE_MASS, MASS, HALF_POLE = 0.1, 1.1, 0.5
TRACK, MOST_ANGLE = 2.4, 12 * 2 * math.pi / 360

start, deal, reward, resample = episode.start, seed_from, episode.reward, nothing_hidden


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    return action > 0 if row[PLAYER] == CHANCE else LEFT <= action <= RIGHT


@rule
def apply(row: Row, params: Row, action: int) -> None:
    if row[PLAYER] == CHANCE:
        episode.place(row, params, action, 4, 2)
        return
    velocity, angle, spin = value(row, VELOCITY), value(row, ANGLE), value(row, SPIN)
    sine, cosine = math.sin(angle), math.cos(angle)
    drive = (PUSH * (2 * action - 1) + POLE_MASS * HALF_POLE * (spin * spin) * sine) / MASS
    turning = (GRAVITY * sine - cosine * drive) / (HALF_POLE * (4 / 3 - POLE_MASS * (cosine * cosine) / MASS))
    speeding = drive - POLE_MASS * HALF_POLE * turning * cosine / MASS
    position, angle = value(row, POSITION) + TICK * velocity, angle + TICK * spin
    row[VALUES + POSITION], row[VALUES + VELOCITY] = as_word(position), as_word(velocity + TICK * speeding)
    row[VALUES + ANGLE], row[VALUES + SPIN] = as_word(angle), as_word(spin + TICK * turning)
    episode.pay(row, params, 1.0)
    if abs(angle) > MOST_ANGLE or abs(position) > TRACK:
        finish(row, POLE_FELL if abs(angle) > MOST_ANGLE else OFF_TRACK)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    for index in range(4):
        out[index] = value(row, index)
