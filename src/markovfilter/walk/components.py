"""The largest strongly connected component of a graph."""

from typing import TYPE_CHECKING, Literal, overload

import numpy as np

from markovfilter.base.types import GraphLike, IntArray, MatrixLike, NetworkxGraph, Weights
from markovfilter.base.weights import extract_subgraph
from markovfilter.interop.detection import is_dataframe, is_networkx_graph
from markovfilter.interop.weights import convert_weights
from markovfilter.walk.reachability import find_communicating_classes

if TYPE_CHECKING:
    import pandas as pd


@overload
def extract_largest_component[Labeled: (NetworkxGraph | pd.DataFrame)](
    W: Labeled, *, return_indices: Literal[False] = False
) -> Labeled: ...
@overload
def extract_largest_component[Labeled: (NetworkxGraph | pd.DataFrame)](
    W: Labeled, *, return_indices: Literal[True]
) -> tuple[Labeled, IntArray]: ...
@overload
def extract_largest_component(
    W: MatrixLike, *, return_indices: Literal[False] = False
) -> Weights: ...
@overload
def extract_largest_component(
    W: MatrixLike, *, return_indices: Literal[True]
) -> tuple[Weights, IntArray]: ...
def extract_largest_component(
    W: GraphLike, *, return_indices: bool = False
) -> GraphLike | tuple[GraphLike, IntArray]:
    """Extract the component with the most vertices, strongly connected if W is directed.

    On that subgraph the stationary distribution is unique and all hitting times are finite. An
    edge of weight 0 connects nothing. Of equally large components, that of the earliest vertex
    is returned.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Nonnegative weights. W[i, j] is the weight of the edge from i to j.
    return_indices : bool, default=False
        Whether to also return the indices in `W` of the component's vertices.

    Returns
    -------
    subgraph : ndarray, csr_array, networkx graph or DataFrame of shape (m, m)
        A copy of the component, with the vertices' order and names. A networkx graph keeps its
        class, parallel edges and attributes.
    indices : ndarray of shape (m,)
        The increasing indices of its vertices. Returned only if `return_indices` is True.

    Raises
    ------
    ValueError
        If `W` is not square, or has a negative or non-finite entry.

    Examples
    --------
    >>> extract_largest_component([[0, 1, 0], [0, 0, 2], [0, 3, 0]], return_indices=True)
    (array([[0., 2.],
           [3., 0.]]), array([1, 2]))
    """
    weights, names = convert_weights(W)
    labels, _ = find_communicating_classes(weights)
    is_kept = labels == labels[np.bincount(labels)[labels].argmax()]
    indices = np.flatnonzero(is_kept)
    subgraph: GraphLike
    if is_networkx_graph(W):
        subgraph = W.copy()  # Graph.subgraph does not preserve the order of the nodes
        subgraph.remove_nodes_from(names.get_names(np.flatnonzero(~is_kept)))
    elif is_dataframe(W):
        import pandas as pd

        subgraph = pd.DataFrame(names.wrap_edge_values(weights)).iloc[indices, indices].copy()
    else:
        subgraph = extract_subgraph(weights, indices).copy()
    return (subgraph, indices) if return_indices else subgraph
