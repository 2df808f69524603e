"""Playing seat-swapped pairs in batches."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs import Game, Opponent, load_game, load_opponent
from ...envs.core.errors import whole
from ...envs.core.seeds import checked_seed
from ...envs.kernels.bits import u64
from ...envs.kernels.book import FORFEITED, HELD, LENGTH, TABLE_SHIFT, TERMINATED, TRUNCATED
from ...envs.kernels.jit import kernel
from ...envs.kernels.streams import draw
from ...envs.tables import Tables
from .duel import play_out
from .result import Evaluation, interval

MAX_PAIRS = 100_000_000
BATCH, BATCH_NUMBERS = 4096, 2**24  # the most tables, and the most observation, mask and log entries, at one time


def _play(tables: Tables, count: int, players: tuple[Opponent, Opponent], seat: int, opening: int) -> list[str]:
    """Play one game at the first `count` tables, the first player in `seat`. Return the reasons for failures."""
    live = tables.all[:count]
    tables.restart(live)
    held = live[tables.status[live] == HELD]
    tables.play(held, np.full(len(held), tables.game.idle_action, np.int64))
    for _ in range(opening):
        tables.play(live, tables.random_actions(live, opening=True))
    return play_out(tables, live, players, seat)


def _hash_logs(logs: Any, books: Any, hashes: Any) -> None:
    """A hash of each table's first episode."""
    for index in range(len(hashes)):
        total = u64(0)
        for at in range(books[index, LENGTH]):
            total += u64(draw(logs[index, 0, at], at))
        hashes[index] = total


_fingerprint = kernel(_hash_logs, "evaluation")


def evaluate(
    game: Game | str,
    player: Any,
    opponent: Any = "random",
    *,
    pairs: int = 1000,
    seed: int | None = None,
    opening: int | None = None,
    max_steps: int | None = None,
    threads: int = 1,
    progress: Callable[[int], None] | None = None,
) -> Evaluation:
    """Estimate `player`'s return per game against `opponent`.

    A pair is one game from each seat, with the same cards and the same `opening` random decisions. The opponent fills
    the other seats. `progress` is told how many pairs are done.
    """
    game, seed, pairs = load_game(game), checked_seed(seed), whole("pairs", pairs, 1, MAX_PAIRS)
    opening = game.opening_length() if opening is None else whole("opening", opening, 0, 1000)
    players, seats = (load_opponent(player, game), load_opponent(opponent, game)), game.num_players()
    per_table = 1 + game.mask_size + (game.observation_tensor_size() if game.has_tensor else 0)
    per_table += min(game.max_game_length(), 10**6) if game.game_type.dynamics == "simultaneous" else 0
    size = max(1, min(pairs, BATCH, BATCH_NUMBERS // per_table))
    tables = Tables(game, size, seed=seed, max_steps=max_steps, on_illegal="terminate", threads=threads)

    returns, ends = np.empty((seats, pairs)), np.empty((seats, pairs), np.int8)
    games, failures = np.empty((seats, pairs), np.uint64), Counter[str]()
    for first in range(0, pairs, size):
        count = min(size, pairs - first)
        for seat in range(seats):
            tables.reseed(seed, first << TABLE_SHIFT)
            failures.update(_play(tables, count, players, seat, opening))
            part = seat, slice(first, first + count)
            returns[part], ends[part] = tables.earned[:count, seat], tables.ends(slice(count))
            logs = (tables.logs % (2**61 - 1)).astype(np.int64) if tables.logs.dtype.hasobject else tables.logs
            _fingerprint(logs, tables.books, games[part])
        if progress:
            progress(first + count)

    done = ends == TERMINATED
    complete = done.all(axis=0)
    means = returns[:, complete].mean(axis=0)
    distinct = max(_distinct(each[complete]) for each in games)
    low, high, note = interval(means, distinct, (game.min_utility(), game.max_utility()), pairs - len(means))
    return Evaluation(
        game=str(game),
        player=str(players[0]),
        opponent=str(players[1]),
        seed=seed,
        opening=opening,
        mean=float(means.mean()) if len(means) else None,
        low=low,
        high=high,
        pairs=len(means),
        completed=int(done.sum()),
        incomplete=int((ends == TRUNCATED).sum()),
        failed=int((ends == FORFEITED).sum()),
        repeated=int(done.sum()) - sum(_distinct(games[seat, done[seat]]) for seat in range(seats)),
        failures=dict(failures.most_common(5)),
        note=note,
    )


def _distinct(hashes: NDArray[np.uint64]) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes)))) + bool(len(hashes))
