"""The checks that optional libraries are installed."""

import importlib.util
import shlex
import sys
from typing import Any

from ..envs import GamelabError


class MissingExtra(GamelabError, ImportError):
    """An optional dependency is not installed."""


def missing(library: str, extra: str) -> MissingExtra:
    # Only this interpreter's pip is sure to find gamelab installed, rather than look for that name in an index.
    command = f"{shlex.quote(sys.executable)} -m pip install 'gamelab[{extra}]'"
    return MissingExtra(f"This needs {library}. Run: {command} (or, in a clone: pip install '.[{extra}]')")


def require_train() -> None:
    if importlib.util.find_spec("sb3_contrib") is None:
        raise missing("Stable-Baselines3", "train")


def require_web() -> None:
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise missing("FastAPI and Uvicorn", "web")


def require_openspiel() -> Any:
    """The module `pyspiel`."""
    try:
        return importlib.import_module("pyspiel")
    except ImportError as error:
        raise missing("OpenSpiel", "openspiel") from error
