"""A script that runs one command, and sees that nothing it starts outlives it or gamelab.

Usage: keeper.py PARENT_PID PROGRAM [ARGUMENT ...], as the leader of a new process group. SIGTERM ends the command.
It is a process of its own because a parent that is killed can clean up nothing. It runs without site-packages.
"""

import contextlib
import ctypes
import os
import signal
import sys

PR_SET_CHILD_SUBREAPER = 36
WATCH_SECONDS = 0.1
SIGNALS = signal.SIGTERM, signal.SIGALRM
SIGNALLED = 128  # the exit status for a command that a signal ended is this plus the signal's number


def _run(parent: int, command: list[str]) -> int:
    """The command's wait status, once it has ended by itself or been killed."""
    signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    ignored_by_python = signal.SIGPIPE, signal.SIGXFSZ
    try:
        child = os.posix_spawn(command[0], command, os.environ, setsigmask=(), setsigdef=ignored_by_python)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}.")
    os.closerange(0, 2)  # so that each side sees it when the other closes a pipe

    def watch(number: int, frame: object) -> None:
        if number == signal.SIGTERM or os.getppid() != parent:
            with contextlib.suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)

    for number in SIGNALS:
        signal.signal(number, watch)
    signal.setitimer(signal.ITIMER_REAL, WATCH_SECONDS, WATCH_SECONDS)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
    while (ended := os.wait())[0] != child:
        pass
    signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    return ended[1]


def _kill_children() -> None:
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
            _state, parent, *_ = file.read().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                os.kill(int(pid), signal.SIGKILL)


def _kill_orphans() -> None:
    """Each generation becomes this process's children when the one before it dies."""
    with contextlib.suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                _kill_children()
                os.wait()


def keep(parent: int, command: list[str]) -> int:
    adopts = sys.platform == "linux"  # where orphans come to this process, even those that have left its group
    if adopts:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    status = os.waitstatus_to_exitcode(_run(parent, command))
    if adopts:
        _kill_orphans()
    if os.getppid() != parent:
        os.killpg(0, signal.SIGKILL)  # what the parent would have done next
    return status if status >= 0 else SIGNALLED - status


if __name__ == "__main__":
    sys.exit(keep(int(sys.argv[1]), sys.argv[2:]))
