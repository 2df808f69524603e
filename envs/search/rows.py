"""What search needs of a compiled game's row, beyond its rules. `python_rows` has the same for other games."""

from typing import Any

from ..kernels.bits import i64, u64
from ..kernels.jit import rule
from ..kernels.row import COUNT, Row
from ..kernels.streams import draw


@rule
def copy(source: Row, target: Row) -> None:
    for cell in range(len(source)):
        target[u64(cell)] = source[u64(cell)]


@rule
def position(row: Row, path: int) -> int:
    """A hash that is equal where the rest of the game is. `path` is a hash of the actions that led here."""
    word = u64(0)
    for cell in range(len(row)):
        word = (word ^ word >> u64(31) ^ u64(row[u64(cell)])) * u64(0x9E3779B97F4A7C15)
    return draw(i64(word), 0)


@rule
def outcomes(row: Row) -> int:
    """How many branches a chance node has."""
    return max(row[COUNT], 1)


@rule
def outcome(row: Row, index: int) -> tuple[int, float]:
    """A key that deals a branch, and its probability. Evenly spaced keys give each equally likely outcome once."""
    share = 1 / outcomes(row)
    return int((index + 0.5) * share * 2.0**63), share


@rule
def no_estimate(row: Any, params: Any, seat: int) -> float:
    return 0.0
