"""PPO with settings that suit these games."""

import contextlib
import io
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...envs import Game, Parameter, PlayerError, RewardModel, SpecError, load_game
from ...envs.core.errors import whole
from ...envs.core.files import replacing
from ...envs.core.seeds import checked_seed
from ...wrappers import sb3_env
from ...wrappers.sb3_player import model_path
from .policies import policy_settings

DEFAULT_STEPS = 1_000_000
ROLLOUT, LEARNING_RATE = 32, 1e-3
# One hold'em opponent teaches one trick: `random` folds to any bet, and `call` never makes one.
SPARRING = {"holdem": ["random", "call", "equity"]}
# A game that pays at every step of a long episode needs discounting, and rewards scaled by the step.
STEPWISE = {"gamma": 0.95, "n_epochs": 10, "ent_coef": 0.0}


def train(
    game: Game | str,
    opponent: Any = None,
    *,
    steps: int | None = None,
    seconds: float | None = None,
    path: str | Path | None = None,
    num_envs: int | None = None,
    policy: str | None = None,
    seed: int | None = None,
    progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Any:
    """Train a MaskablePPO model until `steps` or `seconds` run out, save it if there is a `path`, and return it.

    A continuous game gets plain PPO. `progress` is told the share that is done. Other keywords go to the algorithm. If
    Ctrl-C or an opponent's error ends the training, what has been learned is still saved.
    """
    game, seed = load_game(game), checked_seed(seed)
    steps = DEFAULT_STEPS if steps is None and seconds is None else steps
    most_steps = 2**62 if steps is None else whole("steps", steps, 1, 2**62)
    most_seconds = math.inf if seconds is None else Parameter(float, low=0.001, high=1e9).check("seconds", seconds)
    if opponent is None:
        opponent = SPARRING.get(game.game_type.short_name, "random")
    scale = max(abs(game.min_utility()), abs(game.max_utility())) or 1.0
    stepwise = game.num_players() == 1 and game.game_type.reward_model == RewardModel.REWARDS
    scale /= game.max_game_length() if stepwise else 1
    num_envs = (64 if stepwise or game.mask_size > 1000 else 256) if num_envs is None else num_envs
    env = sb3_env(game, num_envs, opponent=opponent, seed=seed, reward_scale=1 / scale)

    from sb3_contrib import MaskablePPO
    from stable_baselines3 import PPO

    algorithm: Any = PPO if game.action_box else MaskablePPO
    defaults = {
        "n_steps": ROLLOUT,
        "batch_size": env.num_envs * ROLLOUT // 4,
        "n_epochs": 2,
        "gamma": 1.0,
        "ent_coef": 0.01,
        "learning_rate": LEARNING_RATE,
        "device": "cpu",
        **(STEPWISE if stepwise else {}),
        **policy_settings(game, policy),
    }
    try:
        model = algorithm(env=env, seed=seed % 2**32, **(defaults | settings))
    except (TypeError, ValueError, RuntimeError, AssertionError) as error:
        raise SpecError(f"{algorithm.__name__} refuses these settings: {error}") from error
    began = time.monotonic()

    def proceed(*scopes: Any) -> bool:
        elapsed = time.monotonic() - began
        if progress:
            progress(min(1.0, max(model.num_timesteps / most_steps, elapsed / most_seconds)))
        return elapsed < most_seconds

    with contextlib.nullcontext() if path is None else replacing(model_path(path)) as file:
        interrupt = None
        try:
            model.learn(most_steps, callback=proceed)
        except (KeyboardInterrupt, PlayerError) as error:
            interrupt = error
        if file:
            model.save(content := io.BytesIO())
            file.write(content.getvalue())
    if interrupt:
        raise interrupt
    return model
