"""Stored matches into arrays, in decisions per second, and payoff files, in payoffs per second."""

from gamelab.envs import load_game
from gamelab.lab import Lab, dataset

from ..stock import played, scratch
from ..timing import Case, Work


def arrays(game: str, count: int) -> Work:
    played(lab := Lab(scratch()), game, count)
    return lambda: len(dataset(lab.matches()))


def payoff_file(size: int) -> Work:
    rows = (",".join(f"{row - column} {row * column % 7}" for column in range(size)) for row in range(size))
    (path := scratch("table.csv")).write_text("\n".join(rows))
    return lambda: load_game("matrix", file=path).table.payoffs.size


CASES = [
    Case("Dataset rows, chess", ("features.datasets:arrays", "chess", 50), {}),
    Case("Dataset rows, hold'em", ("features.datasets:arrays", "holdem", 2000), {}),
    Case("Payoffs from a CSV file", ("features.datasets:payoff_file", 100), {}),
]
