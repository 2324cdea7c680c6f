"""The Leiden baseline, with the number of clusters free or given."""

import random
from collections.abc import Iterator

import igraph
import numpy as np
from scipy import sparse
from scipy.stats import entropy

from markovfilter.base.types import IntArray
from markovfilter.base.weights import build_membership_matrix

RESOLUTIONS = 2 ** np.arange(-4, 10.5, 0.5)


class Leiden:
    """igraph's Leiden algorithm with the modularity objective, on the symmetric weights W."""

    def __init__(self, W: sparse.csr_array) -> None:
        edges = sparse.triu(W).tocoo()
        self.W, self.weights = W, edges.data
        self.graph = igraph.Graph(W.shape[0], np.transpose(edges.coords))

    def find_communities(self, seed: int = 0, resolution: float = 1) -> IntArray:
        random.seed(seed)  # igraph uses Python's generator
        partition = self.graph.community_leiden("modularity", self.weights, resolution=resolution)
        return np.array(partition.membership)

    def find_k_communities(self, n_clusters: int) -> tuple[IntArray, IntArray]:
        """Scan the resolution, and return two partitions with exactly `n_clusters` communities.

        Matching the raw number of communities would often select one giant community and a few tiny
        ones. Instead, each partition with enough communities is a candidate, and its smallest ones
        are merged. The first result is from the candidate whose effective number of communities is
        closest to `n_clusters`. The second has the highest modularity after merging. Neither rule
        is better on all inputs.
        """
        candidates = list(self._scan_resolutions(n_clusters))
        merged = [merge_smallest_communities(self.W, labels, n_clusters) for labels in candidates]
        errors = [
            abs(np.log(compute_effective_count(labels) / n_clusters)) for labels in candidates
        ]
        by_modularity = max(merged, key=lambda labels: self.graph.modularity(labels, self.weights))
        return merged[np.argmin(errors)], by_modularity

    def _scan_resolutions(self, n_clusters: int) -> Iterator[IntArray]:
        for resolution in RESOLUTIONS:
            labels = self.find_communities(resolution=resolution)
            if labels.max() + 1 >= n_clusters:
                yield labels
            # The scan includes the default resolution, 1.
            if resolution >= 1 and compute_effective_count(labels) > 2 * n_clusters:
                return


def compute_effective_count(labels: IntArray) -> float:
    """Return exp(entropy) of the community sizes, to which tiny communities contribute little."""
    return float(np.exp(entropy(np.bincount(labels))))


def merge_smallest_communities(W: sparse.csr_array, labels: IntArray, n_clusters: int) -> IntArray:
    """Merge the smallest community into another one until `n_clusters` remain.

    The target has the highest ratio of observed to expected weight under the configuration model.
    """
    sizes = np.bincount(labels).astype(float)
    membership = build_membership_matrix(labels, len(sizes))
    B = (membership @ W @ membership.T).toarray()
    volumes, merged_labels = B.sum(axis=1), np.arange(len(sizes))
    for _ in range(len(sizes) - n_clusters):
        source = sizes.argmin()
        size, sizes[source] = sizes[source], np.inf
        target = np.where(np.isinf(sizes), -1, B[source] / volumes).argmax()
        B[target] += B[source]
        B[:, target] += B[:, source]
        sizes[target] += size
        volumes[target] += volumes[source]
        merged_labels[merged_labels == source] = target
    return np.unique(merged_labels, return_inverse=True)[1][labels]
