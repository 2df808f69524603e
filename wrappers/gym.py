"""A Gymnasium environment: one seat against an opponent."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..envs import Game, ResetNeeded, Snapshot, State, spaces
from ..envs.core.errors import one_of
from ..envs.core.seeds import checked_seed
from ..envs.kernels.book import FORFEITED, HELD, TRUNCATED
from ..envs.single import RENDER_MODES, checked_action, render
from .versus import Versus


class GameEnv(gymnasium.Env[NDArray[Any], Any]):
    """A step covers the learner's action and everything up to its next turn."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(self, game: Game | str, *, render_mode: str | None = None, **options: Any) -> None:
        self.render_mode = one_of("render_mode", render_mode, [None, *RENDER_MODES])
        self.versus = Versus("gym_env", game, 1, **options)
        self.game, self.tables = self.versus.game, self.versus.tables
        self.observation_space = spaces.observation_space(self.game)
        self.action_space = spaces.action_space(self.game)

    @property
    def seat(self) -> int:
        """The learner's seat in this episode."""
        return self.versus.seats.item()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        seed = None if seed is None else checked_seed(seed)
        self.versus.reset(seed, options)
        super().reset(seed=seed)
        return self._report()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        tables = self.tables
        tables.require_episode()
        if tables.status.item() > HELD:
            raise ResetNeeded
        reward = self.versus.step(np.array([checked_action(tables, action)], tables.action_dtype)).item()
        status, (observation, info) = tables.status.item(), self._report()
        if status > HELD:
            info |= {"terminal_reason": tables.reason(0), "illegal_action": status == FORFEITED}
        return observation, reward, status > HELD and status != TRUNCATED, status == TRUNCATED, info

    def _report(self) -> tuple[Any, dict[str, Any]]:
        observation, mask = self.tables.observe_one(seat := self.seat)
        if self.render_mode == "human":
            self.render()
        return observation, {"seat": seat} if self.tables.box else {"action_mask": mask, "seat": seat}

    def get_observation(self) -> NDArray[Any]:
        self.tables.require_episode()
        return self.tables.observe_one(self.seat)[0]

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask as sb3-contrib reads it. `info["action_mask"]` is the same in int8, for `action_space.sample`."""
        self.tables.require_episode()
        return self.tables.observe_one(self.seat)[1].view(bool)

    def game_state(self) -> State:
        """A copy of the game, hidden parts included."""
        return self.tables.game_state(0)

    def render(self) -> Any:
        """The learner's view."""
        return render(self.tables, self.render_mode, self.seat)

    def clone_state(self) -> Snapshot:
        return self.versus.snapshot()

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same position gets a fresh future."""
        self.versus.restore(snapshot, seed)

    def close(self) -> None:
        self.versus.close()


def gym_env(game: Game | str, **options: Any) -> GameEnv:
    """A Gymnasium environment against `opponent`: a player, or a list of players to meet in turn.

    Other options: `seat`, `seed`, `render_mode`, `on_illegal`, `max_steps`, `reward_scale`. Any other keyword is a
    parameter of the game.
    """
    return GameEnv(game, **options)


gym_env.metadata = GameEnv.metadata  # type: ignore[attr-defined]  # gymnasium.make reads the render modes from here
