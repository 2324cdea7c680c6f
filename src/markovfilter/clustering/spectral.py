"""Labels from the eigenvectors of a graph, or of its coarsening to supernodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from markovfilter.base.limits import check_dense_size
from markovfilter.base.weights import contract_graph
from markovfilter.clustering.kmeans import cluster_directions
from markovfilter.eigen import Eigenpairs

EXTRA_EIGENVECTORS = 4  # beyond the K − 1 that K well-separated clusters need


def count_eigenvectors(n_clusters: int, n_vertices: int) -> int:
    """Return how many eigenvectors `cluster_eigenvectors` can use."""
    required_count = max(1, n_clusters - 1)
    return max(required_count, min(required_count + EXTRA_EIGENVECTORS, n_vertices // 4))


def cluster_eigenvectors(
    eigenpairs: Eigenpairs, n_clusters: int, training_rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Run k-means on the directions of the rows of the non-constant Laplacian eigenvectors.

    If the K-th eigenvalue is at least twice the one before, the rows are (1, f₁, …) up to that gap,
    as in Ng, Jordan and Weiss (2001). Otherwise they are the diffusion map at the relaxation
    time of the K-th eigenvector, which damps the extra eigenvectors gradually.
    """
    last = n_clusters - 1
    values, vectors = (array[..., : last + EXTRA_EIGENVECTORS] for array in eigenpairs)
    if len(values) > last and 0 < values[last] < 2 * values[last - 1]:
        Y = vectors * np.exp(-values / values[last])
    else:
        Y = np.column_stack([np.ones(len(vectors)), vectors[:, :last]])
    return cluster_directions(Y, n_clusters, training_rows, rng)


@dataclass(frozen=True)
class Coarsening:
    """A graph whose vertices are merged into supernodes.

    Supernodes absorb the small sets on which a real network's eigenvectors localize, and are so few
    that hundreds of eigenvectors are cheap.
    """

    M: sparse.csr_array
    supernodes: np.ndarray

    @cached_property
    def size(self) -> int:
        """The number of supernodes."""
        return int(self.supernodes.max()) + 1

    def assign_labels(self, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
        """Return `n_clusters` clusters that consist of whole supernodes."""
        if self.size <= n_clusters:
            return self.supernodes
        sizes = np.bincount(self.supernodes)
        repeats = np.ceil(2 * sizes / sizes.mean()).astype(int)  # weighs supernodes by their size
        training_rows = np.repeat(np.arange(self.size), repeats)
        labels = cluster_eigenvectors(self._eigenpairs, n_clusters, training_rows, rng)
        return np.asarray(labels[self.supernodes])

    def merge_smallest(self, n_clusters: int) -> np.ndarray:
        """Return the `n_clusters` largest supernodes, each other joined to one of them."""
        B = contract_graph(self.M, self.supernodes)
        largest = np.argsort(-B.sum(axis=1), kind="stable")[:n_clusters]
        labels = B[:, largest].argmax(axis=1)
        labels[largest] = np.arange(len(largest))
        return np.asarray(labels[self.supernodes])

    @cached_property
    def _eigenpairs(self) -> Eigenpairs:
        check_dense_size(self.size, "The coarse eigendecomposition", "Use a smaller n_clusters.")
        B = contract_graph(self.M, self.supernodes).toarray()
        B /= B.sum()
        scale = np.sqrt(B.sum(axis=1))
        # The rank-one shift moves the constant eigenvector to the bottom of the spectrum.
        S = B / scale / scale[:, None] - 2 * np.outer(scale, scale)
        values, vectors = linalg.eigh(S, driver="evd", overwrite_a=True, check_finite=False)
        return (1 - values[:0:-1]).clip(0), vectors[:, :0:-1] / scale[:, None]
