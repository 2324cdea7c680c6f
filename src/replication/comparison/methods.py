"""Filters for a sparse symmetric graph: the library's rules, repetition, and three baselines."""

from collections.abc import Callable
from functools import partial
from math import ceil

import numpy as np
from scipy import linalg, sparse

from markovfilter.base.types import Weights
from markovfilter.base.weights import (
    compute_degrees,
    compute_transitions,
    divide_rows,
    replace_values,
)
from markovfilter.filtering.rules import apply_filter
from replication.common.rules import format_rule_name, load_rule

Method = Callable[[sparse.csr_array], Weights]


def apply_repeated_filter(W: sparse.csr_array, *, rescale: bool = False) -> Weights:
    """Apply the paper's k = 2 filter four times. `rescale` normalizes the degrees each time."""
    M = W
    for _ in range(4):
        M = sparse.csr_array(apply_filter(M, 2, "min"))
        if rescale:
            root_degrees = np.sqrt(compute_degrees(M))
            M = divide_rows(divide_rows(M, root_degrees).T.tocsr(), root_degrees)
    return M


def apply_jaccard_filter(W: sparse.csr_array) -> Weights:
    """Weight each edge by the Jaccard index of its endpoints' neighbourhoods.

    >>> apply_jaccard_filter(sparse.csr_array(1 - np.eye(4))).toarray()[0].tolist()
    [0.0, 0.5, 0.5, 0.5]
    """
    A = (W.max() / 100 < W).astype(float)  # unthresholded, a Gaussian kernel is complete
    common, sizes = (A @ A * A).tocoo(), compute_degrees(A)
    common.data /= sizes[common.row] + sizes[common.col] - common.data
    return sparse.csr_array(common)


def apply_mutual_filter(W: sparse.csr_array, n_neighbors: int = 15) -> Weights:
    """Keep the edges that are among the `n_neighbors` heaviest at both endpoints."""
    rows = np.repeat(np.arange(W.shape[0]), np.diff(W.indptr))
    ranks = np.empty(W.nnz)
    ranks[np.lexsort((-W.data, rows))] = np.arange(W.nnz) - W.indptr[rows]
    top_edges = replace_values(W, W.data * (ranks < n_neighbors))
    return sparse.csr_array(top_edges.minimum(top_edges.T))


def apply_network_enhancement(W: sparse.csr_array, alpha: float = 0.9) -> Weights:
    """Network Enhancement (Wang et al., 2018), with the steps and defaults of its authors' code.

    It diffuses a doubly stochastic T, made from each vertex's heaviest edges, to the limit of
    M ← αTMT + (1 − α)T. It then removes the self-loops and restores the degrees.
    """
    vertices = np.flatnonzero(compute_degrees(W))
    n_neighbors = min(20, ceil(W.shape[0] / 10))
    P = compute_transitions(W[vertices][:, vertices]).toarray()
    local = _keep_largest((P + P.T) / 2, n_neighbors)
    local += np.diag(1 + compute_degrees(local))
    R = compute_transitions(sparse.csr_array(local))
    T = R @ divide_rows(R.T.tocsr(), R.sum(axis=0))
    system = np.eye(len(vertices)) - alpha * (T @ T).toarray()
    M = linalg.solve(system, (1 - alpha) * T.toarray(), assume_a="pos")
    M *= (compute_degrees(W)[vertices] / (1 - M.diagonal()))[:, None]
    np.fill_diagonal(M, 0)
    enhanced = np.zeros(W.shape)
    enhanced[np.ix_(vertices, vertices)] = (M + M.T).clip(0) / 2
    return enhanced


def _keep_largest(A: np.ndarray, n_neighbors: int) -> np.ndarray:
    """Keep each row's largest entries and symmetrize. An unweighted graph is unchanged."""
    if np.ptp(A[A > 0]) == 0:
        return A
    columns = np.argsort(-A, axis=1, kind="stable")[:, :n_neighbors]
    largest = np.zeros_like(A)
    np.put_along_axis(largest, columns, np.take_along_axis(A, columns, axis=1), axis=1)
    return np.asarray((largest + largest.T) / 2)


FILTER_METHODS: dict[str, Method] = {
    "no filter": lambda W: W,
    "auto": partial(apply_filter, k=2, rule="auto"),
    "min": partial(apply_filter, k=2, rule="min"),
    "product": partial(apply_filter, k=2, rule="product"),
    "min × 4": apply_repeated_filter,
    "min × 4, rescaled": partial(apply_repeated_filter, rescale=True),
    "quorum": partial(apply_filter, k=2, rule="quorum"),
    "Jaccard": apply_jaccard_filter,
    "mutual": apply_mutual_filter,
    "Network Enhancement": apply_network_enhancement,
}


def select_methods(n: int, rule: str | None = None) -> dict[str, Method]:
    """Return the methods that scale to n vertices, or only the user-defined `rule`."""
    if rule:  # dense, as everywhere else in the workflow
        method = partial(apply_filter, k=2, rule=load_rule(rule))
        return {format_rule_name(rule): lambda W: sparse.csr_array(method(W.toarray()))}
    # Network Enhancement is dense and cubic.
    return {
        name: method
        for name, method in FILTER_METHODS.items()
        if n <= 2000 or method is not apply_network_enhancement
    }
