"""The graph that an estimator builds from its input, and the edges of new rows to that graph."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from markovfilter.base.ordering import compute_canonical_order
from markovfilter.base.points import check_magnitudes, hash_rows
from markovfilter.base.types import Points, Weights
from markovfilter.base.weights import (
    check_weight_entries,
    compute_degrees,
    compute_transitions,
    extract_subgraph,
    relabel_vertices,
    to_canonical_csr,
    to_undirected,
)
from markovfilter.neighbors.isolated_groups import (
    estimate_dimension,
    find_contractible_groups,
    find_radii,
    remove_edges_across_jumps,
)
from markovfilter.neighbors.kernels import (
    build_neighbor_graph,
    build_neighbor_search,
    check_gaussian_size,
    choose_epsilon,
    clip_neighbor_count,
    compute_gaussian_weights,
    compute_neighbor_weights,
    convert_to_transitions,
)
from markovfilter.neighbors.landmarks import compute_landmark_embedding
from markovfilter.neighbors.metrics import Metric, build_distance_function, transform_for_metric
from markovfilter.neighbors.neighbor_lists import NeighborLists
from markovfilter.neighbors.precomputed import (
    check_pairwise_distances,
    is_distance_matrix,
    require_dense_distances,
)
from markovfilter.neighbors.ranking import ManhattanSearch, find_precomputed_neighbors
from markovfilter.neighbors.search import NeighborSearch

type GraphKind = Literal["nearest_neighbors", "gaussian", "precomputed"]

MAX_DOUBLE_PRECISION_SAMPLES = 4000  # with more, the dense product WP takes most of a fit's time
MAX_UNORDERED_VERTICES = 20_000  # a larger graph exceeds the cache unless neighbours are adjacent

log = logging.getLogger("markovfilter")


@dataclass(frozen=True)
class InputGraph:
    """An unfiltered graph, and the correspondence between its vertices and the input's rows."""

    kind: GraphKind
    W: Weights
    pruned: Weights  # W without the edges that leave isolated groups; the filter's input
    vertex_of_row: np.ndarray
    row_of_vertex: np.ndarray  # one representative, if several rows share a vertex
    row_hashes: np.ndarray
    X: Points | None = None  # the sample at each vertex
    metric: Metric = "euclidean"
    bandwidth: float | np.ndarray | None = None  # the kernel's ε, or that of each vertex
    dimension: float = 1.0  # intrinsic
    search: NeighborSearch | ManhattanSearch | None = None
    n_neighbors: int = 0
    group_sizes: np.ndarray | None = None  # distinct rows per vertex, if groups were contracted

    def check_bandwidth(self, is_active: np.ndarray) -> None:
        """Raise ValueError if a Gaussian kernel is so narrow that most samples are inactive."""
        if self.kind == "gaussian" and is_active.mean() < 0.5:
            raise ValueError(
                f"With epsilon={self.bandwidth:g} most weights vanish: use a larger one."
            )

    def restore_row_order(self, M: Weights) -> Weights:
        """Reindex a matrix on the vertices by the rows of the input."""
        if isinstance(M, np.ndarray):
            return extract_subgraph(M, self.vertex_of_row)
        return relabel_vertices(M, self.row_of_vertex, len(self.vertex_of_row))

    def find_vertices(self, hashes: np.ndarray) -> np.ndarray:
        """Return the vertex of the fitted row with each hash, or -1.

        Distinct vertices of a precomputed graph can have equal rows, and are matched in order.
        """
        fitted_hashes, rows = self._sorted_hashes
        order = np.argsort(hashes, kind="stable")
        hashes = hashes[order]
        starts = np.searchsorted(fitted_hashes, hashes)
        match_counts = np.searchsorted(fitted_hashes, hashes, side="right") - starts
        occurrences = np.arange(len(hashes)) - np.searchsorted(hashes, hashes)
        found = np.flatnonzero(match_counts)
        matches = starts[found] + occurrences[found] % match_counts[found]
        vertices = np.full(len(hashes), -1)
        vertices[order[found]] = self.vertex_of_row[rows[matches]]
        return vertices

    @cached_property
    def _sorted_hashes(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.argsort(self.row_hashes, kind="stable")
        return self.row_hashes[rows], rows


def build_from_neighbors(X: Points, n_neighbors: int, metric: Metric, n_groups: int) -> InputGraph:
    """Build `knn_kernel` on the distinct rows, for `n_groups` clusters or coordinates.

    Many small isolated groups are contracted to one vertex each, and the graph is built again.
    """
    hashes = hash_rows(X)
    if metric == "precomputed":
        check_pairwise_distances(X)
        if not isinstance(X, np.ndarray):  # it stores too few distances to replace a neighbour
            rows = np.arange(len(hashes))
            return _connect_rows(X, rows, rows, hashes, n_neighbors, metric)[0]
    _, rows, vertex_of_row = np.unique(hashes, return_index=True, return_inverse=True)
    graph, lists, radii = _connect_rows(X, rows, vertex_of_row, hashes, n_neighbors, metric)
    representatives = find_contractible_groups(lists, radii, n_groups)
    if representatives is None:
        return graph
    # Sorting by hash again makes the result independent of the order of the rows.
    representative_hashes = hashes[graph.row_of_vertex[representatives]]
    _, vertices, groups, sizes = np.unique(representative_hashes, True, True, True)
    rows = graph.row_of_vertex[representatives[vertices]]
    log.info("Contracting isolated groups leaves %s vertices", f"{len(rows):,}")
    graph, _, _ = _connect_rows(X, rows, groups[graph.vertex_of_row], hashes, n_neighbors, metric)
    group_sizes = np.empty_like(sizes)
    group_sizes[graph.vertex_of_row[rows]] = sizes
    return replace(graph, group_sizes=group_sizes)


def _connect_rows(
    X: Points,
    rows: np.ndarray,
    vertex_of_row: np.ndarray,
    hashes: np.ndarray,
    n_neighbors: int,
    metric: Metric,
) -> tuple[InputGraph, NeighborLists, np.ndarray]:
    """Return the neighbour graph with a vertex for each of `rows`, its lists and their radii."""
    n_neighbors = clip_neighbor_count(n_neighbors, len(rows))
    search, samples = None, None
    if metric == "precomputed":
        neighbors, D = find_precomputed_neighbors(X, n_neighbors, rows, exclude_self=True)
    else:
        search = build_neighbor_search(transform_for_metric(X[rows], metric), metric)
        neighbors, D = search.query_indexed_points(n_neighbors)
        samples, rows = search.X, rows[search.order]
        vertex_of_row = np.argsort(search.order)[vertex_of_row]
    W, bandwidth = build_neighbor_graph(neighbors, D)
    if samples is None and compute_degrees(W).all():  # a row with no distance has no position
        samples = compute_landmark_embedding(X, rows)
    dimension = estimate_dimension(D)
    radii = find_radii(D, dimension)
    graph = InputGraph(
        "nearest_neighbors",
        W,
        remove_edges_across_jumps(W, (neighbors, D), radii),
        vertex_of_row,
        rows,
        hashes,
        X=samples,
        metric=metric,
        bandwidth=bandwidth,
        dimension=dimension,
        search=search,
        n_neighbors=n_neighbors,
    )
    return graph, (neighbors, D), radii


def build_from_gaussian(
    X: Points, epsilon: float | None, metric: Metric, *, allow_float32: bool
) -> InputGraph:
    """Build the paper's dense kernel on all pairs of rows."""
    rows = np.arange(check_gaussian_size(X))
    samples = transform_for_metric(X, metric).copy()
    if metric == "precomputed":
        check_pairwise_distances(samples)
        samples = to_undirected(require_dense_distances(samples))
    epsilon = choose_epsilon(samples, metric) if epsilon is None else epsilon
    W = _compute_kernel(samples, epsilon, metric, allow_float32)
    D = np.sort(build_distance_function(samples, metric)(samples[:: 1 + len(rows) // 100]))
    dimension = estimate_dimension(D[:, 1:16])
    return InputGraph(
        "gaussian", W, W, rows, rows, hash_rows(X), samples, metric, epsilon, dimension
    )


def _compute_kernel(X: Points, epsilon: float, metric: Metric, allow_float32: bool) -> np.ndarray:
    if allow_float32 and X.shape[0] > MAX_DOUBLE_PRECISION_SAMPLES:
        W = compute_gaussian_weights(X, epsilon, np.float32, metric)
        # Sums of positive terms keep their relative accuracy. Weights whose products would
        # underflow are dropped, which is harmless unless the median degree is small too.
        W *= W > 1e-17
        if np.median(compute_degrees(W)) > 1e-2:
            return W
    W = compute_gaussian_weights(X, epsilon, np.float64, metric)
    if np.count_nonzero(compute_degrees(W)) < min(len(W), 3):
        raise ValueError(f"With epsilon={epsilon:g} the weights underflow: use a larger one.")
    return W


def build_from_weights(X: Points, *, canonical_order: bool) -> InputGraph:
    """Copy the user's graph, optionally in an order of vertices that depends only on the edges."""
    W = to_undirected(X).copy()
    if is_distance_matrix(X):
        raise ValueError(
            "With affinity='precomputed' X must hold weights, but its entries are distances: they "
            "are large between unlike rows. Pass metric='precomputed' in place of affinity."
        )
    rows = compute_canonical_order(W) if canonical_order else np.arange(W.shape[0])
    W = _permute_vertices(W, rows)
    if not isinstance(W, np.ndarray) and len(rows) > MAX_UNORDERED_VERTICES:
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        order = reverse_cuthill_mckee(W, symmetric_mode=True)
        W, rows = _permute_vertices(W, order), rows[order]
    X = X if isinstance(X, np.ndarray) else to_canonical_csr(X)
    check_magnitudes(X)
    return InputGraph("precomputed", W, W, np.argsort(rows), rows, hash_rows(X))


def _permute_vertices(W: Weights, order: np.ndarray) -> Weights:
    permuted = extract_subgraph(W, order)
    if not isinstance(permuted, np.ndarray):
        permuted.sort_indices()
    return permuted


def compute_transition_rows(Y: Points, graph: InputGraph) -> Weights:
    """Return the transition probabilities from each new row of Y to the graph's vertices."""
    if graph.kind == "gaussian":
        assert graph.X is not None and graph.bandwidth is not None
        D = build_distance_function(graph.X, graph.metric)(transform_for_metric(Y, graph.metric))
        return convert_to_transitions(D, float(graph.bandwidth))
    if graph.kind == "precomputed":  # a new row holds its weights to the fitted vertices
        check_weight_entries(Y)
        weights = Y[:, graph.row_of_vertex]
    else:
        weights, _ = compute_neighbor_weights(*_query_vertices(Y, graph), graph.W.shape[0])
    if isolated_count := np.sum(compute_degrees(weights) == 0):
        raise ValueError(f"{isolated_count} of the new rows of X have no edge to a fitted vertex.")
    return compute_transitions(weights)


def _query_vertices(Y: Points, graph: InputGraph) -> NeighborLists:
    if graph.search is not None:
        return graph.search.query(transform_for_metric(Y, graph.metric), graph.n_neighbors)
    neighbors, D = find_precomputed_neighbors(Y, graph.n_neighbors, graph.row_of_vertex)
    if not isinstance(Y, np.ndarray):  # a sparse Y gives columns, not positions among the vertices
        neighbors = np.where(neighbors < 0, -1, graph.vertex_of_row[neighbors])
    return neighbors, D
