"""The checks that optional libraries are installed."""

import importlib.util
from typing import Any

from ..envs import GamelabError


class MissingExtra(GamelabError, ImportError):
    """An optional dependency is not installed."""


def require_train() -> None:
    if importlib.util.find_spec("sb3_contrib") is None:
        raise MissingExtra("This needs Stable-Baselines3. In gamelab's folder, run: pip install '.[train]'")


def require_web() -> None:
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise MissingExtra("This needs FastAPI and Uvicorn. In gamelab's folder, run: pip install '.[web]'")


def require_openspiel() -> Any:
    """The module `pyspiel`."""
    try:
        return importlib.import_module("pyspiel")
    except ImportError as error:
        raise MissingExtra("This needs OpenSpiel. In gamelab's folder, run: pip install '.[openspiel]'") from error
