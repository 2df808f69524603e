"""The check that the optional training libraries are installed."""

import importlib.util

from ..envs import GamelabError


class MissingExtra(GamelabError, ImportError):
    """An optional dependency is not installed."""


def require_train() -> None:
    if importlib.util.find_spec("sb3_contrib") is None:
        raise MissingExtra("This needs Stable-Baselines3. In gamelab's folder, run: pip install '.[train]'")
