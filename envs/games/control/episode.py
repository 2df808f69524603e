"""What the control games' rules share. A position is a few floats, which sampled chance draws once."""

import numpy as np

from ...kernels.bits import as_float, as_word
from ...kernels.jit import rule
from ...kernels.row import CHANCE, HEADER, Row, finish, turn
from ...kernels.streams import draw, unit

TIME_LIMIT = 0
MOST_VALUES = 4

# Parameters. The start is drawn from LOWEST to LOWEST + SPREAD, which are float bits.
HORIZON, LOWEST = 0, 1
SPREAD = LOWEST + MOST_VALUES

STEP = HEADER
PAID = STEP + 1  # the last reward; this and VALUES are float bits
VALUES = PAID + 1
LIST = VALUES + MOST_VALUES
ROW_SIZE = LIST + 2


@rule
def start(row: Row, params: Row) -> None:
    row[STEP] = row[PAID] = 0
    for index in range(MOST_VALUES):
        row[VALUES + index] = 0
    row[LIST], row[LIST + 1] = 0, 1
    turn(row, CHANCE, LIST, 1)


@rule
def place(row: Row, params: Row, seed: int, values: int, actions: int) -> None:
    """Draw the start. It is rounded to float32, so that an observation can give it exactly."""
    for index in range(values):
        spread = as_float(params[SPREAD + index])
        value = as_float(params[LOWEST + index]) + spread * unit(draw(seed, index))
        row[VALUES + index] = as_word(np.float64(np.float32(value)) if spread else value)
    turn(row, 0, LIST, actions)


@rule
def pay(row: Row, params: Row, amount: float) -> None:
    """End a step."""
    row[PAID] = as_word(amount)
    row[STEP] += 1
    if row[STEP] == params[HORIZON]:
        finish(row, TIME_LIMIT)


@rule
def value(row: Row, index: int) -> float:
    return as_float(row[VALUES + index])


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    return as_float(row[PAID])
