"""Large output arrays, on memory that is used again once its last holder has let go.

The system clears each new page that a process touches, which for a large batch takes as long as the step itself.
"""

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels.memory import LINE

LARGE = 2**19  # bytes. The allocator keeps smaller blocks by itself
KEPT = 8  # a caller holds one step's arrays while the next are written


def _aligned(size: int) -> memoryview:
    """Memory that starts with a line of the cache, so that wide stores do not straddle two."""
    memory = np.empty(size + LINE, np.uint8)
    return memory[-memory.ctypes.data % LINE :][:size].data


class Spares:
    def __init__(self) -> None:
        self._blocks: list[tuple[memoryview, weakref.ref[NDArray[Any]]]] = []  # each with the array that it was lent as

    def empty(self, shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
        """As `np.empty`."""
        count = math.prod(shape)
        if (size := count * np.dtype(dtype).itemsize) < LARGE:
            return np.empty(shape, dtype)
        free = (at for at, (block, lent) in enumerate(self._blocks) if lent() is None and size <= len(block) < 2 * size)
        at = next(free, None)
        block = _aligned(size) if at is None else self._blocks.pop(at)[0]
        # NumPy makes this array the base of every view of it, since its own base is not an array.
        array = np.frombuffer(block, dtype, count)
        self._blocks = [*self._blocks[1 - KEPT :], (block, weakref.ref(array))]
        return array.reshape(shape)
