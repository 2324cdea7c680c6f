"""Helpers for numba intrinsics that emit LLVM vector instructions.

LLVM lowers a vector of any length to the SIMD instructions of the processor.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature

# numba's annotation keeps the typing context as a parameter, although callers do not pass it.
intrinsic: Any = extending.intrinsic


def unpack_arguments(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
) -> list[ir.Value]:
    """Return an intrinsic's arguments, each array as a struct with `data`, `shape` and `nitems`."""
    return [
        context.make_array(numba_type)(context, builder, value)
        if isinstance(numba_type, types.Array)
        else value
        for numba_type, value in zip(signature.args, arguments, strict=True)
    ]


def get_vector_pointer(
    builder: ir.IRBuilder, array: ir.Value, offset: ir.Value, lane_count: int
) -> ir.Value:
    """Return a vector pointer to `lane_count` entries of a contiguous array, from `offset` on."""
    vector_type = ir.VectorType(array.data.type.pointee, lane_count)
    return builder.bitcast(builder.gep(array.data, [offset]), vector_type.as_pointer())


def broadcast_scalar(builder: ir.IRBuilder, value: ir.Value, lane_count: int) -> ir.Value:
    """Return a vector with `value` in every lane."""
    zeros = ir.VectorType(value.type, lane_count)(None)
    vector = builder.insert_element(zeros, value, cgutils.int32_t(0))
    return builder.shuffle_vector(vector, zeros, ir.VectorType(cgutils.int32_t, lane_count)(None))


def emit_prefetch(builder: ir.IRBuilder, pointer: ir.Value) -> None:
    """Emit an instruction that loads `pointer`'s cache line without blocking."""
    read_access, high_locality, data_cache = map(cgutils.int32_t, (0, 3, 1))
    address = builder.bitcast(pointer, cgutils.voidptr_t)
    arguments = [address, read_access, high_locality, data_cache]
    function_type = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], function_type)
    builder.call(function, arguments)
