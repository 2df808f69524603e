"""Hints to the processor's cache, and bulk stores, which numba has no word for."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .jit import rule

LINE = 64  # bytes that the cache fetches at a time


def _on_bytes(emit: Callable[[Any, Any, Any], None]) -> Any:
    """A compiled `(array, start, size)` that runs `emit(builder, the address of byte start, size)`."""

    def instruction(context: Any, array: Any, start: Any, size: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            data = context.make_array(array)(context, builder, arguments[0]).data
            emit(builder, cgutils.pointer_add(builder, data, arguments[1], cgutils.voidptr_t), arguments[2])

        return (types.none(array, types.int64, types.int64), generate) if array.layout == "C" else None

    return intrinsic(instruction)


def _emit_fetches(builder: Any, address: Any, size: Any) -> None:
    flag = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range_slice(builder, size.type(0), size, size.type(LINE)) as (offset, _):
        builder.call(prefetch, [builder.gep(address, [offset]), flag(1), flag(3), flag(1)])  # to write; keep; data


fetch_bytes = _on_bytes(_emit_fetches)  # only a hint, so bytes outside the array do no harm
_zero_bytes = _on_bytes(lambda builder, address, size: cgutils.memset(builder, address, size, 0))


@rule
def wipe(array: Any, first: int, stop: int) -> None:
    """`array[first:stop] = 0`, as one memset."""
    size = array[0].size * array.itemsize  # not the stride, which may be anything when rows are empty
    _zero_bytes(array, first * size, (stop - first) * size)
