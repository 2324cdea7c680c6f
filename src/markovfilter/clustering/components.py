"""Cluster a graph that has several connected components.

Large components are clustered together. A small one cannot be seen at their scale: it takes a
cluster of its own or joins one of theirs.
"""

import numpy as np

from markovfilter.base.points import SquaredDistances
from markovfilter.clustering.levels import (
    ClusterLevel,
    add_merged_levels,
    build_level,
    connect_clusters,
    score_cluster_counts,
    select_local_optima,
)
from markovfilter.clustering.linkage import GroupLinkage, compute_centroids
from markovfilter.clustering.problem import ClusteringProblem
from markovfilter.clustering.search import find_partitions
from markovfilter.neighbors.isolated_groups import MIN_CLUSTER_SIZE

MAX_SIZE_RATIO = 4  # a component is small if the largest one's clusters are this much larger


def find_distant_components(problem: ClusteringProblem, is_active: np.ndarray) -> np.ndarray:
    """Return a mask of the samples in inactive components that are clusters by distance alone.

    Their centroid is farther from that of each active component than the latter's diameter.
    """
    components, X = problem.components, problem.X
    sizes, active = np.bincount(components), np.unique(components[is_active])
    candidates = np.setdiff1d(np.flatnonzero(sizes >= MIN_CLUSTER_SIZE), active)
    if X is None or not len(candidates):
        return np.zeros_like(is_active)
    centroids = compute_centroids(X, components)
    is_distant = np.ones(len(candidates), bool)
    for label in active:
        compute_distances = SquaredDistances(centroids[[label]])
        squared_radius = compute_distances(X[components == label]).mean()
        is_distant &= compute_distances(centroids[candidates])[:, 0] > 4 * squared_radius
    return np.isin(components, candidates[is_distant])


def find_clusters(problem: ClusteringProblem, n_clusters: int) -> np.ndarray:
    """Return `n_clusters` clusters, or -1 for the small components that get none of their own."""
    components, sizes = problem.components, np.bincount(problem.components)
    large_count = int(np.sum(sizes * MAX_SIZE_RATIO * n_clusters >= sizes[0]))
    if sizes[:large_count].sum() < n_clusters:
        large_count = len(sizes)
    is_large = components < large_count
    large, count = problem.restrict(is_large), n_clusters
    counts = range(max(large_count, n_clusters - len(sizes) + large_count), n_clusters + 1)
    if len(counts) > 1:  # the criterion decides how many clusters the large components need
        scores = {level.n_clusters: level.score for level in score_cluster_counts(large, counts)}
        count = max(counts, key=lambda count: scores.get(count, -np.inf))
    if count > large_count:
        large_labels = find_partitions(large, [count])[0].labels
    elif large.X is None or count == large_count:
        large_labels = large.components.clip(0, count - 1)
    else:
        large_labels = GroupLinkage(large.X, large.components, count).cut_tree(count)
    labels = components - large_count + large_labels.max() + 1
    labels[is_large] = large_labels
    return np.where(labels < n_clusters, labels, -1)


def find_levels(problem: ClusteringProblem) -> tuple[list[ClusterLevel], dict[int, float]]:
    """Return the levels, best first, and the score of each cluster count that was evaluated.

    The small components are clustered on their own, and have the same clusters in every level.
    """
    sizes = np.bincount(problem.components)
    is_large = (sizes * MAX_SIZE_RATIO >= sizes[0])[problem.components]
    large = problem.restrict(is_large)
    candidates = sorted(score_cluster_counts(large), key=lambda level: level.score)
    levels = select_local_optima(candidates)
    if large.X is None:
        levels = [build_level(connect_clusters(large, e.labels), e.score) for e in levels]
    else:
        levels = add_merged_levels(large.X, levels)
    labels, small_count = np.zeros(len(is_large), int), 0
    if not is_large.all():
        small_level = find_levels(problem.restrict(~is_large))[0][0]
        labels[~is_large], small_count = small_level.labels, small_level.n_clusters
    scores = {level.n_clusters + small_count: level.score for level in candidates + levels[::-1]}
    for index, level in enumerate(levels):
        labels[is_large] = small_count + level.labels
        levels[index] = build_level(labels, level.score)
    return levels, dict(sorted(scores.items()))
