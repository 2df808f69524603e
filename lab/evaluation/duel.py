"""Playing the live games of a batch to their end, with one player in one seat and another in the rest."""

import functools
import time
from typing import Any

import numba
import numpy as np

from ...envs import Opponent
from ...envs.kernels.bits import u64
from ...envs.kernels.book import LIVE, STATUS, TURN
from ...envs.kernels.jit import kernel, rule
from ...envs.opponents.compiled import CompiledOpponent
from ...envs.opponents.uniform import Uniform
from ...envs.tables import Indices, Tables

SLICE = 0.02  # compiled play returns to Python about this often, in seconds, so that it can be interrupted


@rule
def _split(books: Any, live: Any, seat: int, mine: Any, theirs: Any) -> tuple[int, int, int]:
    """List the tables that still play at the front of `live`, and by who is to act. Return the three lengths."""
    at_mine = at_theirs = 0
    for index in live:
        plays, my_turn = books[u64(index), STATUS] == LIVE, books[u64(index), TURN] == seat
        # Writing to every list, and moving on only in the right ones, needs no branch.
        live[u64(at_mine + at_theirs)] = mine[u64(at_mine)] = theirs[u64(at_theirs)] = index
        at_mine += plays & my_turn
        at_theirs += plays & (not my_turn)
    return at_mine + at_theirs, at_mine, at_theirs


def _take_turns(play: Any, first: Any, second: Any, owns: Any, arrays: Any, lists: Any, limits: Any) -> int:
    """Up to `turns` decisions at each table, while the logs have room. Return the longest log."""
    live, mine, theirs, actions = lists[0], lists[1], lists[2], lists[3]
    (seat, turns, room), count, longest = limits, len(live), 0
    for _ in range(turns):
        count, at_mine, at_theirs = _split(arrays[1], live[:count], seat, mine, theirs)
        if not count or longest > room:
            break
        if at_mine:
            first(arrays, mine[:at_mine], owns[0], actions)
            longest = max(longest, play(arrays, mine[:at_mine], actions))
        if at_theirs:
            second(arrays, theirs[:at_theirs], owns[1], actions)
            longest = max(longest, play(arrays, theirs[:at_theirs], actions))
    return longest


_split_kernel = kernel(_split, "evaluation")
_take_turns_kernel: Any = kernel(_take_turns, "evaluation")


@functools.cache
def _turn_taker(play: Any, choosers: tuple[Any, ...], owns_type: Any, arrays_type: Any) -> Any:
    """`_take_turns` with its three kernels filled in. It gets them as addresses, so it is not compiled for each."""

    def address(function: Any, *types: Any) -> Any:
        function.compile(types)
        return numba.types.CompileResultWAP(function.overloads[types])

    indices = numba.int64[::1]
    addresses = [address(play, arrays_type, indices, indices)]
    addresses += (
        address(each, arrays_type, indices, own, indices) for each, own in zip(choosers, owns_type, strict=True)
    )
    types = *map(numba.typeof, addresses), owns_type, arrays_type, numba.int64[:, ::1], numba.typeof((0, 0, 0))
    return functools.partial(_take_turns_kernel.compile(types), *addresses)


def _has_kernel(tables: Tables, player: Opponent) -> bool:
    """Whether one compiled call is all that the player's `act` does."""
    if type(player).act is Uniform.act:
        return not (tables.rows.dtype.hasobject or tables.box)
    return type(player).act is CompiledOpponent.act


def _batched(tables: Tables, players: tuple[Opponent, Opponent]) -> Any:
    """The players' kernels, and what each takes as its own argument in one thread."""
    uniform = tables.kernels.random_actions, False
    return zip(
        *(each.batched(tables) if isinstance(each, CompiledOpponent) else uniform for each in players), strict=True
    )


def _play_compiled(tables: Tables, live: Indices, players: tuple[Opponent, Opponent], seat: int) -> None:
    choosers, owns = _batched(tables, players)
    take_turns, turns = _turn_taker(tables.kernels.play, choosers, numba.typeof(owns), numba.typeof(tables.arrays)), 4

    def run(arrays: Any, part: Indices) -> Any:
        _, owns = _batched(tables, players)
        return take_turns(owns, arrays, np.tile(part, (4, 1)), (seat, turns, tables.room))

    while len(live := live[tables.status[live] == LIVE]):
        began = time.monotonic()
        tables.run(run, live)
        turns = 2 * min(turns, tables.room) if time.monotonic() - began < SLICE else max(1, turns // 2)


def play_out(tables: Tables, live: Indices, players: tuple[Opponent, Opponent], seat: int) -> list[str]:
    """Finish the games at these tables, the first player in `seat`. Return the reasons for failures."""
    reasons: list[str] = []
    if all(_has_kernel(tables, player) for player in players):
        _play_compiled(tables, live, players, seat)
        return reasons
    live = live.copy()
    while len(live):
        lists = np.empty_like(live), np.empty_like(live)
        count, *lengths = _split_kernel(tables.books, live, seat, *lists)
        live = live[:count]
        for player, which, length in zip(players, lists, lengths, strict=True):
            if length:
                actions, errors = player.act(tables, which[:length])
                tables.play(which[:length], actions)
                reasons += map(str, errors.values())
    return reasons
