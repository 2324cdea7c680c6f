"""The filter as a step of a scanpy analysis."""

import numpy as np
from scipy import sparse

from markovfilter.base.types import Weights
from markovfilter.base.weights import find_components, is_symmetric, to_dense, validate_weights
from markovfilter.filtering.rules import Rule, apply_filter
from markovfilter.interop.anndata_objects import (
    AnnotatedData,
    GraphAccessor,
    NeighborGraph,
    read_neighbor_graph,
    write_neighbor_graph,
)

MIN_COMPONENT_SIZE = 10  # cells; a smaller connected component would become a spurious cluster


def filter_neighbors(
    adata: AnnotatedData,
    *,
    k: int = 2,
    rule: Rule = "auto",
    use: GraphAccessor | None = None,
    neighbors_key: str | None = None,
    key_added: str | None = "filtered",
    copy: bool = False,
) -> AnnotatedData | None:
    """Filter the graph of `scanpy.pp.neighbors`.

    Pass ``use="obsp.filtered_connectivities"`` to a scanpy tool to use the result. Cells in a
    filtered component of fewer than 10 cells keep their original edges.

    `scanpy.tl.dpt` reads a stored diffusion map, not a graph, so run `scanpy.tl.diffmap` on the
    filtered graph first.

    Parameters
    ----------
    adata : AnnData
        Annotated data with a neighbour graph of shape (n_obs, n_obs) in ``.obsp``.
    k : int, default=2
        Maximum walk length, as in `filter_kernel`.
    rule : {"min", "product", "quorum", "auto"} or callable, default="auto"
        Filter rule, as in `filter_kernel`.
    use : str or anndata.acc.GraphAcc, optional
        The graph to read, as in scanpy: ``"obsp.own"`` or ``A.obsp["own"]``. The default is the
        one that `scanpy.pp.neighbors` writes by default.
    neighbors_key : str, optional
        The graph to read, by its key in ``.uns``. This is scanpy's older alternative to `use`.
    key_added : str or None, default="filtered"
        The result is written to ``.obsp[f"{key_added}_connectivities"]``, the unchanged distances
        to ``.obsp[f"{key_added}_distances"]`` and the parameters to ``.uns[key_added]``. None
        replaces the default graph.
    copy : bool, default=False
        Whether to return a modified copy instead of modifying `adata`.

    Returns
    -------
    AnnData or None
        The modified copy if `copy` is true.

    Raises
    ------
    ValueError
        If `adata` lacks the graph, if both `use` and `neighbors_key` are given, or if `k` or
        `rule` is invalid.

    Examples
    --------
    >>> from anndata import AnnData
    >>> graph = {"connectivities": 1 - np.eye(11)}
    >>> adata = AnnData(np.zeros((11, 1)), obsp=graph, uns={"neighbors": {}})
    >>> filter_neighbors(adata, rule="min")
    >>> adata.obsp["filtered_connectivities"][0, :3].round(3).tolist()
    [0.0, 0.9, 0.9]
    """
    graph = read_neighbor_graph(adata, use, neighbors_key)
    W = validate_weights(graph.connectivities, loops=False)
    M = _reconnect_small_components(apply_filter(W, k, rule, symmetric=is_symmetric(W)), W)
    M = M.astype(np.result_type(graph.connectivities.dtype, np.float32))
    parameters = {"k": k, "rule": rule if isinstance(rule, str) else "custom"}
    filtered = NeighborGraph(M, graph.distances, {**graph.metadata, "filter": parameters})
    adata = adata.copy() if copy else adata
    write_neighbor_graph(adata, filtered, key_added or "neighbors")
    return adata if copy else None


def _reconnect_small_components(M: Weights, W: Weights) -> Weights:
    """Restore the edges of W at small components of M, because scanpy divides by the degrees."""
    _, labels = find_components(M)
    in_small_component = np.bincount(labels)[labels] < MIN_COMPONENT_SIZE
    if not in_small_component.any():
        return M
    if isinstance(M, np.ndarray):
        is_restored = in_small_component | in_small_component[:, None]
        return np.where(is_restored, np.maximum(M, to_dense(W)), M)
    selector = sparse.diags_array(in_small_component.astype(float), format="csr")
    return sparse.csr_array(M.maximum(selector @ W).maximum(W @ selector))
