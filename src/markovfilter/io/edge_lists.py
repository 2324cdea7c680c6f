"""Edge lists: detection of the header, the endpoint columns and the weight column."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from markovfilter.base.types import BoolArray, IntArray
from markovfilter.io.cells import (
    convert_to_text,
    factorize_names,
    is_number_like,
    match_regex,
    parse_numbers,
)
from markovfilter.io.contents import RawRows
from markovfilter.io.raw_table import RawTable
from markovfilter.io.row_selection import extract_table, find_data_rows
from markovfilter.io.source import ReadOptions
from markovfilter.io.strings import format_list, tokenize_name
from markovfilter.io.table_headers import is_totals_label

# Patterns for tokenized column names.
_SOURCE, _TARGET = "source|src|from", "target|dst|dest|to"
_ENDPOINT = rf"({_SOURCE}|{_TARGET}|node|vertex|id|u|v|i|j|row|col|start|end)( ?(node|id|\d|a|b))*"
_WEIGHT = r"(edge )?weights?|w"
_NOT_WEIGHT = r"(.* )?(dist|distance|length|cost|km|miles|time|timestamp|date|year|id|type)( .*)?"
_STRING_ENDPOINTS = (["node1", "node2"], ["protein1", "protein2"])  # the protein database
_STRING_WEIGHT = "combined score"
_MIN_UNIX_TIME = 1e8  # seconds; March 1973
_MISSING_ENDPOINT = "is a missing value, not the name of a vertex. Correct or remove the row"


def has_edge_list_header(content: RawRows | RawTable) -> bool:
    """Check whether the header is STRING's, or has a source and a target first or by a weight."""
    if isinstance(content, RawRows):
        head = replace(content, columns=[column[:1000] for column in content.columns[:20]])
        header = head.get_rows(find_data_rows(head)[:1])[0]
    else:
        header = content.header[:20]
    names = [tokenize_name(name) for name in header if name]
    if names[:2] in _STRING_ENDPOINTS and _STRING_WEIGHT in names:
        return True
    endpoint_columns = _find_named_endpoints(names)
    return bool(endpoint_columns) and (max(endpoint_columns) == 1 or "weight" in names)


def has_shared_endpoints(table: RawTable) -> bool:
    """Check whether the first two columns share many values, as sources and targets do."""
    first, second = (pc.unique(convert_to_text(table.cells[j])) for j in (0, 1))
    return bool(pc.is_in(first, second).true_count > max(2, min(len(first), len(second)) / 4))


def parse_edge_list(
    content: RawRows | RawTable, options: ReadOptions, weight: str | int | None
) -> tuple[pa.Array, IntArray, RawTable, list[int]]:
    """Return the vertex names, the endpoints of shape (2, n_rows), the table, and its columns.

    The columns are the indices of the source, the target and, if there is one, the weight.
    """
    rows = content if isinstance(content, RawRows) else None
    if isinstance(content, RawRows):
        has_named_columns = bool(re.search(r"[^\d, ]", options.endpoints or ""))
        has_header = True if has_named_columns and options.header is None else options.header
        content = extract_table(content, has_header, _find_header)
    named = _find_named_endpoints(list(map(tokenize_name, content.header)))
    if options.endpoints and len(named := content.find_columns([options.endpoints])) != 2:
        raise ValueError(f"--endpoints needs two different columns, got {options.endpoints!r}")
    columns = named or _find_first_columns(content)
    content = _drop_units_and_totals(content, columns)
    for j in columns:
        if rows and (is_na := np.isin(content.row_numbers, rows.unquoted_na.get(j, []))).any():
            raise content.make_cell_error(is_na, j, _MISSING_ENDPOINT)
    names, endpoints = _index_vertices(content, columns, bool(rows and rows.bipartite))
    if not named and not np.isin(endpoints[0], endpoints[1]).any():
        _reject_other_endpoints(content, columns)
    if rows and has_header is None:
        _check_first_row(content, columns, names, endpoints)
    used = {*columns, *content.index_columns}
    candidates = [j for j in range(content.cells.num_columns) if j not in used]
    return names, endpoints, content, columns + find_weight_column(content, candidates, weight)


def parse_edge_types(table: RawTable) -> BoolArray | None:
    """Return whether each edge is directed, if there is a column `Type` as Gephi writes it."""
    for name, column in zip(table.header, table.cells.columns, strict=True):
        if tokenize_name(name) == "type":
            types, indices = factorize_names(column)
            types = np.array(pc.utf8_lower(types).to_pylist())
            if set(types) <= {"directed", "undirected", "mutual", ""} and any(types):
                return np.asarray(np.isin(types, ["directed", ""])[indices])  # Gephi's default
    return None


def _find_header(head: list[list[str]]) -> int | None:
    """The first row is a header if it has text above numbers, or the usual endpoint names."""
    first_row, *body = head
    if not all(first_row) and body and _find_named_endpoints(list(map(tokenize_name, body[0]))):
        return 1  # under a row that names groups of columns
    for name, *column in zip(*head, strict=True):
        if name and not is_number_like(name) and column and all(map(is_number_like, column)):
            return 0
    names = _filter_endpoint_names(first_row)
    if re.search(r"\d", "".join(names)) and any(map(_filter_endpoint_names, body)):
        return None  # v1,v2 above v3,v4
    return 0 if len(names) > 1 and not any(set(names) & set(row) for row in body) else None


def _filter_endpoint_names(names: list[str]) -> list[str]:
    return [name for name in names if re.fullmatch(_ENDPOINT, tokenize_name(name))]


def _find_named_endpoints(names: list[str], suffix: str = "") -> list[int]:
    """Return the indices of the source and the target among tokenized `names`, or []."""
    sources, targets = (
        [j for j, name in enumerate(names) if re.fullmatch(f"({pattern}){suffix}", name)]
        for pattern in (_SOURCE, _TARGET)
    )
    if sources and targets:
        return [sources[0], targets[0]]
    return [] if suffix else _find_named_endpoints(names, "( node| vertex| id| name)+")


def _find_first_columns(table: RawTable) -> list[int]:
    """Return the indices of the first two columns that are neither an index nor the weight."""
    names = list(map(tokenize_name, table.header))
    if len(names) < 2:
        raise ValueError("an edge list needs two columns, and this has one; see --separator")
    columns = [j for j, name in enumerate(names) if not re.fullmatch(_WEIGHT, name)]
    is_square = len(columns) == len(names) > 3 and abs(len(names) - len(table.row_numbers)) <= 1
    if is_square and _contains_numbers(table.cells[1]):
        raise ValueError(
            "this looks like a square matrix. For distances, give --metric precomputed. A matrix "
            "of weights needs the same names in its header and its first column, and a list of "
            "edges the header `source,target`."
        )
    if table.index_columns == [0] and len(columns) > 2 and not _is_increasing(table.cells[0]):
        table.index_columns = []  # a title of two words above three columns looks like R's header
    columns = [j for j in columns if j not in table.index_columns]
    return columns[:2] if len(columns) > 1 else [0, 1]


def _reject_other_endpoints(table: RawTable, columns: list[int]) -> None:
    """Raise ValueError if two columns share many values, given that `columns` share none."""
    values = [pc.unique(convert_to_text(column)) for column in table.cells.columns[:10]]
    for (i, first), (j, second) in combinations(enumerate(values), 2):
        shared_count = pc.is_in(first, second).true_count
        if [i, j] != columns and shared_count > max(2, len(first) / 4, len(second) / 4):
            names = table.cells.column_names
            raise ValueError(
                f"which columns are the endpoints? {names[i]!r} and {names[j]!r} share values, "
                f"and {names[columns[0]]!r} and {names[columns[1]]!r} do not. Give --endpoints "
                f"{i + 1},{j + 1} or --endpoints {columns[0] + 1},{columns[1] + 1}."
            )


def _drop_units_and_totals(table: RawTable, endpoint_columns: list[int]) -> RawTable:
    """Drop a first row with no endpoint and no number, and a last row of totals."""
    first_row, last_row = table.get_row(0), table.get_row(len(table.cells) - 1)
    has_units = not any(first_row[j].strip("-") for j in endpoint_columns)
    has_units &= any(table.header) and not any(map(is_number_like, first_row))
    blank, label = sorted(last_row[j] for j in endpoint_columns)
    has_totals = not blank and is_totals_label(label)
    rows = np.arange(int(has_units), len(table.cells) - has_totals)
    if not 0 < len(rows) < len(table.cells):
        return table
    table.notes.append(f"units or totals in row {format_list(np.delete(table.row_numbers, rows))}")
    return table.take_rows(rows)


def _is_increasing(column: pa.ChunkedArray) -> bool:
    return bool((np.diff(parse_numbers(column, ".").values) > 0).all())


def _index_vertices(
    table: RawTable, endpoint_columns: list[int], bipartite: bool
) -> tuple[pa.Array, IntArray]:
    """Return the vertex names in order of appearance, and each row's endpoints as indices."""
    sources, targets = (convert_to_text(table.cells[j]) for j in endpoint_columns)
    if bipartite:
        sources = pc.binary_join_element_wise("row", sources, " ")
        targets = pc.binary_join_element_wise("column", targets, " ")
    names, indices = factorize_names(pa.chunked_array(sources.chunks + targets.chunks))
    missing_names = [""]
    if pc.index(names, "NA").as_py() >= 0:  # among text it may be a name, such as Namibia's code
        if match_regex(names, r"^((0|[1-9]\d*)(\.0)?|NA)$").all():
            missing_names.append("NA")
        else:
            table.notes.append("NA is read as the name of a vertex")
    if pc.ends_with(names, ".0").true_count and match_regex(names, r"^\d+(\.0)?$").all():
        names, merged = factorize_names(pa.chunked_array([pc.replace_substring(names, ".0", "")]))
        indices = merged[indices]  # pandas may write 7 in one column and 7.0 in the other
    endpoints = indices.reshape(2, -1)
    if (is_missing := np.asarray(pc.is_in(names, pa.array(missing_names)))).any():
        side = int(not is_missing[endpoints[0]].any())
        mask = is_missing[endpoints[side]]
        raise table.make_cell_error(mask, endpoint_columns[side], _MISSING_ENDPOINT)
    first_occurrence = np.full(len(names), endpoints.size)
    np.minimum.at(first_occurrence, endpoints.T.ravel(), np.arange(endpoints.size))
    order = np.argsort(first_occurrence)
    return names.take(order), np.argsort(order).astype(np.int32)[endpoints]


def _check_first_row(
    table: RawTable, endpoint_columns: list[int], names: pa.Array, endpoints: IntArray
) -> None:
    """Raise ValueError if the first row could be an edge, but also a header or a line of counts."""
    header = [table.header[j] for j in endpoint_columns]
    first_row = table.get_row(0)
    question = "a header or an edge? Give --header or --no-header"
    if pc.is_in(names, pa.array(header)).true_count:
        raise ValueError(f"is `{format_list(header)}` {question}.")
    row_count = len(table.row_numbers)
    if _filter_endpoint_names(header) or row_count < 3:
        return
    is_isolated_edge = endpoints[:, 1:].min() > endpoints[1, 0]
    if is_isolated_edge and not any(map(is_number_like, first_row)):
        raise ValueError(f"is `{format_list(first_row)}` {question}.")
    counts = [int(cell) for cell in first_row if cell.isdecimal()]
    if not any(header) and len(counts) == len(first_row) and row_count - 1 in counts:
        counts.remove(row_count - 1)
        if max(counts) >= np.count_nonzero(np.bincount(endpoints[:, 1:].ravel())):
            raise ValueError(
                f"does `{format_list(first_row)}` count the vertices and edges, or is it an edge? "
                "Give --header to skip it, or --no-header."
            )


def find_weight_column(
    table: RawTable, candidates: list[int], weight: str | int | None
) -> list[int]:
    """Return the index of the weight column in a list, which is empty for an unweighted graph."""
    if weight is not None:
        return [] if str(weight).lower() == "none" else [table.find_column(weight)]
    names = {j: tokenize_name(table.header[j]) for j in candidates}
    for pattern in (_WEIGHT, _STRING_WEIGHT):
        if named := [j for j, name in names.items() if re.fullmatch(pattern, name)]:
            return named[:1]
    numeric = candidates[:1]
    if any(table.header):
        numeric = [j for j in candidates if _contains_numbers(table.cells[j][:1000])]
    if not numeric:
        return []
    is_time = (parse_numbers(table.cells[numeric[0]][:1000], ".").values > _MIN_UNIX_TIME).all()
    if is_time or len(numeric) > 1 or re.fullmatch(_NOT_WEIGHT, names[numeric[0]]):
        alternatives = " or ".join(repr(table.cells.column_names[j]) for j in numeric)
        raise ValueError(
            f"is {alternatives} {'a Unix time, or ' if is_time else ''}a weight, larger for a "
            "stronger tie? Give --weight COLUMN, or --weight none."
        )
    return numeric


def _contains_numbers(column: pa.ChunkedArray) -> bool:
    values, invalid, is_numeric = parse_numbers(column, ".")
    return is_numeric and bool(invalid.any() or np.isfinite(values).any())
