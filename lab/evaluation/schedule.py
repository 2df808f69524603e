"""Who meets whom, in which seats and on which deal.

A tournament is played in rounds. Round r has one pair for each pairing, and all of them play episode `episode(r)` of
the seed, as pair r of `evaluate` does. So rounds are independent, and the pairs within one are not.
"""

import itertools

from ...envs.kernels.book import TABLE_SHIFT

MAX_PAIRS = 100_000_000  # for one pairing; every episode number fits in 63 bits
Pairing = tuple[int, int]  # two competitors' indices, the lower first; they are its sides, 0 and 1


def pairings(competitors: int, *, gauntlet: bool = False) -> list[Pairing]:
    """One round, in playing order. In a gauntlet, competitor 0 meets each of the others."""
    if gauntlet:
        return [(0, other) for other in range(1, competitors)]
    # Neighbours first, then those two apart, and so on, which spreads a part-played round over the field.
    return sorted(itertools.combinations(range(competitors), 2), key=lambda pairing: pairing[1] - pairing[0])


def rotation(seats: int, side: int = 0) -> list[tuple[int, ...]]:
    """The side in each seat, in games where `side` takes each seat in turn and the other side fills the rest."""
    return [tuple(side if seat == own else 1 - side for seat in range(seats)) for own in range(seats)]


def seatings(seats: int) -> list[tuple[int, ...]]:
    """The side in each seat, in each game of a pair. Exchanging the sides gives the same games."""
    return rotation(seats) if seats == 2 else rotation(seats) + rotation(seats, 1)


def episode(round_number: int) -> int:
    """The episode of the seed that every game of a round plays, counting rounds from 0."""
    return round_number << TABLE_SHIFT
