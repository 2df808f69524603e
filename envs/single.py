"""What the environments that hold one game share."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import snapshot as snapshots
from . import spaces
from .core.errors import SpecError, one_of, shown, unknown
from .core.game import Game
from .core.registry import load_for
from .core.state import State
from .core.types import Dynamics
from .kernels.book import HELD, LEFT, LIVE, TRUNCATED
from .tables import STOP_REASONS, Tables

Flags = dict[str, bool]
RENDER_MODES = ["ansi", "rgb_array", "human"]


def render(tables: Tables, mode: str | None, seat: int | None) -> Any:
    """Table 0 as a seat sees it. "human" prints to the terminal."""
    if mode is None:
        return None
    tables.require_episode()
    view = tables.state(0).view(seat)
    if mode == "rgb_array":
        return np.array(tables.game.picture(view))
    text = tables.game.diagram(view)
    return text if mode == "ansi" else print(text, end="\n\n")


def checked_action(tables: Tables, action: Any) -> int:
    if tables.box:
        return tables.box.id(action)
    try:
        number = -1 if isinstance(action, bool) else operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < tables.action_count:
        raise tables.outside_space(action)
    return number


def begin(tables: Tables, seed: int | None, options: Mapping[str, Any] | None) -> None:
    """Start the next episode, or the first of `seed`, from the start or from the option "state"."""
    if options is not None and not isinstance(options, Mapping):
        raise SpecError(f"reset's options are a dict or None, not {shown(options)}.")
    state = options.get("state") if options else None
    if state is not None:
        snapshots.require_own(tables, state)
    if seed is not None:
        tables.reseed(seed)
    if state is None:
        tables.restart(tables.all)
    else:
        snapshots.load(tables, state)


class Agents:
    """One table whose seats are PettingZoo agents."""

    def __init__(
        self,
        game: Game | str,
        *,
        seed: int | None = None,
        render_mode: str | None = None,
        on_illegal: str = "terminate",
        max_steps: int | None = None,
        max_cycles: int | None = None,
        **parameters: Any,
    ) -> None:
        self.game = game = load_for(Agents, game, parameters)
        self.simultaneous = game.game_type.dynamics == Dynamics.SIMULTANEOUS
        if max_cycles is not None and max_steps is None:
            max_steps = max_cycles * (1 if self.simultaneous else game.num_players())
        self.tables = Tables(game, 1, seed=seed, max_steps=max_steps, on_illegal=on_illegal)
        self.render_mode = one_of("render_mode", render_mode, [None, *RENDER_MODES])
        name = f"{game.game_type.short_name}_v{game.game_type.version}"
        self.metadata = {
            "name": name,
            "render_modes": RENDER_MODES,
            "render_fps": 2,
            "is_parallelizable": self.simultaneous,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(game.num_players())]
        self.agents: list[str] = []
        self.observation_spaces = {agent: spaces.agent_observation_space(game) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.action_space(game) for agent in self.possible_agents}
        self._players_leave = game.players_leave
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except (KeyError, TypeError):
            raise unknown("agent", agent, self.possible_agents) from None

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[self.possible_agents[self._seat(agent)]]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[self.possible_agents[self._seat(agent)]]

    def observe(self, agent: str) -> Any:
        """An agent's observation and mask. The mask is all zeros unless it is that agent's turn."""
        self.tables.require_episode()
        return self._observe(self._seat(agent))

    def _observe(self, seat: int) -> Any:
        observation, mask = self.tables.observe_one(seat)
        return {"observation": observation, "action_mask": mask} if self.tables.box is None else observation

    def _collect(self) -> dict[str, float]:
        owed, rewards = self.tables.owed, {}
        for agent in self.agents:
            rewards[agent] = owed.item(self._seats[agent])
        owed.fill(0.0)
        return rewards

    def _leavers(self) -> list[str]:
        """The agents that are still listed, although they are out of the game and have been paid."""
        gone, owed = self.tables.leavers(0), self.tables.owed
        out = [agent for agent in self.agents if gone >> self._seats[agent] & 1] if gone else []
        return [agent for agent in out if not owed.item(self._seats[agent])]

    def _flag_ends(self, status: int, terminations: Flags, truncations: Flags, infos: dict[str, Any]) -> list[str]:
        """Mark the agents whose episode is over, and return them. A limit cuts off only those that are still in."""
        leavers = self._leavers() if self._players_leave else []
        done = self.agents.copy() if status > HELD else leavers
        reason, offender = self.tables.reason(0), self.tables.turn.item()  # at the end only an offender has the turn
        for agent in done:
            if agent in leavers and status in (LIVE, HELD, TRUNCATED):
                terminations[agent] = True
                infos[agent] = {"terminal_reason": STOP_REASONS[LEFT], "illegal_action": False}
            else:
                (truncations if status == TRUNCATED else terminations)[agent] = True
                infos[agent] = {"terminal_reason": reason, "illegal_action": self._seats[agent] == offender}
        return done

    def game_state(self) -> State:
        """A copy of the game, hidden parts included."""
        return self.tables.game_state(0)

    def render(self) -> Any:
        """The researcher's view, which hides nothing."""
        return render(self.tables, self.render_mode, None)

    def close(self) -> None:
        self.tables.close()
