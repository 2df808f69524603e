"""Runs that go on after their request has been answered.

A match runs in a thread. A tournament runs in a process of low priority, so that it holds neither this interpreter nor
a core that a person's move is waiting for.
"""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from ...envs import GamelabError
from ..matches.errors import Conflict, LabError
from ..matches.lab import Lab
from ..matches.match import Match
from ..matches.runner import Progress
from .errors import Busy

MAX_RUNS, MAX_TOURNAMENTS, MAX_JOBS = 8, 2, 4
JOB_PATIENCE = 5  # seconds
NICENESS = 10
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import play_tournament; play_tournament()"

log = logging.getLogger("gamelab")


class _Closed(Exception):
    """Ends a run, which then shows as interrupted."""


def log_failure(run: Future[Match]) -> None:
    """For a run that no request waits for. A conflict only means that someone else changed the match first."""
    if (error := run.exception()) and not isinstance(error, Conflict):
        log.warning("A run did not start: %s", error)


class Slots:
    def __init__(self, count: int, what: str, patience: float = 0) -> None:
        self._free, self._patience = threading.Semaphore(count), patience
        self._refusal = f"The server is already busy with {count} {what}. Wait for one to end, or pause it."

    def take(self) -> None:
        if not self._free.acquire(timeout=self._patience):
            raise Busy(self._refusal)

    def free(self) -> None:
        self._free.release()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        self.take()
        try:
            yield
        finally:
            self.free()


class Background:
    def __init__(self) -> None:
        self.closed = False
        self._runs, self._tournaments = Slots(MAX_RUNS, "running matches"), Slots(MAX_TOURNAMENTS, "tournaments")
        self.jobs = Slots(MAX_JOBS, "analyses, files or new players", JOB_PATIENCE)  # which a request waits for
        self._children: set[subprocess.Popen[bytes]] = set()

    def close(self) -> None:
        self.closed = True
        for child in list(self._children):
            child.kill()
            child.wait()

    def run_match(self, run: Callable[[Progress], Match]) -> Future[Match]:
        """The future gets the first receipt, or the refusal."""
        first: Future[Match] = Future()

        def progress(match: Match) -> None:
            if not first.done():
                first.set_result(match)
            if self.closed:
                raise _Closed

        def work() -> None:
            try:
                progress(run(progress))
            except _Closed:
                pass
            except Exception as error:
                if first.done():
                    log.warning("A run was interrupted: %s", error)
                else:
                    first.set_exception(error)
            finally:
                self._runs.free()

        self._runs.take()
        threading.Thread(target=work, daemon=True).start()
        return first

    def run_tournament(self, lab: Lab, id: str, **options: Any) -> None:
        """Return once the run has begun, or raise its refusal."""
        self._tournaments.take()
        try:
            child = subprocess.Popen(
                [sys.executable, "-c", _CHILD, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the server
            )
        except OSError as error:
            self._tournaments.free()
            raise Busy(f"Cannot start a process for the tournament: {error}.") from error
        self._children.add(child)
        refusal: Future[Exception | None] = Future()
        order = pickle.dumps((lab.path, lab.principal, id, options))
        threading.Thread(target=self._attend, args=[child, order, refusal], daemon=True).start()
        if error_of_child := refusal.result():
            raise error_of_child

    def _attend(self, child: "subprocess.Popen[bytes]", order: bytes, refusal: Future[Exception | None]) -> None:
        assert child.stdin and child.stdout
        try:
            with child:
                child.stdin.write(order)
                child.stdin.flush()
                refusal.set_result(pickle.load(child.stdout))
                child.wait()
        except (OSError, EOFError):
            refusal.set_result(LabError("The tournament's process ended as it started. The server's log says why."))
        finally:
            self._children.discard(child)
            self._tournaments.free()


def _exit_with_the_server() -> None:
    os.read(0, 1)  # which returns when the server's end of the pipe closes
    os._exit(1)


def play_tournament() -> None:
    """A child process. It reads an order, and answers with None once the run has begun, or with the refusal."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a player prints must not mix with the answer
    path, principal, id, options = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    if hasattr(os, "sched_setaffinity"):  # leave a core free, or this process may starve while it holds the write lock
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[1:] or cores)

    def answer(refusal: Exception | None) -> None:
        if not answers.closed:
            with answers:
                pickle.dump(refusal, answers)

    try:
        with Lab(path, principal=principal) as lab:
            lab.run_tournament(id, progress=lambda _: answer(None), **options)
        answer(None)
    except GamelabError as error:
        if answers.closed and not isinstance(error, Conflict):
            log.warning("Tournament %s was interrupted: %s", id, error)
        answer(error)
