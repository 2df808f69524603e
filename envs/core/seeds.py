"""From users' seeds to random keys, and from keys to outcomes."""

import hashlib
import math
import random
import secrets
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..kernels.jit import kernel
from ..kernels.streams import draw, unit
from .errors import SpecError, is_integer, shown

T = TypeVar("T")
Randomness = int | random.Random | np.random.Generator | Callable[[], float] | None


def checked_seed(seed: Any) -> int:
    """The seed itself, or 128 random bits for None."""
    if seed is None:
        return secrets.randbits(128)
    if not is_integer(seed) or not 0 <= seed < 2**256:
        raise SpecError(f"seed must be None or a whole number from 0 to 2**256 - 1, not {shown(seed)}.")
    return int(seed)


def seed_words(seed: int) -> tuple[int, int]:
    """The two 63-bit words from which a seed's episode keys are drawn."""
    digest = hashlib.blake2b(seed.to_bytes(32, "little"), digest_size=16).digest()
    return int.from_bytes(digest[:8], "little") >> 1, int.from_bytes(digest[8:], "little") >> 1


def as_key(source: Any) -> int:
    """63 random bits from a seed, a generator, or a function that returns floats in [0, 1)."""
    uniform = getattr(source, "random", source)
    if not callable(uniform):
        return draw(*seed_words(checked_seed(source)))
    value = uniform()
    if not 0.0 <= value <= 1.0:
        raise SpecError(f"A random source must return floats from 0 to 1, not {shown(value)}.")
    return int(value * (2.0**63 - 1024))


def _fill_units(keys: Any, first: int, out: Any) -> None:
    for at in range(len(keys)):
        for index in range(out.shape[1]):
            out[at, index] = unit(draw(keys[at], first + index))


_units_kernel = kernel(_fill_units, "random streams")


def units(keys: NDArray[np.int64], first: int, count: int) -> NDArray[np.float64]:
    """[len(keys), count] floats in [0, 1): each key's draws, from number `first` on."""
    _units_kernel(keys, first, out := np.empty((len(keys), count)))
    return out


def one_way(key: int) -> int:
    """A key for untrusted code. Streams can be run backwards from their output; this hash cannot."""
    return int.from_bytes(hashlib.blake2b(key.to_bytes(8, "little"), digest_size=6).digest(), "little")


def sample_chance_outcome(outcomes: Sequence[tuple[T, float]], z: float) -> T:
    """The outcome at position `z`, in [0, 1), along probabilities that sum to 1."""
    if not 0 <= z < 1:
        raise SpecError(f"z must be at least 0 and below 1, not {shown(z)}.")
    if not all(p >= 0 for _, p in outcomes) or not math.isclose(sum(p for _, p in outcomes), 1, abs_tol=1e-6):
        raise SpecError(f"Probabilities must be at least 0 and sum to 1, not {shown([p for _, p in outcomes])}.")
    for outcome, probability in outcomes:
        z -= probability
        if z < 0:
            return outcome
    return next(outcome for outcome, probability in reversed(outcomes) if probability > 0)
