"""LOBPCG for large sparse graphs, started from the eigenvectors of a multigrid hierarchy."""

from functools import partial

import numpy as np
from scipy import sparse

from markovfilter.base.products import multiply_sparse_block
from markovfilter.base.threads import use_thread_pool
from markovfilter.base.weights import compute_degrees, replace_values
from markovfilter.eigen.chebyshev import compute_chebyshev_correction
from markovfilter.eigen.direct import Eigenpairs, solve_direct
from markovfilter.eigen.lobpcg import (
    LOBPCG,
    IterationCallback,
    allocate_block,
    choose_block_width,
    draw_random_block,
)
from markovfilter.eigen.multigrid import MAX_COARSEST_VERTICES, MultigridLevel

RELATIVE_TOLERANCE = 2e-3  # a fifth of the documented 1%, since the error is only estimated
# With fewer entries an iteration takes about a millisecond, so the tolerance is tightened.
FULL_TOLERANCE_ENTRIES = 60_000
# These two are fractions of the eigenvalue bound.
MAX_MULTIGRID_EIGENVALUE = 0.01  # for larger eigenvalues, Chebyshev filtering converges faster
MAX_SMOOTHED_RAYLEIGH_QUOTIENT = 0.1  # above this, coarse eigenvectors are no better than noise
SMOOTHING_STEPS = 8  # Jacobi steps on the initial guess, which cost less than one iteration
FLOAT32_RELATIVE_ERROR = 1e-7
STALL_ITERATIONS = {np.float32: 8, np.float64: 100}  # the error must halve within this many


@use_thread_pool()
def solve_multilevel(
    W: sparse.csr_array,
    mass: np.ndarray,
    n_eigenpairs: int,
    weight_scale: float,
    callback: IterationCallback | None,
) -> Eigenpairs:
    """Return at least `n_eigenpairs` eigenpairs of the Laplacian of W / weight_scale."""
    tolerance = RELATIVE_TOLERANCE * min(1, W.nnz / FULL_TOLERANCE_ENTRIES) ** 3
    # float32 halves time and memory. It gives four digits, unless a squared degree underflows.
    # If it stalls, the solver restarts in float64.
    try_float32 = tolerance > 2e-4 and compute_degrees(W).min() / weight_scale >= 1e-12
    dtypes: list[type] = [np.float32, np.float64] if try_float32 else [np.float64]
    for dtype in dtypes:
        level = MultigridLevel(_scale_weights(W, weight_scale, dtype), mass)
        solver = _initialize_solver(level, choose_block_width(n_eigenpairs))
        if _iterate_to_tolerance(level, solver, n_eigenpairs, tolerance, callback):
            return solver.ritz_values, solver.X
    raise np.linalg.LinAlgError(
        f"LOBPCG did not converge on {n_eigenpairs} eigenvectors of a graph of {len(mass):,} "
        f"vertices in {solver.iteration_count} iterations."
    )


def _scale_weights(W: sparse.csr_array, weight_scale: float, dtype: type) -> sparse.csr_array:
    scaled = np.divide(W.data, weight_scale, out=np.empty(W.nnz, dtype), casting="same_kind")
    scaled.clip(np.finfo(dtype).tiny ** 0.9, out=scaled)  # underflow must not disconnect W
    return replace_values(W, scaled)


def _iterate_to_tolerance(
    level: MultigridLevel,
    solver: LOBPCG,
    n_eigenpairs: int,
    tolerance: float,
    callback: IterationCallback | None,
) -> bool:
    """Return True once the first `n_eigenpairs` Ritz values converge, or False if they stall."""
    stall_iterations = STALL_ITERATIONS[level.dtype.type]
    error_ratios = []  # for each iteration, the largest ratio of error to tolerance
    while True:
        ritz_values = solver.ritz_values[:n_eigenpairs]
        if level.dtype == np.float32 and _needs_float64(level, solver, tolerance):
            return False
        if use_chebyshev := ritz_values[-1] > MAX_MULTIGRID_EIGENVALUE * level.eigenvalue_bound:
            errors = solver.estimate_errors_from_residuals()
        else:
            level.apply_v_cycle(solver.R, solver.Z)
            errors = solver.estimate_errors()
        tolerances = tolerance * ritz_values.clip(0) + 1e-15
        error_ratios.append(np.max(errors[:n_eigenpairs] / tolerances))
        if error_ratios[-1] <= 1 and solver.iteration_count >= (1 if use_chebyshev else 2):
            return True
        if (
            solver.iteration_count >= stall_iterations
            and error_ratios[-1] > error_ratios[-1 - stall_iterations] / 2
        ):
            return False
        if use_chebyshev:
            compute_chebyshev_correction(level, solver)
        solver.run_iteration()
        if callback is not None:
            callback(solver.ritz_values[:n_eigenpairs], solver.X[:, :n_eigenpairs])


def _needs_float64(level: MultigridLevel, solver: LOBPCG, tolerance: float) -> bool:
    """Return whether rounding the degrees to float32 moves a Ritz value beyond the tolerance.

    The degrees' errors are independent, so their contributions add in quadrature.
    """
    tolerances = tolerance * solver.ritz_values
    is_small = tolerances < FLOAT32_RELATIVE_ERROR * level.eigenvalue_bound
    return solver.ritz_values[0] < FLOAT32_RELATIVE_ERROR or any(
        FLOAT32_RELATIVE_ERROR * np.linalg.norm(level.degrees * solver.X[:, j] ** 2) > tolerances[j]
        for j in np.flatnonzero(is_small)
    )


def _initialize_solver(level: MultigridLevel, width: int) -> LOBPCG:
    if _compute_smoothed_quotient(level) > MAX_SMOOTHED_RAYLEIGH_QUOTIENT * level.eigenvalue_bound:
        X = _smooth_block(level, draw_random_block(len(level.mass), width, level.dtype))
        return LOBPCG(partial(multiply_sparse_block, level.L), level.mass, X)
    return _initialize_from_coarser(level, width)


def _compute_smoothed_quotient(level: MultigridLevel) -> float:
    """Return the Rayleigh quotient of smoothed random vectors."""
    X = _smooth_block(level, draw_random_block(len(level.mass), 4, level.dtype))
    X -= level.mass @ X / level.mass.sum()
    return float(np.sum(X * multiply_sparse_block(level.L, X)) / np.sum(level.mass @ X**2))


def _initialize_from_coarser(level: MultigridLevel, width: int) -> LOBPCG:
    """Start from the coarser level's approximate eigenvectors and at least one random vector."""
    coarser, n = level.coarser, len(level.mass)
    coarse_size = len(coarser.mass)
    if coarse_size <= max(MAX_COARSEST_VERTICES, 6 * width):  # X, Z and P would span half the space
        _, coarse_X = solve_direct(-coarser.L, coarser.mass, min(width, coarse_size) - 1)
    else:
        coarse_solver = _initialize_from_coarser(coarser, width)
        for _ in range(2):  # after that, the coarsening error dominates
            coarser.apply_v_cycle(coarse_solver.R, coarse_solver.Z)
            coarse_solver.run_iteration()
        coarse_X = coarse_solver.X[:, :-1]
    coarse_width = coarse_X.shape[1]
    padded = np.pad(coarse_X.astype(level.dtype), [(0, 0), (0, width - coarse_width)])
    X = allocate_block((n, width), level.dtype)
    multiply_sparse_block(level.prolongation, padded, out=X)
    X[:, coarse_width:] = draw_random_block(n, width - coarse_width, level.dtype)
    return LOBPCG(partial(multiply_sparse_block, level.L), level.mass, _smooth_block(level, X))


def _smooth_block(level: MultigridLevel, X: np.ndarray) -> np.ndarray:
    """Apply SMOOTHING_STEPS steps of damped Jacobi to X, in place."""
    buffer = allocate_block(X.shape, X.dtype)
    for _ in range(SMOOTHING_STEPS // 2):
        multiply_sparse_block(level.smoother, X, out=buffer)
        multiply_sparse_block(level.smoother, buffer, out=X)
    return X
