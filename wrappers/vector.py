"""A Gymnasium vector environment, straight on the batch."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..envs import Game, Snapshot, SpecError, State, spaces
from ..envs.core.errors import one_of
from ..envs.core.seeds import checked_seed
from ..envs.kernels.book import FORFEITED, HELD, TRUNCATED
from .versus import Versus

Info = dict[str, Any]


class GameVectorEnv(VectorEnv[Any, Any, Any]):
    def __init__(
        self, game: Game | str, num_envs: int, *, autoreset_mode: Any = AutoresetMode.NEXT_STEP, **options: Any
    ) -> None:
        modes = AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value
        mode = AutoresetMode(one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), modes))
        self.metadata = {"autoreset_mode": mode, "render_modes": []}
        self._same_step = mode == AutoresetMode.SAME_STEP
        self.versus = Versus(f"vector_env ({mode.value})", game, num_envs, **options)
        self.game, self.tables, self.num_envs = self.versus.game, self.versus.tables, self.versus.tables.count
        self.single_observation_space = spaces.observation_space(self.game)
        self.single_action_space = spaces.action_space(self.game)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, Info]:
        if options and "reset_mask" in options:
            raise SpecError("These environments reset by themselves, so the option 'reset_mask' is not supported.")
        seed = None if seed is None else checked_seed(seed)
        self.versus.reset(seed, options)
        super().reset(seed=seed)
        return self._report()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        tables, versus = self.tables, self.versus
        checked = tables.checked(actions)
        stale = (tables.status > HELD).nonzero()[0]  # these ended last step: their action is ignored
        rewards = versus.step(checked)
        status = tables.status.copy()
        status[stale] = HELD
        over, illegal, ended = status > HELD, status == FORFEITED, {}
        if self._same_step and len(stale := over.nonzero()[0]):
            ended = {"final_obs": np.full(self.num_envs, None), "_final_obs": over.copy()}
            for index, final in zip(stale, versus.observe(stale)[0], strict=True):
                ended["final_obs"][index] = final
            ended |= {"final_info": {"illegal_action": illegal.copy(), "_illegal_action": over.copy()}}
            ended |= {"_final_info": over.copy()}
        if len(stale):
            versus.restart(stale)
        observations, info = self._report()
        info |= {"illegal_action": illegal, "_illegal_action": over, **ended}
        return observations, rewards, over & (status != TRUNCATED), status == TRUNCATED, info

    def _report(self) -> tuple[Any, Info]:
        observations, masks = self.versus.observe()
        present = np.ones((2, self.num_envs), bool)
        info = {"seat": self.versus.seats.copy(), "_seat": present[1]}
        if self.tables.box:
            return observations, info
        masks[self.tables.status > HELD, self.game.idle_action] = 1  # so that a masked softmax is never empty
        return observations, {"action_mask": masks, "_action_mask": present[0], **info}

    def get_observation(self) -> NDArray[Any]:
        return self.versus.observe()[0]

    def action_masks(self) -> NDArray[np.bool_]:
        return np.asarray(self._report()[1].get("action_mask", np.empty((self.num_envs, 0), np.int8)).view(bool))

    def game_state(self, index: int) -> State:
        """A copy of one environment's game, hidden parts included."""
        return self.tables.game_state(index)

    def clone_state(self) -> Snapshot:
        return self.versus.snapshot()

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same positions get a fresh future."""
        self.versus.restore(snapshot, seed)

    def close_extras(self, **options: Any) -> None:
        self.versus.close()


def vector_env(game: Game | str, num_envs: int, **options: Any) -> GameVectorEnv:
    """`num_envs` Gymnasium environments in one batch.

    Options: those of `gym_env` without `render_mode`, plus `threads` and `autoreset_mode` (next step, or same step).
    """
    return GameVectorEnv(game, num_envs, **options)
