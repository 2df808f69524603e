"""Stored matches into arrays, in decisions per second, and payoff files, in payoffs per second."""

import tempfile
from pathlib import Path

from ..timing import Case, Work


def arrays(game: str, count: int) -> Work:
    from gamelab.lab import Lab, dataset

    folder = tempfile.TemporaryDirectory()
    lab = Lab(Path(folder.name, "lab.db"))
    lab.run_many(lab.create_many(game, ["random", "random"], range(count)))
    return lambda folder=folder: len(dataset(lab.matches()))  # the folder lasts as long as the work


def payoff_file(size: int) -> Work:
    from gamelab.envs import load_game

    folder = tempfile.TemporaryDirectory()
    rows = (",".join(f"{row - column} {row * column % 7}" for column in range(size)) for row in range(size))
    Path(folder.name, "table.csv").write_text("\n".join(rows))
    return lambda: load_game("matrix", file=Path(folder.name, "table.csv")).table.payoffs.size


CASES = [
    Case("Dataset rows, chess", ("features.datasets:arrays", "chess", 50), {}),
    Case("Dataset rows, hold'em", ("features.datasets:arrays", "holdem", 2000), {}),
    Case("Payoffs from a CSV file", ("features.datasets:payoff_file", 100), {}),
]
