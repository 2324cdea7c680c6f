"""Node-link JSON, as networkx and D3 write it, and Cytoscape's JSON and SIF."""

import json
import unicodedata
from collections.abc import Hashable, Sequence
from pathlib import Path

from markovfilter.io.contents import RawGraph
from markovfilter.io.formats.graph_records import Edge, Record, build_raw_graph, parse_direction
from markovfilter.io.source import ReadOptions, read_utf8


def read_json(path: Path, options: ReadOptions) -> RawGraph:
    """Match the endpoints to the vertices' `id`, or else `name`, or else 0-based index."""
    try:
        document = json.loads(read_utf8(path, options.encoding)[0])
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"this is not readable JSON: {error}") from error
    match document:
        case {"nodes": list(nodes), "links": list(links)} | {
            "nodes": list(nodes),
            "edges": list(links),
        }:
            vertices = [node if isinstance(node, dict) else {"id": node} for node in nodes]
        case {"elements": {"nodes": list(nodes), "edges": list(links)}}:
            vertices, links = list(map(_get_data, nodes)), list(map(_get_data, links))
        case {"elements": list(elements)}:
            vertices = [data for data in map(_get_data, elements) if "source" not in data]
            links = [data for data in map(_get_data, elements) if "source" in data]
        case _:
            raise ValueError('a JSON graph needs the list "nodes", and the list "links" or "edges"')
    convert_id = str if "elements" in document else _convert_id  # Cytoscape's ids are strings
    edges: list[Edge] = []
    for link in links:
        match link:
            case {"source": source, "target": target, **attributes}:
                record: Record = {str(name): value for name, value in attributes.items()}
                directed = parse_direction(record.pop("directed", document.get("directed")))
                edges.append((convert_id(source), convert_id(target), directed, record))
            case _:
                raise ValueError(f'an edge needs "source" and "target", got {str(link)[:60]}')
    endpoints = {endpoint for edge in edges for endpoint in edge[:2]}
    candidates: dict[str, Sequence[Hashable]] = {
        key: [convert_id(vertex[key]) for vertex in vertices]
        for key in ("id", "name")
        if all(key in vertex for vertex in vertices)
    }
    candidates["index"] = range(len(vertices))
    key = max(candidates, key=lambda key: len(endpoints.intersection(candidates[key])))
    if key == "id":
        vertices = [{k: value for k, value in vertex.items() if k != "id"} for vertex in vertices]
    return build_raw_graph(f"JSON, with endpoints by {key}", candidates[key], vertices, edges)


def _get_data(element: object) -> Record:
    data = element.get("data") if isinstance(element, dict) else None
    return data if isinstance(data, dict) else {}


def _convert_id(value: object) -> Hashable:
    """networkx writes a tuple as a list, and a D3 simulation replaces an id by its vertex."""
    if isinstance(value, dict):
        value = value.get("id", value.get("index"))
    return value if isinstance(value, Hashable) else str(value)


def read_sif(path: Path, options: ReadOptions) -> RawGraph:
    """Read lines of `source interaction target ...`. Names may have spaces if tabs separate."""
    text = unicodedata.normalize("NFC", read_utf8(path, options.encoding)[0].decode())
    separator = "\t" if "\t" in text else None
    names: dict[str, None] = {}
    edges: list[Edge] = []
    for line_number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip() for cell in line.split(separator) if cell.strip()]
        if len(cells) == 2:
            raise ValueError(f"line {line_number} needs a source, an interaction and a target")
        names |= dict.fromkeys(cells[:1] + cells[2:])
        edges += [(cells[0], target, None, {"interaction": cells[1]}) for target in cells[2:]]
    return build_raw_graph("SIF", list(names), [{}] * len(names), edges)
