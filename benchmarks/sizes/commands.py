"""Whole commands, from starting the interpreter until it has gone."""

import subprocess
import sys

from .. import stock
from ..stock import COUNTS
from ..timing import Grid, Work

COMMANDS = ["match list", "match inspect 50", "replay 1", "tournament list", "export - --format pgn"]


def command(words: str, count: int) -> Work:
    arguments = [sys.executable, "-m", "gamelab.lab.cli", *words.split(), "--db", stock.hands(count)]
    return lambda: len([subprocess.run(arguments, check=True, capture_output=True)])


SIZES = {title: COUNTS[title] for title in ("100 matches", "1,000,000")}
GRIDS = [
    Grid(
        "The command line by the size of the database, in milliseconds",
        tuple(SIZES),
        {
            f"`gamelab {words}`": [("sizes.commands:command", words, count) for count in SIZES.values()]
            for words in COMMANDS
        },
        milliseconds=True,
        rounds=1,
    )
]
