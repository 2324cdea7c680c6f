"""k-means on the unit sphere. All restarts run together, along each array's first axis.

With as many restarts, scikit-learn's KMeans took 2 times as long on 20,000 rows, and 7 times on 60.
"""

import numpy as np

from markovfilter.base.points import normalize_rows

MAX_SAMPLE_SIZE = 20_000  # more rows would hardly move the centroids
RESTART_COUNT = 4
SEEDING_CANDIDATE_COUNT = 8  # per centroid; k-means++ uses 2 + log K
MAX_ITERATIONS = 20  # later ones move only rows on a boundary
MAX_DOUBLE_PRECISION_ROWS = 1000


def cluster_directions(
    Y: np.ndarray, n_clusters: int, training_rows: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Label each row of Y by its direction, with centroids that are fitted to `training_rows`.

    >>> Y = np.array([[1, 0.1], [0, 1], [9, 0]])
    >>> a, b, c = cluster_directions(Y, 2, np.arange(3), np.random.default_rng(0)).tolist()
    >>> a == c != b
    True
    """
    # Sorting makes the random draws independent of the order of the rows.
    rows = training_rows[np.argsort((Y @ np.ones(Y.shape[1]))[training_rows])]
    if len(rows) > MAX_SAMPLE_SIZE:
        rows = rng.choice(rows, MAX_SAMPLE_SIZE, replace=False)
    # Single precision is faster, but lets the processor's rounding break near-ties.
    dtype = np.float32 if len(rows) > MAX_DOUBLE_PRECISION_ROWS else np.float64
    sample = np.asarray(normalize_rows(Y[rows]), dtype)
    centroids = _run_lloyd(sample, _seed_centroids(sample, n_clusters, rng))
    similarities = Y @ centroids.T
    similarities -= np.sqrt(np.einsum("ij,ij->i", Y, Y))[:, None] * (centroids**2).sum(axis=1) / 2
    return np.asarray(similarities.argmax(axis=1))


def _seed_centroids(Y: np.ndarray, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """Run greedy k-means++: draw candidates by squared distance, and keep the best of them."""
    costs = np.full((RESTART_COUNT, len(Y)), 2, Y.dtype)  # half the squared distance to a centroid
    centroids = np.empty((RESTART_COUNT, n_clusters, Y.shape[1]), Y.dtype)
    restarts, columns = np.arange(RESTART_COUNT), np.ascontiguousarray(Y.T)
    for cluster in range(n_clusters):
        draws = [
            np.searchsorted(totals, totals[-1] * rng.random(SEEDING_CANDIDATE_COUNT, np.float32))
            for totals in costs.clip(0).cumsum(axis=1)
        ]
        candidates = Y[draws]
        candidate_costs = np.minimum(1 - candidates @ columns, costs[:, None])
        best = candidate_costs.sum(axis=2).argmin(axis=1)
        centroids[:, cluster], costs = candidates[restarts, best], candidate_costs[restarts, best]
    return centroids


def _run_lloyd(Y: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Run Lloyd's algorithm from each restart, and return the centroids of the lowest inertia."""
    columns = np.ascontiguousarray(Y.T)
    for _ in range(MAX_ITERATIONS):
        similarities = centroids @ columns
        similarities -= (centroids**2).sum(axis=2, keepdims=True) / 2
        highest = similarities.max(axis=1, keepdims=True)
        membership = np.equal(similarities, highest, out=similarities)
        sizes = membership.sum(axis=2, keepdims=True)
        previous = centroids
        centroids = np.where(sizes > 0, membership @ Y / sizes.clip(1), centroids)
        if np.abs(centroids - previous).max() < 1e-3:
            break
    return np.asarray(centroids[highest.sum(axis=(1, 2)).argmax()])
