"""A child process that is spoken to in lines, under a deadline and in bounded memory."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import sys
import time
import weakref

from ...core.errors import shown
from . import keeper

MAX_OUTPUT = 4 * 2**20  # bytes for one decision
STDERR_TAIL = 1000  # bytes
GRACE = 0.5  # seconds for a process to end by itself
KEEPER_SECONDS = 5.0  # for the keeper to kill and reap everything
_PAGE, _CHUNK = 4096, 65536


class Fault(Exception):
    """What a process did wrong, worded to follow its name."""


class Late(Fault):
    """The deadline passed."""


def _end(child: "subprocess.Popen[bytes]", owner: int) -> None:
    """Close the pipes, and see the process gone. A fork of the owner only lets go of it."""
    assert child.stdin and child.stdout and child.stderr
    child.stdin.close()
    with child.stdout, child.stderr:
        if os.getpid() != owner:
            child.returncode = 0  # or Popen would warn that it is still running
            return
        try:
            _give_time(child, GRACE)
        finally:
            child.terminate()
            _give_time(child, KEEPER_SECONDS)
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)  # in case the keeper was itself killed or stopped
            child.wait()


def _give_time(child: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    """The exit status, if the process ends within these seconds."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode


class Process:
    """It ends on `close`, on garbage collection, and when this process ends in any way. It uses no thread."""

    def __init__(self, command: list[str], folder: str) -> None:
        self._child = child = subprocess.Popen(
            [sys.executable, "-I", "-S", keeper.__file__, str(os.getpid()), *command],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            start_new_session=True,
        )
        self.close = weakref.finalize(self, _end, child, os.getpid())
        assert child.stdin and child.stdout and child.stderr
        self._stdin, self._stdout, self._stderr = child.stdin.fileno(), child.stdout.fileno(), child.stderr.fileno()
        for pipe in self._stdin, self._stdout, self._stderr:
            os.set_blocking(pipe, False)
        if sys.platform == "linux":
            fcntl.fcntl(self._stdin, fcntl.F_SETPIPE_SZ, _PAGE)  # a pipe of one page is writable only when empty
        self._outputs = [self._stdout, self._stderr]  # those still open
        self._tail, self.unread = b"", bytearray()
        self.allow(0.0)

    def allow(self, seconds: float) -> None:
        """Begin a decision, with this long for all its writing and reading."""
        self._seconds, self._deadline, self._received = seconds, time.monotonic() + seconds, 0

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            self.await_reader()
            try:
                rest = rest[os.write(self._stdin, rest) :]
            except BrokenPipeError:
                raise self._gone("input") from None

    def await_reader(self) -> None:
        """Wait until the process has read all that it was sent. What it wrote before then is in `unread`."""
        while not self._wait(writing=True):
            pass

    def read_line(self) -> bytes:
        self._time_left()
        searched = 0
        while (end := self.unread.find(b"\n", searched) + 1) == 0:
            searched = len(self.unread)
            self._wait(writing=False)
        line = bytes(self.unread[:end])
        del self.unread[:end]
        return line

    def kill(self) -> None:
        """Have the process killed, without waiting. Any thread may call this."""
        self._child.terminate()

    def stderr_tail(self) -> str:
        with contextlib.suppress(BlockingIOError):
            if self._stderr in self._outputs:
                self._receive(self._stderr)
        return self._tail.decode(errors="replace").strip()

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Late(f"gave no answer within its deadline of {self._seconds:g} s{self._leftover()}.")
        return left

    def _leftover(self) -> str:
        return f", after writing {shown(self.unread[:200].decode(errors='replace'))}" if self.unread else ""

    def _wait(self, *, writing: bool) -> bool:
        """Take in what arrives next, and say whether the input can be written."""
        if self._stdout not in self._outputs:
            raise self._gone("output")
        poll = select.poll()
        if writing:  # polled first, so that no output from before it became writable is missed
            poll.register(self._stdin, select.POLLOUT)
        for pipe in self._outputs:
            poll.register(pipe, select.POLLIN)
        ready = [pipe for pipe, _ in poll.poll(1000 * self._time_left())]
        for pipe in ready:
            if pipe != self._stdin:
                self._receive(pipe)
        return self._stdin in ready

    def _receive(self, pipe: int) -> None:
        if not (data := os.read(pipe, _CHUNK)):
            self._outputs.remove(pipe)
        elif pipe == self._stderr:
            self._tail = (self._tail + data)[-STDERR_TAIL:]
        else:
            self._received += len(data)
            if self._received > MAX_OUTPUT:
                raise Fault(f"wrote more than the size limit of {MAX_OUTPUT:,} bytes for one decision.")
            self.unread += data

    def _gone(self, closed: str) -> Fault:
        """A pipe has closed, most likely because the process is ending."""
        if (status := _give_time(self._child, min(GRACE, self._deadline - time.monotonic()))) is None:
            return Fault(f"closed its {closed} without answering{self._leftover()}.")
        number = status - keeper.SIGNALLED
        cause = f" ({signal.strsignal(number)})" if number in signal.valid_signals() else ""
        return Fault(f"exited with status {status}{cause} without answering{self._leftover()}.")
