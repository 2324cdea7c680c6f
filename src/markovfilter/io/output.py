"""Writing a table as CSV, TSV, xlsx or Parquet."""

import gzip
import math
import sys
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from markovfilter.io.atomic import open_atomic
from markovfilter.io.cells import convert_to_text, has_nanosecond_unit, has_numeric_type
from markovfilter.io.strings import normalize_name

TYPED_SUFFIXES = (".xlsx", ".parquet")  # formats that distinguish numbers from text
TABLE_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".gz", *TYPED_SUFFIXES)
_DATE_FORMATS = {date: "yyyy-mm-dd", time: "hh:mm:ss", datetime: "yyyy-mm-dd hh:mm:ss"}

# Cells that a spreadsheet evaluates. Signed numbers, `+44 20 7946` and @handles do not match.
_FORMULA = (
    r"^\s*(=."
    r"|[-+@].*([\pL\d]\(|\pL\s*\(|[|!])"  # a call or a link
    r"|[-+][-+(\s]*(\pL|[\d.]+[%)\s]*[-+*/^&=<>]+[\s(]*[\w.$]))"  # a reference, or arithmetic
)
_INFINITY = r"(?i)^\s*[-+]inf(inity)?\s*$"


def add_columns(cells: pa.Table, results: Mapping[str, pa.Array]) -> tuple[pa.Table, list[str]]:
    """Append `results`, and prefix `input_` to a clashing input column, with a note for each."""
    names, notes = cells.column_names, []
    for j, name in enumerate(names):
        if normalize_name(name) in results:
            while normalize_name(names[j]) in {
                *results,
                *map(normalize_name, names[:j] + names[j + 1 :]),
            }:
                names[j] = f"input_{names[j]}"
            notes.append(f"the input's {name!r} is now {names[j]!r}")
    return pa.table([*cells.columns, *results.values()], names=[*names, *results]), notes


def check_output_size(path: Path | None, row_count: int, column_count: int) -> None:
    """Raise ValueError if the format of `path` cannot hold a table of this shape."""
    if path and path.suffix.lower() == ".xlsx" and (row_count >= 2**20 or column_count > 2**14):
        raise ValueError(
            f"{row_count:,} rows of {column_count:,} cells overflow a sheet; write CSV instead"
        )


def write_table(table: pa.Table, path: Path | None) -> list[str]:
    """Write in the format that the suffix names, or CSV to standard output. Return any notes."""
    if path is None:
        if sys.stdout is None:
            raise OSError("standard output is closed")
        return _write_text(table, sys.stdout.buffer, ",")
    check_output_size(path, *table.shape)
    suffix = path.suffix.lower()
    with (
        open_atomic(path) as temporary_path,
        gzip.open(temporary_path, "wb") if suffix == ".gz" else temporary_path.open("wb") as file,
    ):
        if suffix == ".parquet":
            from pyarrow import parquet

            parquet.write_table(table, file)
        elif suffix == ".xlsx":
            file.write(_encode_xlsx(table))
        else:
            is_tsv = path.name.lower().endswith((".tsv", ".tsv.gz"))
            return _write_text(table, file, "\t" if is_tsv else ",")
    return []


def _write_text(table: pa.Table, file: IO[bytes] | gzip.GzipFile, separator: str) -> list[str]:
    # Arrow's own writer quotes every string, and so every number that was kept as it was typed.
    header = pa.table([[name] for name in table.column_names], names=table.column_names)
    batch_size = max(5_000, 2_000_000 // table.num_columns)
    formula_count = 0
    batches = (table[start : start + batch_size] for start in range(0, len(table), batch_size))
    for batch in [header, *batches]:
        fields, counts = zip(*map(_format_csv_fields, batch.columns), strict=True)
        formula_count += sum(counts)
        lines = pc.binary_join_element_wise(*fields, separator)
        # An unbuffered write may stop short without an error; the one after it then raises.
        file.writelines(["\n".join(lines.to_pylist()).encode(), b"\n"])
    file.flush()
    note = f"put ' before {formula_count:,} cells that a spreadsheet would run (.xlsx needs none)"
    return [note] if formula_count else []


def _format_csv_fields(column: pa.ChunkedArray) -> tuple[pa.Array, int]:
    """Return a column as quoted CSV fields, and the number of formulas that were escaped."""
    cells = pa.concat_arrays(convert_to_text(column).chunks)
    raw_bytes = b"" if has_numeric_type(column) else bytes(cells.buffers()[2] or b"")
    formula_count = 0
    if any(character in raw_bytes for character in b"=+-@"):
        is_formula = pc.match_substring_regex(cells, _FORMULA)
        if is_formula.true_count:
            is_formula = pc.and_not(is_formula, pc.match_substring_regex(cells, _INFINITY))
            cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
            formula_count = is_formula.true_count
    if any(character in raw_bytes for character in b',;\t"\r\n'):  # any of these may be a separator
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(pc.match_substring_regex(cells, '[,;\t"\r\n]'), quoted, cells)
    return cells, formula_count


def _encode_xlsx(table: pa.Table) -> bytes:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    for j, column in enumerate(table.columns):
        if has_nanosecond_unit(column) and pa.types.is_timestamp(column.type):
            microseconds = column.cast(pa.timestamp("us", column.type.tz), safe=False)
            table = table.set_column(j, table.column_names[j], microseconds)
    with TemporaryDirectory() as directory:
        content = BytesIO()
        workbook = Workbook(
            content, {"constant_memory": True, "tmpdir": directory, "use_zip64": True}
        )
        sheet = workbook.add_worksheet()
        sheet.set_column(0, table.num_columns - 1, 18)
        sheet.freeze_panes(1, 0)
        formats = {
            date_type: workbook.add_format({"num_format": code})
            for date_type, code in _DATE_FORMATS.items()
        }
        batches = (batch.to_pydict().values() for batch in table.to_batches(1000))
        rows = (row for batch in batches for row in zip(*batch, strict=True))
        for i, row in enumerate(chain([table.column_names], rows)):
            for j, cell in enumerate(row):
                if cell is None or cell == "" or cell != cell:
                    continue
                if isinstance(cell, bool):
                    sheet.write_boolean(i, j, cell)
                elif _is_spreadsheet_number(cell):
                    sheet.write_number(i, j, cell)
                elif _is_spreadsheet_date(cell):
                    sheet.write_datetime(i, j, cell, formats.get(type(cell), formats[datetime]))
                elif sheet.write_string(i, j, str(cell)):  # never a formula or a link
                    raise ValueError(
                        f"row {i + 1}, column {j + 1} is too long for xlsx; write CSV instead"
                    )
        try:
            workbook.close()
            return content.getvalue()
        except FileCreateError as error:
            message = str(error)  # chaining it would keep a broken archive open until exit
    raise OSError(message)


def _is_spreadsheet_number(cell: object) -> bool:
    """Check for a number that a spreadsheet, with 15 significant digits, stores exactly."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int | Decimal) and len(str(cell)) <= 15


def _is_spreadsheet_date(cell: object) -> bool:
    """Check for a date or time that a spreadsheet can store: no time zone, and after 1900."""
    is_time = isinstance(cell, time) or (isinstance(cell, date) and cell.year > 1900)
    return is_time and getattr(cell, "tzinfo", None) is None
