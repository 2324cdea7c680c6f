"""From the vertex and edge records that a graph format's parser yields to a RawGraph."""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import pyarrow as pa

from markovfilter.io.cells import convert_to_text
from markovfilter.io.contents import RawGraph
from markovfilter.io.raw_table import RawTable

type Record = dict[str, object]
# The source's id, the target's id, the direction (None if undeclared), and the attributes.
type Edge = tuple[Hashable, Hashable, bool | None, Record]


def build_raw_graph(
    description: str, ids: Sequence[Hashable], vertices: list[Record], edges: list[Edge]
) -> RawGraph:
    """Name the vertices by the first unique attribute of name, label and id, or else by `ids`."""
    if not edges:
        raise ValueError("there are no edges")
    sources, targets, directed, edge_records = zip(*edges, strict=True)
    endpoints = np.array(_look_up_ids(ids, sources + targets), np.int32).reshape(2, -1)
    columns = _convert_records(vertices)
    id_column = pa.array(np.asarray(ids)) if isinstance(ids, range) else _convert_values(list(ids))
    name_key = next((key for key in ("name", "label", "id") if _is_unique(columns.get(key))), "")
    names = convert_to_text(pa.chunked_array([columns.pop(name_key, id_column)]))
    is_informative = not isinstance(ids, range) and list(ids) != list(range(len(ids)))
    if is_informative and not names.equals(convert_to_text(pa.chunked_array([id_column]))):
        columns = {"id": id_column} | columns
    table = RawTable.from_columns([names, *columns.values()], ["vertex", *columns], [])
    is_directed = None if set(directed) == {None} else np.array(directed, bool)
    return RawGraph(
        table.cells, endpoints, _convert_records(edge_records), description, is_directed
    )


def parse_direction(value: object) -> bool | None:
    """Parse the value of an attribute `directed`, which is None if it is absent."""
    return None if value is None else str(value).strip().lower() in ("1", "true", "directed")


def _look_up_ids(ids: Sequence[Hashable], endpoints: Sequence[Hashable]) -> list[int]:
    indices = {} if isinstance(ids, range) else {vertex: i for i, vertex in enumerate(ids)}
    if 0 < len(indices) < len(ids):
        raise ValueError(f"two vertices have the id {Counter(ids).most_common(1)[0][0]!r}")
    for vertex in dict.fromkeys(endpoints):
        if vertex not in (indices or ids):
            raise ValueError(f"an edge ends at {vertex!r}, which is not the id of a vertex")
    return list(map(indices.__getitem__ if indices else ids.index, endpoints))


def _is_unique(column: pa.Array | None) -> bool:
    if column is None:
        return False
    return len(set(convert_to_text(pa.chunked_array([column])).to_pylist()) - {""}) == len(column)


def _convert_records(records: Sequence[Record]) -> dict[str, pa.Array]:
    """Return a column for each attribute, except for nested ones such as drawing instructions."""
    names = dict.fromkeys(chain.from_iterable(records))
    columns = {name: [record.get(name) for record in records] for name in names}
    return {
        name: _convert_values(values)
        for name, values in columns.items()
        if not set(map(type, values)) <= {dict, list, type(None)}
    }


def _convert_values(values: list[object]) -> pa.Array:
    """Return numbers or booleans if all values fit one type exactly, and otherwise strings."""
    if (types := set(map(type, values)) - {type(None)}) <= {int, float} or types == {bool}:
        with suppress(pa.ArrowInvalid, OverflowError):
            return pa.array(values)
    # large_string marks text that the file typed as text, which `write_graphml` keeps as text.
    return pa.array([None if value is None else str(value) for value in values], pa.large_string())
