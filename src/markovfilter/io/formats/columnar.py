"""Formats that store each column's name and type: Parquet, NumPy's .npy and Weka's ARFF."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from markovfilter.io.raw_table import RawTable
from markovfilter.io.source import ReadOptions, import_optional, read_utf8

_QUOTED = r"'(?:\\.|[^'\\])*'" + r'|"(?:\\.|[^"\\])*"'


def read_parquet(path: Path, _options: ReadOptions) -> RawTable:
    from pyarrow.parquet import ParquetFile

    with path.open("rb") as file:
        table = ParquetFile(file).read()
    metadata = table.schema.pandas_metadata or {}
    columns, names = table.columns, table.column_names
    dtypes = {entry.get("field_name"): entry["numpy_type"] for entry in metadata.get("columns", [])}
    for j, name in enumerate(names):
        if period := re.fullmatch(r"period\[(.+)\]", str(dtypes.get(name))):
            columns[j] = _format_periods(columns[j], period[1])
    index_columns = []
    for index in metadata.get("index_columns", []):
        if isinstance(index, dict):  # a RangeIndex is stored only in the metadata
            values = range(index["start"], index["stop"], index["step"])
            if len(values) == len(table) and (index["name"] or values != range(len(table))):
                index_columns.append(len(names))
                columns.append(pa.array(values))
                names.append(str(index["name"] or "index"))
        elif index in names:
            index_columns.append(names.index(index))
    return replace(RawTable.from_columns(columns, names, ["Parquet"]), index_columns=index_columns)


def _format_periods(column: pa.ChunkedArray, frequency: str) -> pa.Array:
    """Convert the ordinals of pandas' periods to categories such as `2020-01`."""
    pandas = import_optional("pandas")
    ordinals = column.cast(pa.int64())
    periods = pandas.PeriodIndex.from_ordinals(ordinals.fill_null(0).to_numpy(), freq=frequency)
    return pa.array(list(map(str, periods)), mask=ordinals.is_null().to_numpy()).dictionary_encode()


def read_npy(path: Path, _options: ReadOptions) -> RawTable:
    """Read a matrix, whose columns have no names, or an array of records."""
    mapped = np.lib.format.open_memmap(path, mode="r")
    array = np.array(mapped, mapped.dtype.newbyteorder("="), order="F")
    if array.ndim == 1 and (names := array.dtype.names):
        return RawTable.from_columns(
            [array[name] for name in names], list(names), ["NumPy records"]
        )
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(f"expected a matrix of real numbers, not {array.dtype} {array.shape}")
    columns = list(np.atleast_2d(array.view(np.uint8).T if array.dtype == bool else array.T))
    return RawTable.from_columns(columns, [""] * len(columns), ["NumPy matrix"])


def read_arff(path: Path, options: ReadOptions) -> RawTable:
    # SciPy's reader supports no strings, accents or sparse rows. This is the one that OpenML uses.
    arff = import_optional("arff", "liac-arff")
    text = read_utf8(path, options.encoding)[0]
    try:
        dataset = arff.load(_normalize_arff_line(line.decode()) for line in text.splitlines())
    except arff.ArffException as error:
        raise ValueError(f"this is not readable ARFF: {error}") from error
    columns = [pa.array(cells) for cells in zip(*dataset["data"], strict=True)]
    for j, column in enumerate(columns):
        if column.type == pa.string():  # a nominal 1 or 2 is a category, not a number
            columns[j] = column.dictionary_encode()
    return RawTable.from_columns(columns, [name for name, _ in dataset["attributes"]], ["ARFF"])


def _normalize_arff_line(line: str) -> str:
    """Rewrite what Weka accepts and liac-arff rejects or truncates: tabs, integers and dates."""
    line = line.strip()
    if "\t" in line:
        separator = " " if line.startswith(("@", "{")) else ","
        line = re.sub(rf"({_QUOTED})|\s*(,)\s*|\s*\t\s*", lambda m: m[1] or m[2] or separator, line)
    if match := re.match(rf"(?i)(@attribute +(?:{_QUOTED}|\S+) +)(integer|date)\b", line):
        return match[1] + ("real" if match[2].lower() == "integer" else "string")
    return line
