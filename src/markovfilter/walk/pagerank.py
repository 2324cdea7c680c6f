"""PageRank: the stationary distribution of the random walk with restart.

With A = (1 - restart) P, N = (I - A)⁻¹ and the uniform distribution u, it is a multiple of
x = uᵀ N, the expected number of visits to each state between two jumps.
"""

import math

import numpy as np

from markovfilter.base.types import FloatArray, IntArray, Weights
from markovfilter.base.weights import compute_degrees, compute_transitions, extract_subgraph
from markovfilter.walk.elimination import check_overflow
from markovfilter.walk.fallback import MAX_DIRECT_STATES
from markovfilter.walk.indexing import append_state, group_indices
from markovfilter.walk.irreducible import compute_stationary_mass
from markovfilter.walk.krylov import TOLERANCE
from markovfilter.walk.reachability import find_communicating_classes

# Power iteration needs up to 40 / restart steps. Below this value the Krylov solver is faster, and
# the residual that power iteration must reach approaches its rounding error.
MIN_POWER_ITERATION_RESTART = 0.02
MAX_BATCHED_CLASS_STATES = 100  # classes up to this size have little fill-in, and share one solve


def split_transitions(W: Weights, restart: float) -> tuple[Weights, FloatArray]:
    """Return the probability of following each edge, and that of a jump from each state."""
    return compute_transitions(W) * (1 - restart), np.where(compute_degrees(W) > 0, restart, 1.0)


def compute_pagerank(W: Weights, restart: float) -> FloatArray:
    """Return a multiple of π, for 0 < restart ≤ 1."""
    if W.shape[0] > MAX_DIRECT_STATES and restart >= MIN_POWER_ITERATION_RESTART:
        return _run_power_iteration(W, restart)
    return _solve_by_class(W, restart)


def _run_power_iteration(W: Weights, restart: float) -> FloatArray:
    """Return π by power iteration, with a relative error below TOLERANCE in each entry.

    A relative residual δ changes x by at most δ x N. Since uᵀ Aᵏ ≤ (1 - restart)ᵏ and x ≥ 1/n in
    every entry, x N ≤ x (log(n / restart) + 2) / restart. Normalization at most doubles the error.
    """
    from scipy.sparse.linalg import LinearOperator, bicgstab

    n = W.shape[0]
    A, jump_probabilities = split_transitions(W, restart)
    max_residual = TOLERANCE / 2 * restart / (math.log(n / restart) + 2)
    # Each step contracts the L1 error by 1 - restart, and π ≥ restart / n in every entry.
    max_iterations = math.ceil(math.log(2 * n / (restart * max_residual)) / restart)
    # COO products are faster than CSR products on short rows of irregular length.
    A_transposed = A.T if isinstance(A, np.ndarray) else A.tocoo().T
    sinks = np.flatnonzero(jump_probabilities == 1)
    # A BiCGSTAB start about halves the products on real networks. It can break down, so its
    # result is clipped to the range of n x, which also replaces NaN.
    M = LinearOperator((n, n), lambda x: x - A_transposed @ x, dtype=float)
    estimate, _ = bicgstab(M, np.ones(n), rtol=max_residual, maxiter=max_iterations // 4)
    pi: FloatArray = np.fmin(np.fmax(estimate, 1), n / restart)
    pi /= pi.sum()
    for _ in range(max_iterations):
        previous, pi = pi, A_transposed @ pi + (restart + (1 - restart) * pi[sinks].sum()) / n
        if (abs(pi - previous) <= max_residual * previous).all():
            break
    return pi


def _solve_by_class(W: Weights, restart: float) -> FloatArray:
    """Return x by block substitution: first the transient states, then each closed class.

    Closed classes communicate only through jumps, so the condition number of the whole chain grows
    as 1 / restart. That of a single block does not.
    """
    n = W.shape[0]
    A, jump_probabilities = split_transitions(W, restart)
    labels, is_closed = find_communicating_classes(W)
    is_recurrent = is_closed[labels]
    exit_probabilities = jump_probabilities + A @ is_recurrent * ~is_recurrent
    visits, inflow = np.zeros(n), np.full(n, 1 / n)

    def solve_block(states: IntArray) -> FloatArray:
        P = append_state(extract_subgraph(A, states), exit_probabilities[states], inflow[states])
        mass = compute_stationary_mass(P)
        return check_overflow(mass[:-1] / mass[-1] * inflow[states].sum())

    if len(transient := np.flatnonzero(~is_recurrent)):
        visits[transient] = solve_block(transient)
        inflow += visits @ A
    recurrent = np.flatnonzero(is_recurrent)
    block_keys = np.where(np.bincount(labels)[labels] > MAX_BATCHED_CLASS_STATES, labels, -1)
    for indices in group_indices(np.unique(block_keys[recurrent], return_inverse=True)[1]):
        visits[recurrent[indices]] = solve_block(recurrent[indices])
    return visits
