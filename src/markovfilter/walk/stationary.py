"""The stationary distribution of the random walk, and the distance from it after t steps."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, overload

import numpy as np
from numpy.typing import ArrayLike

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
    to_dense,
)
from markovfilter.interop.names import VertexNames
from markovfilter.interop.weights import convert_weights
from markovfilter.walk.elimination import MAX_DENSIFIED_STATES
from markovfilter.walk.indexing import convert_to_mask
from markovfilter.walk.irreducible import compute_stationary_mass
from markovfilter.walk.pagerank import compute_pagerank
from markovfilter.walk.reachability import find_communicating_classes
from markovfilter.walk.restart import (
    REDUCIBLE_CHAIN_HINT,
    validate_restart,
)
from markovfilter.walk.results import VertexValues
from markovfilter.walk.transitions import transition_matrix

if TYPE_CHECKING:
    import pandas as pd

DENSE_PRODUCT_SPEEDUP = 30  # multiplications in a dense product, in the time of one in a step
STEP_OVERHEAD_OPERATIONS = 10_000  # the interpreter overhead of a step, in multiplications

type Start = Hashable | ArrayLike | Mapping[Hashable, float]


@overload
def stationary_distribution(W: NetworkxGraph, *, restart: float = 0.0) -> dict[Hashable, float]: ...
@overload
def stationary_distribution(W: pd.DataFrame, *, restart: float = 0.0) -> pd.Series[float]: ...
@overload
def stationary_distribution(W: MatrixLike, *, restart: float = 0.0) -> FloatArray: ...
@np.errstate(all="ignore")
def stationary_distribution(W: GraphLike, *, restart: float = 0.0) -> VertexValues:
    """Compute the stationary distribution π, which satisfies π P = π.

    For symmetric weights, πᵢ = dᵢ / vol. Transient states get 0, and small entries keep their
    relative accuracy.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.
    restart : float, default=0.0
        The probability, at each step, of a jump to a uniformly drawn vertex. If it is positive, a
        vertex without outgoing edges always jumps, and π is PageRank with damping 1 - restart.

    Returns
    -------
    ndarray of shape (n,), dict or Series
        The probability of each state: a dict for a networkx graph, a Series for a DataFrame.

    Raises
    ------
    ValueError
        If `restart` is outside [0, 1], or if it is 0 and π is not unique because the chain has
        several closed classes. A vertex without outgoing edges is then a closed class.

    Examples
    --------
    >>> stationary_distribution([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    array([0.25, 0.5 , 0.25])
    >>> stationary_distribution([[0, 1], [0, 0]], restart=0.5)
    array([0.4, 0.6])
    """
    restart = validate_restart(restart)
    W, names = convert_weights(W)
    mass = compute_pagerank(W, restart) if restart else _compute_recurrent_mass(W)
    mass = mass / mass.max()  # the sum could overflow
    result: VertexValues = names.wrap_vertex_values(mass / mass.sum())
    return result


def _compute_recurrent_mass(W: Weights) -> FloatArray:
    """Return a multiple of π, which is 0 outside the only closed class."""
    labels, is_closed = find_communicating_classes(W)
    if is_closed.sum() > 1:
        raise ValueError(
            f"The stationary distribution is not unique: W has {is_closed.sum():,} closed classes "
            f"(sets that the walk never leaves), {np.sum(compute_degrees(W) == 0):,} of them "
            f"vertices with no outgoing edge. {REDUCIBLE_CHAIN_HINT}"
        )
    recurrent_states = np.flatnonzero(is_closed[labels])
    mass = compute_stationary_mass(extract_subgraph(W, recurrent_states))
    return np.bincount(recurrent_states, mass, minlength=len(labels))


@overload
def distance_to_stationarity(W: GraphLike, t: int, *, start: Start = None) -> float: ...
@overload
def distance_to_stationarity(
    W: GraphLike, t: Sequence[int] | IntArray, *, start: Start = None
) -> FloatArray: ...
def distance_to_stationarity(
    W: GraphLike, t: int | Sequence[int] | IntArray, *, start: Start = None
) -> float | FloatArray:
    """Compute ‖μ Pᵗ - π‖₁, twice the total variation distance from π after t steps.

    On a periodic chain the distance need not converge to 0.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.
    t : int or array-like of int
        The number of steps, at least 0.
    start : state, array-like of shape (n,), dict or Series, default=None
        The initial state, or the weights of the initial distribution μ. None takes the maximum
        over all initial states, for n ≤ 10,000.

    Returns
    -------
    float or ndarray
        The distance, between 0 and 2, with the shape of `t`.

    Raises
    ------
    ValueError
        If `t` or `start` is invalid, or if π is not unique.

    Examples
    --------
    >>> distance_to_stationarity([[3, 1], [1, 3]], [0, 1, 2])
    array([1.  , 0.5 , 0.25])
    """
    W, names = convert_weights(W)
    P, step_counts = transition_matrix(W), np.asarray(t)
    n = P.shape[0]
    if step_counts.dtype.kind not in "iu" or (step_counts < 0).any():
        raise ValueError(f"t must be a nonnegative integer or a list of them, not {t!r}.")
    if start is None:
        check_all_pairs_size(
            n, "Maximizing over all states (start=None)", "Pass start=, a state or a distribution."
        )
    distributions = np.eye(n) if start is None else _convert_start(start, n, names)[None]
    pi = stationary_distribution(W)
    unique_counts, inverse = np.unique(step_counts, return_inverse=True)
    distances = np.empty(len(unique_counts))
    for i, increment in enumerate(np.diff(unique_counts.astype(int), prepend=0)):
        distributions = _propagate_distributions(distributions, P, int(increment))
        distances[i] = abs(distributions - pi).sum(axis=1).max()
    return distances[inverse]


def _convert_start(start: Start, n: int, names: VertexNames) -> FloatArray:
    """Return `start` as a probability vector of length n."""
    values = names.order_values(start, "start", default=0)
    if values in names or np.ndim(values) == 0:
        return convert_to_mask(names.get_indices(values, "start"), n, "start").astype(float)
    mu = np.asarray(values, float)
    if mu.shape != (n,) or not (mu.min() >= 0 and 0 < mu.sum() < np.inf):
        raise ValueError(
            f"start must be a state, or {n} nonnegative weights with a positive finite sum, "
            f"not {np.array2string(mu, threshold=10)} of shape {mu.shape}."
        )
    return np.asarray(mu / mu.sum())


def _propagate_distributions(distributions: FloatArray, P: Weights, t: int) -> FloatArray:
    """Return `distributions` Pᵗ. P is squared while that costs less than the steps it saves."""
    n = P.shape[0]
    while t > 1 and n <= MAX_DENSIFIED_STATES:
        step_cost = len(distributions) * P.size + STEP_OVERHEAD_OPERATIONS
        if t // 2 * step_cost <= n**3 / DENSE_PRODUCT_SPEEDUP:
            break
        if t % 2:
            distributions = distributions @ P
        P = to_dense(P)
        P = compute_transitions(P @ P)
        t //= 2
    for _ in range(t):
        distributions = distributions @ P
    return distributions
