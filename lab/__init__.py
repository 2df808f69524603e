"""The laboratory: training, evaluation and durable matches.

Names load on first use, so that the command line starts without importing the games.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .evaluation.pairs import evaluate
    from .evaluation.result import Evaluation
    from .training import train

__all__ = ["Evaluation", "evaluate", "train"]
_HOMES = {"Evaluation": ".evaluation.result", "evaluate": ".evaluation.pairs", "train": ".training"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
