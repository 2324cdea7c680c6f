"""Three readings of section 4.1, which does not say whose eigenvectors are meant.

With S the paper's column-stochastic P* or Q, they are those of

    printed       S − diag(row sums of S), the formula as it is printed;
    symmetrized   the same for (S + Sᵀ)/2, a true quadratic form;
    walk          Sᵀ, the usual diffusion map.

As S = M D⁻¹ for symmetric weights M, each is the problem L f = λ · mass · f for a Laplacian L.
"""

import numpy as np

from markovfilter.base.weights import compute_degrees
from markovfilter.eigen import compute_laplacian_eigenpairs


def compute_reading_eigenpairs(
    M: np.ndarray, n_components: int, reading: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the smallest nontrivial λ and their right eigenvectors.

    >>> values, vectors = compute_reading_eigenpairs(1 - np.eye(3), 1, "printed")
    >>> values.round(6).tolist()
    [1.5]
    """
    degrees = compute_degrees(M)
    if degrees.min() < 1e-150:  # 1/d² must not overflow
        raise ValueError("the weights vanish")
    S = M / degrees
    weights = {"printed": M / np.outer(degrees, degrees), "symmetrized": (S + S.T) / 2, "walk": M}[
        reading
    ]
    return compute_laplacian_eigenpairs(
        weights, n_components, mass=compute_reading_mass(M, reading)
    )


def compute_reading_mass(M: np.ndarray, reading: str) -> np.ndarray:
    """Return the diagonal of the mass matrix, which maps right eigenvectors to left ones."""
    return np.asarray(
        compute_degrees(M) ** {"printed": -1.0, "symmetrized": 0.0, "walk": 1.0}[reading]
    )
