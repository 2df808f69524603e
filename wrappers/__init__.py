"""Games in other ecosystems' shapes: one learner against built-in opponents, and OpenSpiel's games."""

from typing import Any

from ..envs import Game, load_game
from .extra import require_openspiel, require_train
from .gym import gym_env
from .pool import Pool
from .vector import vector_env

__all__ = ["Pool", "gym_env", "sb3_env", "to_pyspiel", "vector_env"]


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
