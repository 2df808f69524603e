"""Seeded simulations of how often the statistics are right: `python -m benchmarks.calibration [PART ...]`."""

import sys
from collections.abc import Iterator

import numpy as np
from scipy import special, stats

from gamelab.envs import load_game, load_opponent
from gamelab.envs.core.text import table
from gamelab.envs.tables import Tables
from gamelab.lab import evaluate, expected_returns
from gamelab.lab.evaluation.intervals import Sample, interval
from gamelab.lab.evaluation.pairs import BATCH, play_batch
from gamelab.lab.evaluation.schedule import episode
from gamelab.lab.evaluation.units import ELO
from gamelab.lab.tournaments.measures import played
from gamelab.lab.tournaments.sprt import Sprt

SIZES = (50, 200, 1000, 5000)
HOLDEM = [("random", "call"), ("equity", "random"), ("equity", "call"), ("tight", "equity"), ("tight", "loose")]


def kuhn_coverage(player: str, opponent: str, pairs: int, runs: int = 1000) -> float:
    game = load_game("kuhn_poker")
    players = [load_opponent(each, game) for each in (player, opponent)]
    truth = (expected_returns(game, players)[0] + expected_returns(game, players[::-1])[1]) / 2
    results = (evaluate(game, *players, pairs=pairs, seed=seed) for seed in range(runs))
    return sum(result.low <= truth <= result.high for result in results) / runs


def hands(player: str, opponent: str, pairs: int, *, adjusted: bool = False) -> np.ndarray:
    """The player's returns in hold'em, [pairs, seat], raw and then, if asked for, with the all-in adjustment."""
    game = load_game("holdem")
    players, size = (load_opponent(player, game), load_opponent(opponent, game)), min(pairs, BATCH)
    tables, out = Tables(game, size, seed=0, max_steps=None, on_illegal="raise"), np.empty((1 + adjusted, pairs, 2))
    for first in range(0, pairs, size):
        count = min(size, pairs - first)
        for seat in 0, 1:
            tables.reseed(0, episode(first))
            play_batch(tables, count, players, seat, 0)
            out[0, first : first + count, seat] = tables.earned[:count, seat]
            if adjusted:
                out[1, first : first + count, seat] = [played(tables.state(i)).adjusted[seat] for i in range(count)]
    return out


def coverage(population: np.ndarray, bounds: tuple[float, float], pairs: int, runs: int) -> tuple[float, float, float]:
    """How often our interval and Student's cover a population's mean, and the ratio of their mean widths."""
    rng, truth, rows = np.random.default_rng(0), population.mean(), []
    quantile = stats.t.ppf(0.975, pairs - 1)
    for _ in range(runs):
        drawn, sample = rng.choice(population, pairs), Sample()
        sample.extend(drawn)
        (low, high, _), margin = interval(sample, bounds, varied=True), quantile * drawn.std(ddof=1) / pairs**0.5
        rows.append((low <= truth <= high, abs(drawn.mean() - truth) <= margin, high - low, 2 * margin))
    ours, students, width, students_width = np.mean(rows, axis=0)
    return ours, students, width / students_width


def sprt_rate(test: Sprt, elo: float, draws: float, runs: int) -> tuple[float, float]:
    """How often H1 is accepted at a true Elo difference, and the mean number of pairs. It is tried after each pair."""
    rng, score, (lower, upper) = np.random.default_rng(0), special.expit(elo / ELO), test.bounds()
    game = [1 - score - draws / 2, draws, score - draws / 2]
    accepted = pairs = 0
    for _ in range(runs):
        bins, llr = [0] * 5, 0.0
        while lower < llr < upper:
            for points in rng.choice(5, 256, p=np.convolve(game, game)).tolist():
                bins[points] += 1
                if not lower < (llr := test.llr(bins)) < upper:
                    break
        accepted, pairs = accepted + (llr >= upper), pairs + sum(bins)
    return accepted / runs, pairs / runs


def kuhn() -> Iterator[list[str]]:
    yield ["Kuhn, 1,000 evaluations", *(f"{pairs:,} pairs" for pairs in SIZES)]
    for players in ("nash", "random"), ("nash(epsilon=0.5)", "nash"):
        yield [" against ".join(players), *(f"{kuhn_coverage(*players, pairs):.1%}" for pairs in SIZES)]


def holdem() -> Iterator[list[str]]:
    yield ["Hold'em: ours, Student's, width", "Whole stack", *(f"{pairs:,} pairs" for pairs in SIZES)]
    for players in HOLDEM:
        raw = hands(*players, 100_000)[0]
        cells = ("{:.1%}, {:.1%}, {:.2f}".format(*coverage(raw.mean(axis=1), (-2e4, 2e4), n, 2000)) for n in SIZES)
        yield [" against ".join(players), f"{np.mean(np.abs(raw) == 2e4):.2%}", *cells]


def variance() -> Iterator[list[str]]:
    yield ["Hold'em, 20,000 pairs", "Pairing saves", "Adjustment saves", "Both", "Adjusted less raw, standard errors"]
    for players in HOLDEM:
        raw, adjusted = hands(*players, 20_000, adjusted=True)
        alone, paired, both = raw.var(axis=0).sum() / 4, raw.mean(axis=1).var(), adjusted.mean(axis=1).var()
        shift = (adjusted - raw).mean(axis=1)
        saved = (f"{1 - after / before:.0%}" for before, after in ((alone, paired), (paired, both), (alone, both)))
        yield [" against ".join(players), *saved, f"{shift.mean() / stats.sem(shift):+.1f}" if shift.any() else "none"]


def sprt() -> Iterator[list[str]]:
    yield ["SPRT, 1,000 runs", "Draws", "False H1", "False H0", "Mean pairs"]
    for test, draws in (Sprt(0, 50), 0.1), (Sprt(0, 20), 0.7):
        (false, first), (true, second) = (sprt_rate(test, elo, draws, 1000) for elo in (test.elo0, test.elo1))
        rates = f"{draws:.0%}", f"{false:.1%}", f"{1 - true:.1%}", f"{(first + second) / 2:,.0f}"
        yield [f"{test.elo0} against {test.elo1} Elo", *rates]


if __name__ == "__main__":
    for part in kuhn, holdem, variance, sprt:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(table(part()), end="\n\n", flush=True)
