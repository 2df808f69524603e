"""A Stable-Baselines3 vector environment, straight on the batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from ..envs import Game, Snapshot, SpecError, State, spaces
from ..envs.core.seeds import checked_seed
from ..envs.kernels.book import FORFEITED, HELD, TRUNCATED
from .versus import Versus


class GameVecEnv(VecEnv):
    """Finished episodes restart in the same step, and report `episode` statistics as SB3's Monitor does."""

    render_mode = None

    def __init__(self, game: Game | str, num_envs: int, **options: Any) -> None:
        self.versus = Versus("sb3_env", game, num_envs, **options)
        self.game, self.tables = self.versus.game, self.versus.tables
        super().__init__(self.tables.count, spaces.observation_space(self.game), spaces.action_space(self.game))
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._masks = np.zeros((self.num_envs, self.tables.action_count), np.int8)
        self._next_seed: int | None = None
        self._actions: Any = None

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset."""
        self._next_seed = checked_seed(seed)
        return [self._next_seed] * self.num_envs

    def reset(self) -> NDArray[Any]:
        if any(str(options) != str(self._options[0]) for options in self._options):
            raise SpecError("These environments are one batch, so they all take the same reset options.")
        self.versus.reset(self._next_seed, self._options[0])
        self._reset_options()
        self._next_seed, self._lengths[:] = None, 0
        return self.get_observation()

    def get_observation(self) -> NDArray[Any]:
        observations, self._masks = self.versus.observe()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        tables, versus = self.tables, self.versus
        rewards = versus.step(tables.checked(self._actions))
        self._lengths += 1
        dones = tables.status > HELD
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(ended := dones.nonzero()[0]):
            columns = ended, tables.status[ended], tables.earned[ended, versus.seats[ended]], self._lengths[ended]
            for final, index, status, total, length in zip(
                versus.observe(ended)[0], *(c.tolist() for c in columns), strict=True
            ):
                infos[index] = {
                    "terminal_observation": final,
                    "TimeLimit.truncated": status == TRUNCATED,
                    "illegal_action": status == FORFEITED,
                    "episode": {"r": total, "l": length},
                }
            self._lengths[ended] = 0
            versus.restart(ended)
        return self.get_observation(), rewards.astype(np.float32), dones, infos

    def action_masks(self) -> NDArray[np.bool_]:
        self.tables.require_episode()
        return self._masks.astype(bool)

    def game_state(self, index: int) -> State:
        """A copy of one environment's game, hidden parts included."""
        return self.tables.game_state(index)

    def clone_state(self) -> Snapshot:
        return self.versus.snapshot(self._lengths.tolist())

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same positions get a fresh future."""
        self._lengths[:] = self.versus.restore(snapshot, seed)
        self.get_observation()

    def close(self) -> None:
        self.versus.close()

    # SB3 expects separate environments behind these. Here they share every attribute but their masks.

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise SpecError(f"Cannot set {attr_name!r}: these environments are one batch. Pass options to sb3_env.")

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        if method_name not in ("action_masks", "get_observation"):
            raise SpecError(f"These environments are one batch: call {method_name!r} on it, not through env_method.")
        result = getattr(self, method_name)()
        return list(result if indices is None else result[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
