"""Snake's row, and reading the board from it.

A *square* is `y * width + x`, counted from the bottom left. A head leaves a *mark* on each square that it enters: the
round, the move and the seat. Marks are never erased: one is part of a body while it is among its snake's last SPAN.
"""

from ...kernels.jit import rule
from ...kernels.row import HEADER, Row

MAX_SEATS = 4
MOVES = 4  # up, down, left and right, so `move ^ 1` is the opposite move
NO_HEADING = MOVES  # neither it nor its opposite is a move
WALL = -1
START_LENGTH = 3

# Parameters. STARTS has each seat's first square, and NEIGHBOURS the square, or WALL, for each [square, move].
SEATS, SQUARES, FOOD_WANTED, MAX_ROUNDS, STARTS = range(5)
NEIGHBOURS = STARTS + MAX_SEATS

ROUND = HEADER  # completed rounds
LEFT = ROUND + 1  # a bit for each dead snake
FOOD_COUNT = LEFT + 1
LEGAL = FOOD_COUNT + 1
# Each of these has a cell for each seat.
HEAD = LEGAL + MOVES
HEADING = HEAD + MAX_SEATS
LENGTH = HEADING + MAX_SEATS
SPAN = LENGTH + MAX_SEATS  # squares covered: fewer than LENGTH while segments are stacked on the tail
FATE = SPAN + MAX_SEATS
PENDING = FATE + MAX_SEATS  # the move submitted in this round
PAID = PENDING + MAX_SEATS  # by the last action
GRID = PAID + MAX_SEATS  # a mark, EMPTY or FOOD for each square

EMPTY, FOOD = -1, -2
ALIVE, HIT_WALL, HIT_SELF, HIT_BODY, HEAD_ON = range(5)

_MOVE_SHIFT, _ROUND_SHIFT, _TWO_BITS = 2, 4, 3


@rule
def neighbour(params: Row, square: int, move: int) -> int:
    return params[NEIGHBOURS + square * MOVES + move]


@rule
def is_alive(row: Row, seat: int) -> bool:
    return row[FATE + seat] == ALIVE


@rule
def mark_head(row: Row, seat: int) -> None:
    move = row[HEADING + seat] & _TWO_BITS
    row[GRID + row[HEAD + seat]] = row[ROUND] << _ROUND_SHIFT | move << _MOVE_SHIFT | seat


@rule
def owner(row: Row, square: int) -> int:
    return row[GRID + square] & _TWO_BITS


@rule
def behind(row: Row, params: Row, square: int) -> int:
    """The next square of a body, towards its tail."""
    return neighbour(params, square, (row[GRID + square] >> _MOVE_SHIFT & _TWO_BITS) ^ 1)


@rule
def rounds_held(row: Row, square: int) -> int:
    """In how many rounds a body will have left a square, if its snake does not eat. 0 where there is no body."""
    mark = row[GRID + square]
    seat, age = owner(row, square), row[ROUND] - (mark >> _ROUND_SHIFT)
    if mark < 0 or age >= row[SPAN + seat]:
        return 0
    return row[LENGTH + seat] - age
