"""Expected hitting times (mean first passage times) of the random walk."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, overload

import numpy as np
from scipy import sparse

from markovfilter.base.limits import check_all_pairs_size
from markovfilter.base.types import (
    BoolArray,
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
    to_dense,
)
from markovfilter.interop.weights import convert_weights
from markovfilter.walk.elimination import (
    check_overflow,
    compute_fundamental_matrix,
    compute_hitting_matrix,
    compute_times_to_root,
)
from markovfilter.walk.fallback import should_iterate, solve_with_fallback
from markovfilter.walk.indexing import (
    States,
    convert_to_mask,
    count_incident_edges,
    group_indices,
    merge_states,
)
from markovfilter.walk.krylov import KrylovSolver
from markovfilter.walk.reachability import (
    find_communicating_classes,
    find_finite_time_pairs,
    find_finite_time_states,
)
from markovfilter.walk.restart import add_restart_state, validate_restart
from markovfilter.walk.results import PairValues, VertexValues

if TYPE_CHECKING:
    import pandas as pd


# None is Hashable, so these overloads overlap for mypy. It is never a vertex name.
@overload
def hitting_times(  # type: ignore[overload-overlap]
    W: NetworkxGraph, target: None = None, *, restart: float = 0.0
) -> dict[Hashable, Mapping[Hashable, float]]: ...
@overload
def hitting_times(
    W: NetworkxGraph, target: States, *, restart: float = 0.0
) -> dict[Hashable, float]: ...
@overload
def hitting_times(  # type: ignore[overload-overlap]
    W: pd.DataFrame, target: None = None, *, restart: float = 0.0
) -> pd.DataFrame: ...
@overload
def hitting_times(W: pd.DataFrame, target: States, *, restart: float = 0.0) -> pd.Series[float]: ...
@overload
def hitting_times(W: MatrixLike, target: States = None, *, restart: float = 0.0) -> FloatArray: ...
@np.errstate(all="ignore")
def hitting_times(
    W: GraphLike, target: States = None, *, restart: float = 0.0
) -> VertexValues | PairValues:
    """Compute the expected number of steps until the walk first visits a target.

    The times satisfy h = 1 + P h outside the target, and h = 0 on it. A time is infinite if the
    probability of reaching the target is below 1.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.
    target : state, list of states or bool array of shape (n,), default=None
        The target set. None computes the times between all pairs, for n ≤ 10,000.
    restart : float, default=0.0
        The probability, at each step, of a jump to a uniformly drawn vertex. If it is positive, a
        vertex without outgoing edges always jumps, and all times are finite.

    Returns
    -------
    ndarray of shape (n,) or (n, n), dict, Series or DataFrame
        The time from each state to `target`, or else H with the time from i to j in H[i, j].
        A networkx graph gives a dict, and a DataFrame gives a Series or a DataFrame.

    Raises
    ------
    ValueError
        If `target` is empty or has an unknown state, if `restart` is outside [0, 1], if a finite
        time overflows, or if no solver reaches a relative error of 1e-8 within its memory limit.

    Examples
    --------
    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> hitting_times(path, 3)
    array([9., 8., 5., 0.])
    >>> hitting_times([[0, 1, 1], [0, 1, 0], [0, 0, 1]], 1)
    array([inf,  0., inf])
    >>> hitting_times([[0, 1, 1], [0, 1, 0], [0, 0, 1]], 1, restart=0.5).round(2)
    array([3.6, 0. , 4.8])
    """
    restart = validate_restart(restart)
    W, names = convert_weights(W)
    n = W.shape[0]
    if target is None:
        check_all_pairs_size(
            n, "Computing all hitting times (target=None)", "Pass target=, a state or a set."
        )
        H = _compute_all_pairs(*add_restart_state(W, restart))
        pair_times: PairValues = names.wrap_pair_values(H[:n, :n])
        return pair_times
    is_target = convert_to_mask(names.get_indices(target, "target"), n, "target")
    times = compute_times_to_targets(*add_restart_state(W, restart), np.flatnonzero(is_target))
    vertex_times: VertexValues = names.wrap_vertex_values(times[:n])
    return vertex_times


def compute_times_to_targets(W: Weights, step_times: FloatArray, targets: IntArray) -> FloatArray:
    """Return the hitting times to a set of states, if a step from i takes step_times[i]."""
    is_target = np.bincount(targets, minlength=W.shape[0]) > 0
    is_unknown = find_finite_time_states(W, is_target) & ~is_target
    times = np.where(is_target, 0, np.inf)
    if is_unknown.any():
        symmetric = is_symmetric(W)
        merged, states = _merge_targets(W, is_target, is_unknown, symmetric)
        step_times = np.append(0, step_times[states])
        solvers = (
            [lambda: _solve_iteratively(merged, step_times, symmetric)]
            if should_iterate(merged)
            else []
        )
        times[states] = solve_with_fallback(
            *solvers, lambda: _solve_by_elimination(merged, step_times)
        )
    return times


def _merge_targets(
    W: Weights, is_target: BoolArray, is_unknown: BoolArray, symmetric: bool
) -> tuple[Weights, IntArray]:
    """Return the weights with the targets merged into state 0, and the states that follow it."""
    states: IntArray
    if isinstance(W, np.ndarray):
        states = np.append(is_target.argmax(), np.flatnonzero(is_unknown))
        merged = W[np.ix_(states, states)]
        merged[:, 0] = (W @ is_target)[states]
        return merged, states[1:]
    order = _order_for_locality(W, symmetric)
    states = order[is_unknown[order]]
    labels = np.where(is_target, 0, -1)
    labels[states] = 1 + np.arange(len(states))
    return merge_states(W, labels), states


def _order_for_locality(W: sparse.csr_array, symmetric: bool) -> IntArray:
    """Return the reverse Cuthill-McKee order of the states, with hubs last.

    SciPy sorts the neighbours of each state by insertion, which takes quadratic time on a hub such
    as the restart state. A hub would also put nearly all states into one breadth-first level.
    """
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    is_hub = count_incident_edges(W) > 2 * np.sqrt(W.nnz)  # at least the mean count
    states = np.flatnonzero(~is_hub)
    order = reverse_cuthill_mckee(extract_subgraph(W, states), symmetric_mode=symmetric)
    return np.append(states[order], np.flatnonzero(is_hub))


def _solve_iteratively(W: Weights, step_times: FloatArray, symmetric: bool) -> FloatArray:
    """Return the hitting times from the states 1, 2, ... to state 0."""
    # Weights with equal in- and out-degrees are stationary flows, the best scaling for multigrid.
    if not (symmetric or np.allclose(W.sum(axis=0), compute_degrees(W), rtol=1e-6, atol=0)):
        W = compute_transitions(W)
    W = W / compute_degrees(W).max()
    return KrylovSolver(W, symmetric=symmetric).solve((compute_degrees(W) * step_times)[1:])


def _solve_by_elimination(W: Weights, step_times: FloatArray) -> FloatArray:
    """Return the hitting times from the states 1, 2, ... to state 0."""
    return check_overflow(compute_times_to_root(compute_transitions(W), step_times))[1:]


def _compute_all_pairs(W: Weights, step_times: FloatArray) -> FloatArray:
    labels, is_closed = find_communicating_classes(W)
    P = compute_transitions(W)
    if len(is_closed) == 1:
        return compute_hitting_matrix(to_dense(P), step_times)
    H = np.zeros(W.shape)
    for states, is_closed_class in zip(group_indices(labels), is_closed, strict=True):
        if is_closed_class and len(states) > 1:
            P_class = to_dense(extract_subgraph(P, states))
            H[np.ix_(states, states)] = compute_hitting_matrix(P_class, step_times[states])
    transient, recurrent = np.flatnonzero(~is_closed[labels]), np.flatnonzero(is_closed[labels])
    if len(transient):
        A, P_exit = to_dense(extract_subgraph(P, transient)), P[transient][:, recurrent]
        exit_rates = compute_degrees(P_exit)[:, None]
        N = compute_fundamental_matrix(A, exit_rates)
        H[np.ix_(transient, recurrent)] = check_overflow(
            N @ (step_times[transient, None] + P_exit @ H[np.ix_(recurrent, recurrent)])
        )
        # A walk that hits a transient state with probability 1 is not absorbed earlier. Replacing
        # absorption by a uniform restart thus keeps finite times, and makes the chain irreducible.
        H[np.ix_(transient, transient)] = compute_hitting_matrix(
            A + exit_rates / len(A), step_times[transient]
        )
    H[~find_finite_time_pairs(W, labels, is_closed)] = np.inf
    return H
