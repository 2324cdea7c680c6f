"""Out-of-sample extension: coordinates for samples that the eigendecomposition did not include."""

import numpy as np

from markovfilter.base.types import Points
from markovfilter.base.weights import compute_degrees, divide_rows
from markovfilter.embedding.coordinates import Embedding
from markovfilter.filtering.rules import Rule, filter_rows
from markovfilter.neighbors.metrics import Metric, build_distance_function
from markovfilter.neighbors.search import NeighborSearch


def find_nearest_samples(X: Points, is_query: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Return the index in X of the nearest candidate to each query."""
    search = NeighborSearch(X[is_candidate])
    neighbors, _ = search.query(X[is_query], 1)
    return np.asarray(np.flatnonzero(is_candidate)[search.order[neighbors[:, 0]]])


def find_nearest_active(Y: Points, X: Points, embedding: Embedding, metric: Metric) -> np.ndarray:
    """Return the nearest active sample of X to each row of Y, from all of their distances."""
    D = build_distance_function(X, metric)(Y)
    D[:, embedding.is_interpolated] = np.inf
    return np.asarray(D.argmin(axis=1))


def extend_by_filtered_step(
    R: np.ndarray, P: np.ndarray, nearest: np.ndarray, embedding: Embedding, k: int, rule: Rule
) -> np.ndarray:
    """Return the Nyström extension f(x) = Σ Q(x, y) f(y) / λ, where Q filters the rows R of P.

    A sample whose row of Q is zero gets the coordinates of the active sample `nearest`.
    """
    Q = filter_rows(R, P, k, rule) * ~embedding.is_interpolated
    row_sums = compute_degrees(Q)
    divisors = np.where(np.abs(embedding.eigenvalues) > 1e-12, embedding.eigenvalues, 1)
    extended = divide_rows(Q, row_sums) @ embedding.coordinates / divisors
    return np.asarray(np.where(row_sums[:, None] > 0, extended, embedding.coordinates[nearest]))
