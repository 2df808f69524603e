"""Writing a word's bits into an observation, eight at a time."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .bits import u64
from .jit import rule

LANES = 8


def _store_lanes(context: Any, out: Any, at: Any, word: Any) -> Any:
    """`out[at : at + LANES]` = the low bits of `word`, in one vector store. numba would emit eight scalar ones."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(context.get_data_type(out.dtype), LANES)
        flags = builder.bitcast(builder.trunc(arguments[2], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
        widen = builder.uitofp if isinstance(out.dtype, types.Float) else builder.zext
        target = builder.gep(context.make_array(out)(context, builder, arguments[0]).data, [arguments[1]])
        builder.store(widen(flags, vector), builder.bitcast(target, vector.as_pointer()), align=1)

    return (types.none(out, types.int64, types.uint64), generate) if out.layout == "C" else None


store_lanes: Any = intrinsic(_store_lanes)


@rule
def unpack(out: Any, at: int, word: int, count: int) -> None:
    """Write the low `count` bits of a word, at most 64, as zeros and ones from `out[at]` on."""
    if count < LANES:
        for index in range(count):
            out[u64(at + index)] = word >> index & 1
        return
    done, last = 0, count - LANES
    while done < last:
        store_lanes(out, at + done, word >> done)
        done += LANES
    store_lanes(out, at + last, word >> last)  # it overlaps the one before, so that none runs past the end
