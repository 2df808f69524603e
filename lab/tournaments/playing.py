"""Playing fixtures in memory. Nothing here touches the database, so it runs alike in any process."""

import copy
import functools
import math
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import msgspec

from ...envs import Game, Opponent, SpecError
from ...envs.core.opponent import Choice
from ...envs.core.registry import load_stored_game
from ...envs.opponents.mixture import Mixture
from ...envs.opponents.noise import Noisy
from ..evaluation.schedule import episode
from ..matches import transitions
from ..matches.draft import Draft
from ..matches.errors import RulesUnavailable
from ..matches.playout import Playout
from ..matches.records import Checkpoint, Chunk, Head, Record, Seat, Setup, Stored, decode, encode
from ..matches.seats import Roster
from ..process.usage import Usage
from .books import Opening
from .measures import Played, Status, played
from .plan import Plan

LEAST_SECONDS = 0.05  # a fixture gets this long whatever the deadline, so that every burst makes progress
JOB_BYTES = 2**26  # a job returns once it holds this much; a longer fixture goes on as a durable match
_STATUS: dict[str, Status] = {"completed": "completed", "failed": "failed"}


class Job(NamedTuple):
    """Consecutive fixtures. The times are Unix times."""

    first: int
    length: int
    lines: dict[int, Opening | None]  # by round, if there is a book
    stop_at: float  # no other fixture begins after this
    pause_at: float  # and one that is under way is returned unfinished


class Computed(Stored, frozen=True):
    """A fixture that is not yet stored."""

    game: str  # its identity, which a book's position changes
    start: Checkpoint
    head: Head
    chunks: list[Chunk]
    chains: dict[int, bytes]
    result: Played | None  # None if it has not ended


_ANSWER = msgspec.msgpack.Decoder(tuple[float, list[Computed]])


def computed(answer: bytes) -> tuple[float, list[Computed]]:
    """The seconds that a job took, and its fixtures."""
    return _ANSWER.decode(answer)


def result_of(head: Head, playout: Playout, usage: Sequence[Usage] = ()) -> Played:
    standing, (decisions, seconds) = head.standing, zip(*head.clock, strict=True)
    status = _STATUS.get(standing.status, "incomplete")
    return played(
        playout.state, status, standing.reason, blame=standing.blame, seconds=seconds, decisions=decisions, usage=usage
    )


class Timed(Draft):
    """A fixture's draft, which keeps its players' clocks in its head."""

    def __init__(self, base: Record, playout: Playout) -> None:
        super().__init__(base, playout)
        self._clock = list(base.head.clock) or [(0, 0.0)] * len(base.setup.seats)

    def ask(self, seat: int, player: Opponent, told: Mapping[str, Any]) -> Choice:
        (count, seconds), began = self._clock[seat], time.perf_counter()
        choice = super().ask(seat, player, told)
        self._clock[seat] = count + 1, seconds + time.perf_counter() - began
        return choice

    def prepare(self) -> list[Chunk]:
        self.head = self.head.but(clock=tuple(self._clock))
        return super().prepare()

    def computed(self) -> Computed:
        chunks, head = self.prepare(), self.head
        game, start = self.playout.game.identity, self.base.birth.start
        if head.standing.status in transitions.OPEN:
            return Computed(game, start, head, chunks, self.chains, None)
        return Computed(game, start, head.but(clock=()), chunks, self.chains, result_of(head, self.playout))


def fixture_deadline(setup: Setup, pause_at: float) -> float:
    """When a fixture that starts now must pause, on the monotonic clock."""
    return time.monotonic() + min(setup.limits.seconds, max(LEAST_SECONDS, pause_at - time.time()))


def _for_position(player: Opponent, game: Game) -> Opponent:
    """A book's position makes another game, for which built-in players are made again. Others play any state."""
    if isinstance(player, Noisy):
        return Noisy(_for_position(player.player, game), player.epsilon)
    if isinstance(player, Mixture):
        moved = copy.copy(player)
        moved.players = [_for_position(each, game) for each in player.players]
        return moved
    if not player.trusted:
        return player
    try:
        return type(player)(game, **player.parameters)
    except TypeError as error:
        raise SpecError(f"{player} cannot be made again for a book's position: {error}.") from error


class Stage:
    """A plan with its game and its competitors loaded. A human competitor's player is None."""

    def __init__(self, plan: Plan, game: Game, players: Sequence[Opponent | None]) -> None:
        self.plan, self._game, self._players = plan, game, players
        self._moved: tuple[Game, dict[int, Opponent]] = game, {}  # players that were loaded for a book's position
        self._table = plan.setup.but(seats=plan.setup.seats[:1] * plan.seats)  # a draft needs only the number of seats
        self._after = functools.lru_cache(maxsize=1)(lambda line: line.state(game) if line else game.new_match_state())

    def portable(self, seats: Sequence[Seat]) -> bytes:
        """What `load` takes. Jobs bring their own part of the book."""
        return encode(self.plan.but(setup=self.plan.setup.but(seats=tuple(seats)), book=()))

    @classmethod
    def load(cls, data: bytes) -> Self:
        """In a worker. The process that sends the plan has already decided that its seats may run."""
        plan, roster = decode(Plan, data, "The plan"), Roster("")
        game = load_stored_game(plan.setup.game)
        if game.game_type.version != plan.setup.version:
            raise RulesUnavailable(f"A worker has version {game.game_type.version} of {plan.setup.name}.")
        return cls(plan, game, [roster.player("A competitor", seat, game, True, None) for seat in plan.setup.seats])

    def close(self) -> None:
        for player in filter(None, self._players):
            player.close()

    def seated(self, lineup: Sequence[int], game: Game) -> list[Opponent | None]:
        """The players of a fixture, whose game may start from a book's position."""
        if game is self._game or game == self._game:
            return [self._players[competitor] for competitor in lineup]
        if game != self._moved[0]:
            self._moved = game, {}
        moved = self._moved[1]
        for competitor in set(lineup) - moved.keys():
            if player := self._players[competitor]:
                moved[competitor] = _for_position(player, game)
        return [moved.get(competitor) for competitor in lineup]

    def job(self, first: int, length: int, stop_at: float, pause_at: float) -> Job:
        plan = self.plan
        rounds = range(plan.slot(first).round, plan.slot(first + length - 1).round + 1) if plan.book else ()
        return Job(first, length, {each: plan.line(each) for each in rounds}, stop_at, pause_at)

    def _open(self, round_number: int, line: Opening | None) -> Timed:
        """A fixture after its opening, whose random decisions are those of the same pair of `evaluate`."""
        plan, state = self.plan, self._after(line)
        script = state.history() if line else ()
        draft = Timed.new(state.get_game(), self._table, plan.seed, script, episode=episode(round_number))
        playout = draft.playout
        for _ in range(plan.opening):
            if draft.standing.status != "ready":
                break
            seat = playout.latest.actors[0]
            draft.add(playout.play(seat, Choice(playout.state.random_action(seat, playout.opening_key(seat)))))
        return draft

    def opened(self, number: int) -> Timed:
        round_number = self.plan.slot(number).round
        return self._open(round_number, self.plan.line(round_number))

    def lost(self, number: int) -> Computed:
        """A fixture that kills every worker that plays it. Nothing shows which seat did."""
        draft = self.opened(number)
        if draft.standing.status == "ready":
            draft.standing = transitions.become(draft.standing, "failed", "its worker died each time it was played")
        return draft.computed()

    def play(self, job: Job) -> list[Computed]:
        """At least one fixture. Only the last may be unfinished."""
        done, room = list[Computed](), JOB_BYTES
        for number in range(job.first, job.first + job.length):
            round_number, _, lineup = self.plan.slot(number)
            draft = self._open(round_number, job.lines.get(round_number))
            players = self.seated(lineup, draft.playout.game)
            if draft.standing.status == "ready":
                draft.standing = transitions.admit(draft.standing)
            deadline = fixture_deadline(self._table, job.pause_at)
            while draft.standing.status == "running":
                draft.run_slice(players, deadline if draft.head.size < JOB_BYTES else -math.inf)
            done.append(draft.computed())
            room -= draft.head.size
            if done[-1].result is None or room <= 0 or time.time() >= job.stop_at:
                break
        return done

    def answer(self, job: Job) -> bytes:
        """`play`, in the form that `computed` reads."""
        began, done = time.monotonic(), self.play(job)
        return msgspec.msgpack.encode((time.monotonic() - began, done))
