"""Running top-k selection of nearest neighbours, from single-precision matrix products."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature

from markovfilter.base.jit import compile_loop
from markovfilter.base.simd import broadcast_scalar, get_vector_pointer, intrinsic, unpack_arguments

LANE_COUNT = 16  # products per SIMD comparison
PRODUCT_BLOCK_SIZE = 2**16  # products per matrix multiplication, so that they stay in the cache
# Both are relative to the squared norm of the query, in local coordinates.
MAX_ROUNDING_ERROR = 1e-5  # of a squared distance
CANCELLATION_THRESHOLD = 1e-3  # a smaller squared distance is recomputed in double precision


class TopKNeighbors:
    """The `n_neighbors` nearest candidates so far for each row of Y.

    Threads may update disjoint sets of rows concurrently. `D` and `radii` are in units of `scale`,
    so that single precision neither overflows nor underflows.
    """

    def __init__(self, Y: np.ndarray, n_neighbors: int, scale: float) -> None:
        self.Y, self.scale = np.ascontiguousarray(Y), scale
        self.neighbors = np.zeros((len(Y), n_neighbors), np.int32)
        self.D = np.full((len(Y), n_neighbors), np.inf, np.float32)  # squared, ascending
        self.radii = np.full(len(Y), np.inf, np.float32)  # the square root of D's last column

    def add_candidates(
        self, rows: np.ndarray, X: np.ndarray, offset: int, origin: np.ndarray
    ) -> None:
        """Update the neighbours of Y[rows] with X, whose row j has the index `offset + j`.

        `origin` is a point near X. Centring on it limits cancellation.
        """
        if len(rows) and len(X):
            _update_neighbors(
                self.Y, rows, X, offset, origin, self.scale, self.neighbors, self.D, self.radii
            )

    def get_squared_distances(self) -> np.ndarray:
        """Return D in the units of Y, in double precision."""
        return np.multiply(self.D, self.scale**2, dtype=float)


@partial(compile_loop, fastmath={"reassoc", "contract", "nnan", "nsz"})
def compute_local_coordinates(
    X: np.ndarray, rows: np.ndarray, origin: np.ndarray, scale: float
) -> np.ndarray:
    """Return (X[rows] − origin) / scale, with each row's squared norm as an extra column."""
    local, factor = np.empty((len(rows), X.shape[1] + 1), np.float32), 1 / scale
    for i in range(len(rows)):
        x, y, squared_norm = X[rows[i]], local[i], np.float32(0)
        for j in range(len(x)):
            y[j] = min(max((x[j] - origin[j]) * factor, -1e15), 1e15)  # squares stay finite
            squared_norm += y[j] * y[j]
        y[len(x)] = squared_norm
    return local


@compile_loop
def _update_neighbors(
    Y: np.ndarray,
    rows: np.ndarray,
    X: np.ndarray,
    offset: int,
    origin: np.ndarray,
    scale: float,
    neighbors: np.ndarray,
    D: np.ndarray,
    radii: np.ndarray,
) -> None:
    # With (x, |x|²) for a candidate and (y, −½) for a query, a product is (|y|² − |y − x|²) / 2.
    width, last = -(-len(X) // LANE_COUNT) * LANE_COUNT, D.shape[1] - 1
    # Explicit loops compile much faster than array expressions and slice assignments.
    padded_rows = np.empty(width, np.int64)
    for j in range(width):
        padded_rows[j] = min(j, len(X) - 1)
    candidates = compute_local_coordinates(X, padded_rows, origin, scale)
    for j in range(len(X), width):
        candidates[j, -1] = 3e38  # the padding rows are never selected
    block_size = 64 + PRODUCT_BLOCK_SIZE // width
    maxima = np.empty(LANE_COUNT * (1 + last // 4), np.float32)
    buffer = np.empty((min(block_size, len(rows)), width), np.float32)
    squared_norms = np.empty(len(buffer), np.float32)
    for start in range(0, len(rows), block_size):
        block = rows[start : start + block_size]
        queries = compute_local_coordinates(Y, block, origin, scale)
        for i in range(len(block)):
            squared_norms[i], queries[i, -1] = queries[i, -1], -0.5
        products = np.dot(queries, candidates.T, buffer[: len(block)])
        for i, row in enumerate(block):
            squared_norm = squared_norms[i]
            tolerance = np.float32(MAX_ROUNDING_ERROR) * squared_norm
            threshold = (squared_norm - D[row, last]) / np.float32(2) - tolerance
            if threshold == -np.inf:
                bound = _bound_kth_largest(products, i, last + 1, maxima)
                threshold = max(np.float32(-1e38), bound - tolerance)
            for column in range(0, width, LANE_COUNT):
                mask = _compare_lanes(products, i * width + column, threshold)
                while mask:
                    j = column + _count_bits(~mask & (mask - 1))  # the lowest set bit
                    mask &= mask - 1
                    distance = squared_norm - np.float32(2) * products[i, j]
                    if distance < np.float32(CANCELLATION_THRESHOLD) * squared_norm:
                        distance = _compute_squared_distance(Y[row], X[j], scale)
                    if distance < D[row, last]:
                        rank = last
                        while rank > 0 and D[row, rank - 1] > distance:
                            D[row, rank] = D[row, rank - 1]
                            neighbors[row, rank] = neighbors[row, rank - 1]
                            rank -= 1
                        D[row, rank], neighbors[row, rank] = distance, offset + j
                        bound = (squared_norm - D[row, last]) / np.float32(2)
                        threshold = max(threshold, bound - tolerance)
                        radii[row] = np.sqrt(D[row, last])


@njit(fastmath={"reassoc", "contract"})
def _compute_squared_distance(y: np.ndarray, x: np.ndarray, scale: float) -> np.float32:
    total, factor = 0.0, 1 / scale
    for j in range(len(x)):
        difference = (np.float64(y[j]) - x[j]) * factor
        total += difference * difference
    return np.float32(min(total, 1e37))


@njit(inline="always")
def _bound_kth_largest(products: np.ndarray, i: int, k: int, maxima: np.ndarray) -> np.float32:
    """Return a tight lower bound on the k-th largest entry of row i, computed without branches.

    `maxima` is a work array for the maxima of strided subsets of the row.
    """
    width, start = products.shape[1], 0
    for j in range(len(maxima)):
        maxima[j] = -np.inf
    for column in range(0, width, LANE_COUNT):
        _update_lane_maxima(maxima, start, products, i * width + column)
        start = start + LANE_COUNT if start + LANE_COUNT < len(maxima) else 0
    bound = np.float32(-np.inf)
    for j in range(max(LANE_COUNT, 2 * k)):
        rank = 0
        for start in range(0, len(maxima), LANE_COUNT):
            rank += _count_bits(_compare_lanes(maxima, start, maxima[j]))
        bound = max(bound, maxima[j] if rank >= k else bound)
    return bound


@intrinsic
def _update_lane_maxima(typing_context, maxima, start, values, index):  # type: ignore[no-untyped-def]
    """Set maxima[start + l] = max(maxima[start + l], values.flat[index + l]) for each lane l."""

    def generate_code(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> None:
        maxima, start, values, index = unpack_arguments(context, builder, signature, args)
        target = get_vector_pointer(builder, maxima, start, LANE_COUNT)
        old = builder.load(target, align=1)
        new = builder.load(get_vector_pointer(builder, values, index, LANE_COUNT), align=1)
        builder.store(
            builder.select(builder.fcmp_ordered(">", new, old), new, old), target, align=1
        )

    return types.void(maxima, types.intp, values, types.intp), generate_code


@intrinsic
def _compare_lanes(typing_context, values, index, threshold):  # type: ignore[no-untyped-def]
    """Return a bit mask whose bit l is `values.flat[index + l] >= threshold`."""

    def generate_code(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        values, index, threshold = unpack_arguments(context, builder, signature, args)
        vector = builder.load(get_vector_pointer(builder, values, index, LANE_COUNT), align=1)
        mask = builder.fcmp_ordered(">=", vector, broadcast_scalar(builder, threshold, LANE_COUNT))
        return builder.zext(builder.bitcast(mask, ir.IntType(LANE_COUNT)), ir.IntType(64))

    return types.int64(values, types.intp, types.float32), generate_code


@intrinsic
def _count_bits(typing_context, bits):  # type: ignore[no-untyped-def]
    return bits(bits), lambda context, builder, signature, args: builder.ctpop(*args)
