"""Counting the games that repeat an earlier one, in bounded memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.kernels.bits import u64
from ...envs.kernels.book import LENGTH
from ...envs.kernels.jit import kernel
from ...envs.kernels.streams import draw
from ...envs.tables import Tables

REMEMBERED = 2**21  # different games for each seat; repeats of later ones go uncounted


def _hash_logs(logs: Any, books: Any, hashes: Any) -> None:
    for index in range(len(hashes)):
        total = u64(0)
        for at in range(books[index, LENGTH]):
            total += u64(draw(logs[index, 0, at], at))
        hashes[index] = total | u64(1)  # 0 marks a free slot


def _look_up(slots: Any, room: int, hashes: Any, done: Any) -> tuple[int, int]:
    """Add the finished games to a hash table while it has room. Return how many it knew, and the room left."""
    known, mask = 0, u64(len(slots) - 1)
    for index in range(len(hashes)):
        if not done[index]:
            continue
        at = hashes[index] >> u64(1) & mask
        while slots[at] and slots[at] != hashes[index]:
            at = at + u64(1) & mask
        if slots[at]:
            known += 1
        elif room:
            slots[at], room = hashes[index], room - 1
    return known, room


_hash_logs_kernel, _look_up_kernel = kernel(_hash_logs, "evaluation"), kernel(_look_up, "evaluation")


def fingerprint(tables: Tables, hashes: NDArray[np.uint64]) -> None:
    """Write a hash of the first episode at each of the first tables."""
    logs = (tables.logs % (2**61 - 1)).astype(np.int64) if tables.logs.dtype.hasobject else tables.logs
    _hash_logs_kernel(logs, tables.books, hashes)


class Repeats:
    def __init__(self, seats: int, pairs: int) -> None:
        self.count = 0
        self.varied = False  # whether any two complete pairs differed
        room = min(pairs, REMEMBERED)
        self._slots, self._rooms = np.zeros((seats, 2 << (room - 1).bit_length()), np.uint64), [room] * seats
        self._first = np.empty((seats, 0), np.uint64)

    def add(self, hashes: NDArray[np.uint64], done: NDArray[np.bool_]) -> None:
        """Both are [seats, pairs]."""
        for seat, slots in enumerate(self._slots):
            known, self._rooms[seat] = _look_up_kernel(slots, self._rooms[seat], hashes[seat], done[seat])
            self.count += known
        if not self.varied:
            complete = np.hstack([self._first, hashes.compress(done.all(axis=0), axis=1)])
            self._first = complete[:, :1]
            self.varied = bool((complete != self._first).any())
