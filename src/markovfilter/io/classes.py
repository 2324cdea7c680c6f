"""Classes and other attributes from a second file, joined by name."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from markovfilter.io.cells import convert_to_labels, factorize_names
from markovfilter.io.contents import RawRows
from markovfilter.io.formats.registry import read_file
from markovfilter.io.raw_table import RawTable
from markovfilter.io.row_selection import extract_table
from markovfilter.io.source import ReadOptions, wrap_read_errors
from markovfilter.io.strings import format_list, normalize_name


def read_classes(
    path: Path, names: pa.ChunkedArray, options: ReadOptions, label: str | None = None
) -> RawTable:
    """Left-join `names` with the first column of a file, and return the file's other columns.

    The classes are the column `label` of the result, by default the first.
    """
    unique_names, name_indices = factorize_names(names)
    table = read_file(path, options)

    def find_header(head: list[list[str]]) -> int | None:
        return None if pc.index(unique_names, head[0][0]).as_py() >= 0 else 0

    with wrap_read_errors(path):
        if isinstance(table, RawRows):
            table = extract_table(table, None, find_header)
        if not isinstance(table, RawTable) or table.cells.num_columns < 2:
            raise ValueError("--classes needs a table with a column of names, then one of classes")
        key_column = 1 if table.index_columns == [0] and table.cells.num_columns > 2 else 0
        keys, key_indices = factorize_names(table.cells[key_column])
        first_rows = np.unique(key_indices, return_index=True)[1]
        header = table.header[key_column + 1 :]
        header[0] = header[0] or "class"
        attributes = RawTable.from_columns(
            table.cells.columns[key_column + 1 :], header, table.notes
        )
        if label is None and len(header) > 1 and normalize_name(header[0]) in ("label", "name"):
            raise ValueError(  # in Gephi's node table, `Label` is a display name
                f"which of {format_list(attributes.cells.column_names)} has the classes? "
                "Give --label COLUMN."
            )
        classes = convert_to_labels(attributes.cells[attributes.find_column(label or 1)])
        if (conflicts := classes != classes[first_rows[key_indices]]).any():
            raise table.make_cell_error(
                conflicts, key_column, "has another class in an earlier row"
            )
        matches = pc.index_in(unique_names, keys).take(name_indices)
        if matches.null_count == len(matches):
            examples = format_list(unique_names[:3].to_pylist())
            raise ValueError(f"its first column has none of the names, such as {examples}")
    columns = attributes.cells.take(pa.array(first_rows).take(matches)).columns
    return RawTable.from_columns(columns, header, table.notes)
