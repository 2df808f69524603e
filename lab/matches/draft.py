"""A change to a match, worked out in memory and outside any lock."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from ...envs import Game, IllegalAction, Information, Opponent, Parameter, PlayerError, RewardModel, Unsupported
from ...envs.core.compiled import CompiledGame
from ...envs.core.errors import unknown
from ...envs.core.opponent import Choice
from ...envs.core.spec import MAX_LENGTH
from ...envs.opponents.layered import Layered
from ...envs.tables import Note
from . import records, transitions
from .errors import Damaged
from .playout import Playout
from .records import Birth, Chunk, Limits, Record, Seat, Setup, Standing, Step, encode

DEFAULT_SECONDS, DEFAULT_BYTES = 3600.0, 2**30
LIMITS = {
    "max_decisions": Parameter(int, low=1, high=2**60),
    "max_seconds": Parameter(float, low=1e-6, high=1e9),
    "max_bytes": Parameter(int, low=1, high=2**60),
}
SLICE = 0.02  # a run commits at least this often, in seconds, unless one decision takes longer
SLOW = 0.005  # and before asking a seat that last took this long


def default_limits(game: Game) -> Limits:
    return Limits(game.max_game_length() * game.decisions_per_step(), DEFAULT_SECONDS, DEFAULT_BYTES)


def chosen_limits(base: Limits, given: Mapping[str, Any]) -> Limits:
    changes = {}
    for name, value in given.items():
        if name not in LIMITS:
            raise unknown("limit", name, LIMITS)
        if value is not None:
            changes[name.removeprefix("max_")] = LIMITS[name].check(name, value)
    return base.but(**changes)


def new_setup(game: Game, seats: Iterable[Seat], limits: Limits) -> Setup:
    if (length := len(game.identity)) > MAX_LENGTH:
        raise Unsupported(f"The game's spec has {length:,} characters, and a stored one may have {MAX_LENGTH:,}.")
    kind = game.game_type
    secret_pay = kind.information == Information.IMPERFECT_INFORMATION and kind.reward_model == RewardModel.REWARDS
    return Setup(
        kind.short_name, game.identity, kind.version, tuple(seats), limits, game.moves_are_public, not secret_pay
    )


def is_sequential(player: Opponent) -> bool:
    """Whether it may be asked only once all before is durable, as a player that spends money declares."""
    if player.trusted:
        return False
    inner = player.players if isinstance(player, Layered) else ()
    return player.sequential or any(map(is_sequential, inner))


class Halt(Exception):
    """A player's way to pause or end its match without a move."""

    def __init__(self, status: Any, reason: str | None, blame: int | None = None) -> None:
        self.status, self.reason, self.blame = status, reason, blame


def _require_readable(step: bytes) -> None:
    try:
        records.decode(Step, step, "The step").view()
    except Damaged as error:
        raise Unsupported(f"The game gave values that cannot be stored: {error.__cause__}.") from error


class Draft:
    """A record with a newer head, and the steps that lead there and are not yet stored."""

    def __init__(self, base: Record, playout: Playout) -> None:
        self.base, self.head, self.playout = base, base.head, playout
        self.chains = playout.chains  # as of the last accepted step
        self.signer: Callable[[Record, Mapping[int, bytes]], tuple[str | None, ...]] | None = None
        self._chunks: list[Chunk] = []
        self._steps: list[bytes] = []
        self._bytes = 0
        self._slow: dict[int, bool] = {}

    @classmethod
    def new(
        cls,
        game: Game,
        setup: Setup,
        seed: int,
        script: Sequence[int] = (),
        *,
        episode: int = 0,
        origin: str = "created",
        source: dict[str, Any] | None = None,
        choices: Mapping[int, Note] | None = None,
    ) -> Self:
        """A match that starts with `script`: actions and chance outcomes in turn order. `choices` has their notes."""
        playout, rest = Playout(game, seed, episode), iter(script)
        start = playout.settle(rest)
        birth = Birth(seed, episode, origin, source or {}, [0] * len(setup.seats), start, int(time.time()))
        draft = cls(Record(0, setup, birth, transitions.born(start, playout.state.terminal_reason())), playout)
        for action in rest:
            if draft.standing.status != "ready":
                break
            seat, note = draft.head.latest.actors[0], choices.get(playout.decisions) if choices else None
            choice = note(playout.state, seat) if callable(note) else note
            draft.add(playout.play(seat, choice._replace(action=action) if choice else Choice(action), rest))
        return draft

    @property
    def standing(self) -> Standing:
        return self.head.standing

    @standing.setter
    def standing(self, standing: Standing) -> None:
        self.head = self.head.but(standing=standing)

    @property
    def record(self) -> Record:
        return self.base.but(head=self.head)

    def add(self, step: Step) -> None:
        """Accept the step that the playout has just made, if the limits allow it."""
        data, before = encode(step), self.head.standing.decisions
        if not isinstance(self.playout.game, CompiledGame):
            _require_readable(data)
        ending = None if step.after.actors else self.playout.state.terminal_reason()
        self.head = transitions.accept(self.head, step.after, len(data), ending, self.base.setup.limits)
        if self.head.standing.decisions > before:
            self.chains = self.playout.chains
            self._steps.append(data)
            self._bytes += len(data)
            if len(self._steps) >= records.CHUNK_STEPS or self._bytes >= records.CHUNK_BYTES:
                self._pack()

    def _pack(self) -> None:
        if self._steps:
            self._chunks.append(records.pack(self.head.standing.decisions - len(self._steps), self._steps))
            self._steps, self._bytes = [], 0

    def prepare(self) -> list[Chunk]:
        """Seal the head, and return the steps that are not yet stored."""
        self._pack()
        if self.signer:
            self.head = self.head.but(seals=self.signer(self.base, self.chains))
        return self._chunks

    def stored(self, record: Record) -> None:
        self.base, self._chunks = record, []

    def shelve(self) -> None:
        """Free what a finished draft no longer needs, while it waits for its commit."""
        self._pack()
        if self.standing.status not in transitions.OPEN:
            del self.playout

    def automatic(self, players: Sequence[Opponent | None]) -> int | None:
        """The first seat to act that has a player."""
        for seat in self.head.latest.actors:
            if players[seat] is not None:
                return seat
        return None

    def ask(self, seat: int, player: Opponent, told: Mapping[str, Any]) -> Choice:
        playout = self.playout
        return player.ask(playout.state, seat, playout.key(seat), playout.memories.get(seat), told)

    def decide(self, seat: int, player: Any) -> None:
        """Ask a seat's player. If it fails, so does the match."""
        playout, limits = self.playout, self.base.setup.limits
        made = playout.decisions if self.base.setup.public_moves else 0  # the number of hidden moves may be a secret
        told = {"decisions_left": limits.decisions - made, "seconds": limits.seconds}
        try:
            step = playout.play(seat, self.ask(seat, player, told))
        except (PlayerError, IllegalAction) as error:
            reason = f"seat {seat} failed: {error}"[:2000].encode(errors="replace").decode()
            self.standing = transitions.become(self.standing, "failed", reason, seat)
        except Halt as halt:
            self.standing = transitions.become(self.standing, halt.status, halt.reason, halt.blame)
        else:
            self.add(step)

    def run_one(self, players: Sequence[Any], deadline: float) -> None:
        """A run of a single decision."""
        if (seat := self.automatic(players)) is not None:
            self.decide(seat, players[seat])
        if self.standing.status == "running":
            self.standing = transitions.become(self.standing, "ready")

    def run_slice(self, players: Sequence[Any], deadline: float) -> None:
        """Make decisions until it is time to commit, or the run is over."""
        now = time.monotonic()
        commit_at, first = now + SLICE, self.head.standing.decisions
        while self.head.standing.status == "running":
            if (seat := self.automatic(players)) is None:
                self.standing = transitions.become(self.standing, "ready")
            elif now >= deadline:
                self.standing = transitions.become(self.standing, "paused", transitions.TIME_LIMIT)
            elif self.head.standing.decisions > first and (
                now >= commit_at or self._slow.get(seat, not players[seat].trusted)
            ):
                return
            else:
                self.decide(seat, players[seat])
                asked, now = now, time.monotonic()
                self._slow[seat] = now - asked >= SLOW or is_sequential(players[seat])
