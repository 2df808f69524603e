"""Datasets in Minari's format."""

import importlib.util
import itertools
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...envs import SpecError
from ...envs.core.errors import shown
from ...envs.core.files import as_path
from ...envs.spaces import action_space, agent_observation_space, encoding_of
from ...wrappers.extra import missing
from ..matches.match import Match
from .datasets import dataset_batches
from .datasets_arrays import Dataset


def _episodes(data: Dataset) -> Iterator[Any]:
    from minari.data_collector import EpisodeBuffer

    for final, (first, stop) in zip(data.final_observations, itertools.pairwise(data.episode_starts), strict=True):
        observations: Any = np.concatenate([data.observations[first:stop], final[None]])
        if not data.game.action_box:
            masks = np.pad(data.masks[first:stop].astype(np.int8), ((0, 1), (0, 0)))
            observations = {"observation": observations, "action_mask": masks}
        steps = {
            name: getattr(data, name)[first:stop] for name in ("actions", "rewards", "terminations", "truncations")
        }
        options = {"match": int(data.matches[first]), "seat": int(data.seats[first])}
        yield EpisodeBuffer(observations=observations, options=options, **steps)


def _write(folder: Path, batches: Iterator[Dataset]) -> None:
    import minari
    from minari.dataset.minari_storage import MinariStorage

    storage = None
    for batch in batches:
        if storage is None:
            spaces = agent_observation_space(batch.game), action_space(batch.game)
            storage = MinariStorage.new(folder / "data", *spaces, jpeg_encoding=False)
            storage.update_metadata(
                {"dataset_id": folder.name, "minari_version": minari.__version__, "encoding": encoding_of(batch.game)}
            )
        storage.update_episodes(_episodes(batch))
        storage.update_metadata({"left_out": batch.left_out})


def save_minari(
    matches: Iterable[Match] | Match,
    path: Any,
    *,
    seat: int | None = None,
    player: str | None = None,
    unfinished: bool = False,
) -> Any:
    """Write `dataset`'s episodes to a new folder, whose name is the dataset's id, and return the `MinariDataset`."""
    if not all(map(importlib.util.find_spec, ("minari", "h5py"))):
        raise missing("Minari", "minari")
    import minari
    from minari.dataset.minari_dataset import parse_dataset_id

    folder = as_path(path).absolute()
    try:
        parse_dataset_id(folder.name)
    except (ValueError, TypeError):
        raise SpecError(f"A Minari dataset's folder has a name such as games-v0, not {shown(folder.name)}.") from None
    try:
        if folder.exists():
            raise OSError(0, "it exists already")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".gamelab-", dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            draft.mkdir()
            _write(draft, dataset_batches(matches, seat=seat, player=player, unfinished=unfinished))
            draft.rename(folder)
    except OSError as error:
        raise SpecError(f"Cannot write {str(folder)!r}: {error.strerror}.") from error
    return minari.MinariDataset(folder / "data")
