"""PettingZoo's all-at-once API."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from . import snapshot as snapshots
from .core.errors import IllegalAction, ResetNeeded, listing, shown
from .core.game import Game
from .kernels.book import HELD, LIVE
from .single import Agents, begin, checked_action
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
        status = self.tables.status.item()
        self.agents = self.possible_agents.copy() if status <= HELD else []
        for agent in self._leavers() if status == LIVE else ():
            self.agents.remove(agent)
        self._open_round(status)

    def _open_round(self, status: int) -> None:
        self._masks = self.tables.round_masks() if self.simultaneous and status == LIVE else None

    def get_observation(self) -> ByAgent:
        """Every agent's observation and mask."""
        self.tables.require_episode()
        return self._observations(self.possible_agents)

    def _observations(self, agents: list[str]) -> ByAgent:
        observations, masks = {}, self._masks
        for agent in agents:  # here and below, loops are faster than comprehensions, which are calls of their own
            observations[agent] = seen = self._observe(seat := self._seats[agent])
            if masks is not None:
                seen["action_mask"][:] = masks[seat]
        return observations

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise ResetNeeded
        tables, agents = self.tables, self.agents
        moves, offenders = self._read(actions)
        for action in moves:
            length, status, _, paid = tables.fast.play_one(tables.arrays, action)
            if length > tables.room:
                tables.grow_logs(length)
        self._open_round(status)
        rewards = self._collect() if paid else dict.fromkeys(agents, 0.0)
        terminations, truncations = dict.fromkeys(agents, False), dict.fromkeys(agents, False)
        infos: ByAgent = {}
        for agent in agents:
            infos[agent] = {}
        if status > HELD or self._players_leave:
            done = self._flag_ends(status, terminations, truncations, infos)
            self.agents = [agent for agent in agents if agent not in done]
        for seat in offenders[1:]:  # only the first has been charged, and the others must not gain from it
            rewards[self.possible_agents[seat]] += tables.floor - float(tables.earned[0, seat])
            infos[self.possible_agents[seat]]["illegal_action"] = True
        if status > HELD and tables.on_end:
            tables.on_end([0], False)
        if self.render_mode == "human":
            self.render()
        return self._observations(agents), rewards, terminations, truncations, infos

    def _read(self, actions: Mapping[str, Any]) -> tuple[list[int], list[int]]:
        """The actors' actions, all checked before any is played, and in a round the seats whose action is masked."""
        tables, masks = self.tables, self._masks
        seats = [tables.turn.item()] if masks is None else [s for s, mask in enumerate(masks) if 1 in mask.tobytes()]
        is_mapping, moves, offenders = type(actions) is dict or isinstance(actions, Mapping), [], []
        for seat in seats:
            if not is_mapping or (name := self.possible_agents[seat]) not in actions:
                names = listing(self.possible_agents[seat] for seat in seats)
                raise IllegalAction(f"step needs a dict with an action for {names}, not {shown(actions)}.")
            moves.append(move := checked_action(tables, actions[name]))
            if masks is not None and not masks.item(seat, move):
                offenders.append(seat)
        if tables.on_illegal == "raise":
            if offenders:
                raise tables.state(0)._refusal(moves[seats.index(offenders[0])], offenders[0])
            tables.refuse_illegal(tables.all, np.array(moves[:1], tables.action_dtype))
        return moves, offenders

    def clone_state(self) -> Snapshot:
        return snapshots.take(self.tables, "parallel_env")

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same position gets a fresh future."""
        snapshots.restore(self.tables, snapshot, "parallel_env", seed)
        self._seat_agents()


def parallel_env(game: Game | str, **options: Any) -> GameParallelEnv:
    """A PettingZoo parallel environment. It takes the options of `aec_env`."""
    return GameParallelEnv(game, **options)
