"""Compiled "min" and "product" rules for a sparse graph, evaluated row by row.

Row i needs the walk from i only at the neighbours of i. The first half of the k steps scatters
from i, and the second half gathers only at the vertices that can still reach a neighbour. The
search depth is therefore at most k/2, and only the result is stored.
"""

import numpy as np
from numba import njit
from scipy import sparse

from markovfilter.base.jit import CSRArrays, compile_loop, get_csr_arrays
from markovfilter.base.threads import map_row_blocks
from markovfilter.base.two_step import compute_two_step_weights
from markovfilter.base.types import FloatArray, IntArray
from markovfilter.base.weights import divide_rows, replace_values


def filter_edges(
    W: sparse.csr_array, degrees: FloatArray, k: int, *, use_min: bool, symmetric: bool
) -> sparse.csr_array:
    """Return the minimum or product of W, WP, …, WPᵏ⁻¹ for P = W / degrees. Zeros are stored."""
    if symmetric and k == 2:
        values = compute_two_step_weights(W, degrees)
        (np.minimum if use_min else np.multiply)(values, W.data, out=values)
        return replace_values(W, values)
    n, P, values = W.shape[0], divide_rows(W, degrees), W.data.copy()
    forward, backward = get_csr_arrays(P), get_csr_arrays(P.T.tocsr())
    map_row_blocks(
        lambda rows: _filter_row_range(
            forward, backward, values, k, use_min, rows.start, rows.stop
        ),
        n,
        max(1024, n // 16),
    )
    return replace_values(W, values)


@compile_loop
def _filter_row_range(
    forward: CSRArrays,
    backward: CSRArrays,
    values: FloatArray,
    k: int,
    use_min: bool,
    start: int,
    stop: int,
) -> None:
    indptr, indices, _ = forward
    n = len(indptr) - 1
    mass, next_mass = np.zeros(n), np.zeros(n)
    support, next_support = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    targets, visited = np.empty(n + 1, np.uint32), np.zeros(n, np.uint32)
    gather_steps = k // 2
    layer_ends = np.empty(gather_steps, np.int64)
    for i in range(start, stop):
        size = 0
        for e in range(indptr[i], indptr[i + 1]):
            support[size] = targets[size] = indices[e]
            mass[indices[e]] = values[e]
            size += 1
        layer_ends[0] = size
        if gather_steps > 1:
            _expand_targets(backward, targets, layer_ends, visited, i + 1)
        for remaining in range(k - 2, -1, -1):
            if remaining >= gather_steps:
                next_size = _scatter_mass(forward, mass, support, size, next_mass, next_support)
            else:
                next_size = layer_ends[remaining]
                for s in range(next_size):
                    next_support[s] = targets[s]
                    next_mass[targets[s]] = _gather_mass(backward, targets[s], mass, support, size)
            for s in range(size):
                mass[support[s]] = 0
            mass, next_mass = next_mass, mass
            support, next_support, size = next_support, support, next_size
            for e in range(indptr[i], indptr[i + 1]):
                term = mass[indices[e]]
                values[e] = min(values[e], term) if use_min else values[e] * term
        for s in range(size):
            mass[support[s]] = 0


@njit(inline="always")
def _expand_targets(
    backward: CSRArrays, targets: IntArray, layer_ends: IntArray, visited: IntArray, visit_id: int
) -> None:
    """Search backwards: targets[:layer_ends[r]] reach targets[:layer_ends[0]] within r steps."""
    indptr, sources, _ = backward
    size = layer_ends[0]
    for s in range(size):
        visited[targets[s]] = visit_id
    for r in range(1, len(layer_ends)):
        for s in range(layer_ends[r - 2] if r > 1 else 0, layer_ends[r - 1]):
            for e in range(indptr[targets[s]], indptr[targets[s] + 1]):
                targets[size] = sources[e]
                size += visited[sources[e]] != visit_id  # avoids an unpredictable branch
                visited[sources[e]] = visit_id
        layer_ends[r] = size


@njit(inline="always")
def _scatter_mass(
    forward: CSRArrays,
    mass: FloatArray,
    support: IntArray,
    size: int,
    next_mass: FloatArray,
    next_support: IntArray,
) -> int:
    """Advance `mass` by one step into `next_mass`, and return the size of `next_support`."""
    indptr, indices, probabilities = forward
    count = 0
    for s in range(size):
        source_mass = mass[support[s]]
        for e in range(indptr[support[s]], indptr[support[s] + 1]):
            flow, previous_mass = source_mass * probabilities[e], next_mass[indices[e]]
            next_support[count] = indices[e]
            count += (previous_mass == 0) & (flow > 0)
            next_mass[indices[e]] = previous_mass + flow
    return count


@njit(inline="always")
def _gather_mass(
    backward: CSRArrays, j: int, mass: FloatArray, support: IntArray, size: int
) -> float:
    """Return the mass that arrives at vertex j in one step."""
    indptr, sources, probabilities = backward
    start, stop, total = indptr[j], indptr[j + 1], 0.0
    if stop - start <= 32 * size:
        for e in range(start, stop):
            total += mass[sources[e]] * probabilities[e]
        return total
    # j is a hub. Scanning its row for each of its neighbours would be quadratic, so bisect it.
    for s in range(size):
        low, high = np.int64(start), np.int64(stop) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if sources[middle] < support[s] else (low, middle)
        if sources[low] == support[s]:
            total += mass[support[s]] * probabilities[low]
    return total
