"""How long a run lasts, and what changes as it goes."""

import time
from collections.abc import Callable

from stable_baselines3.common.callbacks import BaseCallback

from ...wrappers import Pool

EXPLORING = 0.8  # the share of a run over which the extra entropy fades
SNAPSHOT_UPDATES = 4


class Schedule(BaseCallback):
    """Ends learning when its steps or its seconds run out, and reports the share that is done."""

    def __init__(self, most_steps: int, most_seconds: float, progress: Callable[[float], None] | None) -> None:
        super().__init__()
        self._most_steps, self._most_seconds, self._progress = most_steps, most_seconds, progress
        self.earlier = 0.0  # seconds that the run took before it was resumed
        self._began: float | None = None

    def seconds(self) -> float:
        return self.earlier + (0.0 if self._began is None else time.monotonic() - self._began)

    def share(self, steps: int) -> float:
        return min(1.0, max(steps / self._most_steps, self.seconds() / self._most_seconds))

    def steps_left(self, steps: int) -> int:
        return self._most_steps - steps if self.share(steps) < 1 else 0

    def _on_training_start(self) -> None:
        self._began = time.monotonic()

    def _on_step(self) -> bool:
        if self._progress:
            self._progress(self.share(self.num_timesteps))
        return self.seconds() < self._most_seconds


class Exploration(BaseCallback):
    """Adds to `ent_coef` at first. Without it, a move that is good on average is soon the only one that is tried."""

    def __init__(self, schedule: Schedule, first: float, last: float) -> None:
        super().__init__()
        self._schedule, self._first, self._last = schedule, first, last

    def _on_rollout_end(self) -> None:
        left = max(0.0, 1 - self._schedule.share(self.num_timesteps) / EXPLORING)
        self.model.ent_coef = self._last + left * (self._first - self._last)  # type: ignore[attr-defined]

    def _on_step(self) -> bool:
        return True


class SelfPlay(BaseCallback):
    """Adds the learner to its pool every few updates, and logs how it fares there."""

    def __init__(self, pool: Pool, per_update: int) -> None:
        super().__init__()
        self._pool, self._per_update = pool, per_update

    def _on_rollout_start(self) -> None:
        if self.model.num_timesteps // self._per_update % SNAPSHOT_UPDATES == 0:
            self._pool.add(self.model)

    def _on_rollout_end(self) -> None:
        standings = self._pool.standings()
        self.logger.record("pool/members", len(standings))
        self.logger.record("pool/score", sum(each.score * each.probability for each in standings))

    def _on_step(self) -> bool:
        return True
