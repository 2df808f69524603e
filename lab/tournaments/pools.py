"""Where jobs are computed: in local processes, or on a Dask cluster."""

import contextlib
import multiprocessing
import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, Protocol

from ...envs.core.errors import shown
from ...wrappers.extra import missing
from ..matches.errors import LabError
from .playing import Job, Stage

CONNECT_SECONDS, WATCH_SECONDS = 30, 0.1
# A worker imports only this module, never the user's script, which therefore needs no `__main__` guard.
_WORKER = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve; serve(*map(int, sys.argv[1:3]))"

_thread = threading.local()


class WorkerDied(Exception):
    pass


class Unfit(LabError):
    """Workers cannot play this tournament."""


class Pool(Protocol):
    seconds: float  # how long a job should last
    lives: int  # how often a fixture is submitted before it is blamed for its workers' deaths

    def size(self) -> int: ...
    def submit(self, job: Job) -> Future[bytes]: ...
    def result(self, future: Future[bytes]) -> bytes:
        """Raises WorkerDied or Unfit."""

    def close(self) -> None: ...


def require_outside_worker() -> None:
    """A player's module that runs a tournament as it is imported would otherwise run it again in each worker."""
    if getattr(_thread, "is_worker", False):
        raise Unfit("A player's module starts a tournament when it is imported. Give it a `__main__` guard.")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(WATCH_SECONDS)
    os._exit(1)


def serve(parent: int, descriptor: int) -> None:
    """A local worker. It gets a plan and then jobs, and answers each with bytes, or with an error's text."""
    _thread.is_worker = True
    threading.Thread(target=_watch, args=[parent], daemon=True).start()
    os.set_inheritable(descriptor, False)  # or a player's child process would hide this one's death
    with contextlib.suppress(EOFError, ConnectionError), Connection(descriptor) as pipe:
        try:
            stage = Stage.load(pipe.recv())
            pipe.send(b"")
            while True:
                pipe.send(stage.answer(pipe.recv()))
        except Exception as error:
            pipe.send(f"{type(error).__name__}: {error}")


class _Process:
    def __init__(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _WORKER, str(os.getpid()), str(theirs.fileno()), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=2,  # what a player prints must not mix with a command's JSON
                pass_fds=[theirs.fileno()],
                env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONUNBUFFERED": "1"},
                start_new_session=True,  # Ctrl-C is for the process that writes
            )

    def ask(self, question: Any) -> bytes:
        try:
            self._pipe.send(question)
            answer: bytes | str = self._pipe.recv()
        except (EOFError, OSError) as error:
            self.kill()
            raise WorkerDied from error
        if isinstance(answer, str):
            raise Unfit(answer)
        return answer

    def is_alive(self) -> bool:
        return self._child.poll() is None

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()


class LocalPool:
    """Each process is served by a thread of its own, so a death is charged to exactly one job."""

    seconds, lives = 0.1, 3

    def __init__(self, plan: bytes, size: int) -> None:
        self._plan, self._size = plan, size
        self._threads = ThreadPoolExecutor(size, "gamelab-worker")
        self._lock, self._closed = threading.Lock(), False
        self._all: list[_Process] = []
        self._idle: queue.SimpleQueue[_Process | None] = queue.SimpleQueue()
        try:
            for process in self._threads.map(lambda _: self._start(), range(size)):
                self._idle.put(process)
        except BaseException:
            self.close()
            raise

    def _start(self) -> _Process:
        for _ in range(self.lives):
            with self._lock:
                if self._closed:
                    break
                try:
                    self._all = [*filter(_Process.is_alive, self._all), process := _Process()]
                except OSError as error:
                    raise Unfit(f"Cannot start a worker: {error}.") from error
            with contextlib.suppress(WorkerDied):
                process.ask(self._plan)
                return process
        raise Unfit("Workers die as they start.")

    def _compute(self, job: Job) -> bytes:
        process = self._idle.get()
        try:
            process = process if process and process.is_alive() else self._start()
            return process.ask(job)
        finally:
            self._idle.put(process)

    def size(self) -> int:
        return self._size

    def submit(self, job: Job) -> Future[bytes]:
        return self._threads.submit(self._compute, job)

    def result(self, future: Future[bytes]) -> bytes:
        return future.result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.kill()
        self._threads.shutdown(cancel_futures=True)


def _on_cluster(plan: bytes, job: Job) -> bytes:
    """A thread keeps its players from job to job, but no program that they started."""
    _thread.is_worker = True
    if getattr(_thread, "plan", None) != plan:
        _thread.stage, _thread.plan = Stage.load(plan), plan
    stage: Stage = _thread.stage
    try:
        return stage.answer(job)
    finally:
        stage.close()


class DaskPool:
    """The scheduler itself repeats a job whose worker died, a few times."""

    seconds, lives = 0.5, 1

    def __init__(self, plan: bytes, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise missing("Dask", "cluster") from error
        connect: Callable[..., Any] = distributed.Client
        try:
            # A client that is given a malformed address holds up the interpreter's exit for a minute.
            distributed.comm.addressing.get_address_host(address)
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise LabError(f"Cannot reach the Dask scheduler at {shown(address)}: {error}") from error
        try:
            self._client.wait_for_workers(1, CONNECT_SECONDS)
        except TimeoutError as error:
            self.close()
            raise LabError(f"The Dask scheduler at {shown(address)} has no workers.") from error
        self._plan, self._died = plan, distributed.KilledWorker
        self._executor = self._client.get_executor(pure=False)
        self._counted = -1.0, 1

    def size(self) -> int:
        """Workers come and go, so their threads are counted again each second."""
        if time.monotonic() > self._counted[0]:
            try:
                self._counted = time.monotonic() + 1, max(1, sum(self._client.nthreads().values()))
            except Exception as error:
                raise Unfit(f"The Dask scheduler has gone: {error}") from error
        return self._counted[1]

    def submit(self, job: Job) -> Future[bytes]:
        future: Future[bytes] = self._executor.submit(_on_cluster, self._plan, job)
        return future

    def result(self, future: Future[bytes]) -> bytes:
        try:
            return future.result()
        except self._died as error:
            raise WorkerDied from error
        except Exception as error:
            raise Unfit(f"The cluster cannot play this tournament. {type(error).__name__}: {error}") from error

    def close(self) -> None:
        self._client.close()
