"""PettingZoo's all-at-once API."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from .core.errors import IllegalAction, ResetNeeded, listing, shown
from .core.game import Game
from .kernels.book import HELD, LIVE, TRUNCATED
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

    def _in_round(self) -> bool:
        return self.simultaneous and self.tables.status[0] == LIVE

    def get_observation(self) -> ByAgent:
        """Every agent's observation and mask."""
        return self._observations(self.possible_agents)

    def _observations(self, agents: list[str]) -> ByAgent:
        observations = {agent: self.observe(agent) for agent in agents}
        if self._in_round():
            state = self.tables.state(0)
            for seat in state.actors()[1:]:
                observations[self.possible_agents[seat]]["action_mask"][state.legal_actions(seat)] = 1
        return observations

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise ResetNeeded
        tables, agents, names = self.tables, self.agents, self.possible_agents
        moves, offenders = self._read(actions)
        for action in moves:
            status, _, _ = self._play(action)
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
        state = self.tables.state(0) if self._in_round() else None
        seats = state.actors() if state else [int(self.tables.turn[0])]
        names = [self.possible_agents[seat] for seat in seats]
        if not isinstance(actions, Mapping) or any(name not in actions for name in names):
            raise IllegalAction(f"step needs a dict with an action for {listing(names)}, not {shown(actions)}.")
        moves = [checked_action(self.tables, actions[name]) for name in names]
        offenders = [seat for seat, move in zip(seats, moves, strict=True) if state and not state.is_legal(move, seat)]
        if state and offenders and self.tables.on_illegal == "raise":
            raise state._refusal(moves[seats.index(offenders[0])], offenders[0])
        return moves, offenders

    def clone_state(self) -> Snapshot:
        return self.tables.snapshot("parallel_env")

    def restore_state(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Return to a snapshot. With a seed, the same position gets a fresh future."""
        self.tables.restore(snapshot, "parallel_env", seed)
        self._seat_agents()


def parallel_env(game: Game | str, **options: Any) -> GameParallelEnv:
    """A PettingZoo parallel environment. It takes the options of `aec_env`."""
    return GameParallelEnv(game, **options)
