"""Writing a word's bits into an observation, many at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .bits import u64
from .jit import rule

NARROW, WIDE = 8, 32


def _store_lanes(context: Any, out: Any, at: Any, word: Any, value: Any, lanes: Any) -> Any:
    """`out[at : at + lanes]` = `value` times the low bits of `word`, in one vector store. numba would emit a loop."""
    if not isinstance(lanes, types.IntegerLiteral) or out.layout != "C":
        return None
    count = lanes.literal_value

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, at, word, value, _ = arguments
        vector, first = ir.VectorType(value.type, count), ir.IntType(32)(0)
        flags = builder.bitcast(builder.trunc(word, ir.IntType(count)), ir.VectorType(ir.IntType(1), count))
        values = builder.insert_element(vector(None), value, first)
        values = builder.shuffle_vector(values, values, ir.VectorType(first.type, count)(None))
        target = builder.gep(context.make_array(out)(context, builder, array).data, [at])
        builder.store(builder.select(flags, values, vector(None)), builder.bitcast(target, vector.as_pointer()), 1)

    return types.none(out, types.int64, types.uint64, out.dtype, lanes), generate


store_lanes: Any = intrinsic(prefer_literal=True)(_store_lanes)


@rule
def unpack(out: Any, at: int, word: int, count: int, value: int) -> None:
    """Write the low `count` bits of a word, at most 64, from `out[at]` on: `value` for a one, and 0 for a zero.

    The last store overlaps the one before, so that none runs past the end.
    """
    if count >= WIDE:
        store_lanes(out, at, word, value, WIDE)
        store_lanes(out, at + count - WIDE, u64(word) >> u64(count - WIDE), value, WIDE)
    elif count >= NARROW:
        done, last = 0, count - NARROW
        while done < last:
            store_lanes(out, at + done, word >> done, value, NARROW)
            done += NARROW
        store_lanes(out, at + last, word >> last, value, NARROW)
    else:
        for index in range(count):
            out[u64(at + index)] = value * (word >> index & 1)
