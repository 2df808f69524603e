"""Training with PPO, against fixed opponents or by self-play."""

import contextlib
import io
import json
import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...envs import Game, Parameter, PlayerError, SpecError, load_game
from ...envs.core.errors import whole
from ...envs.core.files import as_path, replacing, write_file
from ...envs.core.opponent import name_of
from ...envs.core.seeds import checked_seed
from ...wrappers import Pool, sb3_env
from ...wrappers.extra import require_train
from ...wrappers.sb3_player import model_path
from .. import locks
from . import defaults
from .policies import policy_settings


class _Abandoned(Exception):
    """Leaves a block of `replacing`, and so leaves the path as it was."""


def _split_self(opponent: Any) -> tuple[bool, Any]:
    """Whether "self" is among the opponents, and the others if there are any."""
    players = opponent if isinstance(opponent, list | tuple) else [opponent]
    others = [each for each in players if not (isinstance(each, str) and each == "self")]
    return (False, opponent) if len(others) == len(players) else (True, others or None)


def run_folder(opponent: Any, path: str | Path | None, folder: str | Path | None) -> Path | None:
    """Where `train` keeps its checkpoint, given these arguments."""
    if folder is not None:
        return as_path(folder).absolute()
    if path is None or not _split_self(opponent)[0]:
        return None
    return Path(str(model_path(path)).removesuffix(".zip") + ".run")


def _require_writable(path: Path) -> None:
    with contextlib.suppress(_Abandoned), replacing(path):
        raise _Abandoned


def _merged(ours: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A dict such as `policy_kwargs` adds to ours. Anything else replaces it."""
    both = (key for key in ours if isinstance(ours[key], dict) and isinstance(given.get(key), dict))
    return ours | given | {key: ours[key] | given[key] for key in both}


def _build(env: Any, seed: int, settings: dict[str, Any]) -> Any:
    from sb3_contrib import MaskablePPO
    from stable_baselines3 import PPO

    algorithm: Any = PPO if env.game.action_box else MaskablePPO
    try:
        return algorithm(env=env, seed=seed % 2**32, **settings)
    except (TypeError, ValueError, RuntimeError, AssertionError) as error:
        raise SpecError(f"{algorithm.__name__} refuses these settings: {error}") from error


def _save(model: Any, path: Path | None) -> None:
    if path:
        model.save(content := io.BytesIO())
        write_file(path, content.getvalue())


def train(
    game: Game | str,
    opponent: Any = None,
    *,
    steps: int | None = None,
    seconds: float | None = None,
    path: str | Path | None = None,
    folder: str | Path | None = None,
    num_envs: int | None = None,
    policy: str | None = None,
    seed: int | None = None,
    progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> Any:
    """Train a MaskablePPO model until `steps` or `seconds` run out, save it if there is a `path`, and return it.

    The opponent "self", alone or in a list, trains against a `Pool` of the model's past selves and the other players.
    `folder` gets checkpoints, TensorBoard's events and a plot, and a run that is already there is resumed. Self-play
    has one beside `path` by default.

    A continuous game gets plain PPO. `progress` is told the share that is done. Other keywords go to the algorithm. If
    Ctrl-C or an opponent's error ends the training, what has been learned, if anything, is still saved.
    """
    game, seed = load_game(game), None if seed is None else checked_seed(seed)
    steps = defaults.STEPS if steps is None and seconds is None else steps
    most_steps = 2**62 if steps is None else whole("steps", steps, 1, 2**62)
    most_seconds = math.inf if seconds is None else Parameter(float, low=0.001, high=1e9).check("seconds", seconds)
    folder, (plays_itself, opponent) = run_folder(opponent, path, folder), _split_self(opponent)
    if folder and isinstance(opponent, Pool):
        raise SpecError('A checkpoint cannot hold a Pool of your own. Give a list of "self" and the other players.')
    opponent = defaults.opponents(game) if opponent is None else opponent
    opponent = Pool(game, opponent) if plays_itself else opponent
    if target := None if path is None else model_path(path):
        _require_writable(target)
    require_train()

    from .schedule import Exploration, Schedule, SelfPlay

    count, rollout = defaults.shape(game, plays_itself)
    count = count if num_envs is None else num_envs
    env = sb3_env(game, count, opponent=opponent, seed=seed, reward_scale=defaults.reward_scale(game))
    chosen = _merged(policy_settings(game, policy), settings)
    entropy = None if "ent_coef" in chosen else defaults.FIRST_ENTROPY.get(game.game_type.short_name)
    chosen = defaults.settings(game, env.num_envs, rollout) | chosen
    schedule, run = Schedule(most_steps, most_seconds, progress), None
    with contextlib.ExitStack() as stack:
        if folder:
            from .folder import RunFolder

            if not stack.enter_context(locks.held(folder / ".lock")):
                raise SpecError(f"Another run is using {str(folder)!r}. Wait for it, or train into another folder.")
            setup = {"opponents": env.versus.face, "number of environments": env.num_envs}
            setup |= {f"setting {key}": json.dumps(value, default=name_of) for key, value in chosen.items()}
            run = stack.enter_context(contextlib.closing(RunFolder(folder, game, setup, seed, schedule)))
        model = _build(env, run.seed if run else checked_seed(seed), chosen)
        per_update = model.n_steps * env.num_envs
        # The checkpoint comes before the pool grows, so that a resumed run adds that snapshot just once.
        callbacks: list[Any] = [schedule, run] if run else [schedule]
        callbacks += [SelfPlay(opponent, per_update)] if plays_itself else []
        callbacks += [Exploration(schedule, entropy, defaults.ENTROPY)] if entropy else []
        resumed = run is not None and run.resume(model)
        try:
            model.learn(schedule.steps_left(model.num_timesteps), callbacks, reset_num_timesteps=not resumed)
        except (KeyboardInterrupt, PlayerError):
            if target and model._n_updates:
                _save(model, target)
                message = f"Training ended early. The model is saved in {str(target)!r} as it stands."
                warnings.warn(message, RuntimeWarning, stacklevel=2)
            raise
        _save(model, target)
    if not model._n_updates:
        message = f"The time ran out before the first update, which needs {per_update:,} steps: the model is untrained."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return model
