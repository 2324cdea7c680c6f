"""Detection of the header rows of a table of features or distances."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from markovfilter.io.cells import convert_to_text, is_missing, is_number_like, parse_numbers
from markovfilter.io.raw_table import RawTable
from markovfilter.io.strings import format_list, tokenize_name


def find_table_header(head: list[list[str]], *, strict: bool, square: bool) -> int | None:
    """Return the index of the fullest row with text above the numeric columns, or None.

    With `strict`, a first row of numbers that could be column names raises ValueError.
    """
    rows = _select_numeric_columns(head)
    if not rows[0]:
        return 0
    start = next((i for i, row in enumerate(rows) if _is_mostly_numeric(row)), 0)
    if text_rows := [i for i in range(start) if not all(map(is_missing, rows[i]))]:
        return max(text_rows, key=lambda i: sum(map(bool, head[i])))
    if not head[start][0] and _are_row_names([row[0] for row in head[start + 1 :]]):
        return start  # pandas and R leave the top left cell empty
    if square:  # under a header, the diagonal of zeros is one row lower
        diagonal = pa.chunked_array([["".join(row[j : j + 1]) for j, row in enumerate(rows[1:9])]])
        return 0 if not head[0][0] or (parse_numbers(diagonal, ".").values < 1e-6).all() else None
    return start if _has_numeric_header(rows[start:], strict=strict) else None


def is_totals_label(cell: str) -> bool:
    return re.fullmatch(r"(grand )?totals?|sum", tokenize_name(cell)) is not None


def drop_unit_rows(table: RawTable) -> RawTable:
    """Drop leading rows that have only dashes, or text but no number in the numeric columns."""
    columns = [convert_to_text(column[:50]).to_pylist() for column in table.cells.columns[:200]]
    head = list(zip(*columns, strict=True))
    is_unit_row = list(map(_is_unit_row, head, _select_numeric_columns(head), strict=True))
    count = 0 if all(is_unit_row) else is_unit_row.index(False)
    if not count or not any(table.header):
        return table
    table.notes.append(f"units in row {format_list(table.row_numbers[:count])}")
    return table.take_rows(np.arange(count, len(table.row_numbers)))


def _is_unit_row(row: Sequence[str], numeric_cells: list[str]) -> bool:
    if re.fullmatch(r"\s*[-–—][-–—\s]*", "".join(row)):  # a dash marks a dimensionless column
        return True
    # In a single column, a unit cannot be distinguished from a mistyped number.
    has_text = len(numeric_cells) > 1 and not all(map(is_missing, numeric_cells))
    return has_text and not any(map(is_number_like, numeric_cells))


def _select_numeric_columns(head: Sequence[Sequence[str]]) -> list[list[str]]:
    lower_half = zip(*head[len(head) // 2 :], strict=True)
    numeric_columns = [j for j, column in enumerate(lower_half) if _is_mostly_numeric(column)]
    return [[row[j] for j in numeric_columns] for row in head]


def _is_mostly_numeric(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number_like, present)) >= len(present) > 0


def _are_row_names(column: list[str]) -> bool:
    is_range = column == [str(i) for i in range(len(column))]
    is_text = all(column) and not any(map(is_number_like, column))
    return is_range or (is_text and len(set(column)) == len(column))


def _has_numeric_header(rows: list[list[str]], *, strict: bool) -> bool:
    """Recognize pandas' default header 0, 1, 2. Other numbers, such as years, are ambiguous."""
    has_index = not is_number_like(rows[0][0])
    first_row, *body = (row[has_index:] for row in rows)
    if len(first_row) < 2 or not body:
        return False
    cells = pa.chunked_array([[cell for row in (first_row, *body) for cell in row]], pa.string())
    values = parse_numbers(cells, ".").values.reshape(-1, len(first_row))
    is_increasing = np.diff(values).min(axis=1) > 0
    is_integer = "".join(first_row).isdecimal()
    differs_from_body = has_index or (is_integer and (values[1:] % 1 > 0).mean() > 0.5)
    is_range = first_row == list(map(str, range(len(first_row))))
    if is_range and (differs_from_body or len(first_row) >= 6):
        return True
    is_years = is_integer and values[0, 0] >= 1900 and values[0, -1] <= 2100
    is_long_axis = len(first_row) >= 10 and not is_increasing[1]  # such as wavelengths
    if strict and is_increasing[0] and (differs_from_body or is_years or is_long_axis):
        raise ValueError(
            f"is `{format_list(first_row, 5)}` a header or a row of data? "
            "Give --header or --no-header."
        )
    return False
