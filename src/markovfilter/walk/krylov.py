"""A preconditioned Krylov solver with a certified componentwise error bound.

It solves M x = b for the grounded Laplacian M, which is D - W without row and column 0. M⁻¹ is
nonnegative, so |b - M x| ≤ ε b in every row bounds the relative error of every entry of x by ε.
"""

from collections.abc import Callable

import numpy as np

from markovfilter.base.types import FloatArray, Weights
from markovfilter.base.weights import compute_degrees
from markovfilter.walk.fallback import SolverLimitError
from markovfilter.walk.preconditioners import EPS, JacobiOperator, MultigridOperator

TOLERANCE = 1e-8  # half the digits of a float, which leaves the other half for the error bound
MAX_KRYLOV_ITERATIONS = 60  # per refinement; beyond that, rounding in the recurrence dominates
NOT_CONVERGED_MESSAGE = f"iteration did not reach a relative error bound of {TOLERANCE:g}"

# (x, residual, bound on the residual's rounding error) -> error bound / allowed error
type ErrorRatio = Callable[[FloatArray, FloatArray, FloatArray], float]


class KrylovSolver:
    """Solves M x = b by CG or BiCGSTAB with iterative refinement. Vectors omit state 0."""

    def __init__(self, W: Weights, *, symmetric: bool) -> None:
        self.operator = JacobiOperator(W) if isinstance(W, np.ndarray) else MultigridOperator(W)
        self.symmetric = symmetric
        # BiCGSTAB needs row scaling to resolve states of low degree. CG is invariant to it.
        self.row_scale = 1.0 if symmetric else compute_degrees(W)[1:]

    def refine(self, b: FloatArray, compute_error_ratio: ErrorRatio) -> FloatArray:
        """Refine x until `compute_error_ratio` returns at most 1.

        The residual is that of the exact sum of all corrections, so the rounding of x does not
        limit how small it can get.
        """
        from scipy.sparse.linalg import LinearOperator, bicgstab, cg

        operator, shape = self.operator, (len(b), len(b))
        M = LinearOperator(shape, lambda x: operator.multiply(x) / self.row_scale, dtype=float)
        preconditioner = LinearOperator(
            shape, lambda r: operator.precondition(r * self.row_scale), dtype=float
        )
        solve = cg if self.symmetric else bicgstab
        x, residual, rounding_error = np.zeros_like(b), b, np.zeros_like(b)
        for remaining_refinements in range(operator.max_refinements, -1, -1):
            if (error_ratio := compute_error_ratio(x, residual, rounding_error)) <= 1:
                return x
            if not remaining_refinements or not np.isfinite(residual).all():
                break
            scaled_residual = residual / self.row_scale
            norm = abs(scaled_residual).max()
            correction, _ = solve(
                M,
                scaled_residual / norm,
                rtol=np.clip(0.03 / error_ratio, 1e-10, 1e-2),
                maxiter=MAX_KRYLOV_ITERATIONS,
                M=preconditioner,
            )
            correction = norm * correction
            product, product_error = operator.multiply_with_error(correction)
            x = x + correction
            residual = residual - product
            rounding_error = rounding_error + product_error + EPS * abs(residual)
        raise SolverLimitError(NOT_CONVERGED_MESSAGE)

    def compute_upper_bound(self, b: FloatArray) -> FloatArray:
        """Return an upper bound on M⁻¹ b for b > 0, at most three times the exact value."""
        return 2 * self.refine(b, lambda x, r, rounding: 2 * ((abs(r) + rounding) / b).max())

    def solve(self, b: FloatArray) -> FloatArray:
        """Return M⁻¹ b for b > 0, with a relative error below TOLERANCE in each entry."""

        def compute_error_ratio(x: FloatArray, r: FloatArray, rounding_error: FloatArray) -> float:
            max_residual = TOLERANCE * b
            if (rounding_error < max_residual / 2).all():
                return float(((abs(r) + rounding_error) / max_residual).max())
            # The rounding error exceeds max_residual where a large flow passes through states of
            # low degree. Bound its effect on x with another solve.
            attainable_residual = rounding_error + max_residual / 10
            if (abs(r) > attainable_residual).any():
                return float((abs(r) / attainable_residual).max())
            error_bound = 2 * self.compute_upper_bound(attainable_residual)
            return float((error_bound / (TOLERANCE * abs(x))).max())

        return self.refine(b, compute_error_ratio)
