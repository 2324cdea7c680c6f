"""LOBPCG with a Jacobi preconditioner, for large dense graphs."""

import numpy as np

from markovfilter.base.weights import compute_degrees
from markovfilter.eigen.direct import Eigenpairs
from markovfilter.eigen.lobpcg import LOBPCG, choose_block_width, draw_random_block

RELATIVE_TOLERANCE = 5e-10  # a dense kernel has wide eigengaps, so convergence is fast


def solve_dense_lobpcg(
    W: np.ndarray, mass: np.ndarray, n_eigenpairs: int, weight_scale: float
) -> Eigenpairs:
    """Return at least `n_eigenpairs` eigenpairs of the Laplacian of W / weight_scale."""
    degrees = compute_degrees(W).astype(float)[:, None] / weight_scale

    def apply_laplacian(X: np.ndarray, out: np.ndarray) -> np.ndarray:
        np.subtract(degrees * X, (X.T.astype(W.dtype) @ W).T / weight_scale, out)
        return out

    initial_block = draw_random_block(len(W), choose_block_width(n_eigenpairs), float)
    solver = LOBPCG(apply_laplacian, mass, initial_block)
    absolute_tolerance = 1e-11 if W.dtype == np.float32 else 1e-15  # the residual's rounding error
    max_iterations = len(W) // 10  # these cost as much as a direct solve
    while solver.iteration_count < max_iterations:
        np.divide(solver.R, degrees, out=solver.Z)
        tolerances = RELATIVE_TOLERANCE * solver.ritz_values + absolute_tolerance
        if (
            solver.iteration_count >= 2
            and (solver.estimate_errors() <= tolerances)[:n_eigenpairs].all()
        ):
            return solver.ritz_values, solver.X
        solver.run_iteration()
    raise np.linalg.LinAlgError(f"LOBPCG did not converge in {max_iterations} iterations.")
