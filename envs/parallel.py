"""PettingZoo's all-at-once API."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from .core.errors import IllegalAction, ResetNeeded, listing, shown
from .core.game import Game
from .kernels.book import HELD, LIVE, TRUNCATED
from .kernels.jit import pinned
from .single import Agents, begin, checked_action, end_infos, leaver_info
from .snapshot import Snapshot

ByAgent = dict[str, Any]


class GameParallelEnv(Agents, ParallelEnv):  # type: ignore[misc]
    """Each step reads the actions of the agents that are to act, and ignores the rest."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        begin(self.tables, seed, options)
        self._seat_agents()
        if self.render_mode == "human":
            self.render()
        return self._observations(self.agents), {agent: {} for agent in self.agents}

    def _seat_agents(self) -> None:
        status = self.tables.status[0]
        self.agents = self.possible_agents.copy() if status <= HELD else []
        for agent in self._leavers() if status == LIVE else ():
            self.agents.remove(agent)
        self._open_round(status)

    def _open_round(self, status: int) -> None:
        self._masks = self.tables.round_masks() if self.simultaneous and status == LIVE else None

    def get_observation(self) -> ByAgent:
        """Every agent's observation and mask."""
        return self._observations(self.possible_agents)

    def _observations(self, agents: list[str]) -> ByAgent:
        observations = {agent: self.observe(agent) for agent in agents}
        if self._masks is not None:
            for agent, seen in observations.items():
                seen["action_mask"][:] = self._masks[self._seats[agent]]
        return observations

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise ResetNeeded
        tables, agents, names = self.tables, self.agents, self.possible_agents
        moves, offenders = self._read(actions)
        for action in moves:
            status = self._play(action)
        self._open_round(status)
        rewards, over, leavers = self._collect(), status > HELD, self._leavers()
        infos = {agent: leaver_info() if agent in leavers else {} for agent in agents}
        if over:
            infos = {agent: info for agent, info in zip(names, end_infos(tables), strict=True) if agent in infos}
        for seat in offenders[1:]:  # only the first has been charged, and the others must not gain from it
            rewards[names[seat]] += tables.floor - float(tables.earned[0, seat])
            infos[names[seat]]["illegal_action"] = True
        self.agents = [] if over else [agent for agent in agents if agent not in leavers]
        if over and tables.on_end:
            tables.on_end([0], False)
        if self.render_mode == "human":
            self.render()
        truncations = {agent: status == TRUNCATED and agent not in leavers for agent in agents}
        terminations = {agent: agent not in self.agents and not truncations[agent] for agent in agents}
        return self._observations(agents), rewards, terminations, truncations, infos

    def _read(self, actions: Mapping[str, Any]) -> tuple[list[int], list[int]]:
        """The actors' actions, all checked before any is played, and in a round the seats whose action is masked."""
        tables, masks = self.tables, self._masks
        seats = [tables.turn.item()] if masks is None else [s for s, mask in enumerate(masks) if 1 in mask.tobytes()]
        names = [self.possible_agents[seat] for seat in seats]
        if not isinstance(actions, Mapping) or any(name not in actions for name in names):
            raise IllegalAction(f"step needs a dict with an action for {listing(names)}, not {shown(actions)}.")
        moves = [checked_action(tables, actions[name]) for name in names]
        offenders = [] if masks is None else [s for s, move in zip(seats, moves, strict=True) if not masks[s, move]]
        if tables.on_illegal == "raise":
            if offenders:
                raise tables.state(0)._refusal(moves[seats.index(offenders[0])], offenders[0])
            tables.refuse_illegal(tables.all, np.array(moves[:1], tables.action_dtype))
        return moves, offenders

    def _play(self, action: int) -> int:
        """Play an action from the space, and return the status."""
        tables = self.tables
        if self._play_kernel is None:
            self._play_kernel = pinned(tables.kernels.play_one, tables.arrays, action)
        length, status, _, _ = self._play_kernel(tables.arrays, action)
        if length > tables.room:
            tables.grow_logs(length)
        return int(status)

    def clone_state(self) -> Snapshot:
        return self.tables.snapshot("parallel_env")

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same position gets a fresh future."""
        self.tables.restore(snapshot, "parallel_env", seed)
        self._seat_agents()


def parallel_env(game: Game | str, **options: Any) -> GameParallelEnv:
    """A PettingZoo parallel environment. It takes the options of `aec_env`."""
    return GameParallelEnv(game, **options)
