"""Kuhn poker: three cards, one-chip antes, one round of one-chip bets."""

from typing import Any

from ...kernels.jit import rule
from ...kernels.row import CHANCE, HEADER, PLAYER, REASON, TERMINAL, Row, finish, listed, pick, turn
from ...kernels.streams import below

PASS, BET = 0, 1
FOLD, SHOWDOWN = 0, 1
NO_CARD = -1

CARDS = HEADER  # one for each seat
MOVES = CARDS + 2  # how many have been made
BETS = MOVES + 1  # bit i is set if move i was a bet
LIST = BETS + 1
ROW_SIZE = LIST + 3

# The observation: the seat, its card, then a pass/bet pair for each of three moves.
SEE_SEAT, SEE_CARD, SEE_MOVES, OBSERVATION_SIZE = 0, 2, 5, 11

allows, deal = listed, pick


@rule
def start(row: Row, params: Row) -> None:
    row[CARDS] = row[CARDS + 1] = NO_CARD
    row[MOVES] = row[BETS] = 0
    row[LIST], row[LIST + 1], row[LIST + 2] = 0, 1, 2
    turn(row, CHANCE, LIST, 3)


@rule
def apply(row: Row, params: Row, action: int) -> None:
    if row[CARDS] == NO_CARD:
        row[CARDS] = action
        row[LIST], row[LIST + 1] = int(action == 0), 2 - (action == 2)
        turn(row, CHANCE, LIST, 2)
    elif row[CARDS + 1] == NO_CARD:
        row[CARDS + 1] = action
        row[LIST], row[LIST + 1] = PASS, BET
        turn(row, 0, LIST, 2)
    else:
        facing_bet = row[BETS] != 0
        row[BETS] |= action << row[MOVES]
        row[MOVES] += 1
        if facing_bet or (row[MOVES] == 2 and action == PASS):
            finish(row, FOLD if facing_bet and action == PASS else SHOWDOWN)
        else:
            row[PLAYER] ^= 1


@rule
def stake(row: Row, seat: int) -> int:
    """The ante, plus the bet if the seat made one. Seat 0 makes moves 0 and 2."""
    return 1 + (row[BETS] & (0b010 if seat else 0b101) != 0)


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    if row[PLAYER] != TERMINAL:
        return 0.0
    mine, theirs = stake(row, seat), stake(row, 1 - seat)
    wins = mine > theirs if row[REASON] == FOLD else row[CARDS + seat] > row[CARDS + 1 - seat]
    return float(theirs if wins else -mine)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    out[SEE_SEAT + seat] = 1
    if row[CARDS + seat] != NO_CARD:
        out[SEE_CARD + row[CARDS + seat]] = 1
    for move in range(row[MOVES]):
        out[SEE_MOVES + 2 * move + (row[BETS] >> move & 1)] = 1


@rule
def shown(row: Row) -> bool:
    return row[PLAYER] == TERMINAL and row[REASON] == SHOWDOWN


@rule
def resample(row: Row, params: Row, seat: int, key: int) -> None:
    other = CARDS + 1 - seat
    if row[other] == NO_CARD or shown(row):
        return
    if row[CARDS + seat] == NO_CARD:
        start(row, params)
        apply(row, params, below(key, 3))
    else:
        row[other] = (row[CARDS + seat] + 1 + below(key, 2)) % 3
