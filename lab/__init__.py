"""The laboratory: training, evaluation and durable matches.

Names load on first use, so that the command line starts without importing the games.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .evaluation.pairs import evaluate
    from .evaluation.result import Evaluation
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
    from .training import train

__all__ = [
    "AttemptReused",
    "Conflict",
    "Damaged",
    "Evaluation",
    "Lab",
    "LabError",
    "Match",
    "NotFound",
    "RulesUnavailable",
    "SeatRefused",
    "StorageError",
    "evaluate",
    "train",
]
_HOMES = dict.fromkeys(__all__, ".matches.errors") | {
    "Evaluation": ".evaluation.result",
    "Lab": ".matches.lab",
    "Match": ".matches.match",
    "evaluate": ".evaluation.pairs",
    "train": ".training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
