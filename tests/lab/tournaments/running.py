"""What the tests of running tournaments share. As a script, it runs tournament 1 in children that it kills."""

import os
import random
import signal
import sys
import time

from gamelab.lab import Lab
from tests.lab.matches.helpers import content


def run(lab, tournament, **options):
    return lab.run_tournament(tournament.id, revision=tournament.revision, **options)


def finished(lab, game="kuhn_poker", competitors=("random", "nash"), *, pairs=5, seed=0, how=None, **settings):
    return run(lab, lab.tournament(game, competitors, pairs=pairs, seed=seed, **settings), **how or {"workers": 1})


def everything(lab, tournament):
    """The results, and every decision of every fixture."""
    games = [(each.seats, content(lab.replay(each.id))) for each in tournament.fixtures()]
    return tournament.status, tournament.reason, tournament.results.to_dict(timings=False), games


def kill_ten_times(path, workers):
    rng = random.Random(0)
    with Lab(path) as lab:
        finished(lab, lab.inspect_tournament("1").game, ["random", "random"], pairs=1)  # children inherit its kernels
        for _ in range(10):
            before = lab.inspect_tournament("1")
            if not (child := os.fork()):
                run(lab, before, workers=workers)
                os._exit(0)
            while lab.inspect_tournament("1").revision < before.revision + 1 + rng.randrange(2):
                time.sleep(0.002)
            time.sleep(rng.random() * 0.05)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            after = lab.inspect_tournament("1")
            print(after.status, after.reason, after.played)


if __name__ == "__main__":
    kill_ten_times(sys.argv[1], int(sys.argv[2]))
