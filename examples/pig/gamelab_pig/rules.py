"""Pig: roll a die to add to the turn's total, or hold to bank it. A 1 loses the total. The first to the goal wins."""

from gamelab.envs.compiled import (
    CHANCE,
    HEADER,
    PLAYER,
    REASON,
    TERMINAL,
    finish,
    listed,
    nothing_hidden,
    pick,
    rule,
    turn,
)

ROLL, HOLD = 0, 1
WON, TIME_LIMIT = 0, 1
GOAL, HORIZON = 0, 1  # the parameters

SCORES = HEADER  # one for each seat
TOTAL, SEAT, DECISIONS, LIST = range(SCORES + 2, SCORES + 6)
ROW_SIZE = LIST + 6

allows, deal, resample = listed, pick, nothing_hidden


@rule
def start(row, params):
    row[SCORES] = row[SCORES + 1] = row[TOTAL] = row[SEAT] = row[DECISIONS] = 0
    for index in range(6):
        row[LIST + index] = index  # the two actions, and the six faces
    turn(row, 0, LIST, 2)


@rule
def apply(row, params, action):
    rolled = row[PLAYER] == CHANCE
    row[DECISIONS] += not rolled
    if not rolled and action == ROLL:
        turn(row, CHANCE, LIST, 6)
        return
    if rolled and action > 0:
        row[TOTAL] += action + 1
    else:
        row[SCORES + row[SEAT]] += 0 if rolled else row[TOTAL]
        row[TOTAL], row[SEAT] = 0, 1 - row[SEAT]
    turn(row, row[SEAT], LIST, 2)
    if row[SCORES + row[SEAT]] + row[TOTAL] >= params[GOAL]:
        finish(row, WON)
    elif row[DECISIONS] == params[HORIZON]:
        finish(row, TIME_LIMIT)


@rule
def reward(row, params, seat):
    if row[PLAYER] != TERMINAL or row[REASON] != WON:
        return 0.0
    return 1.0 if seat == row[SEAT] else -1.0


@rule
def observe(row, params, seat, out):
    out[0], out[1] = row[SCORES + seat] / params[GOAL], row[SCORES + 1 - seat] / params[GOAL]
    out[2], out[3 + (seat == row[SEAT])] = min(1.0, row[TOTAL] / params[GOAL]), 1
