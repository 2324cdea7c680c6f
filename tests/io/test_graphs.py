import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import mmwrite

from markovfilter.io.formats.registry import read_file
from markovfilter.io.graphs import is_graph, read_graph
from markovfilter.io.source import ReadOptions

W = np.array([[0, 1.5, 2, 0], [1.5, 0, 3, 0], [2, 3, 0, 4], [0, 0, 4, 0]])
EDGES = "a,b,1.5\na,c,2\nb,c,3\nc,d,4\n"
UNWEIGHTED_EDGES = "a,b\na,c\nb,c\nc,d\n"


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(text, name="edges.csv", **keywords):
        (tmp_path / name).write_text(text)
        return read_graph(tmp_path / name, **keywords)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        EDGES,
        "gene A,gene B,score\n" + EDGES,
        "My graph\n\nSOURCE , Target,Weight\n" + EDGES.replace("c,d", " c , d"),
        "# 4 vertices\n% undirected\n" + EDGES.replace(",", "  "),
        "sep=,\n" + EDGES,
        "Ends,,Tie\nsource,target,weight\n" + EDGES,
        EDGES.replace(",", "\t").replace("\t", " ", 2),
        "My graph\n" + EDGES.replace(",", " "),
        EDGES.replace(",", ";").replace(".", ","),
        EDGES + "b,a,1.5\nc,a,2\nc,b,3\nd,c,4\n",
        EDGES + "d,d,9\na,d,0\n",
        "year,weight,to,from\n1,1.5,b,a\n1,2,c,a\n2,3,c,b\n2,4,d,c\n",
        ",one,other,w\n0,a,b,1.5\n1,a,c,2\n2,b,c,3\n3,c,d,4\n",
    ],
)
def test_edge_list_variants_give_the_same_graph(read_text, text):
    graph = read_text(text)
    assert list(graph.vertex_names) == list("abcd")
    assert_array_equal(graph.weights.toarray(), W)


@pytest.mark.parametrize(
    "text",
    [
        UNWEIGHTED_EDGES,
        UNWEIGHTED_EDGES + "b,a\nc,a\nc,b\nd,c\n",
        UNWEIGHTED_EDGES.replace(",", " ").replace("\n", " {}\r"),
        UNWEIGHTED_EDGES.replace(",", "\t").replace("\t", " ", 1),
        UNWEIGHTED_EDGES.replace(",", "\t").replace("\t", "\t\t", 1),
        UNWEIGHTED_EDGES.replace(",", " ").replace("\n", " {}\n"),
        "node1,node2\n" + UNWEIGHTED_EDGES,
        "# FromNodeId\tToNodeId\n" + UNWEIGHTED_EDGES.replace(",", "\t"),
        "follower,followed\n10,7\n10,3\n7,3\n3,1\n",
        "10,7.0\n10,3.0\n7,3.0\n3,1.0\n",
        "7,007\n7,07\n007,07\n07,NA\n",
        "New York,São Paulo\nNew York,Cape Town\nSa\u0303o Paulo,Cape Town\nCape\xa0Town,Oslo\n",
        "source,target,kind\na,b,x\na,c,y\nb,c,x\nc,d,x\n",
    ],
)
def test_unweighted_edge_list_variants_give_the_same_graph(read_text, text):
    assert_array_equal(read_text(text).weights.toarray(), W > 0)


def test_binary_and_matrix_formats_give_the_same_graph(tmp_path):
    edges = pd.DataFrame({"u": [1, 1, 2, 3], "v": [2, 3, 3, 4], "weight": [1.5, 2, 3, 4]})
    edges.to_parquet(tmp_path / "g.parquet")
    edges.to_excel(tmp_path / "g.xlsx")
    np.save(tmp_path / "g.npy", edges.to_numpy())
    mmwrite(tmp_path / "dense.mtx", W)
    sparse.save_npz(tmp_path / "g.npz", sparse.csc_array(W))
    for symmetry in ("general", "symmetric"):
        mmwrite(tmp_path / f"{symmetry}.mtx", sparse.coo_array(W), symmetry=symmetry)
    for path in tmp_path.iterdir():
        graph = read_graph(path)
        assert_array_equal(graph.weights.toarray(), W)
        assert list(map(str, graph.vertex_names)) == list("1234")
    assert_array_equal(read_graph(tmp_path / "symmetric.mtx", directed=True).weights.toarray(), W)


def test_matrix_market_keeps_isolated_vertices(read_text):
    graph = read_text("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n", "g.mtx")
    assert graph.weights.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


def test_konect_bipartite_sides_are_numbered_independently(read_text):
    graph = read_text("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n", "out.shops")
    assert list(graph.vertex_names) == ["row 1", "column 1", "column 2", "row 2"]
    assert graph.weights.nnz == 6


def test_weights_are_read_from_networkx_dictionaries(read_text):
    graph = read_text("0 1 {}\n1 2 {'weight': 2}\n2 3 {'a': 'x, y', 'weight': np.float64(0.5)}\n")
    assert graph.edges["weight"].to_pylist() == [1, 2, 0.5]


@pytest.mark.parametrize(
    "text", ['"from","to","w"\n"NA","ZA",1\n', 'from,to\nNA,ZA\n"Korea, South",ZA\n']
)
def test_na_is_a_name_unless_it_is_the_only_unquoted_text(read_text, text):
    assert read_text(text).vertex_names[0] == "NA"


@pytest.mark.parametrize(
    "header",
    [
        "#node1 node2 node1_string_id node2_string_id coexpression combined_score",
        "protein1 protein2 fusion cooccurence coexpression combined_score",
    ],
)
def test_string_export_is_a_graph_weighted_by_its_combined_score(tmp_path, header):
    rows = ["TP53 MDM2 9606.1 9606.2 0.1 0.9", "MDM2 ATM 9606.2 9606.3 0.2 0.4"]
    (path := tmp_path / "string.tsv").write_text("\n".join([header, *rows]).replace(" ", "\t"))
    assert is_graph(read_file(path, ReadOptions()))
    graph = read_graph(path)
    assert list(graph.vertex_names) == ["TP53", "MDM2", "ATM"]
    assert graph.weights.toarray().tolist() == [[0, 0.9, 0], [0.9, 0, 0.4], [0, 0.4, 0]]


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n",
        "name,c,a,b\na,1,0,1\nb,0,1,0\nc,0,1,0\n",
        ",A,B,C,note\na,0,1,1,hub\nb,1,0,0,\nc,1,0,0,\n",
        "a,b,c,\n0,1,1,a\n1,0,0,b\n1,0,0,c\n",
        ";a;b;c\na;;1,0;1\nb;1;;\nc;1;;\n",
        '"a" "b" "c"\n"a" 0 1 1\n"b" 1 0 0\n"c" 1 0 0\n',
    ],
)
def test_named_adjacency_matrix(read_text, text):
    graph = read_text(text, directed=None)
    assert (list(graph.vertex_names), graph.directed) == (list("abc"), False)
    assert graph.weights.toarray().tolist() == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("names", [[0, 1, 2, 3], [7, 5, 9, 8], list("abcd")], ids=str)
def test_asymmetric_adjacency_matrix_from_pandas(tmp_path, names):
    frame = pd.DataFrame(np.triu(W), names, names)
    frame.to_csv(tmp_path / "g.csv")
    frame.to_excel(tmp_path / "g.xlsx")
    frame.rename(index=str, columns=str).to_parquet(tmp_path / "g.parquet")
    for path in tmp_path.iterdir():
        graph = read_graph(path, directed=None)
        assert list(graph.vertex_names) == list(map(str, names))
        assert_array_equal(graph.weights.toarray(), frame)


def test_path_of_two_edges_is_not_an_adjacency_matrix(read_text):
    assert list(read_text("a,b\nb,c\n").vertex_names) == list("abc")


def test_repeated_rows_are_summed_and_reported(read_text):
    graph = read_text("source,target\na,b\na,b\nb,c\nc,a\n")
    assert graph.weights[[0]].sum() / graph.weights.sum() == 3 / 8
    assert "repeated edges (1) combined by their sum (see --repeats)" in graph.notes


@pytest.mark.parametrize("directed", [False, True])
@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=12))
def test_edge_list_equals_the_multigraph_of_its_rows(tmp_path_factory, directed, rows):
    rows = [*rows, (8, 9, 1)]  # listed one way, so that the list is not symmetric
    path = tmp_path_factory.mktemp("edges") / "g.csv"
    pd.DataFrame(rows, columns=["source", "target", "weight"]).to_csv(path, index=False)
    G = nx.MultiDiGraph() if directed else nx.MultiGraph()
    G.add_weighted_edges_from(rows)
    graph = read_graph(path, directed=directed, keep_loops=True)
    assert_array_equal(graph.weights.toarray(), nx.to_numpy_array(G))


@pytest.mark.parametrize(
    ("header", "endpoints"),
    [
        ("kind,SourceNode,TargetNode,weight\n", None),
        ("kind,from_id,to_id,weight\n", None),
        ("carrier,origin,dest,weight\n", "origin,dest"),
        ("carrier,origin,dest,weight\n", "2,3"),
    ],
)
def test_endpoints_after_another_column(read_text, header, endpoints):
    text = header + "".join(f"x,{line}" for line in EDGES.splitlines(keepends=True))
    graph = read_text(text, options=ReadOptions(endpoints=endpoints))
    assert_array_equal(graph.weights.toarray(), W)


def test_bipartite_ratings_get_no_question_about_the_endpoints(read_text):
    rows = "".join(f"user{i % 7},{i},{i % 5 + 1}\n" for i in range(40))
    assert len(read_text("user,item,rating\n" + rows).vertices) == 47


@pytest.mark.parametrize("text", [f",,kg\n{EDGES}", f"{EDGES}Total,,10.5\n", f"-,-,-\n{EDGES}"])
def test_units_and_totals_are_not_edges(read_text, text):
    assert_array_equal(read_text("source,target,weight\n" + text).weights.toarray(), W)


def test_loops_are_kept_on_request(read_text):
    assert read_text(EDGES + "d,d,9\n", keep_loops=True).weights.diagonal().tolist() == [0, 0, 0, 9]


def test_options_override_detection(read_text):
    repeated = EDGES + "b,a,5\n"
    assert read_text(repeated, repeats="sum").weights[0, 1] == 6.5
    assert read_text(repeated, repeats="min").weights[1, 0] == 1.5
    assert read_text(repeated, directed=True).weights[[0, 1, 2], [1, 0, 0]].tolist() == [1.5, 5, 0]
    assert read_text(repeated, weight="none").weights.max() == 2
    assert read_text(repeated, repeats="max").weights[1, 0] == 5
    assert read_text("from,to,Cost\n" + EDGES, weight="cost").weights.max() == 4
    assert (
        len(read_text("x,y\n" + UNWEIGHTED_EDGES, options=ReadOptions(header=True)).vertices) == 4
    )
    assert (
        len(read_text("x,y\n" + UNWEIGHTED_EDGES, options=ReadOptions(header=False)).vertices) == 6
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"from","to"\n"a","b"\n"b",NA\n"c",NA\n', "row 3, column 'to': 'NA' is a missing value"),
        ('"from" "to"\n"1" "a" "b"\n"2" NA "b"\n', "row 3, column 'from': 'NA' is a missing"),
        ("from,to\n1,2\n2,NA\n3,NA\n", "row 3, column 'to': 'NA' is a missing value"),
        (",a,b,c\na,0,1,1\nb,1,0,0\n", "column 'c' of the adjacency matrix has no row"),
        (",a,b\na,0,-1\nb,1,0\n", "row 2, column 'b': '-1' is not a weight"),
        (EDGES + "a,d,-1\n", "row 5, column 'column3': '-1' is not a weight"),
        (EDGES + "a,d,\n", "row 5, column 'column3'"),
        ("u,v,score\n" + EDGES + "a,d,high\n", "row 6, column 'score'"),
        (EDGES + "a,,1\n", "row 5, .* missing value"),
        ("a,,1\nb,,2\n", "row 1, .* missing value"),
        ("v1,v2\nv3,v4\nv4,v5\n", "header or an edge"),
        (EDGES + "a,d\n", "row 5 has 2 cells"),
        ("a,d\n" + EDGES, "header or an edge"),
        ("a,d,high\n" + EDGES, "header or an edge"),
        ("parent,child\n" + UNWEIGHTED_EDGES, "`parent, child` a header or an edge"),
        ("# my graph\nparent child\n" + UNWEIGHTED_EDGES.replace(",", " "), "header or an edge"),
        ("from,to,distance\n" + EDGES, "is 'distance' a weight"),
        ("1 2 1082040961\n2 3 1082155839\n", "'column3' a Unix time"),
        ("4 4\n1 2\n1 3\n2 3\n3 4\n", "does `4, 4` count the vertices and edges"),
        ("4 4\n" + EDGES.replace(",", " "), "row 1 has 2 cells.* gives counts"),
        (pd.DataFrame(W).to_csv(index=False, header=False), "square matrix"),
        (pd.DataFrame(W).to_csv(index=False), "square matrix"),
        (pd.DataFrame(W, list("abcd"), list("pqrs")).to_csv(), "square matrix"),
        ("a\nb\n", "two columns"),
        ("source,target,weight\na,b,0\n", "every weight is 0"),
        ("node1,kind,node2\na,x,b\nb,x,c\nc,y,a\n", "--endpoints 1,3 or --endpoints 1,2"),
        ("XY,410,a,1,b\nXY,410,b,2,c\nZZ,411,c,3,a\n", "--endpoints 3,5 or"),
        ('<?xml version="1.0"?>\n<graphml/>', "XML, which needs the suffix"),
        ("*Vertices 2\n*Edges\n1 2\n", "Pajek, which needs"),
        ('Creator "me"\ngraph\n[\n]', "GML, which needs"),
        ('{\n "nodes": []}', "JSON, which needs"),
        ("digraph G {\n a -> b\n}", "Graphviz DOT"),
        ("source,target\n", "no rows"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(read_text, text, message):
    with pytest.raises(ValueError, match=message):
        read_text(text)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("real general\n2 3 1\n1 2 1\n", "2 x 3"),
        ("real general\n2 2 1\n1 2 -1\n", "not a weight"),
        ("real general\n2 2 2\n1 2 1\n", "Truncated"),
        ("real general\n2000000000 2000000000 1\n1 2 1\n", "over the limit"),
        ("real general\n2 2 1\n1 2 1.5D+03\n", r"line 3, '1 2 1.5D\+03'"),
        ("real general\n% a, b\n2 2 2\n1 2 1\n2 1 1,9\n", "line 5, '2 1 1,9'"),
        ("integer general\n2 2 1\n1 2 0.9\n", "line 3, '1 2 0.9'"),
        ("integer general\n2 2 1\n1 2 99999999999999999999999\n", "Line 3"),
        ("real general\n2 2 99999999999\n1 2 1\n", "too short"),
        ("complex general\n2 2 1\n1 2 1 1\n", "complex"),
    ],
)
def test_invalid_matrix_market_raises(read_text, body, message):
    with pytest.raises(ValueError, match=message):
        read_text("%%MatrixMarket matrix coordinate " + body, "g.mtx")
