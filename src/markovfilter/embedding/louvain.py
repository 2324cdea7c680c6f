"""The Louvain method (Blondel et al., 2008), which coarsens a graph to its communities."""

import numpy as np
from scipy import sparse

from markovfilter.base.jit import CSRArrays, compile_loop, get_csr_arrays
from markovfilter.base.labels import compact_labels
from markovfilter.base.weights import compute_degrees, contract_graph

MAX_SWEEPS = 12  # per level; later sweeps move few vertices, and the next level is cheaper


def find_communities(
    W: sparse.csr_array, resolution: float, rng: np.random.Generator
) -> np.ndarray:
    """Return labels that locally maximize modularity. A higher `resolution` gives more groups."""
    communities, penalty = np.arange(W.shape[0]), resolution / W.sum()
    while True:
        n = W.shape[0]
        arrays, degrees, order = get_csr_arrays(W), compute_degrees(W), _draw_order(n, rng)
        labels, volumes, is_queued = np.arange(n, dtype=np.uint32), degrees.copy(), np.ones(n, bool)
        for _ in range(MAX_SWEEPS):
            if (
                _move_vertices(arrays, degrees, penalty, order, labels, volumes, is_queued)
                <= n // 500
            ):
                break
        groups = compact_labels(labels)
        if groups.max() + 1 == n:
            return communities
        communities, W = groups[communities], contract_graph(W, groups)


def _draw_order(n: int, rng: np.random.Generator) -> np.ndarray:
    """Return a random permutation of short runs of indices, which keeps memory access local."""
    run_length = 1 + n // 4096
    run_starts = run_length * rng.permutation(-(-n // run_length))
    order = (run_starts[:, None] + np.arange(run_length)).ravel()
    return np.asarray(order[order < n])


@compile_loop
def _move_vertices(
    W: CSRArrays,
    degrees: np.ndarray,
    penalty: float,
    order: np.ndarray,
    labels: np.ndarray,
    volumes: np.ndarray,
    is_queued: np.ndarray,
) -> int:
    """Move each queued vertex to its best community, queue its neighbours, and count the moves."""
    indptr, indices, weights = W
    weight_to, adjacent = np.zeros(len(degrees)), np.empty(len(degrees) + 1, np.uint32)
    move_count = 0
    for i in order:
        if not is_queued[i]:
            continue
        is_queued[i] = False
        adjacent_count = 0
        for entry in range(indptr[i], indptr[i + 1]):
            label = labels[indices[entry]]
            weight = weights[entry] * (indices[entry] != i)
            adjacent[adjacent_count] = label
            adjacent_count += (weight_to[label] == 0) & (weight > 0)
            weight_to[label] += weight
        current = best = labels[i]
        volumes[current] -= degrees[i]
        # The tolerance keeps rounding errors from moving a vertex.
        best_gain = weight_to[current] - (penalty * volumes[current] - 1e-12) * degrees[i]
        for label in adjacent[:adjacent_count]:
            gain = weight_to[label] - penalty * degrees[i] * volumes[label]
            if gain > best_gain:
                best, best_gain = label, gain
            weight_to[label] = 0
        volumes[best] += degrees[i]
        if best != current:
            labels[i] = best
            move_count += 1
            for entry in range(indptr[i], indptr[i + 1]):
                is_queued[indices[entry]] |= labels[indices[entry]] != best
    return move_count
