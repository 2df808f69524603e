"""The laboratory: training, evaluation, solvers, and durable matches and tournaments.

Names load on first use, so that the command line starts without importing the games.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..envs.solvers.cfr import solve
    from ..envs.solvers.matrix import Equilibrium, equilibria
    from ..envs.solvers.table import PolicyTable
    from ..envs.solvers.values import Estimate, best_response, expected_returns, exploitability, nash_conv
    from .evaluation.pairs import evaluate
    from .evaluation.result import Evaluation
    from .formats.datasets import dataset, dataset_batches
    from .formats.datasets_arrays import Dataset
    from .formats.datasets_minari import save_minari
    from .formats.report import Imported
    from .matches.errors import (
        AttemptReused,
        Conflict,
        Damaged,
        LabError,
        NotFound,
        RulesUnavailable,
        SeatRefused,
        StorageError,
    )
    from .matches.lab import Lab
    from .matches.match import Match
    from .tournaments.spec import Experiment
    from .tournaments.tournament import Tournament
    from .training import train
    from .training.callback import EvaluationCallback as EvaluationCallback

__all__ = [
    "AttemptReused",
    "Conflict",
    "Damaged",
    "Dataset",
    "Equilibrium",
    "Estimate",
    "Evaluation",
    "Experiment",
    "Imported",
    "Lab",
    "LabError",
    "Match",
    "NotFound",
    "PolicyTable",
    "RulesUnavailable",
    "SeatRefused",
    "StorageError",
    "Tournament",
    "best_response",
    "dataset",
    "dataset_batches",
    "equilibria",
    "evaluate",
    "expected_returns",
    "exploitability",
    "nash_conv",
    "save_minari",
    "solve",
    "train",
]
_HOMES = dict.fromkeys(__all__, ".matches.errors") | {
    "Dataset": ".formats.datasets_arrays",
    "Equilibrium": "..envs.solvers.matrix",
    "Estimate": "..envs.solvers.values",
    "Evaluation": ".evaluation.result",
    "EvaluationCallback": ".training.callback",  # not in __all__, so that `import *` works without PyTorch
    "Experiment": ".tournaments.spec",
    "Imported": ".formats.report",
    "Lab": ".matches.lab",
    "Match": ".matches.match",
    "PolicyTable": "..envs.solvers.table",
    "Tournament": ".tournaments.tournament",
    "best_response": "..envs.solvers.values",
    "dataset": ".formats.datasets",
    "dataset_batches": ".formats.datasets",
    "equilibria": "..envs.solvers.matrix",
    "evaluate": ".evaluation.pairs",
    "expected_returns": "..envs.solvers.values",
    "exploitability": "..envs.solvers.values",
    "nash_conv": "..envs.solvers.values",
    "save_minari": ".formats.datasets_minari",
    "solve": "..envs.solvers.cfr",
    "train": ".training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
