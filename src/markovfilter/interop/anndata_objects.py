"""The slots of an AnnData object in which scanpy stores representations and neighbor graphs."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, cast

from scipy import sparse

from markovfilter.base.types import MatrixLike, Weights

if TYPE_CHECKING:
    from anndata import AnnData
    from anndata.acc import AdRef, GraphAcc

# An alias is evaluated lazily, so `inspect.signature` works on a public function without anndata.
type AnnotatedData = AnnData
type GraphAccessor = GraphAcc[AdRef[Any, Any]] | str  # A.obsp["key"] or "obsp.key"
type MatrixName = Literal["connectivities", "distances"]

PCA_KEYS = ("X_pca", "pca")  # scanpy's default key, and that of its version 2 preset
MAX_VARIABLES_WITHOUT_PCA = 50  # scanpy's `settings.N_PCS`, above which it does not use X either


@dataclass(frozen=True)
class NeighborGraph:
    """The output of `scanpy.pp.neighbors`: two matrices from `.obsp` and an entry of `.uns`."""

    connectivities: Weights
    distances: Weights | None
    metadata: Mapping[str, object]


def find_pca_key(adata: AnnData) -> str | None:
    """Return the key of the principal components in `.obsm`, in scanpy's order of precedence."""
    return next((key for key in PCA_KEYS if key in adata.obsm), None)


def get_representation(adata: AnnData, obsm_key: str | None) -> MatrixLike:
    """Return `.obsm[obsm_key]`, or X if `obsm_key` is None and X has few variables."""
    if obsm_key is not None:
        if obsm_key not in adata.obsm:
            raise ValueError(f"The AnnData has no obsm[{obsm_key!r}], which `fit` used.")
        return cast("MatrixLike", adata.obsm[obsm_key])
    if adata.X is not None and adata.n_vars <= MAX_VARIABLES_WITHOUT_PCA:
        return cast("MatrixLike", adata.to_memory().X if adata.isbacked else adata.X)
    alternatives = [f"adata.obsm[{key!r}]" for key in adata.obsm]
    alternatives += [] if adata.X is None else ["adata.X"]
    content = "no X" if adata.X is None else f"{adata.n_vars:,} variables"
    raise ValueError(
        f"The AnnData has {content} and no principal components in obsm['X_pca'] or obsm['pca']. "
        f"Run scanpy.pp.pca(adata), or pass {' or '.join(alternatives) or 'a matrix'}."
    )


def read_neighbor_graph(
    adata: AnnData, use: GraphAccessor | None = None, neighbors_key: str | None = None
) -> NeighborGraph:
    """Return the graph with the connectivities `use`, or with the metadata `.uns[neighbors_key]`.

    The default is the graph that `scanpy.pp.neighbors` writes by default.
    """
    if use is None:
        uns_key: str | None = neighbors_key or "neighbors"
        obsp_key = _get_obsp_key(adata, neighbors_key or "neighbors", "connectivities")
    elif neighbors_key is None:
        obsp_key = _resolve_obsp_key(use)
        uns_keys = (key for key in [obsp_key, "neighbors", *adata.uns] if key in adata.uns)
        uns_key = next(
            (key for key in uns_keys if _get_obsp_key(adata, key, "connectivities") == obsp_key),
            None,
        )
    else:
        raise ValueError(f"Pass use={use!r} or neighbors_key={neighbors_key!r}, not both.")
    if obsp_key not in adata.obsp:
        raise ValueError(
            f"adata has no graph in obsp[{obsp_key!r}]: run scanpy.pp.neighbors first. "
            f"The keys of obsp are {list(adata.obsp)}."
        )
    if uns_key is None:  # where `scanpy.pp.neighbors(out=use)` would have written the distances
        uns_key = "neighbors" if obsp_key == "connectivities" else obsp_key
        distances_key, metadata = _make_obsp_key(uns_key, "distances"), {}
    else:
        distances_key = _get_obsp_key(adata, uns_key, "distances")
        metadata = adata.uns.get(uns_key, {})
    return NeighborGraph(
        cast("Weights", adata.obsp[obsp_key]),
        cast("Weights | None", adata.obsp.get(distances_key)),
        metadata,
    )


def write_neighbor_graph(adata: AnnData, graph: NeighborGraph, uns_key: str) -> None:
    """Store a copy of `graph` as `scanpy.pp.neighbors(adata, key_added=uns_key)` would."""
    metadata = deepcopy(dict(graph.metadata))
    matrices: dict[MatrixName, Weights | None] = {
        "connectivities": graph.connectivities,
        "distances": graph.distances,
    }
    for name, matrix in matrices.items():
        if matrix is not None:
            metadata[f"{name}_key"] = obsp_key = _make_obsp_key(uns_key, name)
            # scanpy itself stores `csr_matrix`, not `csr_array`.
            is_sparse = sparse.issparse(matrix)
            adata.obsp[obsp_key] = (
                sparse.csr_matrix(matrix, copy=True) if is_sparse else matrix.copy()
            )
    adata.uns[uns_key] = metadata


def _resolve_obsp_key(use: GraphAccessor) -> str:
    from anndata.acc import A, GraphAcc

    accessor = A.resolve(use, vec=False) if isinstance(use, str) and "." in use else use
    if not isinstance(accessor, GraphAcc) or accessor.dim != "obs":
        raise ValueError(f"use must name a graph, such as 'obsp.connectivities', not {use!r}.")
    return accessor.k


def _get_obsp_key(adata: AnnData, uns_key: str, name: MatrixName) -> str:
    """Return the key that `.uns[uns_key]` records for a matrix, or else the conventional one."""
    metadata, default = adata.uns.get(uns_key), _make_obsp_key(uns_key, name)
    return str(metadata.get(f"{name}_key", default)) if isinstance(metadata, Mapping) else default


def _make_obsp_key(uns_key: str, name: MatrixName) -> str:
    return name if uns_key == "neighbors" else f"{uns_key}_{name}"
