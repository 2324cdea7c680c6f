"""Pajek's networks (.net) and projects (.paj)."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from markovfilter.io.contents import RawGraph
from markovfilter.io.formats.graph_records import Edge, Record, build_raw_graph
from markovfilter.io.source import MAX_ROWS, ReadOptions, read_utf8
from markovfilter.io.strings import format_list

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"(?!\S)|"[^"]*"|\S+')
_NUMBER_START = re.compile(r"(?i)[-+.\d]|(nan|inf)$")
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_OBJECTS = ("network", "partition", "vector", "permutation", "cluster", "hierarchy")


@dataclass
class _Section:
    """A line that starts with `*`, and the lines below it."""

    keyword: str
    title: str
    line_number: int
    rows: list[list[str]] = field(default_factory=list)


def read_pajek(path: Path, options: ReadOptions) -> RawGraph:
    """Read the network `options.sheet`, or else the first, and the partitions of its size."""
    objects = _split_objects(read_utf8(path, options.encoding)[0].decode())
    networks = [sections for sections in objects if sections[0].keyword == "network"]
    titles = [sections[0].title for sections in networks]
    numbers = [str(number) for number in range(1, len(titles) + 1)]
    if options.sheet not in (None, *titles, *numbers):
        raise ValueError(f"no network {options.sheet!r} among {format_list(titles)}")
    index = (titles + numbers).index(options.sheet) % len(titles) if options.sheet else 0
    if not networks or [section.keyword for section in networks[index][1:2]] != ["vertices"]:
        raise ValueError("this is not readable Pajek: a network must start with *Vertices")
    vertices: list[Record] = []
    edges: list[Edge] = []
    for section in networks[index][1:]:
        try:
            if section.keyword == "vertices" and not vertices:
                vertices, first_mode_count = _parse_vertices(section)
            else:
                edges += _parse_edges(section, len(vertices), first_mode_count)
        except ValueError as error:
            raise ValueError(
                f"*{section.keyword} of line {section.line_number}: {error}"
            ) from error
    for head, *body in objects:
        values = [token for section in body for row in section.rows for token in row]
        if head.keyword in ("partition", "vector") and len(values) == len(vertices) > 0:
            name = head.title or head.keyword
            name += f"_{head.line_number}" * (name in vertices[0])
            vertices = [v | {name: _parse_value(x)} for v, x in zip(vertices, values, strict=True)]
    description = "Pajek"
    if len(networks) > 1:
        description += f", network {index + 1} of {len(networks)} (choose with --sheet NUMBER)"
    return build_raw_graph(description, range(1, len(vertices) + 1), vertices, edges)


def _split_objects(text: str) -> list[list[_Section]]:
    """Group the sections by the network, partition or vector that they belong to."""
    objects = [[_Section("network", "", 0)]]  # a .net file may omit *Network
    for line_number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if "*" in line and (match := re.match(r"\s*\*(\w*)(.*)", line)):
            section = _Section(match[1].lower(), _decode_string(match[2].strip()), line_number)
            objects += [[]] * (section.keyword in _OBJECTS)
            objects[-1].append(section)
        elif (row := _TOKEN.findall(line) if '"' in line else line.split()) and row[0][0] != "%":
            objects[-1][-1].rows.append(row)
    return objects if len(objects[0]) > 1 else objects[1:]


def _parse_vertices(section: _Section) -> tuple[list[Record], int]:
    """Return the vertices, and the size of the first mode, which is 0 for a one-mode network."""
    count, first_mode_count = [*map(int, re.findall(r"\d+", section.title.split("%")[0])), 0, 0][:2]
    if count > MAX_ROWS:
        raise ValueError(f"{count:,} vertices are over the limit of {MAX_ROWS:,}")
    vertices: list[Record] = [{}] * count  # entries are replaced, never modified
    if first_mode_count:
        vertices = [{"mode": 1 if i < first_mode_count else 2} for i in range(count)]
    for number, *tokens in section.rows:
        if not number.isdecimal() or not 1 <= int(number) <= count:
            raise ValueError(f"{number!r} is not a vertex number from 1 to {count}")
        record: Record = {"name": _decode_string(tokens.pop(0)).strip()} if tokens else {}
        record |= _parse_parameters(tokens, ("x", "y", "z"))
        vertices[int(number) - 1] = record | vertices[int(number) - 1]
    return vertices, first_mode_count


def _parse_edges(section: _Section, vertex_count: int, first_mode_count: int) -> Iterator[Edge]:
    match = re.match(r":\s*(\d+)\s*(.*)", section.title)  # *Arcs :1 "likes"
    relation: Record = {"relation": _decode_string(match[2]) or match[1]} if match else {}
    directed = section.keyword.startswith("arcs")
    if section.keyword == "matrix":  # a two-mode matrix has a row for each vertex of the first mode
        A = np.array([token for row in section.rows for token in row], float)
        shape = first_mode_count or vertex_count, vertex_count - first_mode_count
        if A.size != shape[0] * shape[1]:
            raise ValueError(f"expected {shape[0]} x {shape[1]} entries, got {A.size}")
        A = A.reshape(shape)
        for i, j in np.argwhere(A).tolist():
            record = {"weight": float(A[i, j])} | relation
            yield i + 1, first_mode_count + j + 1, not first_mode_count, record
    elif section.keyword in ("arcslist", "edgeslist"):
        for source, *targets in section.rows:
            yield from ((abs(int(source)), abs(int(end)), directed, relation) for end in targets)
    elif section.keyword in ("arcs", "edges"):
        for row in section.rows:
            record = {"relation": row.pop(0)[:-1]} if row[0].endswith(":") else relation
            if len(row) < 2:
                raise ValueError(f"an edge needs two vertex numbers, got {' '.join(row)!r}")
            record = _parse_parameters(row[2:], ("weight",)) | record
            yield int(row[0]), int(row[1]), directed, record
    else:
        raise ValueError("expected *Arcs, *Edges, *Arcslist, *Edgeslist or *Matrix")


def _parse_parameters(tokens: list[str], positional_names: tuple[str, ...]) -> Record:
    """Parse leading numbers, a shape, and `key value` pairs. Time intervals are dropped."""
    record: Record = {}
    for name in positional_names:
        if tokens and _NUMBER_START.match(tokens[0]):
            record[name] = _parse_value(tokens.pop(0))
    if tokens and tokens[0].lower() in _SHAPES:
        record["shape"] = tokens.pop(0)
    for i in range(0, len(tokens) - 1, 2):
        if (key := _decode_string(tokens[i]))[:1].isalpha():
            record.setdefault(key, _parse_value(tokens[i + 1]))
    return record


def _parse_value(token: str) -> object:
    if token.isdecimal():
        return token if len(token) > 1 and token[0] == "0" else int(token)  # `007` is text
    try:
        return float(token)
    except ValueError:
        return _decode_string(token)


def _decode_string(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] == '"':
        token = re.sub(r'\\(["\\])', r"\1", token[1:-1])
    return re.sub(r"&#\w+;", lambda match: html.unescape(match[0]), token)
