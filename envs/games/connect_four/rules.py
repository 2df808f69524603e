"""Connect Four, on a board of any size. An action is a column."""

from typing import Any

from ...kernels.bits import lowest, popcount, u64, without_lowest
from ...kernels.jit import rule
from ...kernels.row import COUNT, FIRST, PLAYER, Row, fill, nothing_hidden, pick
from ..lines import rules as lines
from ..lines.rules import STONES, begin, draw_planes, end_turn, owns

# After the stones, the row has each column's lowest empty cell (negative once it is full), then the open columns.

DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # (down, right)
DOUBLINGS = 3  # so whole-board shifts find lines of up to 8 stones

# The parameters. A board is COMPACT if one word holds it, and DOUBLINGS shifts find its lines.
COLUMNS, CELLS, LENGTH, DROPS, COMPACT, ODD_ROWS, WAYS = range(7)
# From WAYS, for each direction on a compact board: the cells where a line can start, the distance to a line's next
# cell, and the shifts that gather a line into its first cell.
STARTS, STEP, SHIFTS = range(3)
WAY_SIZE = SHIFTS + DOUBLINGS
WEIGHTS = WAYS + len(DIRECTIONS) * WAY_SIZE  # for each cell, the lines through it

THREAT, TIMELY_THREAT, HALF_SURE = 12, 24, 100  # in the units of WEIGHTS

deal, reward, resample = pick, lines.reward, nothing_hidden


@rule
def start(row: Row, params: Row) -> None:
    columns, drops = params[COLUMNS], params[DROPS]
    fill(row, STONES, drops, 0)
    for column in range(columns):
        row[u64(drops + column)] = params[CELLS] - columns + column
    begin(row, drops + columns, columns)


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    return 0 <= action < params[COLUMNS] and row[u64(params[DROPS] + action)] >= 0


@rule
def has_line(params: Row, stones: int) -> bool:
    """On a compact board. Each shift doubles the length of the runs that are left, up to that of a line."""
    found = 0
    for way in range(WAYS, WEIGHTS, WAY_SIZE):
        runs = stones
        for shift in range(way + SHIFTS, way + WAY_SIZE):
            runs &= runs >> params[shift]
        found |= runs & params[way + STARTS]
    return found != 0


@rule
def joins_line(row: Row, params: Row, seat: int, cell: int) -> bool:
    """On any board: walk both ways from a stone."""
    columns, longest = params[COLUMNS], 0
    for down, right in DIRECTIONS:
        run = -1  # both walks count the stone itself
        for sign in (-1, 1):
            at, column = cell, cell % columns
            while 0 <= at < params[CELLS] and 0 <= column < columns and owns(row, seat, at):
                at, column, run = at + sign * (down * columns + right), column + sign * right, run + 1
        longest = max(longest, run)
    return longest >= params[LENGTH]


@rule
def close(row: Row, column: int) -> None:
    last = row[FIRST] + row[COUNT] - 1
    for index in range(row[FIRST], last):
        row[u64(index)] = row[u64(index + (row[u64(index)] >= column))]
    row[u64(last)] = 0  # so that equal positions have equal rows
    row[COUNT] -= 1


@rule
def apply(row: Row, params: Row, action: int) -> None:
    seat, drop = row[PLAYER], u64(params[DROPS] + action)
    cell = row[drop]
    word = u64(STONES + 2 * (cell >> 6) + seat)
    row[word] = stones = row[word] | 1 << (cell & 63)
    row[drop] = cell - params[COLUMNS]
    if cell < params[COLUMNS]:
        close(row, action)
    won = has_line(params, stones) if params[COMPACT] else joins_line(row, params, seat, cell)
    end_turn(row, seat, won, row[COUNT] == 0)


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    draw_planes(row, seat, params[CELLS], out)


@rule
def threats(params: Row, stones: int) -> int:
    """On a compact board, the cells that `stones` lack for a line."""
    found = 0
    for way in range(WAYS, WEIGHTS, WAY_SIZE):
        whole, short, step = params[way + STARTS], 0, params[way + STEP]
        for place in range(params[LENGTH]):  # `whole` has the lines without a gap so far, and `short` those with one
            there = stones >> place * step
            whole, short = whole & there, short & there | whole & ~there
        for place in range(params[LENGTH]):
            found |= short << place * step
    return found & ~stones


@rule
def promise(row: Row, params: Row, seat: int) -> int:
    """Central stones, and threats. When the board fills up, seat 0 gets the odd rows and seat 1 the even ones."""
    total = 0
    for word in range(STONES + seat, params[DROPS], 2):
        stones = u64(row[word])
        while stones:
            total += params[WEIGHTS + 64 * (word - STONES >> 1) + lowest(stones)]
            stones = without_lowest(stones)
    if params[COMPACT]:
        cells = threats(params, row[STONES + seat]) & ~row[STONES + 1 - seat]
        timely = cells & (~params[ODD_ROWS] if seat else params[ODD_ROWS])
        total += THREAT * popcount(cells) + TIMELY_THREAT * popcount(timely)
    return total


@rule
def estimate(row: Row, params: Row, seat: int) -> float:
    """A guess at a seat's return, strictly between -1 and 1."""
    lead = promise(row, params, seat) - promise(row, params, 1 - seat)
    return lead / (abs(lead) + HALF_SURE)
