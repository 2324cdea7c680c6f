"""The clustering stage's entry point, which gives every vertex of the input graph a label."""

from dataclasses import dataclass

import numpy as np

from markovfilter.base.types import Weights
from markovfilter.base.weights import compute_degrees, get_values
from markovfilter.clustering.components import find_clusters, find_distant_components, find_levels
from markovfilter.clustering.levels import ClusterLevel, build_level
from markovfilter.clustering.partition import compute_entropy, evaluate_partition
from markovfilter.clustering.problem import ClusteringProblem, LabelMethod
from markovfilter.embedding.components import label_active_components
from markovfilter.embedding.extension import find_nearest_samples
from markovfilter.neighbors.input_graph import InputGraph
from markovfilter.neighbors.isolated_groups import MIN_CLUSTER_SIZE

# The relative weight of the edges that a rule removed, so that no vertex loses its neighbours.
RESIDUAL_WEIGHT = 1e-3


@dataclass(frozen=True)
class Clustering:
    """Labels for the vertices of a graph."""

    levels: list[ClusterLevel]  # best first
    scores: dict[int, float]  # by the number of clusters
    components: np.ndarray  # numbered from the largest; -1 for a network's unclustered vertices


def cluster_graph(
    graph: InputGraph,
    M: Weights,
    n_clusters: int | None,
    method: LabelMethod,
    rng: np.random.Generator,
) -> Clustering:
    """Cluster the filtered weights M of `graph`. With n_clusters=None, find and rank its levels."""
    W = graph.pruned
    if n_clusters and n_clusters > np.count_nonzero(compute_degrees(W)):
        W = graph.W  # the clusters need the samples that pruning isolated
    if n_clusters and n_clusters > W.shape[0]:
        raise ValueError(f"n_clusters={n_clusters} exceeds the {W.shape[0]} different points of X.")
    if np.count_nonzero(get_values(M)) < np.count_nonzero(get_values(W)):
        M = M + RESIDUAL_WEIGHT * M.sum() / W.sum() * W
    problem = ClusteringProblem(
        M, method, rng, graph.X, graph.dimension, trim=graph.kind != "gaussian"
    )
    if n_clusters is None and graph.X is None:
        is_clustered = compute_degrees(M) > 0
    else:
        is_clustered = label_active_components(graph.W, M, n_clusters or 1) >= 0
        graph.check_bandwidth(is_clustered)
        if not is_clustered.all():
            is_clustered |= find_distant_components(problem, is_clustered)
    problem = problem.restrict(is_clustered)
    if n_clusters is None:
        levels, scores = find_levels(problem)
    elif n_clusters <= is_clustered.sum():
        labels = find_clusters(problem, n_clusters)
        score = evaluate_partition(problem.M, labels + 1).separation
        levels, scores = [ClusterLevel(n_clusters, labels, score)], {n_clusters: score}
    else:
        raise ValueError(
            f"n_clusters={n_clusters} exceeds the {is_clustered.sum()} vertices that keep edges."
        )

    def extend_labels(labels: np.ndarray) -> np.ndarray:
        extended = np.full(len(is_clustered), -1)
        extended[is_clustered] = labels
        if graph.X is not None and (is_missing := extended < 0).any():
            extended[is_missing] = extended[find_nearest_samples(graph.X, is_missing, ~is_missing)]
        return extended

    completed = []
    for level in levels:
        labels = extend_labels(level.labels)
        # What is left of a network joins the largest cluster, or else forms one of its own.
        default = np.bincount(labels[labels >= 0]).argmax() if n_clusters else labels.max() + 1
        completed.append(build_level(np.where(labels < 0, default, labels), level.score))
    if n_clusters is None and graph.group_sizes is not None:
        _add_group_level(graph.group_sizes, completed, scores)
    return Clustering(completed, scores, extend_labels(problem.components))


def _add_group_level(
    group_sizes: np.ndarray, levels: list[ClusterLevel], scores: dict[int, float]
) -> None:
    """Add the level in which each contracted group is a cluster, if those hold most samples."""
    is_cluster = group_sizes >= MIN_CLUSTER_SIZE
    if group_sizes[is_cluster].sum() > group_sizes.sum() / 2:
        labels = np.where(
            is_cluster, len(is_cluster) + np.arange(len(is_cluster)), levels[0].labels
        )
        # No edge leaves an isolated group, so the table criterion equals the entropy.
        level = build_level(labels, compute_entropy(np.repeat(labels, group_sizes)))
        scores[level.n_clusters] = level.score
        levels.append(level)
        levels.sort(key=lambda level: -level.score)
