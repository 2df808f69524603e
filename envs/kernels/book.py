"""The layout of what an environment keeps beside each row."""

from typing import Any, NamedTuple

from .row import Row

# A table's book.
NUMBER = 0  # which episode of the seed this is
KEY = 1  # that episode's random key
STEPS = 2  # decisions so far
LENGTH = 3  # entries in the log: decisions and chance outcomes
STATUS = 4
TURN = 5  # the seat to act; after a forfeit, the offender
LAST_LENGTH, LAST_STATUS, LAST_TURN = 6, 7, 8  # the same three, as the episode before this one ended
ROUNDS = 9  # in a simultaneous game, the completed rounds
BOOK_SIZE = 10

# Values of STATUS. A game that ended before a seat's first turn is HELD: it gives that seat one step, which pays it.
# One that would go on without its only learner, who is out, is LEFT.
LIVE, HELD, TERMINATED, TRUNCATED, FORFEITED, LEFT = range(6)

# The setup that all tables share. The two utilities are float bits; UTILITY_SUM is NaN in a general-sum game.
# TRUNCATIONS has a bit for each terminal reason that is reported as a truncation.
SEED_LOW, SEED_HIGH, MAX_STEPS, IDLE_ACTION, MIN_UTILITY, UTILITY_SUM, TRUNCATIONS, MAX_ROUNDS = range(8)

# Table t plays episodes t << TABLE_SHIFT and up, whatever the size of the batch.
TABLE_SHIFT = 36


class Table(NamedTuple):
    """One game in progress."""

    row: Row
    book: Row
    owed: Any  # [seats] rewards that have not been handed out
    earned: Any  # [seats] returns
    log: Any  # [2, capacity]; episodes alternate between the halves, so the last one can still be read
    params: Row
    setup: Row
