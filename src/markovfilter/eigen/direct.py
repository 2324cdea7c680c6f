"""LAPACK's dense symmetric eigensolver, for small graphs."""

import numpy as np
from scipy import linalg

from markovfilter.base.types import Weights
from markovfilter.base.weights import to_dense

type Eigenpairs = tuple[np.ndarray, np.ndarray]  # eigenvalues, and eigenvectors as columns


def solve_direct(W: Weights, mass: np.ndarray, n_eigenpairs: int) -> Eigenpairs:
    """Return the smallest nontrivial eigenpairs, from the dense matrix B^(−1/2) L B^(−1/2)."""
    sqrt_mass = np.sqrt(mass)
    L = -to_dense(W).astype(float, copy=False)
    L[np.diag_indices_from(L)] -= L.sum(axis=1)
    L /= sqrt_mass
    L /= sqrt_mass[:, None]
    # Deflate the null vector, which would mix with the eigenvectors of eigenvalues near 0.
    null_vector = sqrt_mass / np.linalg.norm(sqrt_mass)
    L += np.outer(4 * L.diagonal().max() * null_vector, null_vector)
    eigenvalues, V = np.empty(0), np.empty((len(L), 0))
    if 0 < n_eigenpairs < len(L) / 5:  # for more, the full decomposition is faster
        eigenvalues, V = linalg.eigh(L, subset_by_index=(0, n_eigenpairs - 1), check_finite=False)
    if len(eigenvalues) < n_eigenpairs:  # `subset_by_index` can also omit repeated eigenvalues
        eigenvalues, V = linalg.eigh(L, driver="evd")
    return eigenvalues[:n_eigenpairs].clip(0), V[:, :n_eigenpairs] / sqrt_mass[:, None]
