"""Adjacency matrices: from a matrix format, or from a table with named rows and columns."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from markovfilter.io.cells import convert_to_text, factorize_names, is_number_like, parse_numbers
from markovfilter.io.contents import RawGraph, RawMatrix, RawRows
from markovfilter.io.raw_table import RawTable
from markovfilter.io.row_selection import extract_table
from markovfilter.io.source import ReadOptions


def convert_matrix(matrix: RawMatrix, *, directed: bool) -> RawGraph:
    """List a matrix's entries as edges, which are directed if it is asymmetric or on request."""
    if matrix.row_attributes is not None and matrix.connectivities is None:
        raise ValueError("there is no graph in obsp['connectivities']")
    W = sparse.coo_array(matrix.values if matrix.connectivities is None else matrix.connectivities)
    if W.shape[0] != W.shape[1]:
        raise ValueError(f"a weight matrix must be square, but this is {W.shape[0]} x {W.shape[1]}")
    directed = directed or bool((W.astype(float) - W.T).count_nonzero())
    entries = W if directed or matrix.stores_both_triangles else sparse.tril(W)
    return RawGraph(
        matrix.row_attributes or pa.table({"vertex": np.arange(1, W.shape[0] + 1)}),
        np.array(entries.coords),
        {"weight": pa.array(entries.data.astype(float))},
        matrix.connectivities_description or matrix.description,
        np.full(entries.nnz, directed),
    )


def parse_adjacency_table(content: RawRows | RawTable, options: ReadOptions) -> RawMatrix | None:
    """Return the matrix of a table whose header has the names of its rows, or else None."""
    if isinstance(content, RawRows):
        # The bound on the row count spares a long edge list, and leaves room for empty rows.
        if options.header is False or len(content.row_numbers) > 2 * len(content.columns) + 100:
            return None
        with suppress(ValueError):  # the edge list's parser reports a malformed file
            content = extract_table(content, True, lambda _head: None)
    if isinstance(content, RawRows) or not 1 < len(content.cells) < content.cells.num_columns:
        return None
    unnamed_columns = [j for j, name in enumerate(content.header) if not name]
    name_column = (content.index_columns or unnamed_columns or [0])[0]
    names = factorize_names(content.cells[name_column])[0]
    columns = [j for name in names.to_pylist() if (j := content.look_up_name(name)) is not None]
    # Without names, the first row of a symmetric matrix equals its first column too.
    if len({*columns} - {name_column}) < len(content.cells) or is_number_like(
        content.header[name_column]
    ):
        return None
    attributes = content.cells.select(
        sorted({*range(len(content.header))} - {name_column, *columns})
    )
    for name in attributes.column_names:
        if parse_numbers(attributes[name], ".").is_numeric:
            raise ValueError(f"column {name!r} of the adjacency matrix has no row of that name")
    decimal = options.decimal or content.detect_decimal_mark(columns)
    W = np.empty((len(names), len(names)))
    for j, column in enumerate(columns):
        is_empty = pc.equal(pc.utf8_trim_whitespace(convert_to_text(content.cells[column])), "")
        W[:, j] = np.where(is_empty, 0, parse_numbers(content.cells[column], decimal).values)
        content.check_weights(W[:, j], column)
    description = "; ".join([*content.notes, "adjacency matrix"])
    return RawMatrix(W, description, attributes.add_column(0, "vertex", names), sparse.csr_array(W))
