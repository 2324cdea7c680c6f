"""Cluster levels: the partitions of a graph that are local optima of the criterion."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from markovfilter.base.labels import compact_labels
from markovfilter.base.types import Points
from markovfilter.base.weights import (
    build_membership_matrix,
    contract_graph,
    find_components,
    get_row_indices,
    replace_values,
    to_canonical_csr,
)
from markovfilter.clustering.criteria import score_partitions
from markovfilter.clustering.linkage import GroupLinkage
from markovfilter.clustering.partition import compute_entropy, evaluate_partition
from markovfilter.clustering.problem import ClusteringProblem
from markovfilter.clustering.search import (
    MAX_EIGENVECTOR_CLUSTERS,
    find_partitions,
    scan_resolutions,
)
from markovfilter.neighbors.isolated_groups import MIN_CLUSTER_SIZE

MIN_LEVEL_RATIO = 1.25  # between the cluster counts of distinct levels


@dataclass(frozen=True)
class ClusterLevel[Labels = np.ndarray]:
    """One partition among those that `FilteredClustering` found.

    Attributes
    ----------
    n_clusters : int
        The number of clusters.
    labels : ndarray of shape (n_samples,), dict or Series
        The cluster of each sample, numbered from the largest, in the form of ``labels_``.
    score : float
        The value of the criterion. Higher is better, and a single cluster scores 0.

    Examples
    --------
    >>> ClusterLevel(2, np.array([0, 0, 1]), 0.4).n_clusters
    2
    """

    n_clusters: int
    labels: Labels
    score: float


def build_level(labels: np.ndarray, score: float) -> ClusterLevel:
    """Return the level with these labels, renumbered to leave no gap."""
    labels = compact_labels(labels)
    return ClusterLevel(int(labels.max()) + 1, labels, float(score))


def score_cluster_counts(
    problem: ClusteringProblem, extra_counts: Iterable[int] = ()
) -> list[ClusterLevel]:
    """Return the components, followed by the best partition for each of many larger counts.

    The counts are a geometric grid, those that Louvain finds, and `extra_counts`.
    """
    scan, component_count = scan_resolutions(problem), problem.components.max() + 1
    grid = component_count - 1 + np.geomspace(2, MAX_EIGENVECTOR_CLUSTERS, 24).round().astype(int)
    counts = {*grid[grid <= MAX_EIGENVECTOR_CLUSTERS], *(each.n_clusters for each in scan)}
    min_mean_size = 2 if problem.X is None else MIN_CLUSTER_SIZE
    counts = {count for count in counts if count * min_mean_size <= len(problem.components)}
    cluster_counts = sorted(count for count in {*counts, *extra_counts} if count > component_count)
    partitions = [evaluate_partition(problem.M, problem.components)]
    partitions += find_partitions(problem, cluster_counts, scan)
    scores = score_partitions(problem, partitions, scan)
    scores[0] = max(scores[0], 0)  # no null model joins components
    return [build_level(each.labels, score) for each, score in zip(partitions, scores, strict=True)]


def select_local_optima(candidates: list[ClusterLevel]) -> list[ClusterLevel]:
    """Return the candidates that beat all those with an adjacent or similar count, best first.

    Those that the null model explains are returned only if no partition scores above 0.
    """
    ranked = sorted(candidates, key=lambda level: (-level.score, level.n_clusters))
    if ranked[0].score > 0:
        ranked = [level for level in ranked if level.score > 0]
    counts = np.array([level.n_clusters for level in ranked])
    return [
        level
        for rank, level in enumerate(ranked)
        if not any(
            abs(count - level.n_clusters) <= 1
            or max(count, level.n_clusters) <= MIN_LEVEL_RATIO * min(count, level.n_clusters)
            for count in counts[:rank]
        )
    ]


def add_merged_levels(X: Points, levels: list[ClusterLevel]) -> list[ClusterLevel]:
    """Add the merges of the best level's clusters after which the linkage height more than doubles.

    Cuts cannot rank these, as the weights between well-separated clusters are all near 0.
    """
    best, counts = levels[0], {level.n_clusters for level in levels}
    if best.n_clusters < 3 or best.score <= 0:
        return levels
    linkage, merged = GroupLinkage(X, best.labels), []
    previous, following = linkage.heights[1:], linkage.heights[:-1]
    for index in np.flatnonzero(following > 2 * previous):
        labels = linkage.cut_tree(int(index) + 2)
        weight = best.score * compute_entropy(labels) / compute_entropy(best.labels)
        merged.append(build_level(labels, weight * (1 - 2 * previous[index] / following[index])))
    merged = [level for level in merged if level.n_clusters not in counts]
    return sorted(levels + merged, key=lambda level: -level.score)


def connect_clusters(problem: ClusteringProblem, labels: np.ndarray) -> np.ndarray:
    """Keep each cluster's largest connected subset, and merge the others into adjacent clusters."""
    M = problem.csr
    is_internal = labels[get_row_indices(M)] == labels[M.indices]
    internal = to_canonical_csr(replace_values(M, M.data * is_internal))
    subset_count, subsets = find_components(internal, symmetric=True)
    # A cluster that spans several components keeps a subset in each.
    owners = np.empty(subset_count, np.int64)
    owners[subsets] = labels * np.int64(len(labels)) + problem.components
    largest_first = np.argsort(-np.bincount(subsets), kind="stable")
    kept = largest_first[np.unique(owners[largest_first], return_index=True)[1]]
    subset_labels = np.full(subset_count, -1)
    subset_labels[kept] = np.arange(len(kept))
    B = contract_graph(M, subsets)
    while len(pending := np.flatnonzero(subset_labels < 0)):
        done = np.flatnonzero(subset_labels >= 0)
        links = B[pending][:, done] @ build_membership_matrix(subset_labels[done], len(kept)).T
        subset_labels[pending] = np.where(links.sum(axis=1) > 0, links.argmax(axis=1), -1)
    return np.asarray(subset_labels[subsets])
