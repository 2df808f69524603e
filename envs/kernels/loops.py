"""Template: the kernels behind every environment.

`arrays` holds the fields of `Table`, the first five with a leading axis over tables. `which` lists table indices.
Kernels that add to the logs return the longest one, so that the caller can grow them in time.
"""

import math
from typing import Any

from .bits import as_float, u64
from .book import (
    FORFEITED,
    HELD,
    IDLE_ACTION,
    KEY,
    LAST_LENGTH,
    LAST_STATUS,
    LAST_TURN,
    LEFT,
    LENGTH,
    LIVE,
    MAX_ROUNDS,
    MAX_STEPS,
    MIN_UTILITY,
    NUMBER,
    ROUNDS,
    SEED_HIGH,
    SEED_LOW,
    STATUS,
    STEPS,
    TERMINATED,
    TRUNCATED,
    TRUNCATIONS,
    TURN,
    UTILITY_SUM,
    Table,
)
from .jit import UNBOUND
from .memory import fetch_bytes, wipe
from .row import CHANCE, COUNT, FIRST, PLAYER, REASON, TERMINAL, Row, Rules, pick
from .streams import OPENING_LANE, chance_key, draw, episode_key, seat_key

KEEP_GIL = ("play_one", "observe_one", "restart_and_observe", "play_and_observe", "mask_round")
BLOCK_TABLES, BLOCK_NUMBERS = 32, 2**16  # outputs are cleared in blocks, which stay in the cache until they are written
AHEAD = 3  # how many tables early their memory is fetched
SHORT, MEDIUM, TAIL = 512, 1280, 129  # bytes. A step touches all of a medium row, and mostly the ends of a longer one
rules: Rules = UNBOUND
SEATS: int = UNBOUND  # a constant, so that the loops over seats unroll


def _table(arrays: Any, index: int) -> Table:
    rows, books, owed, earned, logs, params, setup = arrays
    at = u64(index)
    return Table(rows[at], books[at], owed[at], earned[at], logs[at], params, setup)


def _apply(table: Table, action: int) -> None:
    book, actor = table.book, table.row[PLAYER]
    if book[LENGTH] < table.log.shape[1]:
        table.log[u64(book[NUMBER] & 1), u64(book[LENGTH])] = action
    book[LENGTH] += 1
    book[STEPS] += actor != CHANCE
    rules.apply(table.row, table.params, action)
    book[ROUNDS] += (actor != CHANCE) & (table.row[PLAYER] <= actor)
    paid = False
    for seat in range(SEATS):
        paid |= rules.reward(table.row, table.params, seat) != 0
    if paid:  # in a game that pays only at its end, the compiler then drops all this from other steps
        for seat in range(SEATS):
            reward = rules.reward(table.row, table.params, seat)
            table.owed[seat] += reward
            table.earned[seat] += reward


def _judge(table: Table) -> None:
    book = table.book
    book[STATUS], book[TURN] = LIVE, table.row[PLAYER]
    if book[TURN] == TERMINAL:
        book[STATUS] = TRUNCATED if table.setup[TRUNCATIONS] >> table.row[REASON] & 1 else TERMINATED
    elif book[STEPS] >= table.setup[MAX_STEPS] or book[ROUNDS] >= table.setup[MAX_ROUNDS]:
        book[STATUS], book[TURN] = TRUNCATED, TERMINAL


def _settle(table: Table) -> None:
    """Play chance until a seat must act or the game ends."""
    book = table.book
    while table.row[PLAYER] == CHANCE:
        _apply(table, rules.deal(table.row, table.params, chance_key(book[KEY], book[LENGTH] - book[STEPS])))
    _judge(table)


def _clear(table: Table) -> None:
    book = table.book
    book[KEY] = episode_key(table.setup[SEED_LOW], table.setup[SEED_HIGH], book[NUMBER])
    book[STEPS] = book[LENGTH] = book[ROUNDS] = 0
    for seat in range(SEATS):
        table.owed[seat] = table.earned[seat] = 0.0
    rules.start(table.row, table.params)


def _begin_next(table: Table) -> None:
    book = table.book
    book[LAST_LENGTH], book[LAST_STATUS], book[LAST_TURN] = book[LENGTH], book[STATUS], book[TURN]
    book[NUMBER] += 1
    _clear(table)
    _settle(table)
    if book[STATUS] != LIVE:
        book[STATUS], book[TURN] = HELD, 0


def charge(setup: Any, offender: int, earned: Any, owed: Any) -> None:
    """Bring the offender's return down to the minimum. In a constant-sum game the others share the rest."""
    penalty = as_float(setup[MIN_UTILITY]) - earned[offender]
    rest = as_float(setup[UTILITY_SUM]) - penalty
    for seat in range(SEATS):
        rest -= earned[seat]
    share = rest / (SEATS - 1) if SEATS > 1 and not math.isnan(rest) else 0.0
    for seat in range(SEATS):
        owed[seat] += penalty if seat == offender else share
        earned[seat] += penalty if seat == offender else share


def _forfeit(table: Table) -> None:
    charge(table.setup, table.book[TURN], table.earned, table.owed)
    table.book[STATUS] = FORFEITED


def _legal(table: Table, action: int) -> bool:
    if table.book[STATUS] == HELD:
        return action == table.setup[IDLE_ACTION] or table.setup[IDLE_ACTION] < 0
    return rules.allows(table.row, table.params, action)


def _advance(table: Table, action: int) -> None:
    status = table.book[STATUS]
    if status > HELD:
        return
    if not _legal(table, action):
        _forfeit(table)
        return
    if status == LIVE:
        _apply(table, action)
    _settle(table)


def _mark_listed(row: Row, mask: Any) -> None:
    for index in range(row[FIRST], row[FIRST] + row[COUNT]):
        mask[u64(row[u64(index)])] = 1


def _mark(table: Table, mask: Any) -> None:
    """Write the actions of the seat to act into a mask of zeros."""
    if table.book[STATUS] == LIVE:
        _mark_listed(table.row, mask)
    elif table.book[STATUS] == HELD and len(mask):
        mask[table.setup[IDLE_ACTION]] = 1


def _show(table: Table, seat: int, observation: Any, mask: Any) -> None:
    """Write what a seat sees into zeros."""
    rules.observe(table.row, table.params, seat, observation)
    if seat == table.book[TURN]:
        _mark(table, mask)


def _fetch(arrays: Any, index: int) -> None:
    """Ask early for the memory that a table will want. Where rows or logs are short, the processor foresees it."""
    rows, books, _, _, logs, _, _ = arrays
    size, book = rows.strides[0], books[u64(index)]
    if size > SHORT:
        fetch_bytes(rows, index * size, size if size <= MEDIUM else SHORT)
        fetch_bytes(rows, (index + 1) * size - TAIL, TAIL)
    if logs.strides[0] > SHORT:
        fetch_bytes(logs, (2 * index + (book[NUMBER] & 1)) * logs.strides[1] + book[LENGTH] * logs.strides[2], 1)


def _next_table(arrays: Any, which: Any, at: int) -> Table:
    _fetch(arrays, which[u64(min(at + AHEAD, len(which) - 1))])
    return _table(arrays, which[u64(at)])


def restart(arrays: Any, which: Any) -> int:
    longest = 0
    for at in range(len(which)):
        table = _next_table(arrays, which, at)
        _begin_next(table)
        longest = max(longest, table.book[LENGTH])
    return longest


def play(arrays: Any, which: Any, actions: Any) -> int:
    longest = 0
    for at in range(len(which)):
        table = _next_table(arrays, which, at)
        _advance(table, actions[at])
        longest = max(longest, table.book[LENGTH])
    return longest


def observe(arrays: Any, which: Any, seats: Any, observations: Any, masks: Any) -> None:
    for at in range(len(which)):
        wipe(observations, at, at + 1)
        wipe(masks, at, at + 1)
        _show(_next_table(arrays, which, at), seats[at], observations[at], masks[at])


def step(
    arrays: Any,
    which: Any,
    actions: Any,
    observations: Any,
    masks: Any,
    players: Any,
    rewards: Any,
    ends: Any,
    lags: Any,
    finals: Any,
) -> int:
    """A whole batch step in one pass: play, pay, restart finished games after observing them, and observe.

    Final observations are packed at the front of `finals`, so that only memory in use is touched. A finished table's
    are `lags[at]` places before its own.
    """
    longest = finished = wiped = cleared = 0
    block = min(BLOCK_TABLES, 1 + BLOCK_NUMBERS // (observations.shape[1] + masks.shape[1]))
    for at in range(len(which)):
        if at == wiped:
            wiped = min(at + block, len(which))
            wipe(observations, at, wiped)
            wipe(masks, at, wiped)
        table = _next_table(arrays, which, at)
        _advance(table, actions[at])
        for seat in range(SEATS):
            rewards[at, seat] = table.owed[seat]
            table.owed[seat] = 0.0
        ends[at] = table.book[STATUS]
        longest = max(longest, table.book[LENGTH])
        if table.book[STATUS] != LIVE:
            if finished == cleared:
                cleared = min(finished + 1 + min(finished, block), len(which))
                wipe(finals, finished, cleared)
            for seat in range(SEATS):
                rules.observe(table.row, table.params, seat, finals[finished, seat])
            lags[at], finished = at - finished, finished + 1
            _begin_next(table)
            longest = max(longest, table.book[LENGTH])
        players[at] = seat = table.book[TURN]
        rules.observe(table.row, table.params, seat, observations[at])
        _mark(table, masks[at])
    return longest


def play_one(arrays: Any, action: int) -> tuple[int, int, int, bool]:
    """`play` for table 0. Returns the log's length, the status, the seat to act and whether any reward is owed."""
    table, owed = _table(arrays, 0), False
    _advance(table, action)
    for seat in range(SEATS):
        owed |= table.owed[seat] != 0
    return int(table.book[LENGTH]), int(table.book[STATUS]), int(table.book[TURN]), bool(owed)


def observe_one(arrays: Any, seat: int, observation: Any, mask: Any) -> None:
    _show(_table(arrays, 0), seat, observation.reshape(observation.size), mask)


def restart_and_observe(arrays: Any, observation: Any, mask: Any) -> tuple[int, int]:
    """`restart` table 0 and `observe_one` for the seat to act. Returns the log's length and that seat."""
    table = _table(arrays, 0)
    _begin_next(table)
    observe_one(arrays, table.book[TURN], observation, mask)
    return int(table.book[LENGTH]), int(table.book[TURN])


def play_and_observe(arrays: Any, action: int, observation: Any, mask: Any) -> tuple[int, int, int, bool]:
    """`play_one`, then `observe_one` for the seat to act, or at the end for the one after the mover.

    Returns what `play_one` does, with the seat that was observed.
    """
    mover = _table(arrays, 0).book[TURN]
    length, status, seat, owed = play_one(arrays, action)
    seat = seat if status == LIVE else int(mover + 1) % SEATS
    observe_one(arrays, seat, observation, mask)
    return length, status, seat, owed


def mask_round(row: Row, params: Row, masks: Any) -> None:
    """Mark the actions of each seat that has yet to submit. This plays stand-in moves, so give it a copy of the row."""
    seat = CHANCE
    while row[PLAYER] > seat:
        seat = row[PLAYER]
        _mark_listed(row, masks[seat])
        rules.apply(row, params, row[row[FIRST]])


def _key(book: Row, opening: bool) -> int:
    """The random bits of the seat to act."""
    return seat_key(draw(book[KEY], OPENING_LANE) if opening else book[KEY], book[TURN], book[STEPS])


def keys(arrays: Any, which: Any, opening: bool, out: Any) -> None:
    for at in range(len(which)):
        out[at] = _key(_table(arrays, which[at]).book, opening)


def first_illegal(arrays: Any, which: Any, actions: Any) -> int:
    for at in range(len(which)):
        table = _table(arrays, which[at])
        if table.book[STATUS] <= HELD and not _legal(table, actions[at]):
            return at
    return -1


def random_actions(arrays: Any, which: Any, opening: bool, actions: Any) -> None:
    for at in range(len(which)):
        table = _table(arrays, which[at])
        actions[at] = table.setup[IDLE_ACTION]
        if table.book[STATUS] == LIVE:
            actions[at] = pick(table.row, table.params, _key(table.book, opening))


def rebuild(arrays: Any, lengths: Any, actions: Any) -> int:
    """Replay each table's share of `actions`, checking every one. Return the first table that fails, or -1.

    The books bring NUMBER, and STATUS and TURN where the actions do not decide them.
    """
    start = 0
    for index in range(len(lengths)):
        table = _table(arrays, index)
        status, turn = table.book[STATUS], table.book[TURN]
        _clear(table)
        for at in range(start, start + lengths[index]):
            if table.row[PLAYER] == TERMINAL or not rules.allows(table.row, table.params, actions[at]):
                return index
            _apply(table, actions[at])
        start += lengths[index]
        _settle(table)
        if status in (HELD, FORFEITED, LEFT):
            table.book[STATUS], table.book[TURN] = status, turn
        if status == FORFEITED:
            _forfeit(table)
    return -1
