"""Chebyshev polynomial filtering, for graphs on which the random walk mixes rapidly.

There the smallest eigenvalues are clustered and close to the rest of the spectrum, so the
preconditioner L⁺ barely separates them. A polynomial does, and needs no coarse graph.
"""

import numpy as np

from markovfilter.base.products import multiply_sparse_block
from markovfilter.eigen.lobpcg import LOBPCG
from markovfilter.eigen.multigrid import MultigridLevel

MAX_POLYNOMIAL_DEGREE = 24  # costs two to three times the LOBPCG iteration that follows
MAX_GAIN = 1e5  # of the constant vector, whose float32 rounding error must not dominate Z
# The fraction of the spectrum above the block that is not damped, so that its last vector gains.
SPECTRAL_MARGIN = 0.01


def compute_chebyshev_correction(level: MultigridLevel, solver: LOBPCG) -> None:
    """Write p(A) X − X p(μ) to `solver.Z`, and overwrite `solver.R`.

    A is B⁻¹L, and the polynomial p is small above the block's Ritz values μ.
    """
    X, ritz_values, upper = solver.X, solver.ritz_values, level.eigenvalue_bound
    largest = ritz_values[-1]
    lower = min(largest + SPECTRAL_MARGIN * upper, (largest + upper) / 2, 0.99 * upper)
    center, radius = (upper + lower) / 2, (upper - lower) / 2
    degree = int(np.clip(np.log(MAX_GAIN) / np.arccosh(center / radius), 2, MAX_POLYNOMIAL_DEGREE))
    # With S = 2 (center − A) / radius, the terms 2 Tₖ(S / 2) X follow Yₖ₊₁ = S Yₖ − Yₖ₋₁. They
    # alternate between two buffers, so that the last one is written to Z.
    S = level.build_shifted_laplacian(2 * center / radius, 2 / radius / level.mass)
    current, previous = (solver.Z, solver.R) if degree % 2 else (solver.R, solver.Z)
    multiply_sparse_block(S, X, out=current)
    multiply_sparse_block(S, current, out=previous, addend=X, addend_scale=-2)
    for _ in range(degree - 2):
        current, previous = previous, current
        multiply_sparse_block(S, current, out=previous, addend=previous, addend_scale=-1)
    gains = 2 * np.polynomial.Chebyshev.basis(degree)((center - ritz_values) / radius)
    solver.Z -= np.multiply(X, gains.astype(X.dtype), out=solver.R)
