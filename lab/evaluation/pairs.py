"""Playing seat-swapped pairs in batches."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ...envs import Game, Opponent, load_game, load_opponent
from ...envs.core.errors import whole
from ...envs.core.seeds import checked_seed
from ...envs.kernels.book import FORFEITED, HELD, TERMINATED, TRUNCATED
from ...envs.tables import Tables
from .duel import play_out
from .intervals import Sample, interval
from .repeats import Repeats, fingerprint
from .result import Evaluation
from .schedule import MAX_PAIRS, episode
from .units import unit_of

BLOCK = 2**16  # pairs are summed up this many at a time, so that rounding does not depend on the batch size
MAX_REASONS = 1000
BATCH, BATCH_NUMBERS = 4096, 2**24  # the most tables, and the most observation, mask and log entries, at one time


def play_batch(tables: Tables, count: int, players: tuple[Opponent, Opponent], seat: int, opening: int) -> list[str]:
    """Play one game at the first `count` tables, the first player in `seat`. Return the reasons for failures."""
    live = tables.all[:count]
    tables.restart(live)
    held = live[tables.status[live] == HELD]
    tables.play(held, np.full(len(held), tables.game.idle_action, np.int64))
    for _ in range(opening):
        tables.play(live, tables.random_actions(live, opening=True))
    return play_out(tables, live, players, seat)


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
    players = load_opponent(player, game).standalone(), load_opponent(opponent, game).standalone()
    seats = game.num_players()
    per_table = 1 + game.mask_size + (game.observation_tensor_size() if game.has_tensor else 0)
    per_table += min(game.max_game_length(), 10**6) if game.game_type.dynamics == "simultaneous" else 0
    size = max(1, min(pairs, BATCH, BATCH_NUMBERS // per_table))
    tables = Tables(game, size, seed=seed, max_steps=max_steps, on_illegal="terminate", threads=threads)

    sample, repeats, failures = Sample(), Repeats(seats, pairs), Counter[str]()
    statuses = np.zeros(FORFEITED + 1, np.int64)
    for start in range(0, pairs, BLOCK):
        block = seats, min(BLOCK, pairs - start)
        returns, ends, games = np.empty(block), np.empty(block, np.int8), np.empty(block, np.uint64)
        for first in range(0, block[1], size):
            count = min(size, block[1] - first)
            for seat in range(seats):
                tables.reseed(seed, episode(start + first))
                failures.update(play_batch(tables, count, players, seat, opening))
                part = seat, slice(first, first + count)
                returns[part], ends[part] = tables.earned[:count, seat], tables.ends(slice(count))
                fingerprint(tables, games[part])
            if progress:
                progress(start + first + count)
        done = ends == TERMINATED
        sample.extend(returns.mean(axis=0)[done.all(axis=0)])
        repeats.add(games, done)
        statuses += [np.count_nonzero(ends == status) for status in range(len(statuses))]
        failures = Counter(dict(failures.most_common(MAX_REASONS)))

    bounds = game.min_utility(), game.max_utility()
    low, high, note = interval(sample, bounds, varied=repeats.varied, dropped=pairs - sample.count)
    return Evaluation(
        game=str(game),
        player=str(players[0]),
        opponent=str(players[1]),
        seed=seed,
        opening=opening,
        mean=sample.mean,
        low=low,
        high=high,
        pairs=sample.count,
        completed=int(statuses[TERMINATED]),
        incomplete=int(statuses[TRUNCATED]),
        failed=int(statuses[FORFEITED]),
        repeated=repeats.count,
        failures=dict(failures.most_common(5)),
        note=note,
        seats=seats,
        unit=unit_of(game),
    )
