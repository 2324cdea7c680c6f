"""GML, the Graph Modelling Language: nested lists of keys and values."""

import html
import re
from pathlib import Path

from markovfilter.io.contents import RawGraph
from markovfilter.io.formats.graph_records import Edge, Record, build_raw_graph, parse_direction
from markovfilter.io.source import ReadOptions, read_utf8

_TOKEN = re.compile(
    r"""\s*(?:
        \#.* | (?P<close>\]) |
        (?P<key>[^\s\[\]"]++) \s*
        (?: (?P<open>\[) | "(?P<string>[^"]*)" | (?P<integer>[-+]?\d+)(?![^\s\]])
          | (?P<real>(?i:[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan)))(?![^\s\]])
          | (?P<word>[^\s\[\]"]+) ) |
        (?P<invalid>\S)
    )""",
    re.VERBOSE,
)


def read_gml(path: Path, options: ReadOptions) -> RawGraph:
    text = read_utf8(path, options.encoding)[0].decode().rstrip()
    if not (graphs := _get_lists(_parse_gml(text), "graph")):
        raise ValueError("this is not readable GML: there is no `graph [`")
    graph, *other_graphs = graphs
    vertices = _get_lists(graph, "node")
    ids = [_pop_id(vertex, "id") for vertex in vertices]
    edges: list[Edge] = []
    for edge in _get_lists(graph, "edge"):
        directed = parse_direction(edge.pop("directed", graph.get("directed", 0)))
        edges.append((_pop_id(edge, "source"), _pop_id(edge, "target"), directed, edge))
    description = f"GML, graph 1 of {len(other_graphs) + 1}" if other_graphs else "GML"
    return build_raw_graph(description, ids, vertices, edges)


def _parse_gml(text: str) -> Record:
    """Map each key to its value, or to a list of records if its values are in brackets."""
    stack: list[Record] = [{}]
    for token in _TOKEN.finditer(text):
        key, kind = token["key"], token.lastgroup
        if kind == "integer":
            stack[-1][key] = int(token[kind])
        elif kind == "real":
            stack[-1][key] = float(token[kind])
        elif kind in ("string", "word"):  # characters beyond ASCII are HTML entities
            stack[-1][key] = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), token[kind])
        elif kind == "open":
            stack[-1][key] = records = _get_lists(stack[-1], key)
            records.append({})
            stack.append(records[-1])
        elif kind == "close" and len(stack) > 1:
            stack.pop()
        elif kind:
            line_number = text.count("\n", 0, token.end()) + 1
            raise ValueError(f"this is not readable GML: {token[kind]!r} on line {line_number}")
    if len(stack) > 1:
        raise ValueError("this is not readable GML: the file ends before its last `]`")
    return stack[0]


def _get_lists(record: Record, key: str) -> list[Record]:
    return value if isinstance(value := record.get(key), list) else []


def _pop_id(record: Record, key: str) -> int | float | str:
    if not isinstance(value := record.pop(key, None), int | float | str):
        raise ValueError(f"this is not readable GML: there is no {key!r} among {list(record)}")
    return value
