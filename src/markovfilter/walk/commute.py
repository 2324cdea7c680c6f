"""Expected commute times of the random walk."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, overload

import numpy as np
from scipy import sparse

from markovfilter.base.limits import check_all_pairs_size
from markovfilter.base.types import (
    FloatArray,
    GraphLike,
    IntArray,
    MatrixLike,
    NetworkxGraph,
    Weights,
)
from markovfilter.base.weights import (
    compute_degrees,
    compute_transitions,
    extract_subgraph,
    is_symmetric,
)
from markovfilter.interop.weights import convert_weights
from markovfilter.walk.elimination import MAX_DENSIFIED_STATES, censor_chain, compute_hitting_matrix
from markovfilter.walk.fallback import SolverLimitError, should_iterate, solve_with_fallback
from markovfilter.walk.hitting import compute_times_to_targets, hitting_times
from markovfilter.walk.indexing import group_indices, validate_indices
from markovfilter.walk.krylov import TOLERANCE, KrylovSolver
from markovfilter.walk.preconditioners import EPS
from markovfilter.walk.reachability import find_communicating_classes
from markovfilter.walk.restart import add_restart_state, validate_restart
from markovfilter.walk.results import PairValues

if TYPE_CHECKING:
    import pandas as pd

BLOCK_ROWS = 1000  # pairs per dense product, which bounds the memory

type Pairs = Iterable[Hashable] | Iterable[Iterable[Hashable]]


@overload
def commute_times(
    W: NetworkxGraph, pairs: None = None, *, corrected: bool = False, restart: float = 0.0
) -> dict[Hashable, Mapping[Hashable, float]]: ...
@overload
def commute_times(
    W: pd.DataFrame, pairs: None = None, *, corrected: bool = False, restart: float = 0.0
) -> pd.DataFrame: ...
@overload
def commute_times(
    W: MatrixLike, pairs: None = None, *, corrected: bool = False, restart: float = 0.0
) -> FloatArray: ...
@overload
def commute_times(
    W: GraphLike, pairs: Pairs, *, corrected: bool = False, restart: float = 0.0
) -> FloatArray: ...
@np.errstate(all="ignore")
def commute_times(
    W: GraphLike, pairs: Pairs | None = None, *, corrected: bool = False, restart: float = 0.0
) -> PairValues:
    """Compute the expected number of steps from i to j and back, H[i, j] + H[j, i].

    For symmetric weights and no restart this is vol · (eᵢ - eⱼ)ᵀ L⁺ (eᵢ - eⱼ), where vol is the
    volume of the pair's connected component. It is infinite if either hitting time is.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.
    pairs : pair of states or array-like of shape (n_pairs, 2), default=None
        The pairs (i, j). None computes all pairs, for n ≤ 10,000.
    corrected : bool, default=False
        Whether to subtract vol · (1/dᵢ + 1/dⱼ + wᵢᵢ/dᵢ² + wⱼⱼ/dⱼ² - 2wᵢⱼ/dᵢdⱼ), which replaces eᵢ
        and eⱼ by rows i and j of P. On a large graph the uncorrected time converges to
        vol · (1/dᵢ + 1/dⱼ), which does not depend on clusters. Requires symmetric weights.
    restart : float, default=0.0
        The probability, at each step, of a jump to a uniformly drawn vertex. If it is positive, a
        vertex without outgoing edges always jumps, and all times are finite.

    Returns
    -------
    float, ndarray of shape (n_pairs,) or (n, n), dict or DataFrame
        One time per pair. For all pairs, a networkx graph gives a dict of mappings, and a
        DataFrame gives a DataFrame.

    Raises
    ------
    ValueError
        If `pairs` or `restart` is invalid, if `corrected` is combined with asymmetric weights or a
        restart, if a finite time overflows, or if no solver reaches a relative error of 1e-8 within
        its memory limit.

    Examples
    --------
    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> commute_times(path, [(0, 3), (1, 2)]).round(9)
    array([18.,  6.])
    """
    restart = validate_restart(restart)
    if corrected and restart:
        raise ValueError(f"corrected=True requires restart=0, not restart={restart!r}.")
    W, names = convert_weights(W)
    n = W.shape[0]
    if corrected and not is_symmetric(W):
        raise ValueError("corrected=True requires symmetric weights, but W differs from W.T.")
    if pairs is None:
        check_all_pairs_size(
            n, "Computing all commute times (pairs=None)", "Pass pairs=, or use commute_embedding."
        )
        H = hitting_times(W, restart=restart)
        C = _correct_times(H + H.T, compute_transitions(W)) if corrected else H + H.T
        result: PairValues = names.wrap_pair_values(C)
        return result
    indices = validate_indices(names.get_indices(pairs, "pairs"), n, "pairs")
    if indices.shape[-1:] != (2,) and indices.shape != (0,):
        raise ValueError(f"pairs must have shape (2,) or (n_pairs, 2), not {indices.shape}.")
    i, j = indices.reshape(-1, 2).T
    times = _compute_pair_times(*add_restart_state(W, restart), i, j, corrected)
    return times.reshape(indices.shape[:-1] if indices.size else 0)[()]


def _correct_times(C: FloatArray, P: Weights) -> FloatArray:
    """Return -½ bᵀ C b for b = P[i] - P[j]. Subtracting vol / d would cancel for small d."""
    is_infinite = np.isinf(C)
    G = P @ (P @ np.where(is_infinite, 0, C)).T
    G -= G.diagonal().copy()
    return np.where(is_infinite, np.inf, np.maximum(G + G.T, 0) / 2)


def _compute_pair_times(
    W: Weights, step_times: FloatArray, i: IntArray, j: IntArray, corrected: bool
) -> FloatArray:
    """Solve each closed class separately. All other pairs with i ≠ j have infinite times."""
    times = np.where(i == j, 0, np.inf)
    labels, is_closed = find_communicating_classes(W)
    is_unknown = (labels[i] == labels[j]) & is_closed[labels[i]] & (i != j)
    for label in np.unique(labels[i[is_unknown]]):
        states = np.flatnonzero(labels == label)
        in_class = is_unknown & (labels[i] == label)
        sources, targets = np.searchsorted(states, [i[in_class], j[in_class]])
        W_class = extract_subgraph(W, states)
        times[in_class] = _solve_irreducible(
            W_class, step_times[states], sources, targets, corrected
        )
    return times


def _solve_irreducible(
    W: Weights, step_times: FloatArray, i: IntArray, j: IntArray, corrected: bool
) -> FloatArray:
    P = compute_transitions(W)
    distributions = P if corrected else sparse.eye_array(W.shape[0], format="csr")
    B = sparse.csr_array(distributions[i] - distributions[j])
    solvers = [lambda: _solve_by_elimination(P, step_times, B)]
    if should_iterate(W):
        # One elimination solves all pairs, and costs about this many iterative solves.
        index = 0 if len(i) < min(100, W.shape[0] / 100) else 1
        if is_symmetric(W):
            solvers.insert(index, lambda: _solve_iteratively(W / W.max(), step_times, B))
        else:
            solvers.insert(index, lambda: _sum_hitting_times(W, step_times, i, j))
    return solve_with_fallback(*solvers)


def _solve_by_elimination(P: Weights, step_times: FloatArray, B: sparse.csr_array) -> FloatArray:
    """Return -½ bᵀ C b for each row b of B, from the chain censored to the support of B."""
    is_kept = np.bincount(B.indices, minlength=P.shape[0]) > 0
    is_kept[0] = True
    if (n_kept := int(is_kept.sum())) > MAX_DENSIFIED_STATES and not isinstance(P, np.ndarray):
        raise SolverLimitError(
            f"pairs involves {n_kept:,} states, over the limit of {MAX_DENSIFIED_STATES:,}"
        )
    order = np.argsort(~is_kept, kind="stable")
    H = compute_hitting_matrix(*censor_chain(extract_subgraph(P, order), step_times[order], n_kept))
    B = B[:, is_kept]
    blocks = (B[start : start + BLOCK_ROWS] for start in range(0, B.shape[0], BLOCK_ROWS))
    times = np.concatenate([-(b * (b @ H)).sum(axis=1) for b in blocks])
    return np.asarray(np.maximum(times, 0))


def _solve_iteratively(W: Weights, step_times: FloatArray, B: sparse.csr_array) -> FloatArray:
    """Return vol · bᵀ M⁻¹ b for each row b of B, where M is the grounded Laplacian."""
    solver, degrees = KrylovSolver(W, symmetric=True), compute_degrees(W)
    hitting_bounds = solver.compute_upper_bound(degrees[1:])
    resistances = [
        _compute_resistance(solver, B[k].toarray()[1:], degrees[1:], hitting_bounds)
        for k in range(B.shape[0])
    ]
    volume = (degrees * step_times).sum()
    return np.array([volume * resistance for resistance in resistances])


def _compute_resistance(
    solver: KrylovSolver, b: FloatArray, degrees: FloatArray, hitting_bounds: FloatArray
) -> float:
    """Return bᵀ M⁻¹ b = bᵀx + xᵀr + rᵀ M⁻¹ r, where r is the residual. The last term is bounded."""
    estimate = 0.0

    def compute_error_ratio(x: FloatArray, r: FloatArray, rounding_error: FloatArray) -> float:
        nonlocal estimate
        estimate = float(b @ x + x @ r)
        r = abs(r) + rounding_error
        error = (r / degrees).max() * (r @ hitting_bounds)
        error += abs(x) @ (rounding_error + EPS * abs(b))
        lower_bound = float(b @ (b / degrees) / 2)
        return float(np.sqrt(error / (TOLERANCE * max(estimate, lower_bound)))) if error else 0

    solver.refine(b, compute_error_ratio)
    return estimate


def _sum_hitting_times(W: Weights, step_times: FloatArray, i: IntArray, j: IntArray) -> FloatArray:
    """Return H[i, j] + H[j, i], with one solve per distinct state."""
    sources, targets = np.append(i, j), np.append(j, i)
    times = np.empty(len(sources))
    unique_targets, inverse = np.unique(targets, return_inverse=True)
    for target, indices in zip(unique_targets, group_indices(inverse), strict=True):
        times[indices] = compute_times_to_targets(W, step_times, np.array([target]))[
            sources[indices]
        ]
    return times[: len(i)] + times[len(i) :]
