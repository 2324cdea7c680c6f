"""Vertex names: translate arguments from names to indices, and results from indices to names."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from markovfilter.base.types import GraphLike, MatrixLike, NetworkxGraph, Weights
from markovfilter.base.validation import reject_anndata
from markovfilter.base.weights import to_dense
from markovfilter.interop.anndata_objects import AnnotatedData, get_representation
from markovfilter.interop.dataframes import align_columns, convert_square_frame
from markovfilter.interop.detection import is_anndata, is_dataframe, is_networkx_graph, is_series
from markovfilter.interop.networkx_graphs import build_adjacency, build_graph

if TYPE_CHECKING:
    import pandas as pd

# The container depends on the run-time type of the input graph. The overloads of each public
# function state it.
type InputDependent = Any
type EstimatorInput = GraphLike | AnnotatedData


def convert_input(W: GraphLike) -> tuple[MatrixLike, VertexNames]:
    """Return W as an unvalidated array or sparse matrix, and the names of its vertices."""
    reject_anndata(W, "W")
    if is_networkx_graph(W):
        names = GraphNames(list(W), W)
        return build_adjacency(W, names.index_by_name), names
    if is_dataframe(W) and W.shape[0] == W.shape[1]:
        values, labels = convert_square_frame(W)
        return values, VertexNames() if labels is None else FrameNames(labels)
    return W, VertexNames()


class VertexNames:
    """The names of a plain matrix's vertices, which are their indices: each method is the identity.

    Subclasses translate for labeled inputs. `parameter` is the argument's name in error messages.
    """

    def __contains__(self, name: object) -> bool:
        return False

    def get_labels(self) -> Iterable[Hashable] | None:
        """Return all names in index order, or None if the vertices have only indices."""
        return None

    def get_indices(self, vertices: object, parameter: str) -> InputDependent:
        """Return the indices of a vertex or of nested lists of vertices. A mask stays a mask."""
        return vertices

    def order_values(
        self, values: object, parameter: str, default: float | None = None
    ) -> InputDependent:
        """Convert a mapping or Series keyed by name to a list in index order."""
        return values

    def convert_new_rows(self, X: EstimatorInput) -> tuple[InputDependent, VertexNames]:
        """Return the weights from new vertices (rows) to these (columns), and the rows' names."""
        return X, VertexNames()

    def get_names(self, indices: ArrayLike) -> InputDependent:
        """Return the names of the vertices at `indices`."""
        return indices

    def wrap_vertex_values(self, values: np.ndarray) -> InputDependent:
        """Label a result of shape (n_vertices,) or (n_vertices, n_columns)."""
        return values

    def wrap_as_frame(self, values: np.ndarray) -> np.ndarray | pd.DataFrame:
        """Return a DataFrame indexed by the names, or `values` if there are no names."""
        return values

    def wrap_pair_values(self, values: np.ndarray) -> InputDependent:
        """Label a result of shape (n_vertices, n_vertices)."""
        return values

    def wrap_edge_values(
        self, M: Weights, attribute: str = "weight", *, directed: bool = False
    ) -> InputDependent:
        """Label a result with a value per edge. Pass `directed` if M may be asymmetric."""
        return M


@dataclass(frozen=True)
class ObservationNames(VertexNames):
    """The rows of an AnnData. Results are arrays, which can be assigned to `.obs` or `.obsm`."""

    obsm_key: str | None  # of the fitted representation; None for X

    def convert_new_rows(self, X: EstimatorInput) -> tuple[InputDependent, VertexNames]:
        return get_representation(X, self.obsm_key) if is_anndata(X) else X, VertexNames()


@dataclass(frozen=True, eq=False)
class _LabeledNames(VertexNames):
    vertices: list[Hashable] | pd.Index

    @cached_property
    def index_by_name(self) -> dict[Hashable, int]:
        return {name: i for i, name in enumerate(self.vertices)}

    def __contains__(self, name: object) -> bool:
        try:
            return name in self.index_by_name
        except TypeError:  # unhashable: a list or an array
            return False

    def get_labels(self) -> Iterable[Hashable]:
        return self.vertices

    def get_indices(self, vertices: object, parameter: str) -> object:
        if is_series(vertices) and vertices.dtype.kind == "b":
            return self.order_values(vertices, parameter)
        if isinstance(vertices, bool | np.bool_):  # an entry of a mask, although True == 1
            return vertices
        if vertices in self:  # a tuple is a name if it can be, and otherwise a list
            return self.index_by_name[vertices]
        if isinstance(vertices, str | bytes) or not isinstance(vertices, Iterable):
            raise ValueError(f"{parameter} names {vertices!r}, which is not a vertex.")
        return [self.get_indices(vertex, parameter) for vertex in vertices]

    def order_values(self, values: object, parameter: str, default: float | None = None) -> object:
        if not hasattr(values, "items"):
            return values
        value_by_name = dict(values.items())
        if default is not None:  # reject misspelled names, which would silently get the default
            self.get_indices(list(value_by_name), parameter)
        elif missing := [name for name in self.vertices if name not in value_by_name]:
            raise ValueError(f"{parameter} has no value for the vertex {missing[0]!r}.")
        return [value_by_name.get(name, default) for name in self.vertices]

    def convert_new_rows(self, X: EstimatorInput) -> tuple[InputDependent, VertexNames]:
        if is_networkx_graph(X):
            return build_adjacency(X, self.index_by_name), GraphNames(list(X), X)
        if is_dataframe(X):
            return align_columns(X, self.vertices), FrameNames(X.index)
        return X, VertexNames()

    def get_names(self, indices: ArrayLike) -> list[Hashable]:
        names = list(self.vertices)
        return [names[i] for i in np.asarray(indices).tolist()]

    def wrap_as_frame(self, values: np.ndarray) -> pd.DataFrame:
        import pandas as pd

        if isinstance(self.vertices, list):  # a tuple is one name, not a row of a MultiIndex
            return pd.DataFrame(values, pd.Index(self.vertices, tupleize_cols=False))
        return pd.DataFrame(values, self.vertices)


@dataclass(frozen=True, eq=False)
class GraphNames(_LabeledNames):
    """The nodes of a networkx graph. Results are dictionaries and graphs."""

    graph: NetworkxGraph

    def wrap_vertex_values(self, values: np.ndarray) -> dict[Hashable, object]:
        rows = values.tolist() if values.ndim == 1 else values
        return VertexDict(zip(self.vertices, rows, strict=True))

    def wrap_pair_values(self, values: np.ndarray) -> dict[Hashable, Mapping[Hashable, float]]:
        rows = (_RowView(self.index_by_name, row) for row in values)
        return dict(zip(self.vertices, rows, strict=True))

    def wrap_edge_values(
        self, M: Weights, attribute: str = "weight", *, directed: bool = False
    ) -> NetworkxGraph:
        return build_graph(M, list(self.vertices), self.graph, attribute, directed=directed)


class FrameNames(_LabeledNames):
    """The index of a DataFrame. Results are Series and DataFrames."""

    def wrap_vertex_values(self, values: np.ndarray) -> pd.Series | pd.DataFrame:
        import pandas as pd

        return pd.Series(values, self.vertices) if values.ndim == 1 else self.wrap_as_frame(values)

    def wrap_pair_values(self, values: np.ndarray) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(values, self.vertices, self.vertices, copy=False)

    def wrap_edge_values(
        self, M: Weights, attribute: str = "weight", *, directed: bool = False
    ) -> pd.DataFrame:
        return self.wrap_pair_values(to_dense(M))


class VertexDict(dict[Hashable, object]):
    """A dictionary that converts to the array of its values, as a `Pipeline`'s next step needs."""

    @property
    def shape(self) -> tuple[int, ...]:
        return np.asarray(self).shape

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(list(self.values()), dtype, copy=copy)


class _RowView(Mapping[Hashable, float]):
    """A matrix row keyed by vertex name. A dictionary would take ten times the memory."""

    def __init__(self, index_by_name: dict[Hashable, int], row: np.ndarray) -> None:
        self._index_by_name, self._row = index_by_name, row

    def __getitem__(self, name: Hashable) -> float:
        return float(self._row[self._index_by_name[name]])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._index_by_name)

    def __len__(self) -> int:
        return len(self._index_by_name)

    def __repr__(self) -> str:
        return repr(dict(self))
