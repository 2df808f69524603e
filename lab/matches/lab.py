"""`Lab`: durable matches in one SQLite file."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from ...envs import Game, IllegalAction, Move, Parameter, SpecError, aec_env, parallel_env
from ...envs.core.errors import one_of, shown, whole
from ...envs.core.opponent import Choice
from ...wrappers import gym_env
from ..formats.commands import FormatCommands
from ..process.commands import ProcessCommands
from ..process.player import Process
from ..tournaments.commands import TournamentCommands
from . import ledger, making, transitions
from .draft import Draft
from .errors import Conflict
from .ledger import Ledger, Request, checked_name, listed
from .listing import Matches
from .making import checkpoint
from .match import Match, viewer
from .reader import Reader, match_number
from .recording import Recorder, innermost, warn_of_time_limit
from .records import Outcome, Record, encode
from .replay import Frame, frames, write_gif
from .runner import Progress, Runner
from .seats import Players, Roster
from .unknown import with_known_cards

Env = TypeVar("Env")


class Lab(FormatCommands, ProcessCommands, TournamentCommands):
    """One principal's matches and tournaments. Threads may share a Lab, and processes may share its file.

    Every change takes an `attempt_key`. Repeating a request with its key returns the first receipt and does nothing.
    """

    def __init__(self, path: str | os.PathLike[str] = "lab.db", *, principal: str = "local") -> None:
        if not isinstance(path, str | os.PathLike) or os.fspath(path) in ("", ":memory:") or "\0" in str(path):
            raise SpecError(f"A lab needs the path of a file, not {shown(path)}.")
        self.path, self.principal = Path(os.path.expanduser(path)).resolve(), checked_name("principal", principal)
        self._reader, self._roster = Reader(self.path, principal), Roster(principal)
        self._ledger = Ledger(self._reader)
        with self._reader.store.reading():  # refuses a file of another kind or a newer format
            pass

    def close(self) -> None:
        self._roster.close()
        self._reader.store.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    # Making matches.

    def create(
        self, game: Any, seats: Players, *, seed: int | None = None, attempt_key: str | None = None, **limits: Any
    ) -> Match:
        """A new match. Each seat is "human" or a player. `game` may be a State or an environment to start from.

        Limits: `max_decisions`, `max_seconds` for each run, and `max_bytes`.
        """
        return making.create(self._ledger, self._roster, attempt_key, game, seats, [seed], limits)[0]

    def create_many(
        self, game: Any, seats: Players, seeds: Iterable[int | None], *, attempt_key: str | None = None, **limits: Any
    ) -> list[Match]:
        """One match for each seed, many to a commit."""
        return making.create(self._ledger, self._roster, attempt_key, game, seats, listed("seeds", seeds), limits)

    def branch(
        self,
        id: str,
        *,
        revision: int,
        at: int | None = None,
        seats: Players | None = None,
        seed: int | None = None,
        resample: int | None = None,
        attempt_key: str | None = None,
        **limits: Any,
    ) -> Match:
        """A new match that shares the first `at` decisions and the memories of that moment.

        A seat that `seats` replaces starts without memory. Without a `seed`, chance deals what it would have dealt.
        An imported hand with unknown cards needs `resample`, the seed that they are drawn from.
        """
        if "seat" in limits:
            raise SpecError(
                "A seat cannot branch, since that would show it the future. To replace players, use seats=."
            )
        asked = at, making.labels(seats), seed, making.given(limits), *([] if resample is None else [resample])
        request, parent = self._begin(attempt_key, "branch", id, revision, *asked)
        if isinstance(parent, Match):
            return parent
        transitions.require(parent.head.standing, "branch", revision)
        draft = making.branch(self._ledger, self._roster, parent, at, seats, seed, resample, limits)
        return self._ledger.commit([(request, draft)], parent)[0]

    # Changing them.

    def _begin(self, key: str | None, command: str, id: str, *inputs: Any) -> tuple[Request, Match | Record]:
        """The request, with its earlier receipt or else its match's record."""
        match = match_number(id)
        request = Request.of(ledger.attempt_key(key), command, match, *inputs)
        (found,) = self._ledger.look_up([request], [match])
        if isinstance(found, Match):
            return request, found
        if command not in ("act", "branch"):  # a tournament waits for its human competitors' moves
            transitions.require_own(found.controller, command)
        return request, self._reader.as_shown(found)

    def act(
        self,
        id: str,
        *,
        seat: int,
        action: Any,
        amount: int | None = None,
        revision: int,
        attempt_key: str | None = None,
    ) -> Match:
        """Play a human seat's move: an id or a `Move`, or in a continuous game a vector."""
        action = action.id if isinstance(action, Move) else action.tolist() if hasattr(action, "tolist") else action
        request, record = self._begin(attempt_key, "act", id, revision, seat, action, amount)
        if isinstance(record, Match):
            return record
        transitions.require(record.head.standing, "act in", revision, "ready")
        seat = whole("The seat", seat, 0, len(record.setup.seats) - 1)
        if record.setup.seats[seat].kind != "external":
            raise IllegalAction(f"Seat {seat} is played by {shown(record.setup.seats[seat].name)}: use step or run.")
        draft = Draft(record, self._reader.borrow(record))
        draft.add(draft.playout.play(seat, Choice(draft.playout.state.move_to_action(action, amount, seat))))
        return self._ledger.commit([(request, draft)])[0]

    def step(self, id: str, *, revision: int, seats: Players | None = None, attempt_key: str | None = None) -> Match:
        """Make one automatic decision. `seats` supplies again the players that the record alone may not run."""
        request, record = self._begin(attempt_key, "step", id, revision)
        if isinstance(record, Match):
            return record
        transitions.require(record.head.standing, "step", revision, "ready")
        draft = Draft(record, self._reader.borrow(record))
        players = self._roster.players(draft, seats)
        if (seat := draft.automatic(players)) is None:
            raise Conflict(f"Cannot step: the match is waiting for the human in seat {record.head.latest.actors[0]}.")
        if isinstance(players[seat], Process):  # as a run, so that its calls have a worker that can stop or be missed
            draft.head = record.head.but(standing=transitions.admit(draft.standing), worker=None)
            return Runner(self._ledger, self._roster, "step", None, None).work(request, draft, players, math.inf)
        draft.decide(seat, players[seat])
        return self._ledger.commit([(request, draft)])[0]

    def _run(
        self, command: str, key: str | None, orders: list[Any], seats: Players | None, progress: Progress | None
    ) -> list[Match]:
        """`orders` are (id, revision)."""
        named = [(match_number(id), revision) for id, revision in orders]
        requests = Request.many(key, command, None, named)
        work = [(request, *order) for request, order in zip(requests, named, strict=True)]
        return list(Runner(self._ledger, self._roster, command, seats, progress).run(work))

    def run(
        self,
        id: str,
        *,
        revision: int,
        seats: Players | None = None,
        progress: Progress | None = None,
        attempt_key: str | None = None,
    ) -> Match:
        """Play a ready match until it ends, pauses or needs a human. `progress` gets the match after each commit."""
        return self._run("run", attempt_key, [(id, revision)], seats, progress)[0]

    def resume(
        self,
        id: str,
        *,
        revision: int,
        seats: Players | None = None,
        progress: Progress | None = None,
        attempt_key: str | None = None,
    ) -> Match:
        """`run`, for a paused or interrupted match."""
        return self._run("resume", attempt_key, [(id, revision)], seats, progress)[0]

    def run_many(
        self,
        matches: Iterable[Match],
        *,
        seats: Players | None = None,
        progress: Progress | None = None,
        attempt_key: str | None = None,
    ) -> list[Match]:
        """`run` each match at its revision, but for any that ended as it was made. Short ones share commits."""
        given = listed("matches", matches)
        if not all(isinstance(match, Match) for match in given):
            raise SpecError(f"run_many takes matches, which carry their revisions, not {shown(given)}.")
        due = [bool(match.revision) or match.status == "ready" for match in given]
        orders = [(match.id, match.revision) for match in itertools.compress(given, due)]
        played = iter(self._run("run", attempt_key, orders, seats, progress))
        return [next(played) if is_due else match for match, is_due in zip(given, due, strict=True)]

    def pause(
        self, id: str, *, revision: int | None = None, run_revision: int | None = None, attempt_key: str | None = None
    ) -> Match:
        """Pause a ready or running match. With `run_revision`, that run's later decisions do not make this stale."""
        return self._halt("pause", id, revision, run_revision, None, attempt_key)

    def stop(
        self,
        id: str,
        *,
        revision: int | None = None,
        run_revision: int | None = None,
        outcome: Mapping[str, Any] | None = None,
        attempt_key: str | None = None,
    ) -> Match:
        """End a match for good. `outcome` records a result apart from the rules': {"reason": ..., "returns": [...]}."""
        return self._halt(
            "stop", id, revision, run_revision, None if outcome is None else _outcome(outcome), attempt_key
        )

    def _halt(self, command: str, id: str, revision: Any, run_revision: Any, outcome: Any, key: str | None) -> Match:
        request, found = self._begin(key, command, id, revision, run_revision, encode(outcome))
        if isinstance(found, Match):
            return found
        if outcome and len(outcome.returns) != len(found.setup.seats):
            raise SpecError(
                f"An outcome needs a return for each of {len(found.setup.seats)} seats, not {outcome.returns}."
            )
        return self._ledger.halt(request, found.id, command, revision, run_revision, outcome)

    def delete(self, id: str, *, revision: int, attempt_key: str | None = None) -> None:
        """Remove a match that is not running. Its branches stay whole. A damaged one goes at any revision."""
        match = match_number(id)
        self._ledger.delete(Request.of(ledger.attempt_key(attempt_key), "delete", match, revision), match, revision)

    # Reading them.

    def get(self, id: str) -> Match:
        """The match as `matches` lists it: at once, however long it is, since its steps are read only on use."""
        return Match(self._reader, self._reader.record(id), quick=True)

    def inspect(self, id: str, *, seat: int | None = None, at: int | None = None) -> Match:
        """The match as a seat sees it, or the researcher, after `at` decisions (by default all).

        Those decisions are checked as `replay` checks them.
        """
        record = self._reader.record(id)
        match = Match(self._reader, record, seat, checkpoint(record, at))
        _ = match.verified  # damage is reported now, not when a field is read
        return match

    def replay(self, id: str, *, seat: int | None = None) -> Match:
        """Check every step against the rules, and return the match. `Damaged` names the first step that differs."""
        return self.inspect(id, seat=seat)

    def frames(self, id: str, *, seat: int | None = None, first: int = 0, last: int | None = None) -> Iterator[Frame]:
        """Checkpoints `first` to `last` in turn, each checked against the rules before it is given."""
        record = self._reader.record(id)
        last = checkpoint(record, last)
        seat, first = viewer(record, seat), whole("first", first, 0, last)
        return itertools.islice(frames(self._reader, record, seat, first), last + 1 - first)

    def write_gif(
        self,
        id: str,
        path: str | os.PathLike[str],
        *,
        seat: int | None = None,
        first: int = 0,
        last: int | None = None,
        seconds: float = 0.8,
    ) -> None:
        """Draw checkpoints `first` to `last`, each for `seconds`."""
        path, match = Parameter(str).check("The GIF's path", path), self.get(id).seen_by(seat)
        last = match.at if last is None else last
        stretch = self.frames(id, seat=seat, first=first, last=last)
        write_gif(
            Path(path), match, stretch, last - first + 1, Parameter(float, low=0.02, high=60).check("seconds", seconds)
        )

    def matches(
        self,
        *,
        game: Game | str | None = None,
        status: str | None = None,
        player: str | None = None,
        origin: str | None = None,
        limit: int | None = None,
    ) -> Matches:
        """This principal's matches, newest first. `game` and `player` take a name, or a spec for exact parameters."""
        return Matches(self._reader, game, status, player, origin, limit)

    # Environments.

    def record(self, env: Env, *, every: int = 1) -> Env:
        """Make an environment store its finished episodes here, all or one in `every`, and return it."""
        inner = innermost(env)
        if inner.tables.on_end:
            raise SpecError("This environment is already recording, and can record to one lab.")
        warn_of_time_limit(env)
        inner.tables.on_end = Recorder(self._ledger, self._roster, inner, every)
        return env

    def env_at(
        self,
        id: str,
        *,
        at: int | None = None,
        kind: str = "aec",
        seed: int | None = None,
        resample: int | None = None,
        **options: Any,
    ) -> Any:
        """A live "aec", "parallel" or "gym" environment at a checkpoint, ready to step without a reset.

        Without a `seed`, chance deals what the match would have. A gym learner is by default the seat to act.
        An imported hand is dealt new cards from here on, and needs `resample` as a branch does.
        """
        makers = {"aec": aec_env, "parallel": parallel_env, "gym": gym_env}
        record = self._reader.record(id)
        record, steps = with_known_cards(self._reader, record, at := checkpoint(record, at), resample)
        playout = self._reader.playout(record, at, steps=steps)
        if one_of("kind", kind, makers) == "gym":
            options.setdefault("seat", min(playout.state.actors(), default=0))
        env: Any = makers[kind](playout.game, **options)
        env.tables.reseed(*((record.birth.seed, record.birth.episode) if seed is None else (seed, 0)))
        env.reset(options={"state": playout.state})
        return env


def _outcome(outcome: Any) -> Outcome:
    if not isinstance(outcome, Mapping) or set(outcome) != {"reason", "returns"}:
        raise SpecError(f"An outcome is a dict with 'reason' and 'returns', not {shown(outcome)}.")
    values = Parameter(list).check("An outcome's returns", outcome["returns"])
    returns = [Parameter(float, low=-1e300, high=1e300).check("A return", value) for value in values]
    return Outcome(checked_name("An outcome's reason", outcome["reason"]), returns)
