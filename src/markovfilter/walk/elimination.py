"""Subtraction-free Gaussian elimination (Grassmann, Taksar and Heyman; GTH).

Eliminating states gives the censored chain: the walk observed only on the remaining states, with
longer step times. The probability of leaving a state is the sum of its off-diagonal entries, never
1 - P[i, i]. Every value is thus computed from nonnegative ones by +, × and ÷, and keeps its
relative accuracy on nearly reducible chains.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from markovfilter.base.types import BoolArray, FloatArray, IntArray, Weights
from markovfilter.base.weights import MAX_ALWAYS_DENSE_ROWS, compute_degrees, to_dense
from markovfilter.walk.fallback import SolverLimitError
from markovfilter.walk.indexing import count_incident_edges

MAX_DENSIFIED_STATES = 8_000  # 0.5 GB, the largest dense matrix allocated for sparse input
MAX_FILL_ENTRIES = 10_000_000  # the fill-in allowed on a larger chain: about 0.5 GB too
MAX_SPARSE_DENSITY = 1 / 40  # above this fraction of nonzeros, dense products are faster


class EliminationStep(NamedTuple):
    """The blocks that back substitution needs to extend a solution to the eliminated states."""

    eliminated: IntArray
    kept: IntArray
    entry_probabilities: Weights  # kept × eliminated: one step into the eliminated set
    fundamental_matrix: Weights  # eliminated × eliminated: expected visits before leaving it
    exit_probabilities: Weights  # eliminated × kept: the first state after leaving it
    exit_times: FloatArray  # the expected time until leaving it


def check_overflow(times: FloatArray) -> FloatArray:
    """Return `times` if finite. An overflow would be mistaken for an unreachable state."""
    if not np.isfinite(times).all():
        raise ValueError(
            "The expected time between some states of W exceeds 1e308 steps and overflows. "
            "Remove the edges of lowest weight, or the states of lowest stationary probability."
        )
    return times


def compute_fundamental_matrix(A: FloatArray, exit_rates: FloatArray) -> FloatArray:
    """Return N = (diag(exit_rates + A 1) - A)⁻¹, for a matrix and a column or stacks of them."""
    if A.shape[-1] == 1:
        return 1 / exit_rates
    a, b = slice(A.shape[-1] // 2), slice(A.shape[-1] // 2, None)
    N_a = compute_fundamental_matrix(
        A[..., a, a], exit_rates[..., a, :] + A[..., a, b].sum(axis=-1, keepdims=True)
    )
    exits, entries = N_a @ A[..., a, b], A[..., b, a] @ N_a
    N_b = compute_fundamental_matrix(
        A[..., b, b] + entries @ A[..., a, b],
        exit_rates[..., b, :] + entries @ exit_rates[..., a, :],
    )
    N = np.empty(A.shape)
    N[..., b, b] = N_b
    N[..., a, b] = exits @ N_b
    N[..., b, a] = N_b @ entries
    N[..., a, a] = N_a + N[..., a, b] @ entries
    return N


def factorize_grounded_laplacian(W: FloatArray) -> FloatArray:
    """Return the LU factors of D - W without row and column 0, in LAPACK's packed layout."""
    A = np.roll(W[1:], -1, axis=1)
    for k in range(len(A)):
        A[k, k + 1 :] += A[k, :k] @ A[:k, k + 1 :]
        A[k, k] = -A[k, k + 1 :].sum()
        A[k + 1 :, k] = (A[k + 1 :, k] + A[k + 1 :, :k] @ A[:k, k]) / -A[k, k]
    return np.asfortranarray(-A[:, :-1])


def compute_hitting_matrix(P: FloatArray, step_times: FloatArray) -> FloatArray:
    """Return all hitting times of an irreducible chain whose step from i takes step_times[i]."""
    return check_overflow(_compute_hitting_matrices(P[None], step_times[None, :, None])[0])


def _compute_hitting_matrices(P: FloatArray, step_times: FloatArray) -> FloatArray:
    """Return H for a stack of chains, by recursive bisection of the states.

    Targets in one half need only the chain censored to that half. Both halves of every chain go
    into one stack, so the interpreter overhead is linear in n. For odd n they overlap by a state.
    """
    n_chains, n = P.shape[:2]
    if n == 1:
        return np.zeros_like(P)
    half = n - n // 2
    splits = (slice(half), slice(half, n)), (slice(n - half, n), slice(n - half))
    A = np.concatenate([P[:, removed, removed] for _, removed in splits])
    exit_rates = np.concatenate(
        [P[:, removed, kept].sum(axis=2, keepdims=True) for kept, removed in splits]
    )
    N = compute_fundamental_matrix(A, exit_rates).reshape(2, n_chains, n - half, n - half)
    exits = [N[i] @ P[:, removed, kept] for i, (kept, removed) in enumerate(splits)]
    exit_times = [N[i] @ step_times[:, removed] for i, (_, removed) in enumerate(splits)]
    del A, N
    P_censored = np.empty((2, n_chains, half, half))
    censored_times = np.empty((2, n_chains, half, 1))
    for i, (kept, removed) in enumerate(splits):
        np.add(P[:, kept, kept], P[:, kept, removed] @ exits[i], out=P_censored[i])
        censored_times[i] = step_times[:, kept] + P[:, kept, removed] @ exit_times[i]
    H_censored = _compute_hitting_matrices(
        P_censored.reshape(-1, half, half), censored_times.reshape(-1, half, 1)
    ).reshape(P_censored.shape)
    H = np.empty(P.shape)
    for i, (kept, removed) in enumerate(splits):
        H[:, kept, kept] = H_censored[i]
        np.add(exit_times[i], exits[i] @ H_censored[i], out=H[:, removed, kept])
    return H


def censor_chain(
    P: Weights, step_times: FloatArray, n_kept: int, history: list[EliminationStep] | None = None
) -> tuple[FloatArray, FloatArray]:
    """Return the chain censored to its first `n_kept` states, and its expected step times.

    Every state must have a path to a kept state. Each step eliminates an independent set while P
    is large and sparse, and half of the states once it is dense. Steps are appended to `history`.
    """
    max_entries = P.size + MAX_FILL_ENTRIES
    P_kept: Weights
    P_exit: Weights
    entries: Weights
    N: Weights
    while (n := P.shape[0]) > n_kept:
        is_dense_faster = n <= MAX_ALWAYS_DENSE_ROWS or P.size > MAX_SPARSE_DENSITY * n * n
        if n <= MAX_DENSIFIED_STATES and is_dense_faster:
            P = to_dense(P)
        if isinstance(P, np.ndarray):
            split = max(n_kept, n // 2)
            kept, eliminated = np.arange(split), np.arange(split, n)
            P_kept, entries, P_exit = P[:split, :split], P[:split, split:], P[split:, :split]
            N = compute_fundamental_matrix(P[split:, split:], P_exit.sum(axis=1, keepdims=True))
        elif P.nnz > max_entries:
            raise SolverLimitError(f"elimination would add over {MAX_FILL_ENTRIES:,} entries")
        else:
            is_eliminated = select_independent_set(P, n_kept)
            kept, eliminated = np.flatnonzero(~is_eliminated), np.flatnonzero(is_eliminated)
            rows = P[kept]
            P_kept, entries, P_exit = rows[:, kept], rows[:, eliminated], P[eliminated][:, kept]
            N = sparse.diags_array(1 / compute_degrees(P_exit), format="csr")
        exits, exit_times = N @ P_exit, N @ step_times[eliminated]
        if history is not None:
            history.append(EliminationStep(eliminated, kept, entries, N, exits, exit_times))
        P = P_kept + entries @ exits
        step_times = step_times[kept] + entries @ exit_times
    return to_dense(P), step_times


def select_independent_set(P: sparse.csr_array, n_kept: int) -> BoolArray:
    """Select nonadjacent states of low degree, for low fill-in, except the first `n_kept`."""
    n = P.shape[0]
    tie_breakers = np.random.default_rng(0).random(n - n_kept)
    candidates = n_kept + np.argsort(count_incident_edges(P)[n_kept:] + tie_breakers)
    candidates = candidates[: len(candidates) // 2 + 1]
    conflicts = P[candidates][:, candidates].tocoo()
    lower, higher = np.minimum(*conflicts.coords), np.maximum(*conflicts.coords)
    is_undecided, is_selected = np.ones(len(candidates), bool), np.zeros(n, bool)
    while is_undecided.any():
        is_active = is_undecided[lower] & is_undecided[higher] & (lower != higher)
        lower, higher = lower[is_active], higher[is_active]
        is_local_minimum = is_undecided.copy()
        is_local_minimum[higher] = False
        is_selected[candidates[is_local_minimum]] = True
        is_undecided[is_local_minimum] = is_undecided[higher[is_local_minimum[lower]]] = False
    return is_selected


def compute_times_to_root(P: Weights, step_times: FloatArray) -> FloatArray:
    """Return the hitting times to state 0, if a step from i takes step_times[i]."""
    times: FloatArray = np.zeros(1)
    for step in _eliminate_to_root(P, step_times):
        times = _merge_values(step, times, step.exit_times + step.exit_probabilities @ times)
    return times


def compute_visit_counts(P: Weights) -> FloatArray:
    """Return π / π[0], the expected visits to each state between two visits to state 0."""
    counts: FloatArray = np.ones(1)
    for step in _eliminate_to_root(P, np.ones(P.shape[0])):
        eliminated_counts = counts @ step.entry_probabilities @ step.fundamental_matrix
        counts = _merge_values(step, counts, eliminated_counts)
    return counts


def _eliminate_to_root(P: Weights, step_times: FloatArray) -> Iterator[EliminationStep]:
    """Eliminate all states but 0, and return the steps in the order of back substitution."""
    history: list[EliminationStep] = []
    censor_chain(P, step_times, 1, history)
    return reversed(history)


def _merge_values(
    step: EliminationStep, kept_values: FloatArray, eliminated_values: FloatArray
) -> FloatArray:
    values = np.empty(len(kept_values) + len(eliminated_values))
    values[step.kept], values[step.eliminated] = kept_values, eliminated_values
    return values
