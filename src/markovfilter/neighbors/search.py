"""Euclidean nearest-neighbour search: a KD-tree, an inverted index, or brute force."""

import logging
from typing import TYPE_CHECKING

import numpy as np

from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES
from markovfilter.base.points import SquaredDistances
from markovfilter.base.types import Points
from markovfilter.base.weights import to_dense
from markovfilter.neighbors.neighbor_lists import NeighborLists, compute_recall, search_in_blocks

if TYPE_CHECKING:
    from scipy.spatial import KDTree

    from markovfilter.neighbors.inverted_index import InvertedIndex

TREE_BLOCK_SIZE = 4096  # queries: enough to amortize a thread, few enough to respond to Ctrl-C
MAX_TREE_FEATURES = 5  # with more, a KD-tree visits so many leaves that the index is faster
MAX_EXACT_SAMPLES = 4000  # up to this size, brute force takes no longer than training the index
TARGET_RECALL = 0.993  # three standard errors above the documented minimum of 0.98
RECALL_SAMPLE_SIZE = 300  # exact queries, which estimate the recall to about 0.002

logger = logging.getLogger("markovfilter")


class NeighborSearch:
    """A Euclidean nearest-neighbour index over the rows of X, which should be in random order.

    Attributes
    ----------
    order : ndarray of shape (n_samples,)
        Indexed point i is `X[order[i]]`. The permutation puts neighbours close in memory, which
        speeds up all later stages.
    X : ndarray or csr_array of shape (n_samples, n_features)
        The indexed points.
    recall : float
        The fraction of true neighbours that `query_indexed_points` found, measured on a sample.
    """

    def __init__(self, X: Points) -> None:
        n_samples, n_features = X.shape
        self.X, self.recall = X, 1.0
        self.order: np.ndarray = np.arange(n_samples)
        self._tree: KDTree | None = None
        self._index: InvertedIndex | None = None
        if isinstance(X, np.ndarray) and n_features <= MAX_TREE_FEATURES:
            from scipy.spatial import KDTree

            self.order = KDTree(X, leafsize=128, balanced_tree=False, compact_nodes=False).indices
            self._tree = KDTree(X[self.order].astype(float, copy=False), 32, balanced_tree=False)
            self.X = self._tree.data
        elif isinstance(X, np.ndarray) and n_samples > MAX_UNCOMPILED_VERTICES:
            from markovfilter.neighbors.inverted_index import InvertedIndex

            n_lists = 1 if n_samples <= MAX_EXACT_SAMPLES else int(np.sqrt(n_samples))
            self._index = InvertedIndex(X, n_lists)
            self.order, self.X = self._index.order, self._index.X

    def query(self, Y: Points, n_neighbors: int) -> NeighborLists:
        """Find the `n_neighbors` indexed points nearest to each row of Y."""
        if self._tree is not None:
            return _query_tree(self._tree, to_dense(Y), n_neighbors)
        if self._index is not None:
            return self._index.query(to_dense(Y), n_neighbors)
        return find_exact_neighbors(Y, self.X, n_neighbors)

    def query_indexed_points(self, n_neighbors: int) -> NeighborLists:
        """Find the `n_neighbors` nearest neighbours of each indexed point, excluding itself."""
        n_samples = len(self.order)
        logger.info("Finding %d neighbours for each of %s points", n_neighbors, f"{n_samples:,}")
        if self._index is None:
            return _drop_first_neighbor(*self.query(self.X, n_neighbors + 1))
        if self._index.is_exact:
            return _drop_first_neighbor(*self._index.query_indexed_points(n_neighbors + 1))
        # A strided sample: the first rows trained the centroids, and would bias the recall.
        sample = np.flatnonzero(self.order % (n_samples // RECALL_SAMPLE_SIZE) == 0)
        exact = self._index.calibrate_radius(sample, n_neighbors + 1, TARGET_RECALL)
        neighbors, D = self._index.query_indexed_points(n_neighbors + 1)
        self.recall = compute_recall((neighbors[sample], D[sample]), exact)
        return _drop_first_neighbor(neighbors, D)


def find_exact_neighbors(Y: Points, X: Points, n_neighbors: int) -> NeighborLists:
    """Find the rows of X nearest to each row of Y by brute force.

    Ties go to the lowest index, so the result does not depend on NumPy's CPU-specific sort.
    """
    compute_distances, indices = SquaredDistances(X), np.arange(X.shape[0])
    index_mask = 2 ** len(indices).bit_length() - 1

    def search_block(rows: slice) -> NeighborLists:
        D = compute_distances(Y[rows])
        keys = D.view(np.int64) & ~index_mask  # non-negative floats sort like their bit patterns
        keys |= indices
        keys.partition(n_neighbors - 1, axis=1)
        neighbors = np.sort(keys[:, :n_neighbors], axis=1) & index_mask
        return neighbors, np.take_along_axis(D, neighbors, 1)

    block_size = 32 + 2**15 // X.shape[0]  # for a small X, a block's distances fit in the cache
    return search_in_blocks(search_block, Y.shape[0], block_size)


def _query_tree(tree: KDTree, Y: np.ndarray, n_neighbors: int) -> NeighborLists:
    def search_block(rows: slice) -> NeighborLists:
        distances, neighbors = tree.query(Y[rows], range(1, n_neighbors + 1))
        return np.asarray(neighbors, np.int32), np.square(distances)

    return search_in_blocks(search_block, len(Y), TREE_BLOCK_SIZE)


def _drop_first_neighbor(neighbors: np.ndarray, D: np.ndarray) -> NeighborLists:
    """Drop column 0, the point itself. If it holds a duplicate, that replaces the point's entry."""
    displaced = np.flatnonzero(neighbors[:, 0] != np.arange(len(neighbors)))
    lists = neighbors[displaced]
    neighbors[displaced] = np.where(lists == displaced[:, None], lists[:, :1], lists)
    return neighbors[:, 1:], D[:, 1:]
