"""Snake. A round is resolved in Battlesnake's order: move, eat, hit walls, then collide."""

from typing import Any

from ...kernels.bits import lowest, popcount, u64
from ...kernels.jit import rule
from ...kernels.row import CHANCE, HEADER, PLAYER, Row, fill, finish, seed_from, turn
from ...kernels.streams import below, draw
from .board import (
    EMPTY,
    FATE,
    FOOD,
    FOOD_COUNT,
    FOOD_WANTED,
    GRID,
    HEAD,
    HEAD_ON,
    HEADING,
    HIT_BODY,
    HIT_SELF,
    HIT_WALL,
    LEFT,
    LEGAL,
    LENGTH,
    MAX_ROUNDS,
    MAX_SEATS,
    MOVES,
    NO_HEADING,
    PAID,
    PENDING,
    ROUND,
    SEATS,
    SPAN,
    SQUARES,
    START_LENGTH,
    STARTS,
    WALL,
    behind,
    is_alive,
    mark_head,
    neighbour,
    owner,
    rounds_held,
)

LAST_SURVIVOR, NO_SURVIVOR, BOARD_FULL, ROUND_LIMIT = range(4)
MEAL, DEATH = 1, -1

deal = seed_from


@rule
def start(row: Row, params: Row) -> None:
    fill(row, HEADER, GRID, 0)
    fill(row, GRID, GRID + params[SQUARES], EMPTY)
    for seat in range(params[SEATS]):
        row[HEAD + seat], row[HEADING + seat] = params[STARTS + seat], NO_HEADING
        row[LENGTH + seat], row[SPAN + seat] = START_LENGTH, 1
        mark_head(row, seat)
    _ask_chance(row)


@rule
def may_move(row: Row, seat: int, move: int) -> bool:
    return 0 <= move < MOVES and move != row[HEADING + seat] ^ 1


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    return action > 0 if row[PLAYER] == CHANCE else may_move(row, row[PLAYER], action)


@rule
def _living(row: Row, params: Row) -> int:
    """A bit for each living snake."""
    return (1 << params[SEATS]) - 1 & ~row[LEFT]


@rule
def _ask_chance(row: Row) -> None:
    row[LEGAL] = 0
    turn(row, CHANCE, LEGAL, 1)


@rule
def _ask(row: Row, seat: int) -> None:
    count = 0
    for move in range(MOVES):
        if may_move(row, seat, move):
            row[LEGAL + count] = move
            count += 1
    turn(row, seat, LEGAL, count)


@rule
def _food_due(row: Row, params: Row) -> int:
    """How much food is missing, as far as there is room for it."""
    room = params[SQUARES]
    for seat in range(params[SEATS]):
        room -= row[SPAN + seat]
    return min(params[FOOD_WANTED], room) - row[FOOD_COUNT]


@rule
def _place_food(row: Row, params: Row, seed: int) -> None:
    due, attempt = _food_due(row, params), 0
    row[FOOD_COUNT] += due
    while due:
        square = below(draw(seed, attempt), params[SQUARES])
        attempt += 1
        if row[GRID + square] != FOOD and not rounds_held(row, square):
            row[GRID + square] = FOOD
            due -= 1


@rule
def _kill(row: Row, seat: int, fate: int) -> None:
    row[FATE + seat], row[PAID + seat] = fate, DEATH
    row[LEFT] |= 1 << seat


@rule
def _slither(row: Row, params: Row, seat: int) -> None:
    """Move a snake and feed it. Its head is not marked yet, so the grid holds only what a head can run into."""
    head = neighbour(params, row[HEAD + seat], row[PENDING + seat])
    if head == WALL:
        _kill(row, seat, HIT_WALL)
        row[SPAN + seat] = 0
        return
    row[HEAD + seat], row[HEADING + seat] = head, row[PENDING + seat]
    row[SPAN + seat] = min(row[SPAN + seat] + 1, row[LENGTH + seat])
    if row[GRID + head] == FOOD:
        row[LENGTH + seat] += 1
        row[PAID + seat] = MEAL


@rule
def _collide(row: Row, params: Row, seat: int) -> None:
    """A snake that dies here keeps its SPAN, and so stays in the way of the others, until the round is over."""
    head = row[HEAD + seat]
    if rounds_held(row, head):
        _kill(row, seat, HIT_SELF if owner(row, head) == seat else HIT_BODY)
        return
    for other in range(params[SEATS]):
        meets = other != seat and row[SPAN + other] > 0 and row[HEAD + other] == head
        if meets and row[LENGTH + other] >= row[LENGTH + seat]:
            _kill(row, seat, HEAD_ON)


@rule
def _settle(row: Row, seat: int) -> None:
    """Take away the food under a head, then mark the head or clear the body away."""
    if row[GRID + row[HEAD + seat]] == FOOD:
        row[GRID + row[HEAD + seat]] = EMPTY
        row[FOOD_COUNT] -= 1
    if is_alive(row, seat):
        mark_head(row, seat)
    else:
        row[SPAN + seat] = 0


@rule
def _play_round(row: Row, params: Row) -> None:
    row[ROUND] += 1
    for seat in range(params[SEATS]):
        if is_alive(row, seat):
            _slither(row, params, seat)
    for seat in range(params[SEATS]):
        if is_alive(row, seat):
            _collide(row, params, seat)
    for seat in range(params[SEATS]):
        if row[SPAN + seat]:
            _settle(row, seat)


@rule
def _judge(row: Row, params: Row) -> None:
    living, total = _living(row, params), 0
    for seat in range(params[SEATS]):
        total += row[LENGTH + seat] * is_alive(row, seat)
    if not living:
        finish(row, NO_SURVIVOR)
    elif params[SEATS] > 1 and popcount(living) == 1:
        # The winner gets every meal that would fit on the board, so sparing a rival in order to eat on never pays.
        row[PAID + lowest(living)] += MEAL * (params[SQUARES] - total)
        finish(row, LAST_SURVIVOR)
    elif total >= params[SQUARES]:
        finish(row, BOARD_FULL)
    elif row[ROUND] == params[MAX_ROUNDS]:
        finish(row, ROUND_LIMIT)
    elif _food_due(row, params):
        _ask_chance(row)
    else:
        _ask(row, lowest(living))


@rule
def apply(row: Row, params: Row, action: int) -> None:
    seat, waiting = row[PLAYER], _living(row, params)
    fill(row, PAID, PAID + MAX_SEATS, 0)
    if seat == CHANCE:
        _place_food(row, params, action)
    else:
        row[PENDING + seat] = action
        waiting &= -2 << seat  # the later seats
    if waiting:
        _ask(row, lowest(waiting))
    else:
        _play_round(row, params)
        _judge(row, params)


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    return float(row[PAID + seat])


@rule
def _draw_snake(row: Row, params: Row, seat: int, out: Any, plane: int) -> None:
    square, length = row[HEAD + seat], row[LENGTH + seat]
    out[plane + square] = 1
    for age in range(1, row[SPAN + seat]):
        square = behind(row, params, square)
        out[plane + square] = (length - age) / (2 * length)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    """A plane for each snake, the seat's own first; then the food; then the share of the rounds that is played."""
    seats, squares = params[SEATS], params[SQUARES]
    for other in range(seats):
        if is_alive(row, other):
            _draw_snake(row, params, other, out, (other - seat + seats * (other < seat)) * squares)
    played = row[ROUND] / params[MAX_ROUNDS]
    for square in range(squares):
        out[u64(seats * squares + square)] = row[u64(GRID + square)] == FOOD
        out[u64((seats + 1) * squares + square)] = played


@rule
def resample(row: Row, params: Row, seat: int, key: int) -> None:
    for other in range(row[PLAYER]):
        if other != seat:
            reverse = row[HEADING + other] ^ 1
            move = below(draw(key, other), MOVES - (reverse < MOVES))
            row[PENDING + other] = move + (move >= reverse)
