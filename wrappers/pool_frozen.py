"""A Stable-Baselines3 model as it is now, whatever it learns later."""

import copy
from types import SimpleNamespace
from typing import Any

from ..envs import Game
from .sb3_player import Sb3Model


class Frozen(Sb3Model):
    """It copies the policy alone: not the optimiser, the buffers or the environment."""

    def __init__(self, game: Game, model: Any) -> None:
        super().__init__(game, model)
        policy = model.policy
        # A policy keeps its last distribution, whose tensors are in a graph that cannot be copied.
        left_out = (
            getattr(policy, "optimizer", None),
            getattr(getattr(policy, "action_dist", None), "distribution", None),
        )
        policy, self._normalizer = copy.deepcopy((policy, self._normalizer), dict.fromkeys(map(id, left_out)))
        self.model = SimpleNamespace(policy=policy)
        self.name = f"sb3 model at step {model.num_timesteps:,}"
