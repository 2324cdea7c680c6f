"""The unnormalized stationary distribution of an irreducible chain."""

from contextlib import suppress

import numpy as np
from scipy import sparse

from markovfilter.base.types import FloatArray, Weights
from markovfilter.base.weights import (
    compute_degrees,
    compute_transitions,
    extract_subgraph,
    is_symmetric,
    to_dense,
)
from markovfilter.walk.elimination import check_overflow, compute_visit_counts
from markovfilter.walk.fallback import SolverLimitError, should_iterate, solve_with_fallback
from markovfilter.walk.flow_balance import solve_balance_equations
from markovfilter.walk.indexing import build_swap_permutation
from markovfilter.walk.log_elimination import compute_log_stationary


def compute_stationary_mass(W: Weights) -> FloatArray:
    """Return a multiple of π for strongly connected weights."""
    if W.shape[0] == 1:
        return np.ones(1)
    if is_symmetric(W):
        return compute_degrees(W)
    P = compute_transitions(W)
    solvers = [lambda: solve_balance_equations(P)] if should_iterate(P) else []
    return solve_with_fallback(*solvers, lambda: _solve_by_elimination(P))


def _solve_by_elimination(P: Weights) -> FloatArray:
    mass = compute_visit_counts(P)
    if mass.min() > 1e-290 * mass.max():  # no overflow or underflow occurred
        return mass
    with suppress(SolverLimitError):
        log_mass = compute_log_stationary(P)
        return np.exp(log_mass - log_mass.max())
    if np.isfinite(mass).all():
        return mass
    # π / π[0] overflows. A chain with rare restarts identifies a more probable state as root.
    n = P.shape[0]
    row, column = (
        sparse.csr_array(np.full((1, n), 1 / n)),
        sparse.csr_array(np.full((n, 1), 1e-100)),
    )
    P_restart = sparse.block_array([[None, row], [column, sparse.csr_array(P)]], format="csr")
    counts = compute_visit_counts(to_dense(P_restart) if isinstance(P, np.ndarray) else P_restart)
    permutation = build_swap_permutation(n, counts[1:].argmax())
    return check_overflow(compute_visit_counts(extract_subgraph(P, permutation)))[permutation]
