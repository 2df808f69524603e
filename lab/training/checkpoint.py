"""All that training needs to go on exactly where it was. The file holds data only: loading it runs no code."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...envs import Opponent, Snapshot, SpecError
from ...envs.core.errors import shown
from ...envs.core.files import write_file
from ...wrappers.pool_frozen import Frozen
from ...wrappers.pool_seating import PoolSnapshot

FORMAT = 1
Checkpoint = dict[str, Any]


def write(path: Path, model: Any, setup: dict[str, Any], **others: Any) -> None:
    """Call it between steps of the environment. `setup` is what a run must share with this one to resume it."""
    fields = dict(vars(model.env.clone_state()))
    if "added" in fields:
        fields["added"] = {number: player.model.policy.state_dict() for number, player in fields["added"].items()}
    generator: Any = np.random.get_state()
    checkpoint = {
        "setup": {"format": FORMAT, **setup},
        "policy": model.policy.state_dict(),
        "optimizer": model.policy.optimizer.state_dict(),
        "counters": (model.num_timesteps, model._n_updates),
        "generators": (torch.get_rng_state(), (generator[0], generator[1].tolist(), *generator[2:])),
        "environment": fields,
        **others,
    }
    torch.save(checkpoint, content := io.BytesIO())
    write_file(path, content.getvalue())


def read(path: Path, setup: dict[str, Any]) -> Checkpoint | None:
    """None if there is no such file. A setup that names no seed takes the file's."""
    if not path.is_file():
        return None
    remedy = "To start afresh, delete that folder or train into another."
    try:
        with torch.serialization.safe_globals([bytes]):
            checkpoint: Checkpoint = torch.load(path, "cpu", weights_only=True)
        theirs = dict(checkpoint["setup"])
    except Exception as error:
        raise SpecError(f"{str(path)!r} is not a checkpoint that can be read. {remedy}") from error
    ours = {"format": FORMAT, "seed": theirs.get("seed"), **setup}
    for key in ours | theirs:
        if theirs.get(key) != ours.get(key):
            difference = f"the {key} {shown(theirs.get(key))}, not {shown(ours.get(key))}"
            raise SpecError(f"{str(path.parent)!r} holds a run with {difference}. {remedy}")
    return checkpoint


def restore(checkpoint: Checkpoint, model: Any) -> None:
    env, fields = model.env, dict(checkpoint["environment"])
    added: dict[int, Opponent] = {}
    for number, weights in fields.pop("added", {}).items():
        model.policy.load_state_dict(weights)
        added[number] = Frozen(env.game, model)
    env.restore_state(PoolSnapshot(**fields, added=added) if "pool_notes" in fields else Snapshot(**fields))
    model.policy.load_state_dict(checkpoint["policy"])
    model.policy.optimizer.load_state_dict(checkpoint["optimizer"])
    model.num_timesteps, model._n_updates = checkpoint["counters"]
    model._last_obs, model._last_episode_starts = env.get_observation(), np.zeros(env.num_envs, bool)
    torch.set_rng_state(checkpoint["generators"][0])
    np.random.set_state(checkpoint["generators"][1])
