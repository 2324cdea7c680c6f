"""Approximate nearest neighbours in high dimensions, by an inverted file over k-means cells."""

from threading import Event

import numpy as np

from markovfilter.base.threads import map_row_blocks, use_thread_pool
from markovfilter.base.weights import build_membership_matrix
from markovfilter.neighbors.neighbor_lists import NeighborLists, compute_recall
from markovfilter.neighbors.top_k import TopKNeighbors, compute_local_coordinates

RADIUS_FACTORS = (0.25, 0.35, 0.42, 0.5, 0.6, 0.75, 1.0)  # calibration grid; 0.4 is typical
TRAINING_SAMPLES_PER_LIST = 30  # more do not improve the k-means cells
KMEANS_ITERATION_COUNT = 4  # later iterations hardly move the centroids
MAX_BOUNDARY_DISTANCES = 2**22  # per block of queries: 16 MB


class InvertedIndex:
    """An inverted file with a list for each k-means cell of X. The rows should be in random order.

    A query scans the list of its own cell, and then that of each cell whose boundary is closer than
    `radius_factor` times the distance to its current farthest neighbour. The boundary is the
    bisecting hyperplane of the two centroids, so a factor of 1 gives an exact search. In high
    dimensions a much smaller factor loses little recall.

    Attributes
    ----------
    order : ndarray of shape (n_samples,)
        The permutation that sorts the rows by cell.
    X : ndarray of shape (n_samples, n_features)
        The rows in that order. Neighbour indices refer to it.
    is_exact : bool
        Whether there is a single list, which every query scans.
    """

    def __init__(self, X: np.ndarray, n_lists: int) -> None:
        sample = X[: TRAINING_SAMPLES_PER_LIST * n_lists].astype(float)
        self.is_exact = n_lists == 1
        self.scale = float(np.median(np.abs(sample - sample[0]).max(axis=1))) or 1.0
        self.centroids = sample[:n_lists]
        for _ in range(0 if self.is_exact else KMEANS_ITERATION_COUNT):
            membership = build_membership_matrix(self._assign_cells(sample), n_lists)
            sizes = membership.sum(axis=1)[:, None]
            means = membership @ sample / sizes.clip(1)
            self.centroids = np.where(sizes > 0, means, self.centroids)
        cells = self._assign_cells(X)
        self.order = np.argsort(cells, kind="stable")
        self.cells, self.X = cells[self.order], X.take(self.order, axis=0)
        self.list_offsets = np.searchsorted(self.cells, np.arange(n_lists + 1))
        self.radius_factor = 1.0

    def calibrate_radius(
        self, sample: np.ndarray, n_neighbors: int, target_recall: float
    ) -> NeighborLists:
        """Set `radius_factor` to reach `target_recall` on X[sample]. Return the exact lists."""
        queries = np.repeat(sample, len(RADIUS_FACTORS))
        factors = np.tile(RADIUS_FACTORS, len(sample))
        neighbors, D = self._search_lists(
            self.X[queries], self.cells[queries], n_neighbors, factors
        )
        *approximations, exact = (
            (neighbors[factors == factor], D[factors == factor]) for factor in RADIUS_FACTORS
        )
        recalls = np.array([compute_recall(result, exact) for result in approximations] + [1])
        first_sufficient = int(np.argmax(recalls >= target_recall))
        bracket = slice(max(0, first_sufficient - 1), first_sufficient + 1)
        self.radius_factor = float(
            np.interp(target_recall, recalls[bracket], RADIUS_FACTORS[bracket])
        )
        return exact

    def query_indexed_points(self, n_neighbors: int) -> NeighborLists:
        """Find the nearest neighbours of each indexed point, including itself."""
        return self._search_lists(self.X, self.cells, n_neighbors, self.radius_factor)

    def query(self, Y: np.ndarray, n_neighbors: int) -> NeighborLists:
        """Find the `n_neighbors` indexed points nearest to each row of Y."""
        cells = self._assign_cells(Y)
        order = np.argsort(cells, kind="stable")
        neighbors, D = self._search_lists(Y[order], cells[order], n_neighbors, self.radius_factor)
        inverse_order = np.argsort(order)
        return neighbors[inverse_order], D[inverse_order]

    def _search_lists(
        self, Y: np.ndarray, cells: np.ndarray, n_neighbors: int, radius_factor: float | np.ndarray
    ) -> NeighborLists:
        """Search for the rows of Y, which are sorted by their cell indices, `cells`."""
        top_k = TopKNeighbors(Y, n_neighbors, self.scale)
        factors = np.full(len(Y), radius_factor, np.float32)
        cancelled = Event()

        def scan_list(cell: int, queries: np.ndarray) -> None:
            start, stop = self.list_offsets[cell : cell + 2]
            if not cancelled.is_set():
                top_k.add_candidates(queries, self.X[start:stop], start, self.centroids[cell])

        def search_block(rows: slice) -> None:
            for cell, run in _find_runs(cells[rows]):  # a query's own cell gives a tight radius
                scan_list(cell, rows.start + np.arange(run.start, run.stop))
            distances = self._compute_boundary_distances(Y[rows], cells[rows], factors[rows])
            radii = top_k.radii[rows]  # a view, which shrinks with each scan
            for cell in range(len(distances)):
                scan_list(cell, rows.start + np.flatnonzero(distances[cell] < radii))

        # Each block converts each list to local coordinates again, so large blocks are faster.
        max_block_size = MAX_BOUNDARY_DISTANCES // len(self.list_offsets)
        block_size = 1 + min(max(1000, len(Y) // 8), max_block_size)
        with use_thread_pool():
            try:
                map_row_blocks(search_block, len(Y), block_size)
            finally:  # after Ctrl-C, the other threads skip the rest of their blocks
                cancelled.set()
        return top_k.neighbors, top_k.get_squared_distances()

    def _compute_boundary_distances(
        self, Y: np.ndarray, cells: np.ndarray, factors: np.ndarray
    ) -> np.ndarray:
        """Return the distance from each query to each cell's boundary, over its radius factor.

        The shape is (n_lists, n_queries).
        """
        all_cells = np.arange(len(self.centroids))
        distances = np.empty((len(all_cells), len(Y)), np.float32)
        for cell, run in _find_runs(cells):
            # With the query's centroid as the origin, the boundary to centroid c is at the
            # distance |c| / 2 − y · c / |c| from y.
            origin = self.centroids[cell]
            planes = compute_local_coordinates(self.centroids, all_cells, origin, self.scale)
            norms = np.sqrt(planes[:, -1:]).clip(1e-30)
            planes[:, -1] /= -2
            planes /= -norms
            rows = np.arange(run.start, run.stop)
            queries = compute_local_coordinates(Y, rows, origin, self.scale)
            queries[:, -1] = 1
            queries /= factors[run, None]
            np.matmul(planes, queries.T, out=distances[:, run])
            distances[cell, run] = np.inf  # already scanned
        return distances

    def _assign_cells(self, Y: np.ndarray) -> np.ndarray:
        """Return the index of the centroid nearest to each row of Y."""
        top_k, origin = TopKNeighbors(Y, 1, self.scale), np.median(self.centroids, axis=0)

        def assign_block(rows: slice) -> None:
            top_k.add_candidates(np.arange(rows.start, rows.stop), self.centroids, 0, origin)

        map_row_blocks(assign_block, len(Y), 4096)
        return top_k.neighbors[:, 0].astype(np.uint16)  # NumPy uses radix sort on 16-bit integers


def _find_runs(sorted_cells: np.ndarray) -> list[tuple[int, slice]]:
    """Return each distinct value of a sorted array, with the slice that holds it."""
    cells, starts, sizes = np.unique(sorted_cells, return_index=True, return_counts=True)
    return [
        (int(cell), slice(start, start + size))
        for cell, start, size in zip(cells, starts, sizes, strict=True)
    ]
