"""What a run keeps on disk: its checkpoint, its strength over time, and TensorBoard's events."""

import json
import math
import time
from pathlib import Path
from typing import Any

from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import TensorBoardOutputFormat

from ...envs import Game
from ...envs.core.files import write_file
from ...envs.core.seeds import checked_seed
from ...wrappers.extra import missing
from . import checkpoint
from .climb import Climb
from .plot import picture
from .schedule import Schedule

SAVE_SECONDS, DRAW_SECONDS = 5.0, 30.0
SAVE_SHARE = 0.02  # of the time; a large checkpoint is written less often


class _Board(TensorBoardOutputFormat):
    """TensorBoard hides what a killed run logged from `first_step` on, as that is about to be done again."""

    def __init__(self, folder: Path, first_step: int) -> None:
        try:
            from torch.utils.tensorboard import SummaryWriter
        except ImportError as error:
            raise missing("TensorBoard", "train") from error
        self.writer, self._is_closed = SummaryWriter(folder, purge_step=first_step, flush_secs=5), False


class RunFolder(BaseCallback):
    """It acts between updates. A folder that has a checkpoint is resumed, with its seed if `seed` is None."""

    def __init__(self, path: Path, game: Game, setup: dict[str, Any], seed: int | None, schedule: Schedule) -> None:
        super().__init__()
        setup = {"game": game.identity, "rules version": game.game_type.version, **setup}
        setup |= {} if seed is None else {"seed": seed}
        self._path, self._file, self._schedule = path, path / "checkpoint.pt", schedule
        self._saved = checkpoint.read(self._file, setup)
        seed = self._saved["setup"]["seed"] if self._saved else seed
        self.seed = checked_seed(seed) if seed is not None else checked_seed(None) % 2**32  # all of it is the model's
        self._setup, self._climb = setup | {"seed": self.seed}, Climb(game, self.seed)
        self._next_save = self._next_drawing = -math.inf
        self._board: _Board | None = None

    def resume(self, model: Any) -> bool:
        """Whether there was a checkpoint to give the model."""
        if saved := self._saved:
            checkpoint.restore(saved, model)
            self._schedule.earlier = saved["seconds"]
            self._climb.restore(saved["climb"], self._schedule.share(model.num_timesteps))
        return saved is not None

    def _on_training_start(self) -> None:
        self._save()  # so that a folder that cannot be written is found before any learning
        self._board = _Board(self._path, self.model.num_timesteps + 1)
        self.logger.output_formats.append(self._board)

    def _on_rollout_start(self) -> None:
        share, seconds = self._schedule.share(self.model.num_timesteps), self._schedule.seconds()
        if measured := self._climb.is_due(share, seconds):
            self._climb.measure(self.model, share, seconds)
        if measured or time.monotonic() >= self._next_save:
            self._save()
        if measured and time.monotonic() >= self._next_drawing:
            self._draw()

    def _on_step(self) -> bool:
        return True

    def _on_training_end(self) -> None:
        if not self._climb.history or self._climb.history[-1].steps < self.model.num_timesteps:
            self._climb.measure(self.model, 1.0, self._schedule.seconds())
        self._save()
        self._draw()

    def close(self) -> None:
        if self._board:
            self.logger.output_formats.remove(self._board)
            self._board.close()

    def _save(self) -> None:
        began, others = time.monotonic(), {"seconds": self._schedule.seconds(), "climb": self._climb.state()}
        checkpoint.write(self._file, self.model, self._setup, **others)
        self._next_save = began + max(SAVE_SECONDS, (time.monotonic() - began) / SAVE_SHARE)

    def _draw(self) -> None:
        lines = (json.dumps({"steps": steps, **result.to_dict()}) + "\n" for steps, _, result in self._climb.history)
        write_file(self._path / "strength.jsonl", "".join(lines).encode())
        write_file(self._path / "strength.png", picture(self._climb.history))
        self._next_drawing = time.monotonic() + DRAW_SECONDS
