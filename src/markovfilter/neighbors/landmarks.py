"""Landmark multidimensional scaling: approximate coordinates from a distance matrix."""

import numpy as np

from markovfilter.base.types import Points

DENSE_LANDMARK_COUNT = 128  # spans more dimensions than a neighbour graph can resolve
SPARSE_LANDMARK_COUNT = 12  # each costs one run of Dijkstra's algorithm
MIN_RELATIVE_VARIANCE = 1e-3  # an axis with less, relative to the first, only amplifies errors


def compute_landmark_embedding(D: Points, rows: np.ndarray) -> np.ndarray:
    """Return coordinates for the samples `rows` of D. A sparse D is completed by shortest paths."""
    order = np.random.default_rng(0).permutation(len(rows))
    if isinstance(D, np.ndarray):
        landmarks = order[:DENSE_LANDMARK_COUNT]
        return _apply_landmark_mds(D[np.ix_(rows, rows[landmarks])].astype(float), landmarks)
    from scipy.sparse.csgraph import dijkstra

    landmarks = order[:SPARSE_LANDMARK_COUNT]
    distances: np.ndarray = dijkstra(D, directed=False, indices=rows[landmarks]).T[rows]
    is_unreachable = np.isinf(distances)
    if not is_unreachable.any():
        return _apply_landmark_mds(distances, landmarks)
    # Imputed distances have no Euclidean geometry, so the distances serve as the coordinates.
    distances[is_unreachable] = 2 * distances[~is_unreachable].max()
    return distances


def _apply_landmark_mds(distances: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Apply classical MDS to the landmarks, and project all samples onto its axes.

    `distances` has the shape (n_samples, n_landmarks). If they are Euclidean, the result is the
    original points up to a rigid motion.
    """
    gram = -(distances**2) / 2
    gram -= gram[landmarks].mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(gram[landmarks])
    # Errors in the distances add negative eigenvalues, and positive ones of similar magnitude.
    is_significant = variances > max(MIN_RELATIVE_VARIANCE * variances[-1], -2 * variances[0], 0)
    if not is_significant.any():
        return distances
    coordinates: np.ndarray = gram @ (axes[:, is_significant] / np.sqrt(variances[is_significant]))
    return coordinates
