"""ARPACK's Lanczos method, for sparse graphs of several hundred vertices. It avoids numba."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from markovfilter.base.weights import compute_degrees, replace_values
from markovfilter.eigen.direct import Eigenpairs

type MatVec = Callable[[np.ndarray], np.ndarray]

RESIDUAL_TOLERANCE = 1e-8  # the eigenvalues are then accurate to rounding error
MAX_RESTARTS = 40  # these cost as much as a direct solve
MAX_RELATIVE_BANDWIDTH = 0.2  # a banded solve then costs four matrix-vector products
# Makes L invertible. With much less, the null vector's rounding error would dominate the solves.
SHIFT = 1e-4
MIN_EIGENVALUE = 1e-7  # smaller ones cannot be separated from 0, or each other, at the tolerance


def solve_lanczos(W: sparse.csr_array, mass: np.ndarray, n_eigenpairs: int) -> Eigenpairs:
    """Return the smallest nontrivial eigenpairs. Raise LinAlgError if one may have been missed."""
    n, sqrt_mass, diagonal = len(mass), np.sqrt(mass), compute_degrees(W) / mass
    eigenvalue_bound = 2 * diagonal.max()
    normalized = W.data / np.repeat(sqrt_mass, np.diff(W.indptr)) / sqrt_mass[W.indices]
    L = sparse.diags_array(diagonal / eigenvalue_bound, format="csr")
    L = L - replace_values(W, normalized / eigenvalue_bound)
    apply_transform = _build_spectral_transform(L)
    gains, V = _find_largest(apply_transform, n, n_eigenpairs + 1, RESIDUAL_TOLERANCE, seed=0)
    eigenvalues = np.einsum("ij,ij->j", V, L @ V)
    if not eigenvalues[1] > MIN_EIGENVALUE:
        raise np.linalg.LinAlgError(
            f"W is nearly disconnected: its relative spectral gap is {eigenvalues[1]:.1e}."
        )

    # A Krylov space holds one eigenvector per distinct eigenvalue, so a second run searches the
    # deflated operator for a repeated one.
    def apply_deflated(x: np.ndarray) -> np.ndarray:
        return np.asarray(apply_transform(x) - V @ (gains * (x @ V)))

    if n_eigenpairs > 1:
        tolerance = max(RESIDUAL_TOLERANCE, (gains[-2] / gains[-1] - 1) / 4)
        (next_gain,), _ = _find_largest(apply_deflated, n, 1, tolerance, seed=1)
        if next_gain > gains[-1] * (1 + RESIDUAL_TOLERANCE):
            raise np.linalg.LinAlgError(f"One of the first {n_eigenpairs} eigenvalues is repeated.")
    return eigenvalues[1:] * eigenvalue_bound, V[:, 1:] / sqrt_mass[:, None]


def _build_spectral_transform(L: sparse.csr_array) -> MatVec:
    """Return an operator with L's eigenvectors, and its eigenvalues in reverse order.

    On curves and surfaces the eigengaps are small and L has a narrow band, so shift-invert is both
    necessary and cheap. Elsewhere I − L suffices.
    """
    n, order = L.shape[0], reverse_cuthill_mckee(L, symmetric_mode=True)
    inverse_order = np.argsort(order)
    rows, columns = np.repeat(inverse_order, np.diff(L.indptr)), inverse_order[L.indices]
    offsets = rows - columns
    if offsets.max() > MAX_RELATIVE_BANDWIDTH * n:
        complement = sparse.eye_array(n, format="csr") - L
        return lambda x: complement @ x
    band, is_lower = np.zeros((offsets.max() + 1, n), order="F"), offsets >= 0
    band[offsets[is_lower], columns[is_lower]] = L.data[is_lower]
    band[0] += SHIFT
    factor = linalg.cholesky_banded(band, lower=True, overwrite_ab=True, check_finite=False)
    return lambda x: linalg.lapack.dpbtrs(factor, x[order], lower=True)[0][inverse_order]


def _find_largest(
    matvec: MatVec, n: int, n_eigenpairs: int, tolerance: float, seed: int
) -> Eigenpairs:
    """Return the largest eigenpairs of a symmetric operator, in descending order."""
    try:
        eigenvalues, V = eigsh(
            LinearOperator((n, n), matvec, dtype=float),
            n_eigenpairs,
            which="LA",
            v0=np.random.default_rng(seed).random(n) - 0.5,
            ncv=max(n_eigenpairs + 12, 2 * n_eigenpairs + 4),
            maxiter=MAX_RESTARTS,
            tol=tolerance,
        )
    except ArpackError as error:
        raise np.linalg.LinAlgError(str(error)) from error
    return eigenvalues[::-1], V[:, ::-1]
