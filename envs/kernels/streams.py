"""Random streams. A draw is a pure function of a key and a counter, so a stream has no state to save or to share.

Each episode has a key. Chance, the opening and each seat draw from lanes of their own, so what one of them does never
shifts the numbers that another gets.
"""

from .bits import WORD, i64, u64
from .jit import rule

CHANCE_LANE, OPENING_LANE, FIRST_SEAT_LANE = range(3)
GOLDEN = 0x9E3779B97F4A7C15  # numba reads constants this large as unsigned


@rule
def draw(key: int, counter: int) -> int:
    """63 random bits: output number `counter` of the SplitMix64 generator that starts at `key`."""
    word = u64(key) + u64(counter) * GOLDEN + GOLDEN & WORD
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB & WORD
    return i64((word ^ word >> 31) >> 1)


@rule
def episode_key(seed_low: int, seed_high: int, number: int) -> int:
    return draw(draw(seed_low, number), seed_high)


@rule
def chance_key(episode: int, deals: int) -> int:
    """The bits that decide the chance event that follows `deals` others."""
    return draw(draw(episode, CHANCE_LANE), deals)


@rule
def seat_key(episode: int, seat: int, steps: int) -> int:
    """The bits that `seat` gets for the decision that follows `steps` others."""
    return draw(draw(episode, FIRST_SEAT_LANE + seat), steps)


@rule
def below(key: int, count: int) -> int:
    """A uniform integer in [0, count), for a count under 2**31."""
    return ((key >> 31) * count) >> 32


@rule
def unit(key: int) -> float:
    """A uniform float in [0, 1)."""
    return (key >> 10) * 2.0**-53
