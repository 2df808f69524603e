"""One learner at each table, with opponents in the other seats. The three single-agent faces are built on this."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs import Game, PlayerError, Snapshot, SpecError, load_opponent
from ..envs import snapshot as snapshots
from ..envs.core.errors import whole
from ..envs.core.parameters import Parameter
from ..envs.core.registry import load_for
from ..envs.kernels.book import FORFEITED, HELD
from ..envs.kernels.streams import draw
from ..envs.single import begin
from ..envs.tables import Indices, Tables
from . import turns
from .pool import Pool
from .pool_seating import Seating


class Versus:
    """Between calls, every table is either over or waiting for its learner.

    The learner's seat moves on with each episode, unless `seat` fixes it. With a list of opponents, each table meets
    them in turn, for as many episodes as there are seats. A `Pool` draws an opponent for each episode.
    """

    def __init__(
        self,
        face: str,
        game: Game | str,
        count: int,
        *,
        opponent: Any = "random",
        seat: int | None = None,
        seed: int | None = None,
        threads: int = 1,
        on_illegal: str = "terminate",
        max_steps: int | None = None,
        reward_scale: float = 1.0,
        **parameters: Any,
    ) -> None:
        self.game = load_for(Versus, game, parameters)
        self.tables = Tables(self.game, count, seed=seed, max_steps=max_steps, on_illegal=on_illegal, threads=threads)
        self._seating = Seating(opponent, self.tables) if isinstance(opponent, Pool) else None
        opponent = self._seating or opponent
        players = list(opponent) if isinstance(opponent, list | tuple) else [opponent]
        if not players:
            raise SpecError("opponent must be a player or a list of at least one.")
        self.opponents = [load_opponent(player, self.game).standalone() for player in players]
        self.players = players  # after the opponents, which tell a deep copy what to share
        self.fixed_seat = None if seat is None else whole("seat", seat, 0, self.tables.seats - 1)
        self.reward_scale: float = Parameter(float, low=1e-30, high=1e30).check("reward_scale", reward_scale)
        self.seats: Indices = np.zeros(self.tables.count, np.int64)
        self._turns = self.seats.copy()  # each table's place in the cycle of seats and opponents
        self._listed = self.seats.copy()
        self._cycle = self.tables.seats * len(self.opponents)
        named = [*self.opponents, *(self._seating.pool.regulars if self._seating else ())]
        names = (f"{each}{' ' + identity[:12] if (identity := each.identity()) else ''}" for each in named)
        self.face = f"{face} against {', '.join(names)}" + ("" if seat is None else f" in seat {seat}")

    def opponent_at(self, which: Any) -> Any:
        """Which of the opponents plays at these tables."""
        return self._turns[which] // self.tables.seats

    def reset(self, seed: int | None, options: Mapping[str, Any] | None = None) -> None:
        tables = self.tables
        fresh = seed is not None or not tables.started
        begin(tables, seed, options)
        # The cycle turns for callers who reset with 0, 1, 2, and jumps with each ten, lest 0, 10, 20 keep one seat.
        if fresh:
            tens, units = divmod(tables.seed, 10)
            self._turns[:] = tables.all + (units + (tens and draw(tens, 0))) % self._cycle - 1
        self._move_on(tables.all)
        if self._seating:
            self._seating.begin(tables.all, fresh=fresh)
        self._open(tables.all)

    def restart(self, which: Indices) -> None:
        self.tables.restart(which)
        self._move_on(which)
        if self._seating:
            self._seating.begin(which)
        self._open(which)

    def _move_on(self, which: Indices) -> None:
        fixed = -1 if self.fixed_seat is None else self.fixed_seat
        turns.move_on(self._turns, self.seats, which, self._cycle, self.tables.seats, fixed)

    def _open(self, which: Indices) -> None:
        """Let the opponents move first. A game that ends before the learner acts is held for one step."""
        self._reply()
        turns.hold_ended(self.tables.books, self.seats, which)

    def _waiting(self) -> Indices:
        """The tables at which an opponent is to act. Nobody plays on once the learner is out."""
        tables = self.tables
        if self.game.players_leave:
            turns.stop_without_learner(tables.books, self.seats, tables.gone())
        return self._listed[: turns.list_waiting(tables.books, self.seats, self._listed)]

    def _reply(self) -> None:
        tables = self.tables
        while len(waiting := self._waiting()):
            tables.started = False  # if an opponent fails, the learner must not be given its turn
            numbers = self.opponent_at(waiting) if len(self.opponents) > 1 else None
            for number, opponent in enumerate(self.opponents):
                if len(which := waiting if numbers is None else waiting[numbers == number]):
                    actions, errors = opponent.act(tables, which)
                    if errors:
                        raise next(iter(errors.values()))
                    tables.play(which, actions)
                    if not opponent.trusted and (tables.status[which] == FORFEITED).any():
                        raise PlayerError(f"{opponent} chose an illegal action.")
            tables.started = True

    def step(self, actions: Indices) -> NDArray[np.float64]:
        """Play the learners' actions and the replies. Return all that each learner was paid since its last step."""
        tables = self.tables
        tables.refuse_illegal(tables.all, actions)
        live: Any = (tables.on_end or self._seating) and tables.status <= HELD
        tables.play(tables.all, actions)
        self._reply()
        turns.pay(tables.owed, self.seats, self.reward_scale, rewards := np.empty(tables.count))
        if self._seating:
            self._seating.end(np.flatnonzero(live & (tables.status > HELD)), self.seats)
        if tables.on_end:
            tables.on_end(np.flatnonzero(live & (tables.status > HELD)).tolist(), False)
        return rewards

    def observe(self, which: Indices | None = None) -> tuple[NDArray[Any], NDArray[np.int8]]:
        tables = self.tables
        tables.require_episode()
        return tables.observe(tables.all, self.seats) if which is None else tables.observe(which, self.seats[which])

    def snapshot(self, extra: Any = None) -> Snapshot:
        snapshot = snapshots.take(self.tables, self.face, [self._turns.tolist(), extra])
        return self._seating.snapshot(snapshot) if self._seating else snapshot

    def restore(self, snapshot: Snapshot, seed: int | None) -> Any:
        """Return to a snapshot, and hand back its `extra` if it has one: a whole number for each table."""

        def read(notes: Any) -> Any:
            numbers = np.array([notes[0], notes[1] or notes[0]], np.int64).reshape(2, self.tables.count)
            return *numbers, self._seating and self._seating.read(snapshot)

        places, extra, saved = snapshots.restore(self.tables, snapshot, self.face, seed, read)
        if self._seating:
            self._seating.restore(saved)
        self._turns[:] = places % self._cycle - 1
        self._move_on(self.tables.all)
        return extra

    def close(self) -> None:
        self.tables.close()
        for opponent in self.opponents:
            opponent.close()
