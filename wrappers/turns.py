"""Compiled bookkeeping for one learner at each table. It reads no rows, so one compile serves every game."""

from typing import Any

from ..envs.kernels.bits import u64
from ..envs.kernels.book import HELD, LEFT, LIVE, STATUS, TRUNCATED, TURN
from ..envs.kernels.jit import kernel
from ..envs.kernels.row import TERMINAL


def _move_on(turns: Any, seats: Any, which: Any, cycle: int, players: int, fixed: int) -> None:
    """Take these tables to their next place in the cycle. The learner sits in seat `fixed`, unless that is -1."""
    for index in which:
        turns[index] = (turns[index] + 1) % cycle
        seats[index] = turns[index] % players if fixed < 0 else fixed


def _list_waiting(books: Any, seats: Any, out: Any) -> int:
    """List the tables at which an opponent is to act, and return how many there are."""
    count = 0
    for index in range(len(books)):
        out[u64(count)] = index
        count += (books[index, STATUS] == LIVE) & (books[index, TURN] != seats[index])
    return count


def _stop_without_learner(books: Any, seats: Any, gone: Any) -> None:
    for index in range(len(books)):
        if books[index, STATUS] in (LIVE, TRUNCATED) and gone[index] >> seats[index] & 1:
            books[index, STATUS], books[index, TURN] = LEFT, TERMINAL


def _hold_ended(books: Any, seats: Any, which: Any) -> None:
    for index in which:
        if books[index, STATUS] != LIVE:
            books[index, STATUS], books[index, TURN] = HELD, seats[index]


def _pay(owed: Any, seats: Any, scale: float, out: Any) -> None:
    for index in range(len(owed)):
        out[index] = owed[index, u64(seats[index])] * scale
        for seat in range(owed.shape[1]):
            owed[index, seat] = 0.0


LABEL = "play against an opponent"
move_on, list_waiting = kernel(_move_on, LABEL), kernel(_list_waiting, LABEL)
hold_ended, pay = kernel(_hold_ended, LABEL), kernel(_pay, LABEL)
stop_without_learner = kernel(_stop_without_learner, LABEL)
