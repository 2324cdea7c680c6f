"""Convert the argument of an estimator's `fit` to a matrix."""

from markovfilter.base.types import MatrixLike
from markovfilter.interop.anndata_objects import (
    AnnotatedData,
    find_pca_key,
    get_representation,
    read_neighbor_graph,
)
from markovfilter.interop.detection import is_anndata, is_networkx_graph
from markovfilter.interop.names import EstimatorInput, ObservationNames, VertexNames, convert_input


def convert_estimator_input(
    X: EstimatorInput, affinity: str, metric: str
) -> tuple[MatrixLike, VertexNames]:
    """Return the unvalidated samples, weights or distances, and the names of their rows."""
    if is_anndata(X):
        return _convert_anndata(X, affinity, metric)
    if "precomputed" in (affinity, metric):
        return convert_input(X)
    if is_networkx_graph(X):
        raise ValueError(f"A networkx graph has no points for affinity={affinity!r}.")
    return X, VertexNames()


def _convert_anndata(
    adata: AnnotatedData, affinity: str, metric: str
) -> tuple[MatrixLike, VertexNames]:
    if "precomputed" not in (affinity, metric):
        obsm_key = find_pca_key(adata)
        return get_representation(adata, obsm_key), ObservationNames(obsm_key)
    graph = read_neighbor_graph(adata)
    matrix = graph.connectivities if affinity == "precomputed" else graph.distances
    if matrix is None:
        raise ValueError("metric='precomputed' needs the AnnData's obsp['distances'].")
    return matrix, VertexNames()
