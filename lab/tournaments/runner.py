"""One run of a tournament: where its fixtures are played, and when it pauses."""

import contextlib
import math
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self

from ...envs import Parameter, SpecError
from ...envs.core.errors import shown, unknown, whole
from ..matches import transitions
from ..matches.draft import is_sequential
from ..matches.errors import Conflict, SeatRefused
from ..matches.lease import Lease
from ..matches.ledger import Request, attempt_key
from ..matches.records import Record
from ..matches.runner import Runner
from ..matches.seats import Roster, by_seat, needs_seal
from ..process import store as intents
from .desk import Desk
from .dispatch import MAX_JOB, TICK, Dispatcher
from .playing import Computed, Stage, Timed, fixture_deadline, result_of
from .pools import DaskPool, LocalPool, Pool, Unfit, cores
from .store import Entry
from .tournament import Tournament
from .writer import Superseded, Writer

BUDGET, HUMAN = "budget", "human"
BURST = 60.0
PATIENCE = 60  # seconds after a burst's end that workers get to return a decision
LONG = 1.0  # seconds after which a fixture that this process plays goes on as a durable match
WORTH = 5.0  # seconds of work left for which starting workers pays
PAIRINGS = 1000  # each commit rewrites every pairing's sums, so it waits for one more lot for this many
USUAL_WORKERS, MAX_WORKERS = 16, 512

Progress = Callable[[Tournament], None]


class Options(NamedTuple):
    """How long a run lasts, and where it plays."""

    seconds: float
    workers: int | None
    scheduler: str | None

    @classmethod
    def of(cls, seconds: Any, until_done: bool, workers: Any, scheduler: Any) -> Self:
        if until_done and seconds is not None:
            raise SpecError("Give seconds or until_done, not both.")
        if workers is not None and scheduler is not None:
            raise SpecError("Give workers or scheduler, not both.")
        if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
            raise SpecError(f"scheduler is an address such as 'tcp://127.0.0.1:8786', not {shown(scheduler)}.")
        burst = Parameter(float, low=1e-6, high=1e9).check("seconds", BURST if seconds is None else seconds)
        count = None if workers is None else whole("workers", workers, 1, MAX_WORKERS)
        return cls(math.inf if until_done else burst, count, scheduler)


def _supplied(entry: Entry, competitors: Any) -> dict[int, Any]:
    """The players that a caller supplies again, by name or by place."""
    names = entry.plan.names
    if isinstance(competitors, Mapping):
        for name in competitors:
            if isinstance(name, str) and name not in names:
                raise unknown("competitor", name, names)
        competitors = {names.index(key) if key in names else key: each for key, each in competitors.items()}
    return by_seat(competitors, len(names))


class Run:
    def __init__(self, desk: Desk, roster: Roster, request: Request, entry: Entry, competitors: Any) -> None:
        """Loads the competitors, if they may run. Nothing is written yet."""
        self._desk, self._reader, self._roster, self._request = desk, desk.reader, roster, request
        self._writer = writer = Writer(desk.ledger, roster, request, entry)
        self._supplied = supplied = _supplied(entry, competitors)
        plan, game = entry.plan, desk.reader.rules(entry.plan.setup, f"Tournament {entry.id}")
        players = [
            roster.player(f"Competitor {shown(name)}", seat, game, at in writer.own, supplied.get(at))
            for at, (name, seat) in enumerate(zip(plan.names, plan.setup.seats, strict=True))
        ]
        self._stage = Stage(plan, game, players)
        self._one_at_a_time = any(player is None or is_sequential(player) for player in players)
        # Workers load what was supplied, never the stored spec that it stands in for.
        seats = [
            roster.seat(supplied[at], game, players[at]) if at in supplied else seat
            for at, seat in enumerate(plan.setup.seats)
        ]
        sendable = not self._one_at_a_time and all(seat.kind == "spec" for seat in seats)
        self._portable = self._stage.portable(seats) if sendable else None
        self._pool: Pool | None = None
        self._spare = 1  # workers that may yet be started, if there proves to be enough to do
        self._deadline = math.inf

    def run(self, options: Options, progress: Progress | None) -> Tournament:
        """However this ends, the workers and the lease go. Ctrl-C pauses the tournament, and is raised again."""
        if progress is not None and not callable(progress):
            raise SpecError(f"progress must be a function that takes a tournament, not {shown(progress)}.")
        with contextlib.ExitStack() as stack:
            stack.callback(self._stage.close)
            stack.callback(self._close_pool)
            self._choose_pool(options.workers, options.scheduler)
            stack.callback((lease := Lease(self._reader.path)).release)
            try:
                if self._writer.admit(lease.token):
                    self._deadline = time.time() + options.seconds
                    self._play(options.workers or 1, progress)
                    return self._desk.receipt(self._request, self._writer.entry)
            except Superseded:
                pass
            except KeyboardInterrupt:
                self._interrupt(lease.token)
                raise
        receipt = self._desk.earlier(self._request)
        assert receipt
        return receipt

    def _interrupt(self, lease: str) -> None:
        """The file is read again, since the interruption may have come in the middle of a commit."""
        entry = self._desk.entry(self._writer.entry.id)
        if entry.head.worker and entry.head.worker.lease == lease:
            request = Request.of(attempt_key(None), "interrupt tournament", entry.id)
            with contextlib.suppress(Conflict):
                self._desk.halt(request, entry.id, "pause", None, entry.head.standing.run)

    # Where fixtures are played.

    def _choose_pool(self, count: int | None, scheduler: str | None) -> None:
        if self._portable is None:
            if scheduler is not None or (count or 1) > 1:
                _warn("A competitor is an object of this process, or must play one game at a time.")
        elif scheduler is not None:
            self._pool = DaskPool(self._portable, scheduler)
        elif count is None:
            self._spare = min(cores(), USUAL_WORKERS)

    def _start_workers(self, count: int) -> None:
        self._spare, left = 1, self._stage.plan.total - self._writer.standing.decisions
        if count > 1 and self._portable:
            try:
                self._pool = LocalPool(self._portable, min(count, left))
            except Unfit as error:
                _warn(error)

    def _close_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def _fixtures(self, workers: int) -> Iterator[list[Computed]]:
        """The next fixtures, again and again. Each lot is stored, and played to its end, before the next is taken."""
        stage, writer, warm = self._stage, self._writer, False
        lots = 1 + len(stage.plan.pairings) // PAIRINGS
        while self._one_at_a_time:
            yield [stage.opened(writer.standing.decisions).computed()]
        if workers > 1:  # only now, since a long fixture may have taken the whole burst
            began = time.time()
            self._start_workers(workers)
            self._deadline += time.time() - began  # or a short burst would play nothing
        while True:
            if self._pool:
                try:
                    yield from Dispatcher(self._pool, stage, writer.standing.decisions, self._deadline)
                except Unfit as error:
                    if not isinstance(self._pool, LocalPool):
                        raise
                    self._close_pool()
                    _warn(error)
            first, began = writer.standing.decisions, time.time()
            times = (min(self._deadline, began + seconds * lots) for seconds in (TICK, LONG))
            yield stage.play(stage.job(first, min(MAX_JOB * lots, stage.plan.total - first), *times))
            done, now = writer.standing.decisions, time.time()
            ahead = min((now - began) / (done - first) * (stage.plan.total - done), self._deadline - now)
            if self._spare > 1 and ahead > WORTH and (warm or now - began > WORTH):  # the first lot loads kernels
                self._start_workers(self._spare)
            warm = True

    # The run.

    def _play(self, workers: int, progress: Progress | None) -> None:
        writer, fixtures = self._writer, self._fixtures(workers)
        advanced = self._play_current()
        while True:
            late = time.time() - self._deadline
            if writer.standing.status == "running" and late >= (0 if advanced else PATIENCE):
                writer.pause(BUDGET)
            if progress:
                progress(self._desk.receipt(self._request, writer.entry))
            if writer.standing.status != "running":
                return
            writer.look()
            if advanced := bool(lot := next(fixtures)):
                writer.add(lot)
                if time.time() < self._deadline:
                    self._play_current()

    def _play_current(self) -> bool:
        """Play the fixture that is under way, if any, as a durable match. If it pauses, so does the tournament."""
        writer = self._writer
        if not writer.entry.head.current:
            return False
        while (record := writer.look()) and record.head.standing.status in transitions.OPEN:
            with contextlib.suppress(Conflict):  # a human has moved meanwhile, or the tournament was halted
                self._resume(self._reader.as_shown(record))
                record = writer.look()
                break
        assert record
        standing = record.head.standing
        if standing.status not in transitions.OPEN:
            with self._reader.store.reading() as queries:
                usage = intents.totals(queries, record, standing.decisions)
            writer.conclude(record, result_of(record.head, self._reader.borrow(record), usage if any(usage) else ()))
        elif standing.status == "ready":
            writer.pause(HUMAN)
        else:
            spent = standing.reason == transitions.TIME_LIMIT and time.time() >= self._deadline
            writer.pause(BUDGET if spent else standing.reason)
        return True

    def _resume(self, record: Record) -> None:
        plan, draft = self._stage.plan, Timed(record, self._reader.borrow(record))
        lineup, own = plan.slot(self._writer.standing.decisions).lineup, self._roster.own_seats(record, draft.chains)
        for seat, competitor in enumerate(lineup):
            if needs_seal(plan.setup.seats[competitor]) and seat not in own and competitor not in self._supplied:
                raise SeatRefused(
                    f"Competitor {shown(plan.names[competitor])}: another user has played or changed its part of "
                    f"match {record.id}. To run it, supply the competitor again."
                )
        self._roster.adopt(draft, own)
        draft.head = record.head.but(standing=transitions.admit(draft.standing), worker=None)
        players = self._stage.seated(lineup, draft.playout.game)
        request = Request.of(attempt_key(None), "fixture", record.id)
        runner = Runner(self._desk.ledger, self._roster, "resume", None, None)
        runner.work(request, draft, players, fixture_deadline(record.setup, self._deadline))


def _warn(why: object) -> None:
    warnings.warn(f"The tournament is played in this process, without workers. {why}", RuntimeWarning, stacklevel=2)
