"""The transition matrix of the random walk on a graph."""

from typing import TYPE_CHECKING, overload

from scipy import sparse

from markovfilter.base.types import GraphLike, MatrixLike, NetworkxGraph, Weights
from markovfilter.base.weights import compute_degrees, compute_transitions
from markovfilter.interop.weights import convert_weights

if TYPE_CHECKING:
    import pandas as pd


@overload
def transition_matrix(W: NetworkxGraph) -> NetworkxGraph: ...
@overload
def transition_matrix(W: pd.DataFrame) -> pd.DataFrame: ...
@overload
def transition_matrix(W: MatrixLike) -> Weights: ...
def transition_matrix(W: GraphLike) -> GraphLike:
    """Compute P = D⁻¹W, where P[i, j] is the probability of a step from i to j.

    Self-loops are kept. A vertex without outgoing edges is absorbing: P[i, i] = 1.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.

    Returns
    -------
    ndarray, csr_array, networkx DiGraph or DataFrame of shape (n, n)
        The row-stochastic matrix P, of the same kind as `W`.

    Raises
    ------
    ValueError
        If `W` is not square, or has a negative or non-finite entry.

    Examples
    --------
    >>> transition_matrix([[0, 1, 3], [1, 0, 0], [0, 0, 0]]).tolist()
    [[0.0, 0.25, 0.75], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]
    """
    W, names = convert_weights(W)
    sink_loops = sparse.diags_array((compute_degrees(W) == 0).astype(float), format="csr")
    P: GraphLike = names.wrap_edge_values(compute_transitions(W) + sink_loops, directed=True)
    return P
