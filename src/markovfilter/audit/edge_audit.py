"""The audit's entry points and its result."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real

import numpy as np
from scipy import sparse

from markovfilter.audit.decoys import NoiseModel
from markovfilter.audit.estimation import Estimate, estimate_false_edges
from markovfilter.base.ordering import compute_canonical_order
from markovfilter.base.threads import use_thread_pool
from markovfilter.base.types import BoolArray, FloatArray, GraphLike, Weights
from markovfilter.base.weights import (
    get_row_indices,
    is_symmetric,
    relabel_vertices,
    replace_values,
    to_dense,
)
from markovfilter.interop.names import InputDependent, VertexNames
from markovfilter.interop.weights import convert_weights

MIN_EDGE_COUNT = 20
# Lighter edges, as in a kernel's tail, are not audited. The unit is the median row maximum.
MIN_RELATIVE_WEIGHT = 1e-3
MAX_DENSITY = 0.8  # decoys need pairs without an edge
MAX_MEAN_DEGREE = 1000  # counting common neighbours is quadratic in the degree
MAX_REORDERED_ENTRIES = 2**16


@dataclass(frozen=True)
class Audit:
    """The result of `audit_edges`.

    Attributes
    ----------
    probability : ndarray, csr_array, DataFrame or networkx graph of shape (n, n)
        The probability that each edge is false, in the same kind of container as W. A networkx
        graph has it as the edge attribute "p_false".
    false_share : float
        The estimated fraction of false edges, which is the mean of the probabilities.
    false_share_interval : tuple of (float, float)
        Lower and upper bound on that fraction. The interval is wide if true edges resemble random
        ones, and the probabilities are then conservative.
    model : {"uniform", "degree", "bunches"}
        The noise model that was selected.
    """

    probability_matrix: Weights = field(repr=False)
    false_share: float
    false_share_interval: tuple[float, float]
    model: NoiseModel
    names: VertexNames = field(default_factory=VertexNames, repr=False)

    @cached_property
    def probability(self) -> InputDependent:
        """The probability that each edge is false, in the same kind of container as W."""
        return self.names.wrap_edge_values(self.probability_matrix, "p_false")

    def suspects(self, fdr: float = 0.1) -> tuple[InputDependent, InputDependent]:
        """Return the edges that are most probably false, at a given false discovery rate.

        Edges are taken in order of decreasing probability p while the mean of ``1 - p`` is at most
        `fdr`. For `fdr` up to 0.5, an edge with ``p < 0.5`` is never taken.

        Parameters
        ----------
        fdr : float, default=0.1
            Upper bound on the expected fraction of true edges among the suspects, in (0, 1].

        Returns
        -------
        sources, targets : ndarray or list of shape (suspect_count,)
            The endpoints of each suspect edge: indices for a matrix, and names otherwise.

        Raises
        ------
        ValueError
            If `fdr` is not in (0, 1].

        Examples
        --------
        >>> ring = sum(np.roll(np.eye(200), step, axis=1) for step in range(1, 6))
        >>> ring[10, 90] = 1
        >>> audit_edges(ring + ring.T).suspects(fdr=0.2)[1].tolist()
        [90]
        """
        if not isinstance(fdr, Real) or not 0 < float(fdr) <= 1:
            raise ValueError(f"fdr must be above 0 and at most 1, not {fdr!r}.")
        matrix = sparse.csr_array(self.probability_matrix)
        edges = sparse.triu(matrix.maximum(matrix.T), format="coo")
        candidates = np.flatnonzero(1 - edges.data <= max(0.5, fdr))
        order = candidates[np.argsort(-edges.data[candidates], kind="stable")]
        expected_fdr = np.cumsum(1 - edges.data[order]) / np.arange(1, len(order) + 1)
        selected = order[: np.count_nonzero(expected_fdr <= fdr)]
        return self.names.get_names(edges.row[selected]), self.names.get_names(edges.col[selected])


def audit_edges(W: GraphLike) -> Audit:
    """Estimate the probability that each edge of a graph is false, without labels.

    A false edge joins two random vertices, drawn uniformly or in proportion to their degrees, or it
    is one of a bunch from a random vertex to another and its neighbours. The audit adds such edges
    as decoys, trains a classifier to recognize them, and counts the edges that score like them:
    ``p_false(x) = false_share · decoy_density(x) / edge_density(x)`` for the edge features x. Light
    and heavy edges are estimated separately. The result is deterministic.

    Parameters
    ----------
    W : array-like, sparse matrix, DataFrame or networkx graph of shape (n, n)
        Nonnegative weights. Direction and self-loops are ignored.

    Returns
    -------
    Audit
        The probabilities, the fraction of false edges with its interval, and the suspect edges.

    Raises
    ------
    ValueError
        If W is not square, or has a negative or non-finite entry.

    Examples
    --------
    >>> ring = sum(np.roll(np.eye(200), step, axis=1) for step in range(1, 6))
    >>> ring[[10, 20, 30], [90, 140, 170]] = 1
    >>> rows, columns = audit_edges(ring + ring.T).suspects(fdr=0.1)
    >>> sorted(zip(rows.tolist(), columns.tolist()))
    [(10, 90), (20, 140), (30, 170)]
    """
    weights, names = convert_weights(W, loops=False)
    return replace(audit_weights(weights, symmetric=is_symmetric(weights)), names=names)


def audit_weights(W: Weights, *, symmetric: bool = True) -> Audit:
    """Compute `audit_edges` for validated weights without self-loops."""
    graph = sparse.csr_array(W if symmetric else W + W.T)
    if graph.nnz > MAX_REORDERED_ENTRIES:
        matrix, estimate = _audit_graph(
            graph if graph.has_sorted_indices else graph.sorted_indices()
        )
    else:  # the sampling error is larger here, so it must not depend on the order of the vertices
        order = compute_canonical_order(graph)
        matrix, estimate = _audit_graph(relabel_vertices(graph, np.argsort(order), len(order)))
        matrix = relabel_vertices(matrix, order, len(order))
    probabilities: Weights = matrix
    if isinstance(W, np.ndarray):
        probabilities = to_dense(matrix) * (W > 0)
    elif W.nnz and not (symmetric and W.has_sorted_indices):
        probabilities = replace_values(W, matrix[get_row_indices(W), W.indices])
    edge_count = max(1, graph.nnz // 2)
    share = float(estimate.p_false.sum()) / edge_count
    low = min(share, float(estimate.min_count) / edge_count)
    high = max(share, min(1.0, float(estimate.max_count) / edge_count))
    return Audit(probabilities, share, (low, high), estimate.model)


def _audit_graph(graph: sparse.csr_array) -> tuple[sparse.csr_array, Estimate]:
    """Return the probabilities at the entries of a symmetric graph, and the estimate."""
    is_audited = _select_audited_entries(graph)
    adjacency = replace_values(graph, is_audited.astype(np.int8))
    if not is_audited.all():
        adjacency = adjacency.copy()
        adjacency.eliminate_zeros()
    entries = np.flatnonzero(is_audited & (get_row_indices(graph) < graph.indices))
    if len(entries) < MIN_EDGE_COUNT:
        estimate = Estimate(np.zeros(len(entries)), 0, graph.nnz // 2)
    else:
        with use_thread_pool():
            estimate = estimate_false_edges(adjacency, graph.data[entries])
    values = np.zeros(graph.nnz)
    values[entries] = estimate.p_false
    return replace_values(graph, values + _transpose_values(graph, values)), estimate


def _transpose_values(graph: sparse.csr_array, values: FloatArray | BoolArray) -> np.ndarray:
    """Return the value of entry (j, i) for each entry (i, j) of a symmetric graph."""
    return replace_values(graph, values).tocsc().data


def _select_audited_entries(graph: sparse.csr_array) -> BoolArray:
    """Mask the entries that are heavy enough. The others get the probability 0."""
    if not graph.nnz:
        return np.zeros(0, bool)
    row_starts = graph.indptr[:-1][np.diff(graph.indptr) > 0]
    min_weight = MIN_RELATIVE_WEIGHT * np.median(np.maximum.reduceat(graph.data, row_starts))
    n = len(row_starts)
    surplus = graph.nnz - int(n * min(MAX_DENSITY * (n - 1), MAX_MEAN_DEGREE))
    if surplus > 0:
        heaviest_surplus = np.partition(graph.data, surplus)[surplus]
        min_weight = max(min_weight, np.nextafter(heaviest_surplus, np.inf))
    mask: BoolArray = graph.data >= min_weight
    if not mask.all():
        mask &= _transpose_values(graph, mask)  # the two directions may differ by rounding
    return mask
