"""Many games stepped by one compiled call, with every seat under the caller's control."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import snapshot as snapshots
from . import spaces
from .core.game import Game
from .core.registry import load_for
from .core.state import State
from .kernels.book import FORFEITED, LIVE, TERMINATED, TRUNCATED
from .snapshot import Snapshot
from .tables import Tables


class BatchStep:
    """The arrays of one step, over n environments.

    Where an episode ended, `rewards`, the flags and `final_observation` describe it, and the first three fields
    already belong to the next episode.
    """

    observation: NDArray[Any]  # [n, *shape], from the side of `player`
    action_mask: NDArray[np.int8]  # [n, actions]; in a continuous game, [n, 0]
    player: NDArray[np.int64]  # [n] who acts next
    rewards: NDArray[np.float64]  # [n, seats]

    def __init__(self, shape: tuple[int, ...], outputs: list[Any]) -> None:
        observation, self.action_mask, self.player, self.rewards, self._ends, self._lags, self._finals = outputs
        self.observation = observation.reshape(shape)

    @cached_property
    def terminated(self) -> NDArray[np.bool_]:
        """[n] The rules ended the game, or an illegal action did."""
        return np.asarray((self._ends == TERMINATED) | self.illegal)

    @cached_property
    def truncated(self) -> NDArray[np.bool_]:
        """[n] The episode reached `max_steps`, or a time limit of the rules."""
        return np.asarray(self._ends == TRUNCATED)

    @cached_property
    def illegal(self) -> NDArray[np.bool_]:
        """[n] The action was masked, and its player forfeited."""
        return np.asarray(self._ends == FORFEITED)

    @cached_property
    def final_observation(self) -> NDArray[Any]:
        """[n, seats, *shape] Each seat's last observation of an episode that ended; zeros elsewhere."""
        ended, finals = np.flatnonzero(self._ends != LIVE), np.zeros(self._finals.shape, self._finals.dtype)
        finals[ended] = self._finals[ended - self._lags[ended]]
        return finals.reshape(*self.rewards.shape, *self.observation.shape[1:])


class BatchEnv:
    def __init__(
        self,
        game: Game | str,
        num_envs: int,
        *,
        seed: int | None = None,
        threads: int = 1,
        copy: bool = True,
        on_illegal: str = "terminate",
        max_steps: int | None = None,
        **parameters: Any,
    ) -> None:
        self.game = load_for(BatchEnv, game, parameters)
        self.tables = Tables(
            self.game, num_envs, seed=seed, max_steps=max_steps, on_illegal=on_illegal, threads=threads
        )
        self.num_envs, self.copy = self.tables.count, copy
        self.observation_space = spaces.observation_space(self.game)
        self.action_space = spaces.action_space(self.game)
        tables, count, dtype = self.tables, self.num_envs, self.game.observation_dtype
        layout: list[tuple[tuple[int, ...], Any]] = [
            ((count, tables.observation_size), dtype),
            ((count, tables.action_count), np.int8),
            ((count,), np.int64),
            ((count, tables.seats), np.float64),
            ((count,), np.int8),
            ((count,), np.int32),
            ((count, tables.seats, tables.observation_size), dtype),
        ]
        self._layout = [(shape, np.dtype(kind)) for shape, kind in layout]
        self._shape = count, *tables.observation_shape
        self._reused: list[Any] | None = None

    def _outputs(self) -> list[Any]:
        if self._reused:
            return self._reused
        empty = self.tables.allocator(self.num_envs)
        outputs = [empty(shape, dtype) for shape, dtype in self._layout]
        self._reused = None if self.copy else outputs
        return outputs

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start each environment's next episode, or with a seed its first."""
        if seed is not None:
            self.tables.reseed(seed)
        self.tables.restart(self.tables.all)
        return self.get_observation()

    def step(self, actions: Any) -> BatchStep:
        """Play one action in each environment, for its `player`. Finished games restart in the same step."""
        tables = self.tables
        checked = tables.checked(actions)
        tables.refuse_illegal(tables.all, checked)
        outputs = self._outputs()
        tables.run(tables.fast.step, tables.all, checked, *outputs)
        step = BatchStep(self._shape, outputs)
        if tables.on_end:
            tables.on_end(np.flatnonzero(step.terminated | step.truncated).tolist(), True)
        return step

    def get_observation(self) -> BatchStep:
        """The current observations, masks and players, with no rewards and no ended episodes."""
        tables = self.tables
        tables.require_episode()
        observation, mask, player, rewards, ends, *_ = outputs = self._outputs()
        player[:], rewards[:], ends[:] = tables.turn, 0, LIVE
        tables.spread(tables.fast.observe, tables.all, player, observation, mask)
        return BatchStep(self._shape, outputs)

    def random_actions(self) -> NDArray[Any]:
        """A uniformly drawn legal action for each environment, from the acting seat's stream."""
        tables = self.tables
        tables.require_episode()
        actions = tables.random_actions(tables.all)
        return tables.box.vectors(actions) if tables.box else actions

    def has_left(self) -> NDArray[np.bool_]:
        """[n, seats] The seats that are out of each environment's current episode."""
        self.tables.require_episode()
        return np.asarray(self.tables.gone()[:, None] >> np.arange(self.tables.seats) & 1 == 1)

    def game_state(self, index: int) -> State:
        """A copy of one environment's game, hidden parts included."""
        return self.tables.game_state(index)

    def clone_state(self) -> Snapshot:
        return snapshots.take(self.tables, "batch_env")

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same positions get a fresh future."""
        snapshots.restore(self.tables, snapshot, "batch_env", seed)

    def close(self) -> None:
        self.tables.close()


def batch_env(game: Game | str, num_envs: int, **options: Any) -> BatchEnv:
    """`num_envs` games in one batch.

    Options: `seed`, `threads`, `on_illegal`, `max_steps`, and `copy=False` to let each step overwrite the last one's
    arrays. Any other keyword is a parameter of the game.
    """
    return BatchEnv(game, num_envs, **options)
