"""The `greedy` opponent."""

from typing import Any

from ..games.chess import board, moves
from ..games.chess.game import Chess
from ..kernels.bits import popcount
from ..kernels.jit import rule
from ..kernels.row import COUNT, Row
from ..kernels.streams import below, draw
from .compiled import CompiledOpponent

VALUES = (1, 3, 3, 5, 9)
MATE = 1000


@rule
def balance(row: Row, side: int) -> int:
    own, total = board.colour(row, side), 0
    for kind in range(len(VALUES)):
        total += VALUES[kind] * (popcount(board.pieces(row, kind) & own) - popcount(board.pieces(row, kind) & ~own))
    return total


@rule
def grab(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    side, before = row[board.SIDE], balance(row, row[board.SIDE])
    best, choice, ties = -1, 0, 0
    for index in range(row[COUNT]):
        action = row[board.MOVES + index]
        board.copy_position(row, scratch)
        board.make(scratch, action)
        mates = board.in_check(scratch) and moves.count_moves(scratch) == 0
        gain = MATE if mates else balance(scratch, side) - before
        if gain >= best:
            ties = ties + 1 if gain == best else 1
            if below(draw(key, index), ties) == 0:  # keeps each of the tied moves equally often
                best, choice = gain, action
    return choice, float(best)


class Greedy(CompiledOpponent):
    """Mates in one if it can, and otherwise takes the most material, without looking at the reply."""

    name, chooser, plays = "greedy", grab, (Chess, "chess")

    def explain(self, score: float) -> str:
        return "mates" if score == MATE else f"gains {score:.0f} in material"
