"""The smallest eigenpairs of L f = μ B f, with L = D − W and a diagonal mass matrix B."""

import numpy as np

from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES, check_dense_size
from markovfilter.base.types import Weights
from markovfilter.base.weights import compute_degrees
from markovfilter.eigen.dense import solve_dense_lobpcg
from markovfilter.eigen.direct import Eigenpairs, solve_direct
from markovfilter.eigen.lobpcg import IterationCallback

MAX_DIRECT_VERTICES = 300  # up to this size LAPACK takes under 5 ms, and ARPACK is no faster
MIN_VERTICES_PER_EIGENPAIR = 10  # with fewer, LAPACK is faster than any iterative solver
MAX_FALLBACK_VERTICES = 5000  # up to this size LAPACK takes only seconds after a failed iteration


def compute_laplacian_eigenpairs(
    W: Weights,
    n_eigenpairs: int,
    *,
    mass: np.ndarray | None = None,
    callback: IterationCallback | None = None,
) -> Eigenpairs:
    """Solve L f = μ B f for the smallest eigenvalues, excluding the constant vector's 0.

    Parameters
    ----------
    W : ndarray or csr_array of shape (n_vertices, n_vertices)
        The weights of a symmetric, connected graph.
    n_eigenpairs : int
        The number of eigenpairs.
    mass : ndarray of shape (n_vertices,), default=None
        The diagonal of B, by default the degrees. The eigenvectors are then those of the
        transition matrix D⁻¹W, with eigenvalues 1 − μ.
    callback : callable, default=None
        Called with the approximate eigenvalues and eigenvectors after each iteration on a large
        sparse graph. It may raise an exception to stop the solver.

    Returns
    -------
    eigenvalues : ndarray of shape (n_eigenpairs,)
        In ascending order.
    eigenvectors : ndarray of shape (n_vertices, n_eigenpairs)
        B-orthonormal, with the signs of `fix_signs`.

    Raises
    ------
    numpy.linalg.LinAlgError
        If the iteration does not converge and the graph is too large for LAPACK.

    Examples
    --------
    >>> path = np.array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> compute_laplacian_eigenpairs(path, 2)[0].round(6).tolist()
    [1.0, 2.0]
    """
    mass = compute_degrees(W).astype(float) if mass is None else mass
    eigenvalues, eigenvectors = _dispatch_solver(W, mass, n_eigenpairs, callback)
    return eigenvalues, fix_signs(eigenvectors)


def _dispatch_solver(
    W: Weights, mass: np.ndarray, n_eigenpairs: int, callback: IterationCallback | None
) -> Eigenpairs:
    n = W.shape[0]
    if n > MIN_VERTICES_PER_EIGENPAIR * n_eigenpairs:
        try:
            if n > MAX_UNCOMPILED_VERTICES:
                return _solve_lobpcg(W, mass, n_eigenpairs, callback)
            if n > MAX_DIRECT_VERTICES and not isinstance(W, np.ndarray):
                from markovfilter.eigen.lanczos import solve_lanczos

                return solve_lanczos(W, mass, n_eigenpairs)
        except np.linalg.LinAlgError:
            if n > MAX_FALLBACK_VERTICES and not isinstance(W, np.ndarray):
                raise
    advice = f"Request fewer than {n // MIN_VERTICES_PER_EIGENPAIR:,} eigenvectors."
    check_dense_size(n, f"Finding {n_eigenpairs:,} eigenvectors", advice)
    return solve_direct(W, mass, n_eigenpairs)


def _solve_lobpcg(
    W: Weights, mass: np.ndarray, n_eigenpairs: int, callback: IterationCallback | None
) -> Eigenpairs:
    """Run LOBPCG with the largest degree and the largest mass scaled to 1."""
    max_degree, max_mass = np.float64(compute_degrees(W).max()), mass.max()
    if isinstance(W, np.ndarray):
        eigenvalues, X = solve_dense_lobpcg(W, mass / max_mass, n_eigenpairs, max_degree)
    else:
        from markovfilter.eigen.multilevel import solve_multilevel

        eigenvalues, X = solve_multilevel(W, mass / max_mass, n_eigenpairs, max_degree, callback)
    eigenvalues = eigenvalues[:n_eigenpairs].clip(0) * max_degree / max_mass
    return eigenvalues, X[:, :n_eigenpairs] / np.sqrt(max_mass)


def fix_signs(V: np.ndarray) -> np.ndarray:
    """Flip each column so that its entry of largest magnitude is positive; on a tie, the first."""
    max_positive, max_negative = V.max(axis=0), -V.min(axis=0)
    signs = np.where(max_positive >= max_negative, 1.0, -1.0)
    for j in np.flatnonzero(np.isclose(max_positive, max_negative, rtol=1e-4, atol=0)):
        first_tied = np.argmax(np.abs(V[:, j]) >= (1 - 2e-4) * max_positive[j])
        signs[j] = np.sign(V[first_tied, j]) or 1
    return np.asarray(V * signs)
