"""Runs a match or a tournament in a child that kills itself at its nth chance: around each commit and each call.

It reads `n path kind` lines, and answers each with the child's exit code. Forking saves starting Python each time.
"""

import contextlib
import itertools
import os
import signal
import sys

from gamelab.lab import Lab
from gamelab.lab.matches.store import Store
from gamelab.lab.process import seating, transport  # noqa: F401


def run(point, path, kind):
    chances, writing, post = itertools.count(), Store.writing, transport.post

    def chance():
        if next(chances) == point:
            os.kill(os.getpid(), signal.SIGKILL)

    @contextlib.contextmanager
    def doomed_writing(store):
        with writing(store) as queries:
            yield queries
            chance()
        chance()

    def doomed_post(*arguments):
        response = post(*arguments)
        chance()
        return response

    Store.writing, transport.post = doomed_writing, doomed_post
    with Lab(path) as lab:
        getattr(lab, kind)("1", revision=0)


if __name__ == "__main__":
    transport._tls()
    with Lab(sys.argv[1]) as warm:
        warm.run(warm.create("prisoners_dilemma", ["random", "random"]).id, revision=0)
    for line in sys.stdin:
        point, path, kind = line.rstrip("\n").split("\t")
        if not (child := os.fork()):
            run(int(point), path, kind)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
