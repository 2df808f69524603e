"""Games in other ecosystems' shapes: one learner against built-in opponents, and OpenSpiel's games."""

import importlib
from typing import Any

from ..envs import Game, load_game
from .extra import require_openspiel, require_train
from .gym import gym_env
from .pool import Pool
from .vector import vector_env

__all__ = ["Pool", "gym_env", "sb3_env", "to_pyspiel", "vector_env"]
# These import torch, so they load on first use and `import *` leaves them out.
_LAZY = {"ChessPolicy": ".sparse_chess", "SparseBuffer": ".sparse", "SparsePolicy": ".sparse"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_train()
    return getattr(importlib.import_module(_LAZY[name], __name__), name)


def sb3_env(game: Game | str, num_envs: int, **options: Any) -> Any:
    """A Stable-Baselines3 `VecEnv` with action masks. It needs the `train` extra.

    Options: those of `vector_env`, without `autoreset_mode`.
    """
    require_train()
    from .sb3 import GameVecEnv

    return GameVecEnv(game, num_envs, **options)


def to_pyspiel(game: Game | str) -> Any:
    """A `pyspiel.Game`, on which OpenSpiel's algorithms run. It needs the `openspiel` extra."""
    require_openspiel()
    from .openspiel.export import ExportedGame

    return ExportedGame(load_game(game))
