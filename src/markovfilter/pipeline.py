"""The main path: input → graph → audit → filter → embedding or labels."""

import logging
from dataclasses import dataclass

import numpy as np

from markovfilter.audit import Audit, audit_weights
from markovfilter.base.types import Points, RandomState, Weights
from markovfilter.base.weights import compute_degrees
from markovfilter.clustering.assignment import Clustering, cluster_graph
from markovfilter.clustering.problem import LabelMethod
from markovfilter.embedding.coordinates import Embedding, embed_graph
from markovfilter.embedding.extension import (
    extend_by_filtered_step,
    find_nearest_active,
    find_nearest_samples,
)
from markovfilter.filtering.reweighting import reweight_edges
from markovfilter.filtering.rules import Rule, apply_filter
from markovfilter.neighbors.input_graph import (
    GraphKind,
    InputGraph,
    build_from_gaussian,
    build_from_neighbors,
    build_from_weights,
    compute_transition_rows,
)
from markovfilter.neighbors.kernels import compute_gaussian_transitions
from markovfilter.neighbors.metrics import Metric, transform_for_metric, validate_samples

log = logging.getLogger("markovfilter")


@dataclass(frozen=True)
class GraphOptions:
    """The estimators' parameters that determine the filtered graph, with the affinity resolved."""

    affinity: GraphKind
    k: int
    rule: Rule
    epsilon: float | None
    n_neighbors: int
    metric: Metric


@dataclass(frozen=True)
class FilteredGraph:
    """An input graph, its filtered weights M, and the audit that the filter followed, if any."""

    input: InputGraph
    M: Weights
    options: GraphOptions
    audit: Audit | None


def build_filtered_graph(
    X: Points, options: GraphOptions, n_groups: int, *, canonical_order: bool = False
) -> FilteredGraph:
    """Build and filter the graph in which to find `n_groups` clusters or coordinates."""
    graph = _build_input_graph(X, options, n_groups, canonical_order)
    log.info("Filtering the graph")
    W, k, rule = graph.pruned, options.k, options.rule
    audit = audit_weights(W) if rule == "auto" and k > 1 else None
    M = reweight_edges(W, audit) if audit else apply_filter(W, k, rule)
    before, after = np.count_nonzero(compute_degrees(W)), np.count_nonzero(compute_degrees(M))
    if not before:
        raise ValueError(f"The graph of X has {W.shape[0]:,} vertices and no edges.")
    if not after:
        raise ValueError(
            f"The graph has no triangles, so rule={rule!r} with k={k} removes every edge: "
            "use k=1 or rule='auto'."
        )
    if graph.kind != "gaussian" and after < before / 4:  # too few to interpolate the others from
        raise ValueError(
            f"Only {after:,} of {before:,} vertices keep an edge under rule={rule!r} with k={k}, "
            "which needs triangles: use k=1 or rule='auto'."
        )
    return FilteredGraph(graph, M, options, audit)


def _build_input_graph(
    X: Points, options: GraphOptions, n_groups: int, canonical_order: bool
) -> InputGraph:
    if options.affinity == "precomputed":
        if options.metric == "precomputed":
            raise ValueError(
                "affinity='precomputed' takes weights, and metric='precomputed' distances. "
                "For distances pass only metric='precomputed'."
            )
        return build_from_weights(X, canonical_order=canonical_order)
    X = validate_samples(X, options.metric)
    if options.affinity == "gaussian":
        allow_float32 = options.rule == "min"
        return build_from_gaussian(X, options.epsilon, options.metric, allow_float32=allow_float32)
    return build_from_neighbors(X, options.n_neighbors, options.metric, n_groups)


def compute_embedding(graph: FilteredGraph, n_components: int) -> Embedding:
    """Embed the filtered graph, and extend the embedding to the samples that it does not reach."""
    source, is_gaussian = graph.input, graph.input.kind == "gaussian"
    embedding = embed_graph(source.W, graph.M, n_components, trim=not is_gaussian)
    is_active = ~embedding.is_interpolated
    source.check_bandwidth(is_active)
    is_missing = ~is_active if is_gaussian else embedding.components < 0
    if source.X is None or not is_missing.any():
        return embedding
    if is_gaussian:
        P = _compute_kernel_transitions(source)
        nearest = find_nearest_active(source.X[is_missing], source.X, embedding, source.metric)
        embedding.coordinates[is_missing] = extend_by_filtered_step(
            P[is_missing], P, nearest, embedding, graph.options.k, graph.options.rule
        )
    else:
        nearest = find_nearest_samples(source.X, is_missing, is_active)
        embedding.coordinates[is_missing] = embedding.coordinates[nearest]
    embedding.components[is_missing] = embedding.components[nearest]
    return embedding


def extend_embedding(Y: Points, graph: FilteredGraph, embedding: Embedding) -> np.ndarray:
    """Return coordinates for the new rows Y, by one step of the walk."""
    source = graph.input
    R = compute_transition_rows(Y, source)
    if source.kind != "gaussian":
        return np.asarray(R @ embedding.coordinates)
    assert source.X is not None and isinstance(R, np.ndarray)
    Y = transform_for_metric(Y, source.metric)
    nearest = find_nearest_active(Y, source.X, embedding, source.metric)
    P = _compute_kernel_transitions(source)
    return extend_by_filtered_step(R, P, nearest, embedding, graph.options.k, graph.options.rule)


def compute_clustering(
    graph: FilteredGraph, n_clusters: int | None, method: LabelMethod, random_state: RandomState
) -> Clustering:
    """Cluster the filtered graph. With n_clusters=None, find and rank its levels."""
    rng = np.random.default_rng(random_state)
    return cluster_graph(graph.input, graph.M, n_clusters, method, rng)


def _compute_kernel_transitions(source: InputGraph) -> np.ndarray:
    assert source.X is not None and source.bandwidth is not None
    return compute_gaussian_transitions(source.X, float(source.bandwidth), source.metric)
