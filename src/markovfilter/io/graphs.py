"""From an edge list, a matrix or a graph format to one weight matrix."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Literal, TypedDict, Unpack

import numpy as np
import pyarrow as pa
from scipy import sparse

from markovfilter.base.types import BoolArray, FloatArray, IntArray, Weights
from markovfilter.io.adjacency import convert_matrix, parse_adjacency_table
from markovfilter.io.cells import convert_to_text, parse_numbers
from markovfilter.io.contents import FileContent, RawGraph, RawMatrix, RawRows
from markovfilter.io.edge_lists import (
    find_weight_column,
    has_edge_list_header,
    parse_edge_list,
    parse_edge_types,
)
from markovfilter.io.formats.registry import read_file
from markovfilter.io.raw_table import RawTable
from markovfilter.io.source import ReadOptions, wrap_read_errors
from markovfilter.io.strings import format_list

type Repeats = Literal["sum", "max", "min"]

_WEIGHT_ATTRIBUTES = ("weight", "edge weight", "value")  # by precedence


class GraphOptions(TypedDict, total=False):
    """The keyword arguments of `build_graph`."""

    weight: str | int | None
    directed: bool | None
    repeats: Repeats | None
    keep_loops: bool


@dataclass
class Graph:
    """A graph, with one entry per edge of the file in `sources`, `targets` and the edge tables."""

    weights: sparse.csr_array
    vertices: pa.Table  # `vertex`, then the attributes, in the order of the rows of `weights`
    sources: IntArray
    targets: IntArray
    edges: pa.Table  # source, target and weight
    edge_attributes: pa.Table  # the other columns
    directed: bool
    notes: list[str]  # how the file was read, for the summary
    row_count: int  # in the file, where an undirected edge among arcs has one row and not two

    @cached_property
    def vertex_names(self) -> np.ndarray:
        return np.asarray(convert_to_text(self.vertices[0]))

    def get_edge_values(self, M: Weights) -> FloatArray:
        """Return M[source, target] for each edge of the file."""
        return np.asarray(M[self.sources, self.targets])

    def drop_repeated_edges(self, rows: IntArray) -> IntArray:
        """Keep the first of the `rows` that have the same endpoints."""
        endpoints = np.array([self.sources[rows], self.targets[rows]], dtype=np.int64)
        i, j = endpoints if self.directed else np.sort(endpoints, axis=0)
        return rows[np.sort(np.unique(i * len(self.vertices) + j, return_index=True)[1])]


def is_graph(content: FileContent) -> bool:
    """Check whether the format, a square shape or the header identifies `content` as a graph."""
    if isinstance(content, RawMatrix):
        row_count, column_count = content.values.shape
        return content.row_attributes is None and row_count == column_count
    return isinstance(content, RawGraph) or has_edge_list_header(content)


def read_graph(
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    **graph_options: Unpack[GraphOptions],
) -> Graph:
    """Read a graph in any format. `graph_options` are passed to `build_graph`."""
    path, options = Path(path), options or ReadOptions()
    content = read_file(path, options)
    with wrap_read_errors(path):
        return build_graph(content, options, **graph_options)


def build_graph(
    content: FileContent,
    options: ReadOptions,
    *,
    weight: str | int | None = None,
    directed: bool | None = False,
    repeats: Repeats | None = None,
    keep_loops: bool = False,
) -> Graph:
    """Build the weight matrix. `weight` is a column, or "none".

    With `directed=None`, the graph is directed if the file declares a directed edge. An undirected
    edge is then an arc each way. By default the matrix equals that of the Python interface:
    parallel edges are summed, and a directed graph that is read as undirected is (W + Wᵀ) / 2.
    """
    if isinstance(content, RawRows | RawTable) and not options.endpoints:
        content = parse_adjacency_table(content, options) or content
    if isinstance(content, RawMatrix):
        content = convert_matrix(content, directed=directed is True)
    if isinstance(content, RawGraph):
        vertices, endpoints, is_directed = content.vertices, content.endpoints, content.is_directed
        table, columns = _tabulate_edges(content, weight)
    else:
        names, endpoints, table, columns = parse_edge_list(content, options, weight)
        vertices, is_directed = pa.table({"vertex": names}), parse_edge_types(table)
    if is_directed is None:
        is_declared = isinstance(content, RawRows) and content.directed
        is_directed = np.full(endpoints.shape[1], bool(directed or is_declared))
    if directed and not is_directed.any():
        raise ValueError("--directed does not apply: the file declares every edge undirected")
    directed = directed is not False and bool(is_directed.any())

    weights = _parse_weights(table, columns[2:], options, allow_null=isinstance(content, RawGraph))
    row_count = len(weights)
    if directed and len(two_way := np.flatnonzero(~is_directed & (endpoints[0] != endpoints[1]))):
        table.notes.append(f"an arc each way for the undirected edges ({len(two_way):,})")
        rows = np.concatenate([np.arange(len(weights)), two_way])
        table, weights = table.take_rows(rows), weights[rows]
        endpoints = np.hstack([endpoints, endpoints[::-1, two_way]])
        source, target = (vertices[0].take(indices) for indices in endpoints)
    else:
        source, target = table.cells.select(columns[:2]).columns
    edges = pa.table({"source": source, "target": target, "weight": weights})
    attributes = table.cells.select(sorted(set(range(table.cells.num_columns)) - set(columns)))

    i, j = endpoints
    if directed:
        W, notes = _merge_edges(weights, i, j, len(vertices), repeats)
    else:
        W, notes = _merge_undirected_edges(weights, i, j, len(vertices), repeats, is_directed)
    off_diagonal = W - sparse.diags_array(W.diagonal()) if (i == j).any() else W
    W = W if keep_loops else off_diagonal
    if not directed:
        W = W + off_diagonal.T
    return Graph(W, vertices, i, j, edges, attributes, directed, table.notes + notes, row_count)


def _tabulate_edges(graph: RawGraph, weight: str | int | None) -> tuple[RawTable, list[int]]:
    """Return the edges as a table, and the indices of its source, target and any weight."""
    if not graph.endpoints.size:
        raise ValueError("there are no edges")
    attributes = graph.edge_attributes
    columns = [graph.vertices[0].take(indices) for indices in graph.endpoints]
    header = ["source", "target", *attributes]
    table = RawTable.from_columns([*columns, *attributes.values()], header, [graph.description])
    table.row_noun = "edge"
    if weight is None:
        names = (name for key in _WEIGHT_ATTRIBUTES for name in header if name.lower() == key)
        weight = next(names, "none")
        unused = [name for name in attributes if name not in (weight, "id", "key", "networkx_key")]
        if numeric := [name for name in unused if _starts_with_number(attributes[name])]:
            table.notes.append(f"--weight could also name {format_list(numeric)}")
    return table, [0, 1, *find_weight_column(table, [], weight)]


def _starts_with_number(column: pa.Array) -> bool:
    return parse_numbers(pa.chunked_array([column.drop_null()[:1]]), ".").is_numeric


def _parse_weights(
    table: RawTable, columns: list[int], options: ReadOptions, *, allow_null: bool
) -> FloatArray:
    """Parse the weight column, if `columns` has one. With `allow_null`, an absent weight is 1."""
    if not columns:
        table.notes.append("no weights")
        return np.ones(len(table.row_numbers))
    column = table.cells[columns[0]]
    weights = parse_numbers(column, options.decimal or table.detect_decimal_mark(columns)).values
    if allow_null:
        weights = np.where(column.is_null(), 1.0, weights)
    table.check_weights(weights, columns[0])
    if not weights.any():
        raise ValueError("every weight is 0, so there are no edges; see --weight")
    constant = f" (all {weights[0]:g})" if len(weights) > 1 and not np.ptp(weights) else ""
    table.notes.append(f"weights from {table.cells.column_names[columns[0]]!r}{constant}")
    return weights


def _merge_edges(
    weights: FloatArray, i: IntArray, j: IntArray, n_vertices: int, repeats: Repeats | None
) -> tuple[sparse.csr_array, list[str]]:
    """Return the matrix with one entry for each unique (i, j), and a note if any is repeated."""
    W = sparse.csr_array((weights, (i, j)), shape=(n_vertices, n_vertices))  # sums duplicates
    notes = []
    if repeat_count := len(weights) - W.nnz:
        method = repeats or "sum (see --repeats)"
        notes.append(f"repeated edges ({repeat_count:,}) combined by their {method}")
        if repeats in ("max", "min"):
            keys = i.astype(np.int64) * n_vertices + j
            order = np.argsort(keys)
            starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            reduction = np.maximum if repeats == "max" else np.minimum
            W.data = reduction.reduceat(weights[order], starts)
    W.eliminate_zeros()
    return W, notes


def _merge_undirected_edges(
    weights: FloatArray,
    i: IntArray,
    j: IntArray,
    n_vertices: int,
    repeats: Repeats | None,
    is_directed: BoolArray,
) -> tuple[sparse.csr_array, list[str]]:
    """Like `_merge_edges`, for the upper triangle. Without `repeats`, an arc is half an edge."""
    notes = ["directed in the file, and read as undirected"] * bool(is_directed.any())
    if repeats is None and notes:
        notes[0] += ", with the mean weight of the two directions"
    elif repeats is None and _lists_both_directions(i, j, n_vertices):
        notes.append("every edge is listed both ways, and counts once")
        is_directed = i != j
    else:
        W, repeat_notes = _merge_edges(
            weights, np.minimum(i, j), np.maximum(i, j), n_vertices, repeats
        )
        return W, notes + repeat_notes
    weights = np.where(is_directed & (i != j), weights / 2, weights)
    W, repeat_notes = _merge_edges(weights, i, j, n_vertices, None)
    return sparse.csr_array(sparse.triu(W) + sparse.tril(W, -1).T), notes + repeat_notes


def _lists_both_directions(i: IntArray, j: IntArray, n_vertices: int) -> bool:
    if not 0 < np.count_nonzero(i < j) == np.count_nonzero(i > j):
        return False
    forward, backward = (np.sort(a.astype(np.int64) * n_vertices + b) for a, b in [(i, j), (j, i)])
    return np.array_equal(forward, backward)
