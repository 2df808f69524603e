"""Machine-word operations. Each is one instruction when compiled, and also works on Python integers.

numba turns arithmetic that mixes signed and unsigned words into floats, so bit sets go through `u64` when they are
read from a row, and bit-set constants are `uint64`.
"""

from collections.abc import Callable
from typing import Any, SupportsInt

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from .jit import OPTIONS, F, rule

WORD = 2**64 - 1


def _lowered(result: Any, emit: Callable[[Any, Any], Any]) -> Callable[[F], F]:
    """Compile calls of the decorated function to `emit(builder, word)`."""

    def instruction(context: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return emit(builder, context.cast(builder, arguments[0], signature.args[0], types.uint64))

        return result(word), generate

    native: Any = intrinsic(instruction)

    def decorate(function: F) -> F:
        overload(function, jit_options=OPTIONS, strict=False)(lambda word: lambda word: native(word))
        return function

    return decorate


@_lowered(types.uint64, lambda builder, word: word)
def u64(word: SupportsInt) -> int:
    return int(word) & WORD


@_lowered(types.int64, lambda builder, word: word)
def i64(word: int) -> int:
    return (int(word) + 2**63 & WORD) - 2**63


@_lowered(types.int64, lambda builder, word: builder.cttz(word, ir.Constant(ir.IntType(1), 0)))
def lowest(word: int) -> int:
    """The index of the lowest set bit."""
    return (int(word) & -int(word)).bit_length() - 1


@_lowered(types.int64, lambda builder, word: builder.ctpop(word))
def popcount(word: int) -> int:
    return u64(word).bit_count()


@_lowered(types.uint64, lambda builder, word: builder.bswap(word))
def swap_bytes(word: int) -> int:
    return int.from_bytes(u64(word).to_bytes(8, "little"), "big")


@rule
def bit(index: int) -> int:
    return u64(1) << u64(index)


@rule
def without_lowest(word: int) -> int:
    return word & (word - u64(1))


@rule
def as_float(word: int) -> float:
    """The float whose bits an integer cell holds."""
    return float(np.int64(word).view(np.float64))


@rule
def as_word(value: float) -> int:
    return int(np.float64(value).view(np.int64))
