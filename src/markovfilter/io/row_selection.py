"""From RawRows to a RawTable: extract the header, and drop titles, comments and empty rows."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from markovfilter.base.types import BoolArray, IntArray
from markovfilter.io.cells import is_number_like
from markovfilter.io.contents import COMMENT_PREFIXES, RawRows
from markovfilter.io.raw_table import RawTable
from markovfilter.io.strings import format_list

# Maps the first rows of a table to the index of its header, or to None if it has none.
type HeaderDetector = Callable[[list[list[str]]], int | None]


def find_data_rows(rows: RawRows) -> IntArray:
    """Return the indices of all but the empty rows, comments and titles. A header is included."""
    first_column, *other_columns = rows.columns
    has_one_cell = _find_blank_rows(other_columns, np.full(len(first_column), True))
    skipped = _find_blank_rows([first_column], has_one_cell)
    # `#3` beside other cells is a value, and `# 3` is a comment.
    in_range = pc.and_(pc.greater_equal(first_column, "#"), pc.less(first_column, "&"))
    candidates = np.flatnonzero(in_range.to_numpy())
    for i, cell in zip(candidates, first_column.take(candidates).to_pylist(), strict=True):
        skipped[i] = cell[0] in "#%" and (has_one_cell[i] or not cell.split(" ")[0].strip("#%"))
    indices = np.flatnonzero(~skipped)
    if not len(indices):
        raise ValueError("there are no rows of data")
    return indices[_count_title_rows(rows.get_rows(indices[:20], 200)) :]


def extract_table(rows: RawRows, has_header: bool | None, find_header: HeaderDetector) -> RawTable:
    """Split `rows` into a header and a body. `has_header=None` leaves it to `find_header`."""
    body = find_data_rows(rows)
    header_index = None if has_header is False else find_header(rows.get_rows(body[:50], 200))
    header_number = 0
    header: list[str] = []
    if header_index is None and has_header is not False:
        header_number, header = _find_header_above(rows, body[0], allow_comment=not has_header)
    if header_index is not None or (has_header and not header):
        body = body[header_index or 0 :]
        header_number, header = rows.row_numbers[body[0]], rows.get_rows(body[:1])[0]
        body = body[1:]
    if not len(body):
        raise ValueError("there are no rows of data")
    _check_ragged_rows(rows, header_number, rows.row_numbers[body[0]])

    notes = [rows.description, f"header in row {header_number}" if header else "no header"]
    unused = rows.row_numbers != header_number
    unused[body] = False
    unused &= ~_find_blank_rows(rows.columns, unused)
    if skipped := sorted({*rows.row_numbers[unused], *rows.ragged_rows} - {header_number}):
        notes.append(f"title or comment in row {format_list(skipped)}")
    header = header or [""] * len(rows.columns)
    columns = [_take_column(rows, j, body) for j in range(len(header))]
    non_empty = [j for j, name in enumerate(header) if name or not _is_blank_column(columns[j])]
    trimmed = slice(min(non_empty, default=0), max(non_empty, default=0) + 1)
    table = RawTable.from_columns(columns[trimmed], header[trimmed], notes)
    table.row_numbers = rows.row_numbers[body]
    table.semicolon_separated = rows.separator == ";"
    # pandas leaves the header of each unnamed index level empty.
    table.index_columns = list(range(next((j for j, name in enumerate(table.header) if name), 0)))
    return table


def _count_title_rows(head: list[list[str]]) -> int:
    """Count the leading rows with one non-numeric cell each, above a row that has more cells."""
    for i, row in enumerate(head):
        filled = [cell for cell in row if cell]
        if len(filled) > 1 or any(map(is_number_like, filled)) or (len(row) == 2 and not row[0]):
            return i if len(row) > 1 else 0
    return 0


def _find_header_above(
    rows: RawRows, first_index: int, *, allow_comment: bool
) -> tuple[int, list[str]]:
    """Return the row number and names of a header just above the data, or (0, []).

    NumPy writes the header as a comment, and R writes it one cell shorter than the rows.
    """
    number, width = rows.row_numbers[first_index] - 1, len(rows.columns)
    previous_row = rows.get_rows(np.array([first_index - 1]))[0] if first_index else [""]
    names = rows.ragged_rows.get(number) or previous_row
    has_row_names = not is_number_like(rows.get_rows(np.array([first_index]), 1)[0][0])
    if not any(names) and has_row_names and rows.separator != " ":  # skip empty rows
        number = max((above for above in rows.ragged_rows if above < number), default=0)
        names, allow_comment = rows.ragged_rows.get(number, [""]), False
    if not all(names) or any(map(is_number_like, names)) or names[0].startswith("%"):
        return 0, []
    if names[0].startswith(COMMENT_PREFIXES):
        names = names[1:] if names[0] == "#" else names
        return (number, names) if allow_comment and len(names) == width else (0, [])
    if len(names) == width - 1 > 1:
        return number, [*names, ""] if _is_blank_column(rows.columns[-1]) else ["", *names]
    return 0, []


def _check_ragged_rows(rows: RawRows, header_number: int, first_data_number: int) -> None:
    """Raise ValueError for a row of another width that is neither a comment nor a title."""
    for number, cells in rows.ragged_rows.items():
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled or number <= header_number or filled[0].startswith(COMMENT_PREFIXES):
            continue
        is_prose = len(filled) == 1 or rows.separator == " "
        if (rows.separator, len(rows.columns)) == (",", 2):
            is_prose = False  # it may be the header above `1,5`, a number with a decimal comma
        if number > first_data_number or not is_prose or any(map(is_number_like, filled)):
            raise ValueError(
                f"row {number} has {len(cells)} cells where most have {len(rows.columns)}, read "
                f"as {rows.description}. If it is a title or gives counts, start it with #; "
                "otherwise correct it, or give --separator."
            )


def _find_blank_rows(columns: list[pa.ChunkedArray], candidates: BoolArray) -> BoolArray:
    blank = candidates.copy()
    for column in columns:
        if blank.any():
            cells = column if blank.all() else column.filter(blank)
            blank[blank.copy()] = pc.or_(pc.equal(cells, ""), pc.ascii_is_space(cells)).to_numpy()
    return blank


def _is_blank_column(column: pa.ChunkedArray) -> bool:
    cells = (cell for chunk in column.chunks for cell in chunk)
    return all(str(cell).strip() == "" or not cell.is_valid for cell in cells)


def _take_column(rows: RawRows, j: int, indices: IntArray) -> pa.ChunkedArray:
    """Select rows of column j. A spreadsheet column of one type keeps that type."""
    if rows.typed_columns:
        column = rows.typed_columns[j]
        cells = [None if column[i] == "" else column[i] for i in indices.tolist()]
        if len(types := set(map(type, cells)) - {type(None)}) == 1 or types == {int, float}:
            return pa.chunked_array([cells])
    if indices[-1] - indices[0] == len(indices) - 1:
        return rows.columns[j][indices[0] : indices[-1] + 1]  # zero-copy slice
    return rows.columns[j].take(indices)
