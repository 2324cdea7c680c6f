"""Merge groups of samples that the graph does not connect, by the distances of their centroids."""

from typing import cast

import numpy as np

from markovfilter.base.points import SquaredDistances
from markovfilter.base.types import Points
from markovfilter.base.weights import build_membership_matrix, compute_transitions
from markovfilter.neighbors.search import find_exact_neighbors

MAX_LINKED_GROUPS = 2000  # further ones join the nearest of these


def compute_centroids(X: Points, groups: np.ndarray) -> Points:
    """Return the mean of each group's rows."""
    averages = compute_transitions(build_membership_matrix(groups, groups.max() + 1))
    return cast("Points", averages @ X)


class GroupLinkage:
    """The average linkage of at least two groups, which can be cut into `max_clusters` clusters."""

    def __init__(self, X: Points, groups: np.ndarray, max_clusters: int = 0) -> None:
        from scipy.cluster.hierarchy import linkage

        centroids = compute_centroids(X, groups)
        leaves = centroids[: max(MAX_LINKED_GROUPS, max_clusters + 1)]
        distances = np.sqrt(SquaredDistances(leaves)(leaves))
        self._tree = linkage(distances[np.triu_indices_from(distances, 1)], "average")
        self.heights = self._tree[::-1, 2].copy()  # heights[K - 1] merges K + 1 clusters into K
        self._tree[:, 2] = np.arange(len(self._tree))  # so that ties still give an exact count
        leaf_of_group = find_exact_neighbors(centroids, leaves, 1)[0][:, 0]
        leaf_of_group[: len(distances)] = np.arange(len(distances))  # concentric groups tie
        self._leaf_of_sample = leaf_of_group[groups]

    def cut_tree(self, n_clusters: int) -> np.ndarray:
        """Return each sample's cluster."""
        from scipy.cluster.hierarchy import cut_tree

        return np.asarray(cut_tree(self._tree, [n_clusters])[self._leaf_of_sample, 0])
