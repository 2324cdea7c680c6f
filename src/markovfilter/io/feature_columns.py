"""Selection and parsing of the columns that hold numeric features."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from markovfilter.base.limits import MAX_MAGNITUDE
from markovfilter.base.types import FloatArray
from markovfilter.io.cells import has_categorical_type, has_string_type, parse_numbers
from markovfilter.io.raw_table import RawTable
from markovfilter.io.strings import tokenize_name

MIN_PARALLEL_ROWS = 10_000

# Tokenized column names that are not features, by the reason that the summary gives.
_ID_SUFFIX = "id|uuid|identifier|code|zip|postcode|barcode|phone"
_ENTITY = "sample|subject|patient|customer|user|account|serial|order"
_EXCLUDED_NAMES = {
    "id": rf"(.* )?({_ID_SUFFIX})|id .*|({_ENTITY}) (no|nr|number)|subject|patient",
    "index": r"index|idx|row|unnamed \d+",
    "date": r"(.* )?(date|timestamp)",
    "label": r"class|label|target|cluster",
    "earlier result": r"(input )*(phi|cluster level)\d+",
}
_DATE_WORDS = {"date", "datetime", "day", "week", "month"}
_DATE_SERIALS = range(25_569, 54_789)  # days from 1900, for the years 1970 to 2049


def find_excluded_names(table: RawTable) -> dict[int, str]:
    """Map the index of each column whose name excludes it from the features to the reason."""
    return {
        j: reason
        for j, name in enumerate(map(tokenize_name, table.header))
        for reason, pattern in _EXCLUDED_NAMES.items()
        if re.fullmatch(pattern, name)
    }


def parse_features(
    table: RawTable, candidates: list[int], decimal: str, *, user_selected: bool
) -> tuple[FloatArray, list[int], dict[int, str]]:
    """Parse the columns `candidates`, and drop those that are not numeric features.

    Returns the feature matrix, the indices of its columns in `table`, and the reason for each
    dropped column. With `user_selected`, only text columns are dropped.
    """
    columns = np.empty((len(candidates), len(table.row_numbers)))

    def parse_column(j: int, out: FloatArray) -> str | None:
        if has_categorical_type(table.cells[j]) or pa.types.is_temporal(table.cells[j].type):
            return "text"
        out[:], invalid, is_numeric = parse_numbers(table.cells[j], decimal)
        if not is_numeric:
            return "text"
        advice = "Correct it, or leave the column out with --ignore"
        if invalid.any():
            raise table.make_cell_error(invalid, j, f"is not a finite number. {advice}")
        max_magnitude = max(np.fmax.reduce(out), -np.fmin.reduce(out))
        if max_magnitude >= MAX_MAGNITUDE:
            raise table.make_cell_error(np.abs(out) >= MAX_MAGNITUDE, j, f"is too large. {advice}")
        if user_selected:
            return None
        if np.isnan(max_magnitude):
            return "empty"
        if _is_row_counter(table, j, out):
            return "index"
        _reject_ambiguous_column(table, j, out)
        return None

    thread_count = pa.cpu_count() if len(table.row_numbers) > MIN_PARALLEL_ROWS else 1
    with ThreadPoolExecutor(thread_count) as pool:
        reasons = list(pool.map(parse_column, candidates, columns))
    kept = [i for i, reason in enumerate(reasons) if reason is None]
    for destination, source in enumerate(kept):  # compact in place, as the table may be large
        if destination != source:
            columns[destination] = columns[source]
    dropped = {j: reason for j, reason in zip(candidates, reasons, strict=True) if reason}
    return columns[: len(kept)].T, [candidates[i] for i in kept], dropped


def _is_row_counter(table: RawTable, j: int, values: FloatArray) -> bool:
    """Check for 0, 1, 2, ... or 1, 2, 3, ..., except in an unnamed column of a binary matrix."""
    if len(values) < 5 or values[0] not in (0, 1) or values[-1] != values[0] + len(values) - 1:
        return False
    return bool(
        (np.diff(values) == 1).all() and (table.header[j] or has_string_type(table.cells[j]))
    )


def _reject_ambiguous_column(table: RawTable, j: int, values: FloatArray) -> None:
    """Raise ValueError for date serials, and for leading zeros or 16 digits, which suggest ids."""

    def make_error(example: str, kind: str) -> ValueError:
        return ValueError(
            f"is column {table.cells.column_names[j]!r}, with {example}, {kind} or a "
            f"measurement? Give --ignore {j + 1}, or list the features with --use."
        )

    if {*tokenize_name(table.header[j]).split()} & _DATE_WORDS:
        first, last = np.nanmin(values), np.nanmax(values)
        if _DATE_SERIALS.start <= first <= last < _DATE_SERIALS.stop:
            raise make_error(f"{first:g}", "a spreadsheet's date")
    for cell in table.cells[j][:20].to_pylist() if has_string_type(table.cells[j]) else ():
        if re.fullmatch(r"0\d+|\d{16,}", (cell or "").strip()):
            raise make_error(cell.strip(), "an id")
