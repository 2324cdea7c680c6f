"""Graph files through the command line: agreement with Python, --classes, and GraphML output."""

from contextlib import nullcontext
from io import StringIO
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

import markovfilter as mf
from markovfilter.cli import main
from markovfilter.io.graphs import read_graph

NAMES = ["Zoë", "R&D <b>", "007", "=1+1", "乐 d'x", "$a$"]
G = nx.relabel_nodes(nx.barbell_graph(3, 0), dict(enumerate(NAMES)))
nx.set_node_attributes(G, dict(zip(NAMES, "111222", strict=True)), "team")
G.edges["Zoë", "007"]["weight"] = 2.5


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_command(command, exit_code=0):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def read_output(command):
    return pd.read_csv(StringIO(run_command(command).stdout))


@pytest.mark.parametrize("graph_class", [nx.MultiGraph, nx.MultiDiGraph])
def test_command_line_and_python_agree_on_a_multigraph(graph_class):
    rows = np.random.default_rng(0).integers([0, 0, 1], [12, 12, 5], (90, 3)).tolist()
    multigraph = graph_class()
    multigraph.add_weighted_edges_from(rows)
    edges = pd.DataFrame(rows, columns=["source", "target", "weight"])
    edges.assign(type="Directed" if multigraph.is_directed() else "Undirected").to_csv("g.csv")
    walk = read_output("walk g.csv --to 3")
    assert_allclose(walk.stationary, list(mf.stationary_distribution(multigraph).values()))
    assert_allclose(walk.hitting_time, list(mf.hitting_times(multigraph, 3).values()))
    model = mf.FilteredEmbedding(affinity="precomputed").fit(multigraph)
    expected = list(model.embedding_.values())
    assert_allclose(read_output("embed g.csv")[["phi1", "phi2"]], expected, atol=1e-9)


@pytest.mark.parametrize("options", ["", "--directed", "--repeats max"])
def test_filter_output_with_repeated_edges_is_read_again_as_the_same_graph(options):
    rows = np.random.default_rng(0).integers([0, 0, 1], [12, 12, 5], (90, 3))
    pd.DataFrame(rows, columns=["source", "target", "weight"]).to_csv("g.csv", index=False)
    run_command(f"filter g.csv --rule min -o out.csv {options}")
    assert read_output(f"walk out.csv {options}").equals(read_output(f"walk g.csv {options}"))
    Path("out.csv").write_text(pd.read_csv("out.csv").query("source != target").to_csv())
    filtered = read_output(f"walk out.csv --weight filtered_weight {options}").set_index("vertex")
    expected = read_output(f"walk g.csv --filter --rule min {options}").set_index("vertex")
    assert_allclose(filtered.stationary[expected.index], expected.stationary)


def test_endpoints_option_implies_a_graph():
    Path("g.csv").write_text("carrier,origin,dest\nx,a,b\nx,b,c\ny,c,a\ny,c,d\n")
    assert read_output("cluster g.csv --endpoints origin,dest").vertex.tolist() == list("abcd")
    assert "two different columns" in run_command("walk g.csv --endpoints dest", 1).stderr
    assert "no meaning" in run_command("embed g.csv --table --endpoints 2,3", 2).stderr


def test_summary_counts_an_undirected_edge_among_arcs_as_one_row():
    Path("g.net").write_text("*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n")
    assert "3 directed edges, from 2 rows" in run_command("walk g.net").stderr


def test_vertex_attribute_passes_through_and_can_be_the_label():
    nx.write_gexf(G, "g.gexf")
    result = run_command("cluster g.gexf -n 2 --label team")
    assert pd.read_csv(StringIO(result.stdout)).team.tolist() == [1, 1, 1, 2, 2, 2]
    assert "Q 1.000" in result.stderr


def test_display_names_of_a_gephi_node_table_are_not_classes():
    nx.write_gml(G, "g.gml")
    nodes = pd.DataFrame({"Id": NAMES, "Label": list("uvwxyz"), "group": list("aaabbb")})
    nodes.to_csv("nodes.csv", index=False)
    command = "cluster g.gml -n 2 --classes nodes.csv"
    assert "Label, group has the classes? Give --label" in run_command(command, 1).stderr
    assert "Q 1.000" in run_command(f"{command} --label group").stderr


def test_graphml_output_keeps_text_as_text():
    nx.write_gml(G, "g.gml")
    run_command("filter g.gml -o out.graphml")
    written = nx.read_graphml("out.graphml")
    assert list(nx.get_node_attributes(written, "label").values()) == NAMES
    assert list(nx.get_node_attributes(written, "team").values()) == list("111222")
    assert len(nx.get_edge_attributes(written, "filtered_weight")) == len(G.edges)
    assert_array_equal(read_graph("out.graphml").weights.toarray(), nx.to_numpy_array(G))
    run_command("cluster out.graphml -n 2 -o clusters.graphml")
    assert sorted(
        nx.get_node_attributes(nx.read_graphml("clusters.graphml"), "cluster").values()
    ) == [0, 0, 0, 1, 1, 1]


def test_graphml_output_types_the_numbers_of_a_text_file():
    Path("e.csv").write_text("source,target,year,cost,zip\na,b,2020,1.50,007\nb,c,,2,123\n")
    run_command("walk e.csv --weight none --directed --to b -o out.graphml")
    first, second = (edge for _, _, edge in nx.read_graphml("out.graphml").edges(data=True))
    assert repr(first) == "{'weight': 1.0, 'year': 2020, 'cost': 1.5, 'zip': '007'}"
    assert "year" not in second
    assert igraph.Graph.Read_GraphML("out.graphml").vs["hitting_time"] == [1, 0, np.inf]


def test_graphml_output_survives_control_characters_and_repeated_edges():
    Path("e.csv").write_text("source,target,no\x01te\na\x01,b,\x02\nb,a\x01,\nb,c,\n")
    run_command("filter e.csv -k 1 -o out.graphml")
    assert nx.read_graphml("out.graphml").number_of_edges() == 2


def test_failed_graphml_write_gives_one_line_of_error(monkeypatch):
    nx.write_gml(G, "g.gml")
    monkeypatch.setattr("markovfilter.io.graphml.open_atomic", lambda _: nullcontext(Path("a/b")))
    stderr = run_command("walk g.gml -q -o out.graphml", exit_code=1).stderr
    assert stderr == "Error: cannot write out.graphml: No such file or directory\n"
