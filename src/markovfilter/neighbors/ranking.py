"""Exact nearest neighbours for Manhattan and precomputed distances, by partial sorting."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from markovfilter.base.types import Points
from markovfilter.base.weights import get_row_indices, to_dense
from markovfilter.neighbors.metrics import build_distance_function
from markovfilter.neighbors.neighbor_lists import NeighborLists, search_in_blocks

MAX_TREE_FEATURES = 6  # with more, a KD-tree visits most points under the Manhattan distance


class ManhattanSearch:
    """An exact Manhattan nearest-neighbour index, with the interface of `NeighborSearch`."""

    recall = 1.0

    def __init__(self, X: Points) -> None:
        from scipy.spatial import KDTree

        self.X, self.order = X, np.arange(X.shape[0])
        self._tree = (
            KDTree(X, 32) if isinstance(X, np.ndarray) and X.shape[1] <= MAX_TREE_FEATURES else None
        )

    def query(self, Y: Points, n_neighbors: int) -> NeighborLists:
        """Find the `n_neighbors` indexed points nearest to each row of Y."""
        if (tree := self._tree) is None:
            compute_distances = build_distance_function(self.X, "manhattan")
            shape = Y.shape[0], len(self.order)
            return _select_smallest(lambda rows: compute_distances(Y[rows]), shape, n_neighbors)

        def search_block(rows: slice) -> NeighborLists:
            distances, neighbors = tree.query(to_dense(Y[rows]), range(1, n_neighbors + 1), p=1)
            return np.asarray(neighbors), np.square(distances)

        return search_in_blocks(search_block, Y.shape[0], 1000)

    def query_indexed_points(self, n_neighbors: int) -> NeighborLists:
        """Find the `n_neighbors` nearest neighbours of each indexed point, excluding itself."""
        return _drop_self_matches(*self.query(self.X, n_neighbors + 1))


def find_precomputed_neighbors(
    D: Points, n_neighbors: int, vertices: np.ndarray, *, exclude_self: bool = False
) -> NeighborLists:
    """Find each row's nearest neighbours among the columns `vertices` of a distance matrix.

    With `exclude_self`, D is square: only the rows `vertices` are queried, each without itself.
    A sparse D ignores `vertices`, and its stored entries are the only candidates.
    """
    if not isinstance(D, np.ndarray):
        return _select_smallest_stored(D, n_neighbors, exclude_diagonal=exclude_self)

    def get_block(rows: slice) -> np.ndarray:
        return D[vertices[rows] if exclude_self else rows].take(vertices, axis=1)

    shape = len(vertices if exclude_self else D), len(vertices)
    neighbors, distances = _select_smallest(get_block, shape, n_neighbors + exclude_self)
    lists = neighbors, np.square(distances, dtype=float)
    return _drop_self_matches(*lists) if exclude_self else lists


def _select_smallest_stored(
    D: sparse.csr_array, n_neighbors: int, *, exclude_diagonal: bool
) -> NeighborLists:
    rows = get_row_indices(D)
    entries = np.flatnonzero(rows != D.indices) if exclude_diagonal else np.arange(D.nnz)
    rows, values = rows[entries], D.data[entries]
    if ((np.diff(values) < 0) & (np.diff(rows) == 0)).any():  # scikit-learn's rows are sorted
        entries = entries[np.lexsort((values, rows))]
    row_sizes = np.bincount(rows, minlength=D.shape[0])[:, None]
    if not row_sizes.any():
        raise ValueError(
            f"With metric='precomputed', the sparse X of shape {D.shape} stores no distance "
            "between two samples."
        )
    ranks = np.arange(min(n_neighbors, int(row_sizes.max())))
    selected = entries[row_sizes.cumsum(axis=0) - row_sizes + np.minimum(ranks, row_sizes - 1)]
    neighbors = np.where(ranks < row_sizes, D.indices[selected], -1)
    return neighbors, np.square(D.data[selected], dtype=float)


def _select_smallest(
    get_block: Callable[[slice], np.ndarray], shape: tuple[int, int], k: int
) -> NeighborLists:
    """Return the columns and values of the k smallest entries in each row of a blocked matrix."""

    def search_block(rows: slice) -> NeighborLists:
        D = get_block(rows)
        columns = D.argpartition(k - 1, axis=1)[:, :k]
        D = np.take_along_axis(D, columns, 1)
        order = np.lexsort((columns, D))
        return np.take_along_axis(columns, order, 1), np.take_along_axis(D, order, 1)

    return search_in_blocks(search_block, shape[0], 32 + 2**18 // shape[1])


def _drop_self_matches(neighbors: np.ndarray, D: np.ndarray) -> NeighborLists:
    """Drop each point from its own list, or the last entry if its duplicates fill the list."""
    n_samples = len(neighbors)
    keep = neighbors != np.arange(n_samples)[:, None]
    keep[keep.all(axis=1), -1] = False
    return neighbors[keep].reshape(n_samples, -1), D[keep].reshape(n_samples, -1)
