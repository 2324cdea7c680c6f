"""The multithreaded product of a CSR matrix and a dense block of vectors."""

from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature
from scipy import sparse

from markovfilter.base.jit import CSRArrays, compile_loop, get_csr_arrays
from markovfilter.base.simd import (
    broadcast_scalar,
    emit_prefetch,
    get_vector_pointer,
    intrinsic,
    unpack_arguments,
)
from markovfilter.base.threads import map_row_blocks

PREFETCH_DISTANCE = 48  # entries of A between prefetching a row of X and using it
MIN_THREADED_ENTRIES = 100_000  # a smaller product finishes before a second thread has started


def multiply_sparse_block(
    A: sparse.csr_array,
    X: np.ndarray,
    out: np.ndarray | None = None,
    addend: np.ndarray | None = None,
    addend_scale: float = 1.0,
) -> np.ndarray:
    """Return A @ X + addend_scale · addend in X's dtype, fastest on a multiple of 8 columns.

    Passing `out` avoids the page faults of a new array. It must be C-contiguous and must not be X.
    """
    n, X = A.shape[0], np.ascontiguousarray(X)
    out = np.empty((n, X.shape[1]), X.dtype) if out is None else out
    addend = out[:0] if addend is None else np.ascontiguousarray(addend, X.dtype)
    arrays, scale = get_csr_arrays(A), X.dtype.type(addend_scale)

    def multiply_block(rows: slice) -> None:
        _multiply_rows(arrays, X, out, addend, scale, rows.start, rows.stop)

    map_row_blocks(multiply_block, n, n if A.nnz < MIN_THREADED_ENTRIES else min(1 + n // 4, 2**15))
    return out


@compile_loop
def _multiply_rows(
    A: CSRArrays,
    X: np.ndarray,
    out: np.ndarray,
    addend: np.ndarray,
    scale: float,
    start: int,
    stop: int,
) -> None:
    indptr, indices, data = A
    width = X.shape[1]
    for i in range(start, stop):
        bounds = np.int64(indptr[i]), np.int64(indptr[i + 1])
        j = 0
        while j < width:
            offset = i * width + j
            if j + 16 <= width:
                j += _sum_lanes(16, bounds, indices, data, X, j, out, offset, addend, scale)
            elif j + 8 <= width:
                j += _sum_lanes(8, bounds, indices, data, X, j, out, offset, addend, scale)
            elif j + 4 <= width:
                j += _sum_lanes(4, bounds, indices, data, X, j, out, offset, addend, scale)
            else:
                j += _sum_lanes(1, bounds, indices, data, X, j, out, offset, addend, scale)


@intrinsic(prefer_literal=True)
def _sum_lanes(  # type: ignore[no-untyped-def]
    typing_context, lanes, bounds, indices, data, X, j, out, offset, addend, scale
):
    """Write `lanes` entries of one row of the product, from column j on, and return `lanes`.

    The sums stay in SIMD registers, which is two to three times as fast as numba's
    auto-vectorized loops.
    """
    if not X.layout == out.layout == "C" or X.dtype != out.dtype:
        return None  # numba then raises a TypingError
    signature = types.intp(lanes, bounds, indices, data, X, j, out, offset, addend, scale)
    lane_count, dtype, data_dtype = lanes.literal_value, X.dtype, data.dtype

    def generate_code(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        arguments: Sequence[ir.Value],
    ) -> ir.Value:
        unpacked = unpack_arguments(context, builder, signature, arguments)
        _, bounds, indices, data, X, j, out, offset, addend, scale = unpacked
        index_type, width = j.type, builder.extract_value(X.shape, 1)

        def get_row_pointer(entry: ir.Value) -> ir.Value:
            row = builder.zext(builder.load(builder.gep(indices.data, [entry])), index_type)
            X_offset = builder.add(builder.mul(row, width), j)
            return get_vector_pointer(builder, X, X_offset, lane_count)

        def add_term(factor: ir.Value, pointer: ir.Value) -> None:
            factors = broadcast_scalar(builder, factor, lane_count)
            term = builder.fmul(factors, builder.load(pointer, align=1), flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)

        total = cgutils.alloca_once_value(builder, ir.VectorType(scale.type, lane_count)(None))
        with builder.if_then(cgutils.is_not_null(builder, addend.nitems)):
            add_term(scale, get_vector_pointer(builder, addend, offset, lane_count))
        start, stop = cgutils.unpack_tuple(builder, bounds)
        with cgutils.for_range_slice(builder, start, stop, index_type(1)) as (entry, _):
            upcoming = builder.add(entry, index_type(PREFETCH_DISTANCE))
            with builder.if_then(builder.icmp_signed("<", upcoming, indices.nitems), likely=True):
                emit_prefetch(builder, get_row_pointer(upcoming))
            value = builder.load(builder.gep(data.data, [entry]))
            add_term(context.cast(builder, value, data_dtype, dtype), get_row_pointer(entry))
        destination = get_vector_pointer(builder, out, offset, lane_count)
        builder.store(builder.load(total), destination, align=1)
        return index_type(lane_count)

    return signature, generate_code
