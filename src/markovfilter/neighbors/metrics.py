"""The supported metrics: how each transforms the samples, and its pairwise distances."""

from collections.abc import Callable
from functools import partial
from typing import Literal, get_args

import numpy as np
from scipy import sparse

from markovfilter.base.limits import MAX_DENSE_VERTICES, MAX_MAGNITUDE, MAX_UNCOMPILED_VERTICES
from markovfilter.base.points import (
    SquaredDistances,
    compute_squared_norms,
    normalize_rows,
    validate_points,
)
from markovfilter.base.types import MatrixLike, Points
from markovfilter.base.validation import check_choice
from markovfilter.base.weights import to_dense
from markovfilter.neighbors.precomputed import require_dense_distances, validate_distances

type Metric = Literal["euclidean", "manhattan", "cosine", "correlation", "precomputed"]

METRICS: tuple[Metric, ...] = get_args(Metric.__value__)


def validate_samples(X: MatrixLike, metric: Metric) -> Points:
    """Validate X as a feature matrix or, with metric="precomputed", as a distance matrix."""
    check_choice("metric", metric, METRICS)
    return validate_distances(X) if metric == "precomputed" else validate_points(X)


def transform_for_metric(X: Points, metric: Metric) -> Points:
    """Return the rows that `build_distance_function` expects.

    For "cosine" and "correlation" they are unit vectors, whose Euclidean distance is the chord.
    """
    if 0 < (magnitude := max(X.max(), -X.min())) < 1 / MAX_MAGNITUDE:
        raise ValueError(
            f"The largest absolute value in X is {magnitude:g}, which is too small to square "
            "without underflow. Standardize X."
        )
    if metric == "correlation":
        X = _center_rows(X)
    elif metric != "cosine":
        return X
    # Zero rows get an axis of their own. At the origin they would be neighbours of every sample.
    unit_rows, is_zero = normalize_rows(X), (compute_squared_norms(X) == 0)[:, None]
    if isinstance(unit_rows, np.ndarray):
        return np.hstack([unit_rows, is_zero])
    return sparse.hstack([unit_rows, sparse.csr_array(is_zero)], format="csr")


def _center_rows(X: Points) -> np.ndarray:
    if not isinstance(X, np.ndarray) and X.shape[0] * X.shape[1] > MAX_DENSE_VERTICES**2:
        raise ValueError(
            f"metric='correlation' needs a dense copy of the sparse X, whose shape {X.shape} is "
            "too large. Use metric='cosine'."
        )
    centered = to_dense(X).astype(float)
    centered -= centered[:, :1].copy()  # a constant row must become exactly zero
    centered -= centered.mean(axis=1, keepdims=True)
    return centered


def build_distance_function(X: Points, metric: Metric) -> Callable[[Points], np.ndarray]:
    """Return a function that maps Y to the squared distances from its rows to the rows of X."""
    if metric == "precomputed":
        return _square_distances
    if metric == "manhattan":
        return partial(_compute_squared_manhattan, X)
    return SquaredDistances(X)


def _square_distances(D: Points) -> np.ndarray:
    return np.square(require_dense_distances(D), dtype=float)


def _compute_squared_manhattan(X: Points, Y: Points) -> np.ndarray:
    D: np.ndarray
    if not isinstance(X, np.ndarray):
        from sklearn.metrics.pairwise import manhattan_distances

        D = manhattan_distances(sparse.csr_array(Y), X)
    elif len(X) > MAX_UNCOMPILED_VERTICES:
        from markovfilter.neighbors.manhattan import compute_manhattan_distances

        D = compute_manhattan_distances(to_dense(Y).astype(float), X)
    else:
        from scipy.spatial.distance import cdist

        D = cdist(to_dense(Y), X, "cityblock")
    D **= 2
    return D
