"""`Lab`'s commands, in small and large databases and on short and long matches."""

import io
import random

from gamelab.lab import Lab
from gamelab.wrappers import vector_env

from .. import stock
from ..stock import COUNTS, HUMANS, LENGTHS, SEATS
from ..timing import Grid, Work, timed


def _life(lab: Lab) -> None:
    """Its game is one that no other match has, which the deletion must find out."""
    match = lab.create("kuhn_poker", ["human", "random"])
    match = lab.act(match.id, seat=0, action="bet", revision=match.revision)
    match = lab.run(match.id, revision=match.revision)
    lab.delete(match.id, revision=match.revision)


def _tournament(lab: Lab) -> None:
    ready = lab.tournament("kuhn_poker", SEATS, pairs=5)
    lab.delete_tournament(ready.id, revision=lab.run_tournament(ready.id, revision=ready.revision).revision)


IN_DATABASE = {
    "Create a hand, act, run and delete it": _life,
    "Create a tournament of 10 hands, run and delete it": _tournament,
    "Inspect a hand as a seat": lambda lab: lab.inspect("50", seat=0).to_dict(),
    "List and count all": lambda lab: lab.matches(),
    "List and count by player": lambda lab: lab.matches(player="random"),
    "List the newest 50": lambda lab: lab.matches(limit=50),
    "List by status, finding none": lambda lab: lab.matches(status="ready"),
    "List by game, finding only the oldest": lambda lab: lab.matches(game="chess"),
}


def in_database(title: str, count: int) -> Work:
    lab = Lab(stock.hands(count))
    return lambda: len([IN_DATABASE[title](lab)])


ON_MATCH = {
    "Inspect the start": lambda lab, match: lab.inspect(match.id, at=1),
    "Inspect the end, or replay": lambda lab, match: lab.inspect(match.id),
    "Branch at the end": lambda lab, match: lab.branch(match.id, revision=match.revision),
    "Write as JSON": lambda lab, match: match.write_json(io.StringIO()),
    "Export as JSON Lines": lambda lab, match: lab.export_file(io.StringIO(), match, format="jsonl"),
}


def on_match(title: str, id: str) -> Work:
    """Each call has a new Lab, which has checked none of the match."""
    return timed(lambda: Lab(stock.lengths()), lambda lab: len([ON_MATCH[title](lab, lab.get(id))]))


def act(id: str) -> Work:
    """Moves in a branch, by the Lab that made it, which therefore has the game at hand."""
    lab, rng = Lab(stock.lengths()), random.Random(0)
    match = parent = lab.get(id)

    def prepare():
        nonlocal match
        if match is parent or match.status != "ready" or match.at > parent.at + max(10, parent.at // 10):
            match = lab.branch(id, revision=parent.revision, seats=HUMANS)
        return stock.least_move(match.legal_moves, rng)

    def play(move) -> int:
        nonlocal match
        match = lab.act(match.id, seat=match.actors[0], action=move[0], amount=move[1], revision=match.revision)
        return 1

    return timed(prepare, play)


def run(game: str, decisions: int) -> Work:
    lab = Lab(stock.scratch())
    return timed(
        lambda: lab.create(game, SEATS, seed=1, max_decisions=decisions),
        lambda match: len([lab.run(match.id, revision=match.revision)]),
    )


def hands(count: int) -> Work:
    lab = Lab(stock.scratch())
    return lambda: len(stock.played(lab, "holdem", count))


def recorded(count: int) -> Work:
    lab = Lab(stock.scratch())
    env = lab.record(vector_env("holdem", count, opponent="random", seed=0))
    env.reset()
    return lambda: sum(int(env.step([1] * count)[2].sum()) for _ in range(8))


IDS = [str(number) for number in range(1, len(LENGTHS) + 1)]
GRIDS = [
    Grid(
        "The lab by the size of its database, in milliseconds",
        tuple(COUNTS),
        {title: [("sizes.lab:in_database", title, count) for count in COUNTS.values()] for title in IN_DATABASE},
        milliseconds=True,
        rounds=1,
    ),
    Grid(
        "The lab by the length of a match, in milliseconds",
        tuple(LENGTHS),
        {
            "Run to that length": [  # random players do not raise so often
                None if "raises" in title else ("sizes.lab:run", *length) for title, length in LENGTHS.items()
            ],
            "Act": [("sizes.lab:act", id) for id in IDS],
            **{title: [("sizes.lab:on_match", title, id) for id in IDS] for title in ON_MATCH},
        },
        milliseconds=True,
        rounds=1,
    ),
    Grid(
        "The lab by the hands in a call, in hands per second",
        ("1", "64", "4,096"),
        {
            title: [(f"sizes.lab:{work}", count) for count in (1, 64, 4096)]
            for title, work in [("create_many and run_many", "hands"), ("A vector_env that records", "recorded")]
        },
        rounds=1,
    ),
]
