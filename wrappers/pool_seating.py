"""A pool at the tables of one environment: who plays where, and the results that go back to the pool."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..envs import Opponent, PlayerError, Snapshot, SpecError, State
from ..envs.core.errors import shown
from ..envs.core.opponent import Choice
from ..envs.kernels.book import KEY, SEED_HIGH, TRUNCATED
from ..envs.kernels.streams import draw, unit
from ..envs.tables import Indices, Tables
from .pool import Member, Pool

LANES = 4  # the members that new episodes are shared among at one time
SPELL = 8  # episodes per table before other members take their turn


@dataclass(frozen=True)
class PoolSnapshot(Snapshot):
    """It holds the added players themselves, which the pool may have dropped by the time of a restore."""

    added: dict[int, Opponent] = field(repr=False, compare=False)  # by member number
    pool_notes: str = field(repr=False)


class Saved(NamedTuple):
    members: list[Member]
    seated: dict[int, Member]
    numbers: Indices
    begun: int


class Seating(Opponent):
    """Each member acts in one call for all of its tables.

    To keep the calls few however large the pool is, draws are systematic: `LANES` evenly spaced points, shifted at
    random for each spell, pick members by priority, and an episode takes one of the points at random. So each episode
    meets a member with just the probability that the pool gives it.
    """

    name = "pool"

    def __init__(self, pool: Pool, tables: Tables) -> None:
        if pool.game != tables.game:
            raise SpecError(f"The pool was made for {shown(str(pool.game))}, not for {shown(str(tables.game))}.")
        super().__init__(pool.game)
        self.pool, self._tables = pool, tables
        self._numbers: Indices = np.zeros(tables.count, np.int64)  # of the member at each table
        self._seated: dict[int, Member] = {}  # one that the pool has dropped still finishes its episodes
        self._begun = 0
        game, total = self.game, self.game.utility_sum()
        self._par = (game.min_utility() + game.max_utility()) / 2 if total is None else total / tables.seats

    def begin(self, which: Indices, *, fresh: bool = False) -> None:
        """Draw the members for the episodes that have just started at these tables."""
        tables, members = self._tables, self.pool.members
        begun = 0 if fresh else self._begun
        shift = unit(draw(tables.setup.item(SEED_HIGH), begun // (SPELL * tables.count)))
        edges = self.pool.probabilities().cumsum()[:-1]
        drawn = [members[at] for at in edges.searchsorted((np.arange(LANES) + shift) / LANES, "right").tolist()]
        self._numbers[which] = np.array([member.number for member in drawn])[tables.books[which, KEY] % LANES]
        known = self._seated | {member.number: member for member in drawn}
        self._seated = {number: known[number] for number in np.unique(self._numbers).tolist()}
        self._begun = begun + len(which)

    def _groups(self, which: Indices) -> list[tuple[Member, Indices]]:
        """Each member that plays at these tables, with its places in `which`."""
        numbers = self._numbers[which]
        return [(member, own) for n, member in self._seated.items() if len(own := (numbers == n).nonzero()[0])]

    def act(self, tables: Tables, which: Indices) -> tuple[Indices, dict[int, PlayerError]]:
        actions = np.empty(len(which), tables.action_dtype)
        errors: dict[int, PlayerError] = {}
        for member, own in self._groups(which):
            actions[own], failures = member.player.act(tables, which[own])
            errors |= failures
        return actions, errors

    def decide(self, state: State, seat: int, key: int, memory: str | None, limits: Mapping[str, Any]) -> Choice:
        raise PlayerError("A pool plays only at its environment's tables.")

    def end(self, which: Indices, seats: Indices) -> None:
        """Tally the episodes that have just ended. One that a step limit cut off has no result."""
        which = which[self._tables.ends(which) != TRUNCATED]
        gains = self._tables.earned[which, seats[which]] - self._par
        for member, own in self._groups(which):
            member.tally(gains[own])

    def snapshot(self, base: Snapshot) -> PoolSnapshot:
        everyone = {member.number: member for member in self.pool.members} | self._seated
        notes = {
            "records": [[m.number, m.name, m.episodes, m.mean, m.square] for m in everyone.values()],
            "members": [member.number for member in self.pool.members],
            "tables": self._numbers.tolist(),
            "begun": self._begun,
        }
        added = {number: member.player for number, member in everyone.items() if number >= len(self.pool.regulars)}
        return PoolSnapshot(**vars(base), added=added, pool_notes=json.dumps(notes))

    def read(self, snapshot: Snapshot) -> Saved:
        """A snapshot's part, for `restore`. It changes nothing, and raises a built-in error if the part is damaged."""
        if not isinstance(snapshot, PoolSnapshot):
            raise ValueError("it lacks its pool.")
        notes, players = json.loads(snapshot.pool_notes), dict(enumerate(self.pool.regulars)) | snapshot.added
        everyone = {
            number: Member(number, str(name), players[number], int(episodes), float(mean), float(square))
            for number, name, episodes, mean, square in notes["records"]
        }
        numbers = np.array(notes["tables"], np.int64).reshape(self._tables.count)
        seated = {number: everyone[number] for number in np.unique(numbers).tolist()}
        return Saved([everyone[number] for number in notes["members"]], seated, numbers, int(notes["begun"]))

    def restore(self, saved: Saved) -> None:
        self.pool.members, self._seated, self._numbers, self._begun = saved

    def close(self) -> None:
        for member in (*self.pool.members, *self._seated.values()):
            member.player.close()
