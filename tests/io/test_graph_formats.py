"""Graph formats, as networkx and igraph write them and as their specifications allow."""

import gzip
import json

import igraph
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from markovfilter.io.graphs import read_graph
from markovfilter.io.source import ReadOptions

NAMES = ["Zoë", 'R&D <b> "q"', "007", "=1+1", "乐 d'x", "isolated"]
ATTRIBUTES = {"team": "007", "tweet": 123456789012345678, "score": 0.1, "active": True}
CYCLE = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
CYCLE_AND_EDGE = [[0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 2], [0, 0, 2, 0]]


def write_sif(G, path):
    lines = [f"{u}\tbinds to\t{v}" for u, v in G.edges()]
    path.write_text("\r\n".join([*G, *lines]), encoding="utf-8")


def make_json_writer(convert, **keywords):
    return lambda G, path: path.write_text(json.dumps(convert(G, **keywords)))


def make_igraph_writer(format_name):
    def write(G, path):
        graph = igraph.Graph.from_networkx(G, vertex_attr_hashable="name")
        graph.write(str(path), format_name)

    return write


# The suffix, the writer, and the vertex attributes that the writer stores with their types.
FORMATS = {
    "GML": (".gml", nx.write_gml, ["team", "score"]),
    "GraphML": (".graphml", nx.write_graphml, ATTRIBUTES),
    "GraphML by igraph": (".graphml", make_igraph_writer("graphml"), ["team", "score", "active"]),
    "GEXF": (".gexf", nx.write_gexf, ATTRIBUTES),
    "Pajek": (".net", nx.write_pajek, ["team"]),
    "Pajek by igraph": (".net", make_igraph_writer("pajek"), []),
    "JSON links": (".json", make_json_writer(nx.node_link_data, edges="links"), ATTRIBUTES),
    "JSON edges": (".json", make_json_writer(nx.node_link_data, edges="edges"), ATTRIBUTES),
    "Cytoscape JSON": (".cyjs", make_json_writer(nx.cytoscape_data), ATTRIBUTES),
    "SIF": (".sif", write_sif, []),
}


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(name, text, directed=None, **keywords):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_graph(tmp_path / name, directed=directed, **keywords)

    return write_and_read


@pytest.mark.filterwarnings("ignore:Node attribute")  # networkx omits numbers from Pajek
@pytest.mark.parametrize("graph_class", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("format_name", FORMATS)
def test_format_gives_the_graph_that_was_written(tmp_path, format_name, graph_class):
    """Check direction, weights, isolated vertices, repeated edges, loops and attribute types."""
    suffix, write, attribute_names = FORMATS[format_name]
    G = graph_class()
    G.add_nodes_from(NAMES, **ATTRIBUTES)
    for i, j, weight in [(0, 1, 1), (0, 1, 2.5), (1, 0, 3), (1, 2, 1), (2, 3, 0.25), (4, 4, 2)]:
        G.add_edge(NAMES[i], NAMES[j], weight=1 if suffix == ".sif" else weight)
    write(G, path := tmp_path / f"g{suffix}")
    (compressed := tmp_path / f"g{suffix}.gz").write_bytes(gzip.compress(path.read_bytes()))
    W = nx.to_numpy_array(G)
    directed = G.is_directed() if suffix == ".sif" else None  # SIF declares no direction

    graph = read_graph(compressed, directed=directed, keep_loops=True)
    assert (list(graph.vertex_names), graph.directed) == (NAMES, G.is_directed())
    assert_array_equal(graph.weights.toarray(), W)
    for name in attribute_names:
        value = graph.vertices[name][0].as_py()
        assert (value, type(value)) == (ATTRIBUTES[name], type(ATTRIBUTES[name]))
    if suffix == ".sif":
        return
    assert_array_equal(read_graph(path, keep_loops=True).weights.toarray(), (W + W.T) / 2)
    if not G.is_directed():
        with pytest.raises(ValueError, match="--directed does not apply"):
            read_graph(path, directed=True)


def format_graphml(body, keys=""):
    return f'<graphml>{keys}<graph edgedefault="undirected">{body}</graph></graphml>'


def format_xml_cycle(attribute):
    return "".join(f'<edge source="{u}" target="{v}" {attribute}/>' for u, v in ["ab", "bc", "ca"])


PAJEK_CYCLE = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n1 2\n2 3\n3 1\n'
MIXED_GRAPHS = {
    "g.net": "*Vertices 4\n*Arcs\n1 2\n2 3\n3 1\n*Edges\n3 4 2\n",
    "lists.net": "*vertices 4\n*edgeslist\n3 4 4\n*arcslist\n1 2\n2 3\n3 1\n",
    "g.csv": "Source,Target,Type,Weight\na,b,Directed,1\nb,c,Directed,1\nc,a,Directed,1\n"
    "c,d,Undirected,2\n",
    "g.graphml": format_graphml(
        format_xml_cycle('directed="true"')
        + '<edge source="c" target="d"><data key="w">2</data></edge>',
        '<key id="w" for="all" attr.name="weight" attr.type="double"/>',
    ),
    "g.gexf": '<gexf xmlns="http://www.gexf.net/1.3"><graph defaultedgetype="directed"><edges>'
    + format_xml_cycle("")
    + '<edge source="c" target="d" type="mutual" weight="2"/></edges></graph></gexf>',
}


@pytest.mark.parametrize("name", MIXED_GRAPHS)
def test_undirected_edge_among_arcs_is_an_arc_each_way(read_text, name):
    graph = read_text(name, MIXED_GRAPHS[name])
    assert graph.weights.toarray().tolist() == CYCLE_AND_EDGE
    assert graph.edges["source"].to_pylist() == list(graph.vertex_names[graph.sources])
    W = np.array(CYCLE_AND_EDGE)
    assert_array_equal(read_text(name, MIXED_GRAPHS[name], False).weights.toarray(), (W + W.T) / 2)


@pytest.mark.parametrize(
    "text",
    [
        PAJEK_CYCLE + "*Edges\n",
        PAJEK_CYCLE.replace("*Arcs", '*Arcs :1 "likes"'),
        PAJEK_CYCLE.replace("\n1 2\n", '\n% comment\n2: 1 2 c Blue l "a to b" [1-3]\n'),
        PAJEK_CYCLE.replace("\n", "\r"),
        "*Network ring\n*Vertices 3\n*Matrix\n0 1 0\n0 0 1\n1 0 0\n",
    ],
)
def test_pajek_cycle(read_text, text):
    assert read_text("g.net", text).weights.toarray().tolist() == CYCLE


def test_pajek_project_has_partitions_and_vectors_as_attributes(read_text):
    text = "*Partition group\n*Vertices 3\n1\n1\n2\n\n*Network first\n"
    text += PAJEK_CYCLE.replace("*Arcs", '*Arcs :1 "likes"')
    text += "*Vector size\n*Vertices 3\n0.5\n1\n2\n*Permutation p\n*Vertices 3\n3\n2\n1\n"
    text += "*Network second\n*Vertices 3 1\n*Matrix\n4 5\n*Partition other\n*Vertices 1\n7\n"
    graph = read_text("g.paj", text)
    assert graph.weights.toarray().tolist() == CYCLE
    assert graph.vertices.to_pydict() == {
        "vertex": [*"abc"],
        "group": [1, 1, 2],
        "size": [0.5, 1, 2],
    }
    assert graph.edge_attributes.to_pydict() == {"relation": ["likes"] * 3}
    assert "network 1 of 2" in graph.notes[0]
    for sheet in ("2", "second"):
        two_mode = read_text("g.paj", text, options=ReadOptions(sheet=sheet))
        assert two_mode.weights.toarray().tolist() == [[0, 4, 5], [4, 0, 0], [5, 0, 0]]


def test_graphml_keeps_nested_vertices_defaults_and_long_ids(read_text):
    keys = '<key id="w" attr.name="weight" attr.type="int"><default>3</default></key>'
    keys += '<key id="k" for="node" attr.name="id" attr.type="long"/>'
    a, b, c = (f'<node id="{i}"><data key="k">12345678901234567{i}</data>' for i in range(3))
    inner = f'<graph edgedefault="directed">{c}</node><edge source="2" target="0"/></graph>'
    body = f'{a}</node>{b}{inner}</node><edge source="0" target="1"/>'
    graph = read_text("g.graphml", format_graphml(body, keys))
    assert list(graph.vertex_names) == [f"12345678901234567{i}" for i in range(3)]
    assert graph.weights.toarray().tolist() == [[0, 3, 0], [3, 0, 0], [3, 0, 0]]


def test_graphml_keys_inside_the_graph_with_one_id_for_vertices_and_edges(read_text):
    graph = read_text(
        "g.graphml",
        '<graphml><graph><key id="k" for="edge" attr.name="Edge Weight" attr.type="float"/>'
        '<key id="k" for="node" attr.name="team"/><node id="a"><data key="k">red</data></node>'
        '<edge source="a" target="b"><data key="k">2.5</data></edge></graph></graphml>',
    )
    assert graph.weights[0, 1] == 2.5
    assert graph.vertices["team"].to_pylist() == ["red", None]


GML_EDGE = "node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ]"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.json", '{"directed": 1, "nodes": [1, 2], "links": [{"source": 1, "target": 2}]}'),
        ("g.json", '{"nodes": [1, 2], "links": [{"source": 1, "target": 2, "directed": true}]}'),
        ("g.gml", f'graph [ directed "1" {GML_EDGE} ]'),
        ("out.konect", "% asym unweighted\n1 2\n"),
        ("snap.txt", "# Directed graph: snap.txt\n# FromNodeId\tToNodeId\n1\t2\n"),
    ],
)
def test_declared_direction_is_followed(read_text, name, text):
    assert_array_equal(read_text(name, text).weights.toarray(), [[0, 1], [0, 0]])


def test_option_decides_the_direction_of_graphml_without_edgedefault(read_text):
    text = '<graphml><graph><edge source="a" target="b"/></graph></graphml>'
    assert not read_text("g.graphml", text).directed
    assert read_text("g.graphml", text, directed=True).directed


def test_cytoscape_elements_in_one_list(read_text):
    records = [{"id": "a"}, {"id": "e", "source": "a", "target": "b"}, {"id": "b"}]
    graph = read_text("g.json", json.dumps({"elements": [{"data": data} for data in records]}))
    assert graph.vertex_names.tolist() == ["a", "b"]
    assert graph.weights[0, 1] == 1


def test_graphml_names_come_from_yed_labels(read_text):
    shape = (
        '<data key="g"><y:ShapeNode xmlns:y="y"><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data>'
    )
    body = "".join(f'<node id="n{i}">{shape.format(name)}</node>' for i, name in enumerate("ab"))
    graph = read_text("g.graphml", format_graphml(body + '<edge source="n0" target="n1"/>'))
    assert graph.vertices.to_pydict() == {"vertex": ["a", "b"], "id": ["n0", "n1"]}


@pytest.mark.parametrize("namespace", ["www.gexf.net/1.3", "gexf.net/1.3", "www.gexf.net/1.1draft"])
def test_gexf_attribute_default_applies(read_text, namespace):
    text = f"""<gexf xmlns="http://{namespace}"><graph>
    <attributes class="node">
      <attribute id="0" title="size" type="integer"><default>5</default></attribute>
    </attributes>
    <nodes>
      <node id="a"/><node id="b"><attvalues><attvalue for="0" value="7"/></attvalues></node>
    </nodes>
    <edges><edge source="a" target="b"/></edges></graph></gexf>"""
    assert read_text("g.gexf", text).vertices.to_pydict() == {"vertex": ["a", "b"], "size": [5, 7]}


@pytest.mark.parametrize(
    ("nodes", "endpoints"),
    [
        ([{"id": name} for name in "abc"], "abc"),
        ([{"id": name} for name in "abc"], [0, 1, 2]),
        ([{"name": name} for name in "abc"], [0, 1, 2]),
        ([{"name": name} for name in "abc"], "abc"),
        ([{"id": 2 - i, "name": name} for i, name in enumerate("abc")], [2, 1, 0]),
        ([*"abc"], [{"id": name} for name in "abc"]),
    ],
)
def test_json_endpoints_by_id_name_or_index(read_text, nodes, endpoints):
    links = [{"source": endpoints[i - 1], "target": endpoints[i]} for i in range(3)]
    graph = read_text("g.json", json.dumps({"nodes": nodes, "links": links}), directed=True)
    assert (list(graph.vertex_names), graph.weights.toarray().tolist()) == ([*"abc"], CYCLE)


def test_gml_vertices_that_share_a_label_stay_separate(read_text):
    nodes = "".join(f'node [ id {i} label "Smith" graphics [ x 1.5 ] ]' for i in (5, 7, 9))
    graph = read_text("g.gml", f"# comment\ngraph [ {nodes} edge [ source 5 target 9 value 3e0] ]")
    assert graph.vertices.to_pydict() == {"vertex": ["5", "7", "9"], "label": ["Smith"] * 3}
    assert graph.weights[0, 2] == 3


def test_sif_line_with_several_targets(read_text):
    graph = read_text("g.sif", "a pp b c\nd\n")
    assert list(graph.vertex_names) == list("abcd")
    assert_array_equal(np.argwhere(np.triu(graph.weights.toarray())), [[0, 1], [0, 2]])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.net", "*Vertices 2000000000\n*Edges\n1 2\n", "over the limit"),
        ("g.net", "*Vertices 2\n*Edges\n0 1\n", "ends at 0, which is not the id of a vertex"),
        ("g.net", "*Vertices 2\n*Edges\n1\n", "line 2: an edge needs two vertex numbers"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 NaN\n", "edge 1, .*'nan' is not a weight"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n1\n", "expected 2 x 2 entries, got 3"),
        ("g.gml", "graph [ node [ a [ b 1 ] ] ]", r"no 'id' among \['a'\]"),
        ("g.gexf", "<gexf><graph><nodes>", "not readable GEXF: no element found"),
        ("g.gexf", '<!DOCTYPE a [<!ENTITY e SYSTEM "a.txt">]><a>&e;</a>', "undefined entity"),
        ("g.net", "*Vertices 2\n*Hyperedges\n1 2\n", "hyperedges of line 2: expected"),
        ("g.gml", "graph [ node [ id 1 ]", "ends before"),
        ("g.gml", "graph [\n node [ id ] ]", "on line 2"),
        ("g.gml", "graph [ node [ id 1 ] node [ id 1 ] edge [ source 1 target 1 ] ]", "the id 1"),
        ("g.graphml", format_graphml("<hyperedge/>"), "hyperedge"),
        ("g.graphml", format_graphml('<node id="a"/>'), "no edges"),
        ("g.graphml", "<gexf><graph/></gexf>", "the root is <gexf>"),
        ("g.json", '[{"x": 1}]', 'needs the list "nodes"'),
        ("g.json", '{"nodes": ["a"], "links": [{"source": "a", "target": "b"}]}', "ends at 'b'"),
    ],
)
def test_invalid_graph_file_raises_an_error_that_names_the_cause(read_text, name, text, message):
    with pytest.raises(ValueError, match=message):
        read_text(name, text)
