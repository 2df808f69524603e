"""PettingZoo's agent-by-agent API."""

from collections.abc import Iterator
from operator import index
from typing import Any

from numpy import array, int64  # by name, since `np.` costs a slow look-up in every step
from pettingzoo import AECEnv

from . import snapshot as snapshots
from .core.errors import IllegalAction, ResetNeeded, shown
from .core.game import Game
from .kernels.book import HELD, LIVE
from .single import Agents, begin, checked_action
from .snapshot import Snapshot


class GameAECEnv(Agents, AECEnv):  # type: ignore[misc]
    """Agents take turns. In a simultaneous game they submit in seat order, and none sees a round before it is over."""

    _ahead: Any  # what the selected agent sees, if the last call observed it and nobody has taken it

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        tables = self.tables
        if seed is None and options is None:  # the usual reset takes one call, which also observes
            observation, mask = tables.blank.copy(), tables.blank_mask.copy()
            length, seat = tables.fast.restart_and_observe(tables.arrays, observation, mask)
            if length > tables.room:
                tables.grow_logs(length)
            tables.started = True
            ahead = {"observation": observation, "action_mask": mask} if tables.box is None else observation
        else:
            begin(tables, seed, options)
            seat, ahead = tables.turn.item(), None
        self._seat_agents(self.possible_agents)
        if self._players_leave and tables.status.item() == LIVE and (leavers := self._leavers()):
            self._seat_agents([agent for agent in self.agents if agent not in leavers])
        self.agent_selection, self._ahead = self.possible_agents[seat], ahead
        if self.render_mode == "human":
            self.render()

    def _seat_agents(self, agents: list[str]) -> None:
        self.agents = agents.copy()
        self.rewards: dict[str, float] = {}
        self.terminations: dict[str, bool] = {}
        self.infos: dict[str, dict[str, Any]] = {}
        for agent in agents:
            self.rewards[agent], self.terminations[agent], self.infos[agent] = 0.0, False, {}
        self._cumulative_rewards, self.truncations = self.rewards.copy(), self.terminations.copy()
        self._done: list[str] = []  # the agents whose last step, with None, is due
        self._paid = False  # whether `rewards` may hold anything but zeros
        self._ahead = None

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """As PettingZoo's, as a generator, which is faster."""
        count = 0  # counting down would make a new big integer each time
        while self.agents and count < max_iter:
            count += 1
            yield self.agent_selection

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise ResetNeeded
        agent = self.agent_selection
        seen = None
        if observe:
            seen, self._ahead = self._ahead, None
            if seen is None:
                seen = self._observe(self._seats[agent])
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ResetNeeded
        if self._done:
            self._retire(action)
            return
        tables = self.tables
        if type(action) is int64:
            action = index(action)
        if type(action) is not int or not 0 <= action < tables.action_count:
            action = checked_action(tables, action)
        if tables.on_illegal == "raise":
            tables.refuse_illegal(tables.all, array([action], tables.action_dtype))
        observation, mask = tables.blank.copy(), tables.blank_mask.copy()
        play = tables.fast.play_and_observe  # calling it as an attribute would first search the classes for a method
        length, status, seat, owed = play(tables.arrays, action, observation, mask)
        if length > tables.room:
            tables.grow_logs(length)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._ahead = {"observation": observation, "action_mask": mask} if tables.box is None else observation
        if owed or self._paid:
            self.rewards, self._paid = self._collect(), owed
            for agent in self.agents:
                self._cumulative_rewards[agent] += self.rewards[agent]
        if status == LIVE and not self._players_leave:
            self.agent_selection = self.possible_agents[seat]
        else:
            self._select_done(status, self.possible_agents[seat])
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Any:
        if self.agents and self._ahead is not None and agent == self.agent_selection:
            return self.last()[0]
        return super().observe(agent)

    def _select_done(self, status: int, observed: str) -> None:
        """Going round the table from the mover, select the first agent that is done, or else the next actor."""
        self._done = done = self._flag_ends(status, self.terminations, self.truncations, self.infos)
        if done and observed not in done:
            later = [agent for agent in done if self._seats[agent] > self._seats[self.agent_selection]]
            observed, self._ahead = (later or done)[0], None
        self.agent_selection = observed
        if status > HELD and self.tables.on_end:
            self.tables.on_end([0], False)

    def _retire(self, action: Any) -> None:
        agent = self.agent_selection
        if action is not None:
            raise IllegalAction(f"The episode is over, so the only action for {agent} is None, not {shown(action)}.")
        self.agents.remove(agent)
        self._done.remove(agent)
        del self.terminations[agent], self.truncations[agent], self.infos[agent], self._cumulative_rewards[agent]
        self.rewards, self._ahead = {}, None
        for other in self.agents:
            self.rewards[other] = 0.0
        if self.agents:
            self.agent_selection = self._done[0] if self._done else self.possible_agents[self.tables.turn.item()]

    def clone_state(self) -> Snapshot:
        self.tables.require_episode()
        accounts = [[self._seats[agent], self.rewards[agent], self._cumulative_rewards[agent]] for agent in self.agents]
        return snapshots.take(self.tables, "aec_env", [self._seats[self.agent_selection], accounts])

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same position gets a fresh future."""

        def read(extra: Any) -> Any:
            names = self.possible_agents
            return names[extra[0]], {names[seat]: (float(last), float(total)) for seat, last, total in extra[1]}

        self.agent_selection, accounts = snapshots.restore(self.tables, snapshot, "aec_env", seed, read)
        self._seat_agents(list(accounts))
        self._paid = True
        for agent, (last, total) in accounts.items():
            self.rewards[agent], self._cumulative_rewards[agent] = last, total
        if (status := int(self.tables.status[0])) != HELD:
            self._done = self._flag_ends(status, self.terminations, self.truncations, self.infos)


def aec_env(game: Game | str, **options: Any) -> GameAECEnv:
    """A PettingZoo AEC environment.

    Options: `seed`, `render_mode`, `on_illegal`, `max_steps`. Any other keyword is a parameter of the game.
    """
    return GameAECEnv(game, **options)
