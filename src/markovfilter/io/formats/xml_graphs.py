"""GraphML and GEXF, in any version's namespace."""

from collections.abc import Callable, Hashable
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from markovfilter.io.contents import RawGraph
from markovfilter.io.formats.graph_records import Edge, Record, build_raw_graph, parse_direction
from markovfilter.io.source import ReadOptions, read_bytes

type Declarations = dict[str | None, tuple[str, str]]  # an attribute's name and type, by its id

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(["int", "integer", "long", "short", "byte", "biginteger"], int),
    **dict.fromkeys(["float", "double", "bigdecimal"], float),
    "boolean": lambda text: _BOOLEANS.get(text.strip().lower(), text),
}


def read_graphml(path: Path, _options: ReadOptions) -> RawGraph:
    root = _parse_xml(path, "GraphML")
    declarations: dict[str, Declarations] = {"node": {}, "edge": {}}
    defaults: dict[str, Record] = {"node": {}, "edge": {}}
    for key in root.iter("key"):  # some writers put the keys in <graph>, or reuse an id for edges
        key_id = key.get("id", "")
        declaration = key.get("attr.name", key_id), key.get("attr.type", "string")
        for tag, declared in declarations.items():
            declared.setdefault(key_id, declaration)
            if key.get("for", "all") in (tag, "all"):
                declared[key_id] = declaration
                defaults[tag].update(_parse_attribute(declared, key_id, key.findtext("default")))

    def read_attributes(element: Element) -> Record:
        record, declared = defaults[element.tag].copy(), declarations[element.tag]
        for data in element.findall("data"):
            if not len(data):
                record.update(_parse_attribute(declared, data.get("key"), data.text))
            elif label := data.findtext(".//NodeLabel", "").strip():  # yEd's drawing
                record.setdefault("label", label)
        return record

    graph, *other_graphs = root.findall("graph")
    if graph.find(".//hyperedge") is not None:
        raise ValueError("the graph has a <hyperedge>, and only edges with two ends are supported")
    edges: list[Edge] = []
    for subgraph in graph.iter("graph"):
        default = subgraph.get("edgedefault", graph.get("edgedefault"))
        for edge in subgraph.findall("edge"):
            directed = parse_direction(edge.get("directed", default))
            edges.append((*_get_endpoints(edge), directed, read_attributes(edge)))
    description = f"GraphML, graph 1 of {len(other_graphs) + 1}" if other_graphs else "GraphML"
    return _build_graph(description, graph, read_attributes, edges)


def read_gexf(path: Path, _options: ReadOptions) -> RawGraph:
    graph = _parse_xml(path, "GEXF").findall("graph")[0]
    built_in: Declarations = {"weight": ("weight", "double")}
    declarations: dict[str, Declarations] = {"node": {}, "edge": built_in.copy()}
    defaults: dict[str, Record] = {"node": {}, "edge": {}}
    for tag, declared in declarations.items():
        for attribute in graph.findall(f"attributes[@class='{tag}']/attribute"):
            key = attribute.get("id", "")
            declared[key] = attribute.get("title", key), attribute.get("type", "string")
            defaults[tag].update(_parse_attribute(declared, key, attribute.findtext("default")))

    def read_attributes(element: Element) -> Record:
        record, declared = defaults[element.tag].copy(), declarations[element.tag]
        for name, text in element.items():
            if name not in ("source", "target", "type") and (element.tag, name) != ("node", "id"):
                record.update(_parse_attribute(built_in, name, text))
        for value in (value for values in element.findall("attvalues") for value in values):
            key = value.get("for", value.get("id"))  # GEXF 1.0 has `id`
            record.update(_parse_attribute(declared, key, value.get("value")))
        return record

    default = graph.get("defaultedgetype", "undirected")
    edges: list[Edge] = [
        (
            *_get_endpoints(edge),
            parse_direction(edge.get("type", default)),
            read_attributes(edge),
        )
        for edge in graph.iter("edge")
    ]
    description = "GEXF, all times together" if graph.get("mode") == "dynamic" else "GEXF"
    return _build_graph(description, graph, read_attributes, edges)


def _parse_xml(path: Path, format_name: str) -> Element:
    """Return the root, with the namespaces removed from all tags."""
    try:
        root = fromstring(read_bytes(path).lstrip(b" \t\r\n"))
    except (ParseError, LookupError) as error:  # LookupError: an unknown encoding
        raise ValueError(f"this is not readable {format_name}: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != format_name.lower() or root.find("graph") is None:
        raise ValueError(f"expected a <graph> in <{format_name.lower()}>; the root is <{root.tag}>")
    return root


def _parse_attribute(declarations: Declarations, key: str | None, text: str | None) -> Record:
    """Return {name: value}, or {} for no value. A value that violates its type stays text."""
    name, type_name = declarations.get(key) or (str(key), "string")
    if not text or text.isspace():
        return {}
    try:
        return {name: _PARSERS.get(type_name, str)(text)}
    except ValueError:
        return {name: text}


def _get_endpoints(edge: Element) -> tuple[str, str]:
    source, target = edge.get("source"), edge.get("target")
    if source is None or target is None:
        raise ValueError(f"an <edge> needs a source and a target, got {edge.attrib}")
    return source, target


def _build_graph(
    description: str,
    graph: Element,
    read_attributes: Callable[[Element], Record],
    edges: list[Edge],
) -> RawGraph:
    """Collect the vertices at every depth. As in Gephi, an undeclared endpoint is a vertex."""
    vertices: dict[Hashable, Record] = {}
    for node in graph.iter("node"):
        vertices.setdefault(node.get("id"), {}).update(read_attributes(node))
    for source, target, _, _ in edges:
        vertices.setdefault(source, {})
        vertices.setdefault(target, {})
    return build_raw_graph(description, list(vertices), list(vertices.values()), edges)
