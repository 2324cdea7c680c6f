"""Writing a graph as GraphML, for Gephi and Cytoscape."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from markovfilter.base.types import IntArray
from markovfilter.io.atomic import open_atomic
from markovfilter.io.cells import MISSING_MARKERS, convert_to_text, has_numeric_type, match_regex
from markovfilter.io.output import add_columns

_INVALID_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PLAIN_NUMBER = r"^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$"  # not `007`


def write_graphml(
    path: Path, vertices: pa.Table, endpoints: IntArray, edges: pa.Table, *, directed: bool
) -> None:
    """`vertices` has the names in its first column; `endpoints` has shape (len(edges), 2)."""
    names = convert_to_text(vertices[0]).cast(pa.large_string())
    # Cytoscape displays `name`, and Gephi `label`.
    vertices = add_columns(vertices.remove_column(0), {"name": names, "label": names})[0]
    vertex_keys, vertex_data = _format_attributes(vertices, "node")
    edge_keys, edge_data = _format_attributes(edges, "edge")
    with open_atomic(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n{vertex_keys}{edge_keys}'
            f'<graph edgedefault="{"directed" if directed else "undirected"}">\n'
        )
        file.writelines(f'<node id="n{i}">{data}</node>\n' for i, data in enumerate(vertex_data))
        for (i, j), data in zip(endpoints.tolist(), edge_data, strict=True):
            file.write(f'<edge source="n{i}" target="n{j}">{data}</edge>\n')
        file.write("</graph>\n</graphml>\n")


def _format_attributes(table: pa.Table, tag: str) -> tuple[str, Iterator[str]]:
    """Return the <key> elements of the columns, and the <data> elements of each row."""
    keys, columns = "", []
    for j, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        type_name, cells = _format_column(_infer_numbers(column))
        key = f"{tag[0]}{j}"
        declaration = f'attr.name="{_escape_xml(name)}" attr.type="{type_name}"'
        keys += f'<key id="{key}" for="{tag}" {declaration}/>\n'
        columns.append([cell and f'<data key="{key}">{cell}</data>' for cell in cells])
    return keys, map("".join, zip(*columns, strict=True))


def _infer_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Convert a column of a text file to numbers, if it has only numbers and missing values."""
    if column.type == pa.string():
        cells = pc.utf8_trim_whitespace(column)
        cells = pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(MISSING_MARKERS)), None, cells)
        if 0 < match_regex(cells, _PLAIN_NUMBER).sum() == len(cells) - cells.null_count:
            with suppress(pa.ArrowInvalid):  # an integer beyond 64 bits stays text
                return cells.cast(pa.float64() if match_regex(cells, "[.eE]").any() else pa.int64())
    return column


def _format_column(column: pa.ChunkedArray) -> tuple[str, list[str]]:
    """Return the GraphML type of a column, and its cells as XML text, with "" for a null."""
    cells = convert_to_text(column).to_pylist()
    if pa.types.is_boolean(column.type):
        return "boolean", [cell.lower() for cell in cells]
    if pa.types.is_integer(column.type):
        return "long", cells
    if has_numeric_type(column):  # GraphML's types are Java's
        return "double", [cell.replace("inf", "Infinity").replace("nan", "") for cell in cells]
    return "string", list(map(_escape_xml, cells))


def _escape_xml(text: str) -> str:
    return html.escape(_INVALID_IN_XML.sub("\ufffd", text)).replace("\r", "&#13;")
