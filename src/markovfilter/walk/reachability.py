"""Communicating classes and almost-sure reachability, which depend only on the sparsity pattern."""

import numpy as np
from scipy import sparse

from markovfilter.base.types import BoolArray, IntArray, Weights
from markovfilter.base.weights import compute_degrees, get_row_indices


def find_communicating_classes(W: Weights) -> tuple[IntArray, BoolArray]:
    """Return each state's strongly connected component, and whether each component is closed."""
    hub = compute_degrees(W).argmax()
    # This shortcut avoids the slow import of csgraph, and a sparse copy of a dense W.
    if _is_quickly_reachable(W, hub) and _is_quickly_reachable(W.T, hub):
        return np.zeros(W.shape[0], int), np.array([True])
    from scipy.sparse.csgraph import connected_components

    W = sparse.csr_array(W > 0) if isinstance(W, np.ndarray) else W
    n_classes, labels = connected_components(W, connection="strong")
    sources, targets = labels[get_row_indices(W)], labels[W.indices]
    return labels, np.bincount(sources[sources != targets], minlength=n_classes) == 0


def _is_quickly_reachable(W: Weights | sparse.csc_array, state: np.intp) -> bool:
    """Test whether a breadth-first search of bounded cost finds a path from all states to one."""
    reached = np.arange(W.shape[0]) == state
    for _ in range(np.clip(10**7 // (W.size + 1), 2, 200)):
        previous, reached = reached, reached | (W @ reached > 0)
        if reached.all() or np.array_equal(reached, previous):
            break
    return bool(reached.all())


def find_finite_time_states(W: Weights, is_target: BoolArray) -> BoolArray:
    """Return a mask of the states from which the walk hits the target with probability 1."""
    labels, is_closed = find_communicating_classes(W)
    if is_closed.all():
        return np.isin(labels, labels[is_target])
    from scipy.sparse.csgraph import dijkstra

    is_closed[labels[is_target]] = False
    absorbing_states = np.flatnonzero(is_closed[labels])
    reversed_edges = (sparse.diags_array(1.0 * ~is_target) @ sparse.csr_array(W > 0)).T
    return np.isinf(dijkstra(reversed_edges, indices=absorbing_states, min_only=True))


def find_finite_time_pairs(W: Weights, labels: IntArray, is_closed: BoolArray) -> BoolArray:
    """Return a mask of the pairs (i, j) for which the walk from i hits j with probability 1.

    That holds if i = j, or if it holds for every successor of i. The fixed point is computed on
    one bitset per row.
    """
    from scipy.sparse.csgraph import dijkstra

    edges, is_recurrent = sparse.csr_array(W > 0), is_closed[labels]
    bitsets = np.packbits((labels[:, None] == labels) | ~is_recurrent[:, None], axis=1)
    depths = dijkstra(edges.T, indices=np.flatnonzero(is_recurrent), min_only=True)
    while True:
        previous = bitsets.copy()
        for i in np.argsort(depths)[is_recurrent.sum() :]:
            successors = edges.indices[edges.indptr[i] : edges.indptr[i + 1]]
            bitsets[i] = np.bitwise_and.reduce(bitsets[successors])
            bitsets[i, i // 8] |= 128 >> i % 8
        if np.array_equal(bitsets, previous):
            return np.unpackbits(bitsets, axis=1, count=len(labels)).view(bool)
