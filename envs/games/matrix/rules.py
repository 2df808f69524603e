"""A payoff table, played for a number of rounds.

A *cell* is one joint action, numbered as the table is laid out: the last seat's action varies fastest.
"""

from typing import Any

from ...kernels.bits import as_float, i64, u64
from ...kernels.jit import rule
from ...kernels.row import COUNT, FIRST, HEADER, PLAYER, Row, finish, pick, turn
from ...kernels.streams import below, draw

MAX_SEATS = 16

# Parameters. PAYOFFS holds float bits, [cell, seat].
SEATS, ROUNDS, RECALL, WIDEST, SIZES = range(5)
STRIDES = SIZES + MAX_SEATS
PAYOFFS = STRIDES + MAX_SEATS

ROUND = HEADER  # completed rounds
CELL = ROUND + 1  # this round's submissions so far
LAST = CELL + 1  # the last completed round's cell, which the ring would need a division to find
RECENT = LAST + 1  # a ring of the last RECALL cells; the list of actions follows it

deal = pick


@rule
def _remainder(number: int, divisor: int) -> int:
    return i64(u64(number) % u64(divisor))  # unsigned, to skip the corrections for negative numbers


@rule
def start(row: Row, params: Row) -> None:
    row[ROUND] = row[CELL] = row[LAST] = 0
    turn(row, 0, RECENT + params[RECALL], params[SIZES])
    for action in range(params[WIDEST]):
        row[row[FIRST] + action] = action


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    return 0 <= action < row[COUNT]


@rule
def apply(row: Row, params: Row, action: int) -> None:
    row[CELL] += action * params[STRIDES + row[PLAYER]]
    seat = row[PLAYER] + 1
    if seat == params[SEATS]:
        row[LAST] = row[RECENT + _remainder(row[ROUND], params[RECALL])] = row[CELL]
        row[ROUND] += 1
        seat = row[CELL] = 0
    row[PLAYER], row[COUNT] = seat, params[SIZES + seat]
    if row[ROUND] == params[ROUNDS]:
        finish(row, 0)


@rule
def past_cell(row: Row, params: Row, back: int) -> int:
    """The cell of a remembered round; 0 is the last one."""
    return row[RECENT + _remainder(row[ROUND] - 1 - back, params[RECALL])]


@rule
def action_in(params: Row, cell: int, seat: int) -> int:
    return _remainder(u64(cell) // u64(params[STRIDES + seat]), params[SIZES + seat])


@rule
def payoff(params: Row, cell: int, seat: int) -> float:
    return as_float(params[u64(PAYOFFS + cell * params[SEATS] + seat)])


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    if row[ROUND] == 0 or row[PLAYER] > 0:
        return 0.0
    return payoff(params, row[LAST], seat)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    """The seat, the share of rounds played, then each remembered round's actions: latest first, own first."""
    seats = params[SEATS]
    out[seat] = 1
    out[seats] = row[ROUND] / params[ROUNDS]
    for back in range(min(row[ROUND], params[RECALL])):
        cell = past_cell(row, params, back)
        for offset in range(seats):
            action = action_in(params, cell, (seat + offset) % seats)
            out[seats + 1 + (back * seats + offset) * params[WIDEST] + action] = 1


@rule
def resample(row: Row, params: Row, seat: int, key: int) -> None:
    for other in range(row[PLAYER]):
        if other != seat:
            change = below(draw(key, other), params[SIZES + other]) - action_in(params, row[CELL], other)
            row[CELL] += change * params[STRIDES + other]
