"""Kills, races and a full disk. They fork, so the tests run each apart: `python -m ... NAME PATH COUNT`."""

import multiprocessing
import os
import random
import resource
import signal
import sys
import time
from pathlib import Path

from gamelab.lab import Conflict, Lab, StorageError
from tests.lab.matches.helpers import content, counting, finished, sql

FORK = multiprocessing.get_context("fork")
GAMES = [
    ("chess(auto_draw=false)", ["greedy", counting], 500),
    ("prisoners_dilemma(rounds=1500)", ["tit_for_tat", "random"], 3000),
    ("holdem(stack=1000000)", ["equity(samples=300000)", "call"], 99),
]


def _play_on(path, id, pipe):
    """Steps, then runs, and reports each acknowledged count of decisions."""

    def acknowledge(match):
        os.write(pipe, b"%d\n" % match.at)

    lab = Lab(path)
    acknowledge(match := lab.get(id))
    while match.status == "ready" and match.at < 6:
        acknowledge(match := lab.step(id, revision=match.revision))
    if match.status in ("ready", "paused"):
        (lab.run if match.status == "ready" else lab.resume)(id, revision=match.revision, progress=acknowledge)


def kills(path, count):
    """At least `count`, and until over a quarter as many have hit a run, however fast the machine is."""

    def is_enough():
        return killed >= count and interrupted > count // 4

    rng, killed, interrupted, lab = random.Random(0), 0, 0, Lab(path)
    for seed in range(100 * count):
        game, seats, most = GAMES[seed % len(GAMES)]
        whole = finished(lab, game, seats, seed, max_decisions=most)
        match = lab.create(game, seats, seed=seed, max_decisions=most)
        while match.status in ("ready", "paused"):
            reading, writing = os.pipe()
            child = FORK.Process(target=_play_on, args=(path, match.id, writing))
            child.start()
            os.close(writing)
            with os.fdopen(reading) as acknowledged:
                first = acknowledged.readline()
                if not is_enough():
                    time.sleep(rng.uniform(0, rng.choice([0.004, 0.08])))
                    os.kill(child.pid, signal.SIGKILL)
                child.join()
                last = int((first + acknowledged.read()).split()[-1])
            assert child.exitcode in (0, -signal.SIGKILL)
            match = lab.replay(match.id)
            killed += child.exitcode != 0
            interrupted += match.reason == "interrupted"
            assert match.status != "running" and match.at >= last
            assert match.decisions == whole.decisions[: match.at]
        assert content(match) == content(whole)
        if is_enough():
            break
    assert is_enough(), (killed, interrupted)
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    return f"{count} kills"


def _race(path, number, rounds, barrier, results):
    try:
        with Lab(path) as lab:
            barrier.wait(60)  # the first race is to create the file
            for round_ in range(rounds):
                match = lab.create("chess", ["human", counting], seed=0, max_decisions=4, attempt_key=f"match {round_}")
                move = match.legal_moves[number]
                for revision, command, options in [(0, lab.act, {"seat": 0, "action": move}), (1, lab.run, {})]:
                    barrier.wait(60)
                    try:
                        results.put(
                            (
                                round_,
                                revision,
                                match.id,
                                command(match.id, revision=revision, **options).decisions[0].action,
                            )
                        )
                    except Conflict:
                        results.put((round_, revision, match.id, None))
    except BaseException as error:
        results.put(repr(error))
        barrier.abort()


def races(path, count):
    barrier, queue = FORK.Barrier(8), FORK.Queue()
    children = [FORK.Process(target=_race, args=(path, number, count, barrier, queue)) for number in range(8)]
    for child in children:
        child.start()
    results = []
    for _ in range(16 * count):
        results.append(queue.get(timeout=120))
        assert isinstance(results[-1], tuple), results[-1]
    for child in children:
        child.join()
    with Lab(path) as lab:
        assert len(lab.matches()) == count
        for match in lab.matches():
            winners = sorted((revision, move) for _, revision, id, move in results if id == match.id and move)
            assert winners == [(revision, match.decisions[0].action) for revision in (0, 1)]
            assert lab.replay(match.id).at == 2
    return f"{count} races"


def full_disk(path, count):
    """A limit on file size makes the system refuse writes, at a different point each time."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    game, seats, unlimited = (
        "prisoners_dilemma(rounds=3000)",
        [counting, "random"],
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    with Lab(path) as lab:
        whole = content(finished(lab, game, seats))
    for number in range(count):
        with Lab(path.with_name(f"{number}.db")) as lab:
            match, acknowledged = lab.create(game, seats, seed=0), [0]
            resource.setrlimit(
                resource.RLIMIT_FSIZE, (Path(f"{lab.path}-wal").stat().st_size + number * 90_000 // count, unlimited[1])
            )
            try:
                lab.run(match.id, revision=0, progress=lambda match, seen=acknowledged: seen.append(match.at))
            except StorageError as error:
                assert "full" in str(error), error
            else:
                raise AssertionError("the disk never filled")
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)
            match = lab.replay(match.id)
            assert match.at >= acknowledged[-1]
            assert (
                content((lab.run if match.status == "ready" else lab.resume)(match.id, revision=match.revision))
                == whole
            )
    return f"{count} full_disk"


if __name__ == "__main__":
    print(globals()[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3])))
