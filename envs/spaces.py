"""Gymnasium spaces for a game."""

from typing import Any

import numpy as np
from gymnasium import spaces

from .core.game import Game

ENCODING = "gamelab_encoding"


def encoding_of(game: Game) -> str:
    return f"{game.encoding()} version {game.game_type.version}"


def observation_space(game: Game) -> spaces.Box:
    """The space names its encoding. Trainers save the space with a model, which is how a model knows its game."""
    dtype: Any = game.observation_dtype
    space = spaces.Box(*game.observation_bounds, game.observation_tensor_shape(), dtype)
    setattr(space, ENCODING, encoding_of(game))
    return space


def action_space(game: Game) -> spaces.Space[Any]:
    box = game.action_box
    return spaces.Box(box.low.copy(), box.high.copy()) if box else spaces.Discrete(game.num_distinct_actions())


def agent_observation_space(game: Game) -> spaces.Space[Any]:
    """PettingZoo's shape: the observation with its mask, or in a continuous game alone."""
    if game.action_box:
        return observation_space(game)
    mask = spaces.Box(0, 1, (game.num_distinct_actions(),), np.int8)
    return spaces.Dict({"observation": observation_space(game), "action_mask": mask})
