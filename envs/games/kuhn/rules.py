"""Kuhn poker: one card more than there are seats, one-chip antes, one round of one-chip bets."""

from typing import Any

from ...kernels.bits import popcount, u64
from ...kernels.jit import rule
from ...kernels.row import CHANCE, COUNT, HEADER, PLAYER, REASON, TERMINAL, Row, finish, pick, turn
from ...kernels.unpack import unpack
from ..hands import NO_CARD, held, holding, offer, redrawn

PASS, BET = 0, 1
FOLD, SHOWDOWN = 0, 1
SEAT_SPAN = 16  # so that one number holds a card and its seat

PLAYERS = 0  # the only parameter

HANDS, DECK = HEADER, HEADER + 1
MOVES = DECK + 1  # how many have been made
SEQUENCE = MOVES + 1  # two bits for each move: the low one for a pass, the high one for a bet
BETTORS = SEQUENCE + 1  # a bit set of seats
WINNER = BETTORS + 1
LIST = WINNER + 1

deal = pick


@rule
def start(row: Row, params: Row) -> None:
    row[HANDS] = row[MOVES] = row[SEQUENCE] = row[BETTORS] = 0
    row[DECK] = (2 << params[PLAYERS]) - 1
    offer(row, LIST, row[DECK])


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    if row[PLAYER] == CHANCE:
        return 0 <= action <= params[PLAYERS] and row[DECK] >> action & 1 != 0
    return PASS <= action <= BET


@rule
def apply(row: Row, params: Row, action: int) -> None:
    seat, players = row[PLAYER], params[PLAYERS]
    if seat == CHANCE:
        row[HANDS] += holding(players + 1 - row[COUNT], action)
        row[DECK] ^= 1 << action
        if row[COUNT] > 2:
            offer(row, LIST, row[DECK])
        else:
            row[LIST], row[LIST + 1] = PASS, BET
            turn(row, 0, LIST, 2)
        return
    row[SEQUENCE] |= 1 + action << 2 * row[MOVES]
    row[MOVES] += 1
    row[BETTORS] |= action << seat
    row[PLAYER] = following = seat + 1 if seat + 1 < players else 0
    if (row[BETTORS] | (row[BETTORS] == 0)) >> following & 1:  # back at the first to bet, or at seat 0 if none did
        row[WINNER] = best_hand(row, players)
        finish(row, FOLD if popcount(row[BETTORS]) == 1 else SHOWDOWN)


@rule
def contenders(row: Row) -> int:
    """Once the betting is over, a bit set of the seats that have not folded."""
    return row[BETTORS] or -1


@rule
def best_hand(row: Row, players: int) -> int:
    best = 0
    for seat in range(players):
        best = max(best, (contenders(row) >> seat & 1) * (held(row[HANDS], seat) * SEAT_SPAN + seat))
    return best % SEAT_SPAN


@rule
def stake(row: Row, seat: int) -> int:
    return 1 + (row[BETTORS] >> seat & 1)


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    if row[PLAYER] != TERMINAL:
        return 0.0
    return float((seat == row[WINNER]) * (params[PLAYERS] + popcount(row[BETTORS])) - stake(row, seat))


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    """The seat, its card, then a pass/bet pair for each move."""
    players, card = params[PLAYERS], held(row[HANDS], seat)
    out[u64(seat)] = 1
    if card != NO_CARD:
        out[u64(players + card)] = 1
    unpack(out, 2 * players + 1, row[SEQUENCE], 4 * players - 2, 1)


@rule
def shown(row: Row) -> int:
    """A bit set of the seats whose cards lie open."""
    return contenders(row) if row[PLAYER] == TERMINAL and row[REASON] == SHOWDOWN else 0


@rule
def resample(row: Row, params: Row, seat: int, key: int) -> None:
    dealt = params[PLAYERS] + 1 - popcount(row[DECK])
    hidden = (1 << dealt) - 1 & ~(shown(row) | 1 << seat)
    row[HANDS], row[DECK] = redrawn(row[HANDS], row[DECK], hidden, seat, key)
    if row[PLAYER] == CHANCE:
        offer(row, LIST, row[DECK])
