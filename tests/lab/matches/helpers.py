import contextlib
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import apsw

from gamelab.lab import Lab
from gamelab.lab.matches import records
from gamelab.lab.matches.playout import Playout
from gamelab.lab.matches.store import chunk_sum

LONG = "prisoners_dilemma(rounds=100000)"


def counting(view, moves, memory, limits):
    """Its move depends on its memory and its key."""
    count = (memory or 0) + 1
    move = random.Random(limits["key"] + count).choice(moves)
    return {"action": move.id, "amount": move.min, "memory": count, "explanation": f"thought {count}"}


def finished(lab, game, seats=None, seed=0, **limits):
    match = lab.create(game, seats or ["random", "random"], seed=seed, **limits)
    return lab.run(match.id, revision=match.revision)


def act(lab, match, *moves):
    for move in moves:
        match = lab.act(match.id, seat=match.actors[0], action=move, revision=match.revision)
    return match


def content(match):
    """What was played, without the bookkeeping of how."""
    return match.status, match.reason, match.returns, match.position, list(match.decisions)


def eventually(read, holds):
    deadline = time.monotonic() + 60
    while not holds(value := read()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return value


class Gate:
    """A player that makes each move only when the test allows it."""

    def __init__(self):
        self.permits, self.calls = threading.Semaphore(0), 0

    def __call__(self, view, moves, memory, limits):
        self.calls += 1
        assert self.permits.acquire(timeout=60)
        time.sleep(0.01)  # slow enough to be committed at once
        return moves[0]


@contextlib.contextmanager
def working(path, command, match, gate, **options):
    """Runs a match in another thread, through a Lab of its own, until the gate holds it. Yields the future."""
    with Lab(path) as lab, ThreadPoolExecutor(1) as pool:
        calls = gate.calls
        future = pool.submit(getattr(lab, command), match.id, revision=match.revision, **options)
        eventually(lambda: gate.calls, lambda now: now > calls or future.done())
        try:
            yield future
        finally:
            if not future.done():
                gate.permits.release()


def sql(path, query, *values):
    with contextlib.closing(apsw.Connection(str(path))) as connection:
        return connection.execute(query, values).fetchall()


def sqlite_steps(lab, call):
    """How many instructions SQLite runs for `call(lab)`."""
    steps, connection = [], lab._reader.store.database._connection
    connection.set_progress_handler(lambda: bool(steps.append(1)), 1)
    call(lab)
    connection.set_progress_handler(None)
    return len(steps)


@contextlib.contextmanager
def replayed():
    """Yields a list that gets each step that is checked against the rules."""
    with mock.patch.object(Playout, "follow", autospec=True, side_effect=Playout.follow) as follow:
        yield follow.call_args_list


def rewrite_step(path, match, number, change):
    """Alter one recorded step, leaving the checksums valid."""
    query = "SELECT first, length, data FROM steps WHERE match = ? AND first < ? ORDER BY first DESC"
    chunk = records.Chunk(*sql(path, query, int(match.id), number)[0])
    steps = records.unpack(0, chunk)
    steps[number - 1 - chunk.first] = change(steps[number - 1 - chunk.first])
    replace_chunk(path, match, records.pack(chunk.first, [records.encode(step) for step in steps]))


def replace_chunk(path, match, chunk):
    query = "UPDATE steps SET data = ?, sum = ? WHERE match = ? AND first = ?"
    sql(path, query, chunk.data, chunk_sum(int(match.id), chunk), int(match.id), chunk.first)


def rewrite_head(lab, match, change):
    """Alter a match's head, leaving the checksums valid."""
    with lab._reader.store.writing() as queries:
        record = queries.record(int(match.id))
        queries.update(record.but(head=change(record.head)), match.revision)
