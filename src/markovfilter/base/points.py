"""Feature matrices of shape (n_samples, n_features), dense or sparse."""

import numpy as np
from scipy import sparse

from markovfilter.base.limits import MAX_MAGNITUDE
from markovfilter.base.threads import map_row_blocks
from markovfilter.base.types import FloatArray, MatrixLike, Points
from markovfilter.base.validation import reject_anndata
from markovfilter.base.weights import (
    MAX_SPARSE_DENSITY,
    divide_rows,
    get_values,
    is_sparse,
    replace_values,
    to_canonical_csr,
    to_dense,
)

MAX_DENSIFIED_ENTRIES = 10**7  # up to 80 MB, sparse input is densified for the faster searches


def validate_points(X: MatrixLike) -> Points:
    """Check X and return it in floating point. The result may share memory with X.

    Sparse input stays sparse only if it is large and of low density.
    """
    reject_anndata(X, "X")
    matrix = X if is_sparse(X) else np.asarray(X)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise ValueError(
            f"X must be a non-empty table of rows and columns, not of shape {matrix.shape}."
        )
    if matrix.dtype.kind == "c":
        raise ValueError(f"X must hold real numbers, not {matrix.dtype}.")
    entry_count = matrix.shape[0] * matrix.shape[1]
    points: Points
    if (
        is_sparse(matrix)
        and entry_count > MAX_DENSIFIED_ENTRIES
        and matrix.nnz < MAX_SPARSE_DENSITY * entry_count
    ):
        points = to_canonical_csr(matrix)
    else:
        dtype = np.float32 if matrix.dtype == np.float32 else np.float64
        points = np.ascontiguousarray(to_dense(matrix), dtype=dtype)
    check_magnitudes(points)
    return points


def check_magnitudes(X: Points) -> None:
    """Raise ValueError for the first entry that is NaN, infinite or too large to square."""
    values = get_values(X)
    if -MAX_MAGNITUDE < values.min(initial=0) <= values.max(initial=0) < MAX_MAGNITUDE:
        return
    entries = sparse.coo_array(X)
    invalid = np.argmin(np.abs(entries.data) < MAX_MAGNITUDE)
    value = entries.data[invalid]
    problem = "too large to square" if np.isfinite(value) else "NaN or infinite"
    advice = " To impute missing values, use markovfilter.TableEncoder." if np.isnan(value) else ""
    raise ValueError(
        f"X[{entries.row[invalid]}, {entries.col[invalid]}] is {problem}: {value}.{advice}"
    )


def standardize(X: MatrixLike, *, ddof: int = 1, reference: MatrixLike | None = None) -> FloatArray:
    """Scale each column to mean 0 and standard deviation 1.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The samples to transform.
    ddof : int, default=1
        The variance's divisor is the number of rows minus `ddof`. scikit-learn's
        `StandardScaler` uses 0.
    reference : array-like of shape (n_reference_samples, n_features), default=None
        The samples from which means and standard deviations are computed, by default X. Pass the
        training set here to transform new samples.

    Returns
    -------
    ndarray of shape (n_samples, n_features)
        ``(X - mean) / std``. A column that is constant in `reference` becomes 0.

    Raises
    ------
    ValueError
        If X or `reference` is empty, is not two-dimensional, or has a complex or non-finite entry.

    Examples
    --------
    >>> standardize([[1, 5], [2, 5], [3, 5]]).tolist()
    [[-1.0, 0.0], [0.0, 0.0], [1.0, 0.0]]
    """
    samples = _validate_dense(X)
    training = samples if reference is None else _validate_dense(reference)
    mean, std = compute_column_scales(training, ddof)
    return np.asarray((samples - mean) / std)


def compute_column_scales(X: np.ndarray, ddof: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and standard deviation, which is infinite for a constant column."""
    mean, extent = X.mean(axis=0), np.ptp(X, axis=0)
    # Dividing by the range first prevents the squares of a tiny column from underflowing.
    scaled = (X - mean) / np.where(extent > 0, extent, np.inf)
    std = np.sqrt(compute_squared_norms(scaled.T) / max(1, len(X) - ddof)) * extent
    return mean, np.where(extent > 0, std, np.inf)


def _validate_dense(X: MatrixLike) -> np.ndarray:
    return np.asarray(to_dense(validate_points(X)), dtype=float)


def compute_squared_norms(X: Points) -> np.ndarray:
    """Return the squared Euclidean norm of each row."""
    if isinstance(X, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", X, X))
    return np.asarray(X.power(2).sum(axis=1))


def normalize_rows[Matrix: Points](X: Matrix) -> Matrix:
    """Scale nonzero rows to norm 1. Their squared distance is then twice the cosine distance."""
    X = replace_values(X, get_values(X).astype(float, copy=False))
    return divide_rows(X, np.sqrt(compute_squared_norms(X)))


class SquaredDistances:
    """Callable that returns |y − x|² in double precision for each row y of Y and x of X."""

    def __init__(self, X: Points) -> None:
        self.center: np.ndarray | None = None
        if isinstance(X, np.ndarray):  # far from the origin, |y|² − 2 y·x + |x|² cancels
            self.center = np.median(X[:: 1 + len(X) // 100], axis=0).astype(float)
            X = np.asarray(X - self.center)
        self.squared_norms = compute_squared_norms(X)
        self.transposed: Points = X.T if isinstance(X, np.ndarray) else X.T.tocsr()

    def __call__(self, Y: Points) -> np.ndarray:
        Y = Y if self.center is None else Y - self.center
        D = to_dense((-2 * Y) @ self.transposed)
        D += self.squared_norms
        query_norms = compute_squared_norms(Y)[:, None]
        D += query_norms
        if self.center is not None:  # it also cancels in a tight cluster far from the center
            is_inexact = (1e-6 * query_norms > D).sum(axis=1, dtype=np.int32) > 1
            if is_inexact.any():
                from scipy.spatial.distance import cdist

                X = to_dense(self.transposed).T
                D[is_inexact] = cdist(to_dense(Y)[is_inexact], X, "sqeuclidean")
        np.maximum(D, 0, out=D)
        return D


def hash_rows(X: Points) -> np.ndarray:
    """Return a 64-bit hash of each row's values, equal for dense and sparse storage."""
    salt = np.random.default_rng(0).integers(2**63, size=(X.shape[1],), dtype=np.uint64) * 2 + 1
    if not isinstance(X, np.ndarray):
        return np.asarray(replace_values(X, _mix_bits(X.data)) @ salt)
    block_size = 1 + 2**17 // X.shape[1]  # a megabyte, which stays in cache
    hashes = map_row_blocks(lambda rows: _mix_bits(X[rows]) @ salt, len(X), block_size)
    return np.concatenate(hashes)


def _mix_bits(values: np.ndarray) -> np.ndarray:
    bits: np.ndarray = np.add(values, 0.0, dtype=float).view(np.uint64)  # -0.0 + 0.0 is 0.0
    bits ^= bits >> 32
    bits *= 0x9E3779B97F4A7C15
    bits ^= bits >> 32
    return bits
