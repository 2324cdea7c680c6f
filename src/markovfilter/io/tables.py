"""From a file's content to features, categories and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
import pyarrow as pa
from scipy import sparse

from markovfilter.base.types import Points
from markovfilter.io.cells import (
    convert_to_labels,
    convert_to_text,
    has_numeric_type,
    parse_numbers,
)
from markovfilter.io.contents import FileContent, RawGraph, RawMatrix
from markovfilter.io.feature_columns import find_excluded_names, parse_features
from markovfilter.io.formats.registry import read_file
from markovfilter.io.raw_table import RawTable
from markovfilter.io.row_selection import extract_table
from markovfilter.io.source import ReadOptions, wrap_read_errors
from markovfilter.io.strings import normalize_name
from markovfilter.io.table_headers import drop_unit_rows, find_table_header, is_totals_label


class TableOptions(TypedDict, total=False):
    """The keyword arguments of `build_table`."""

    label: str | int | None
    use: Sequence[str | int]
    ignore: Sequence[str | int]
    square: bool
    transpose: bool


@dataclass
class Table:
    """A table, with one entry per input row in `features`, `categories`, `labels` and `raw`."""

    features: Points  # NaN for a missing value; sparse if the file is
    feature_names: list[str]
    raw: RawTable  # the cells to write back; for a matrix, only the attributes of its rows
    feature_indices: list[int] = field(default_factory=list)  # among the columns of `raw`
    categories: dict[str, np.ndarray] = field(default_factory=dict)  # strings, "" where missing
    labels: np.ndarray | None = None  # strings, "" where missing
    excluded: dict[str, str] = field(default_factory=dict)  # the reason for each unused column
    decimal: str = "."
    is_matrix: bool = False  # all columns have the same unit, as in a count matrix

    def to_arrow(self, *, typed: bool) -> pa.Table:
        """Return the input cells for writing.

        Features are converted to numbers for a `typed` format, or if they have decimal commas.
        """
        columns = self.raw.cells.columns
        for j in self.feature_indices if typed or self.decimal == "," else ():
            if not has_numeric_type(columns[j]):
                values = parse_numbers(columns[j], self.decimal).values
                columns[j] = pa.array(values, mask=np.isnan(values))
        return pa.table(columns, names=self.raw.cells.column_names)


def read_table(
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    **table_options: Unpack[TableOptions],
) -> Table:
    """Read a table in any format. `table_options` are passed to `build_table`."""
    path, options = Path(path), options or ReadOptions()
    content = read_file(path, options)
    with wrap_read_errors(path):
        return build_table(content, options, **table_options)


def read_matching_table(path: Path, reference: Table, options: ReadOptions) -> Table:
    """Read the features of `reference` from another file: by name, or by index if it has none."""
    if reference.is_matrix:
        return read_table(path, options)
    content = read_file(path, options)
    with wrap_read_errors(path):
        raw = _convert_to_raw_table(content, options, square=False)
        width, has_header = reference.raw.cells.num_columns, any(reference.raw.header)
        if not has_header and raw.cells.num_columns != width:
            raise ValueError(
                f"without a header, it needs the first table's {width} columns, "
                f"but has {raw.cells.num_columns}"
            )

        def find_column(name: str) -> int:
            j = (raw if has_header else reference.raw).find_column(name)
            if has_header and normalize_name(raw.cells.column_names[j]) != normalize_name(name):
                raise ValueError(f"no column {name!r}")  # a name like `3` matched a column number
            return j

        indices = list(map(find_column, reference.feature_names))
        decimal = options.decimal or raw.detect_decimal_mark(indices)
        X, _, dropped = parse_features(raw, indices, decimal, user_selected=True)
        for j in dropped:
            raise ValueError(f"column {raw.cells.column_names[j]!r} holds text, not numbers")
        categories = {
            name: convert_to_labels(raw.cells[find_column(name)]) for name in reference.categories
        }
    return Table(X, reference.feature_names, raw, indices, categories, decimal=decimal)


def build_table(
    content: FileContent,
    options: ReadOptions,
    *,
    label: str | int | None = None,
    use: Sequence[str | int] = (),
    ignore: Sequence[str | int] = (),
    square: bool = False,
    transpose: bool = False,
) -> Table:
    """Select and parse the features. Columns are given by name or by 1-based number.

    The features are the columns in `use`, where a text column is categorical. By default they are
    the numeric columns, except for row counters and those that their name excludes. In a `square`
    table of n rows they are the last n columns, whatever their names.
    """
    if isinstance(content, RawMatrix):
        if use or ignore:
            raise ValueError(f"--use and --ignore do not apply to a matrix ({content.description})")
        table = _convert_matrix(content, transpose)
    else:
        raw = _convert_to_raw_table(content, options, square=square)
        reasons = dict.fromkeys(raw.find_columns(ignore), "ignored")
        if label is not None and not transpose:
            reasons[raw.find_column(label)] = "label"
        table = _select_features(raw, raw.find_columns(use), reasons, options.decimal, square)
        if transpose:
            notes = [*raw.notes, "transposed"]
            row_names = RawTable.from_columns([table.feature_names], ["column"], notes)
            table = Table(np.asarray(table.features).T, _get_row_names(table), row_names)
    if label is not None:
        table.labels = convert_to_labels(table.raw.cells[table.raw.find_column(label)])
    return table


def _convert_to_raw_table(content: FileContent, options: ReadOptions, *, square: bool) -> RawTable:
    if isinstance(content, RawGraph | RawMatrix):
        raise ValueError(f"{content.description} holds no table with named columns")
    if isinstance(content, RawTable):
        return content
    find_header = partial(find_table_header, strict=options.header is None, square=square)
    return drop_unit_rows(extract_table(content, options.header, find_header))


def _convert_matrix(matrix: RawMatrix, transpose: bool) -> Table:
    if transpose and matrix.row_attributes is not None:
        raise ValueError("--transpose does not apply to AnnData, whose observations are its rows")
    values = matrix.values.T if transpose else matrix.values
    X = sparse.csr_array(values) if sparse.issparse(values) else np.asarray(values)
    rows = matrix.row_attributes or pa.table({"row": np.arange(1, X.shape[0] + 1)})
    notes = [matrix.description] + ["transposed"] * transpose
    names = matrix.column_names or [f"column{j}" for j in range(1, X.shape[1] + 1)]
    raw = RawTable.from_columns(rows.columns, rows.column_names, notes)
    return Table(X, names, raw, is_matrix=True)


def _get_row_names(table: Table) -> list[str]:
    if 0 in table.feature_indices:
        return [f"row{number}" for number in table.raw.row_numbers]
    return list(convert_to_text(table.raw.cells[0]).to_pylist())


def _select_features(
    raw: RawTable, use: list[int], reasons: dict[int, str], decimal: str | None, square: bool
) -> Table:
    """Build the table. `reasons` maps the columns that the user excluded to the reason."""
    names = raw.cells.column_names
    if square and not use:
        use = [j for j in range(len(names)) if j not in reasons][-len(raw.row_numbers) :]
    if not use:
        reasons = find_excluded_names(raw) | dict.fromkeys(raw.index_columns, "index") | reasons
    candidates = [j for j in use or range(len(names)) if j not in reasons]
    decimal = decimal or raw.detect_decimal_mark(candidates)
    X, numeric, dropped = parse_features(raw, candidates, decimal, user_selected=bool(use))
    categorical = [j for j, reason in dropped.items() if reason == "text" and use]
    categories = {names[j]: convert_to_labels(raw.cells[j]) for j in categorical}
    unused = sorted(set(range(len(names))) - {*numeric, *categorical})
    reasons |= dropped
    excluded = {names[j]: reasons.get(j, "not chosen") for j in unused}
    if not numeric and not categories:
        listed = ", ".join(f"{name[:40]!r} ({excluded[name]})" for name in list(excluded)[:12])
        raise ValueError(
            f"no column holds measurements: {listed}. See --use and --separator, or give --graph "
            "for a list of edges."
        )

    last_row = (convert_to_text(raw.cells[j][-1:])[0].as_py() for j in [*unused, *categorical][:20])
    if not square and any(map(is_totals_label, last_row)):
        X[-1] = np.nan
        for column in categories.values():
            column[-1] = ""
        raw.notes.append(f"totals in row {raw.row_numbers[-1]}")
    if decimal == ",":
        raw.notes.append("decimal commas")
    return Table(X, [names[j] for j in numeric], raw, numeric, categories, None, excluded, decimal)
