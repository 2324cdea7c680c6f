"""Precomputed distance matrices: validation, and detection of distances passed as weights."""

import numpy as np
from scipy import sparse

from markovfilter.base.limits import MAX_MAGNITUDE
from markovfilter.base.types import MatrixLike, Points, Weights
from markovfilter.base.weights import extract_subgraph, get_values, replace_values, to_dense
from markovfilter.interop.names import convert_input

RELATIVE_TOLERANCE = 1e-6  # the rounding error of 1 − cosine in single precision
DETECTION_SAMPLE_SIZE = 60  # vertices; their 34,220 triangles suffice, and take a millisecond


def validate_distances(X: MatrixLike) -> Points:
    """Validate a distance matrix. A sparse one keeps its explicit zeros, which mark duplicates."""
    matrix, _ = convert_input(X)
    D: Points = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
    if D.ndim != 2 or 0 in D.shape or D.dtype.kind == "c":
        raise ValueError(
            "With metric='precomputed', X must be a non-empty matrix of real numbers; got the "
            f"shape {D.shape} and dtype {D.dtype}."
        )
    if D.dtype not in (np.float32, np.float64):
        D = replace_values(D, get_values(D).astype(float))
    minimum, maximum = get_values(D).min(initial=0), get_values(D).max(initial=0)
    if not -RELATIVE_TOLERANCE * maximum <= minimum <= maximum < MAX_MAGNITUDE:
        entries = sparse.coo_array(D)
        index = np.argmin((entries.data >= 0) & (entries.data < MAX_MAGNITUDE))
        value = f"{entries.data[index]:g}".replace("nan", "NaN")
        raise ValueError(
            f"X[{entries.row[index]}, {entries.col[index]}] is {value}: with metric='precomputed', "
            "distances must be finite and non-negative."
        )
    return D if minimum == 0 else replace_values(D, get_values(D).clip(0))


def check_pairwise_distances(D: Points) -> None:
    """Raise ValueError unless D is square with a zero diagonal."""
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"With metric='precomputed', X must be square; got the shape {D.shape}.")
    if _has_nonzero_diagonal(D):
        i = D.diagonal().argmax()
        raise ValueError(
            f"X[{i}, {i}] is {D[i, i]:g}, but a distance matrix has a zero diagonal. If X holds "
            "similarities, pass affinity='precomputed' instead of metric='precomputed'."
        )


def _has_nonzero_diagonal(D: Points) -> bool:
    # Distances that were computed from matrix products have only half of the significant digits.
    largest = D.diagonal().max()
    return bool(largest > 0 and largest > np.sqrt(RELATIVE_TOLERANCE) * get_values(D).max())


def require_dense_distances(D: Points) -> np.ndarray:
    """Return D, or raise ValueError if it is sparse."""
    if not isinstance(D, np.ndarray):
        raise ValueError(
            "A Gaussian kernel with metric='precomputed' needs all the distances; got a sparse X "
            f"of shape {D.shape} with {D.nnz:,} stored entries."
        )
    return D


def is_distance_matrix(W: Weights) -> bool:
    """Test whether a matrix that was passed as weights holds distances.

    It must be nearly full, have a zero diagonal and satisfy the triangle inequality. Nearly uniform
    weights do so too, so the sign of trace(R³) decides, where R is the double-centred matrix. Two
    points far from a third tend to be near each other, which makes it negative for distances.
    Similarity tends to be transitive, which makes it positive for weights.
    """
    n_vertices = W.shape[0]
    if n_vertices < 4 or W.size < 0.9 * n_vertices * (n_vertices - 1) or _has_nonzero_diagonal(W):
        return False
    sample = np.random.default_rng(0).permutation(n_vertices)[:DETECTION_SAMPLE_SIZE]
    D = to_dense(extract_subgraph(W, sample)).astype(float)
    D += D.T
    np.fill_diagonal(D, 0)
    off_diagonal = ~np.eye(len(D), dtype=bool)
    if np.mean(D[off_diagonal] > 0) < 0.9 or len(np.unique(D[off_diagonal])) < 3:
        return False
    D = D / D.max()
    root = np.sqrt(D)  # squared and cosine distances satisfy the inequality only as square roots
    if np.mean(root[:, None] > root[:, :, None] + root + RELATIVE_TOLERANCE) > 1e-3:
        return False
    means = (D * off_diagonal).sum(axis=1) / (len(D) - 2)
    R = off_diagonal * (D - means - means[:, None] + means.sum() / (len(D) - 1))
    statistic, variances = np.trace(R @ R @ R), R**2
    null_deviation = np.sqrt(6 * np.trace(variances @ variances @ variances))
    # A z-score of 5 under random signs. The tolerance covers an R that is only rounding error.
    return bool(statistic < -5 * null_deviation - RELATIVE_TOLERANCE)
