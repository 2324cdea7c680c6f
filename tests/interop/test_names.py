"""Results for networkx graphs and DataFrames are keyed by vertex name."""

import subprocess
import sys
from io import StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import markovfilter as mf
from markovfilter.interop.weights import convert_weights

VERTICES = ["Dan", "Ann", "Cat", "Bob"]  # along a path, and not in alphabetical order


@pytest.fixture(params=["graph", "frame", "shuffled columns", "no row names"])
def labeled_path(request):
    G = nx.path_graph(VERTICES)
    frame = nx.to_pandas_adjacency(G)
    return {
        "graph": G,
        "frame": frame,
        "shuffled columns": frame[sorted(VERTICES)],
        "no row names": frame.reset_index(drop=True),
    }[request.param]


def test_walk_functions_accept_and_return_names(labeled_path):
    assert dict(mf.hitting_times(labeled_path, "Bob")) == {"Dan": 9, "Ann": 8, "Cat": 5, "Bob": 0}
    assert mf.hitting_times(labeled_path, {"Dan", "Bob"})["Ann"] == pytest.approx(2)
    assert mf.hitting_times(labeled_path, [True, False, False, True])["Ann"] == pytest.approx(2)
    assert mf.stationary_distribution(labeled_path)["Ann"] == pytest.approx(1 / 3)
    assert mf.commute_times(labeled_path)["Dan"]["Bob"] == pytest.approx(18)
    assert mf.commute_times(labeled_path, ("Dan", "Bob")) == pytest.approx(18)
    assert_allclose(mf.commute_times(labeled_path, [("Dan", "Bob"), ("Ann", "Cat")]), [18, 6])
    assert mf.step_probability(labeled_path, ["Dan", "Ann"], "Cat") == pytest.approx(1 / 3)
    assert mf.ncut(labeled_path, {"Ann": 0, "Bob": 1, "Cat": 1, "Dan": 0}) == pytest.approx(1 / 3)
    for start in "Dan", {"Dan": 2}, [1, 0, 0, 0]:
        assert mf.distance_to_stationarity(labeled_path, 0, start=start) == pytest.approx(5 / 3)


def test_result_type_follows_input_type():
    G = nx.path_graph(VERTICES)
    frame = nx.to_pandas_adjacency(G)
    assert mf.hitting_times(G)["Cat"] == {"Dan": 8, "Ann": 3, "Cat": 0, "Bob": 5}
    assert mf.hitting_times(frame).loc["Cat", "Dan"] == 8
    assert mf.transition_matrix(G)["Dan"]["Ann"] == {"weight": 1}
    assert mf.transition_matrix(G)["Ann"]["Dan"] == {"weight": 0.5}
    assert mf.transition_matrix(frame).loc["Ann", "Dan"] == 0.5
    assert_allclose(mf.commute_embedding(G)["Bob"], mf.commute_embedding(frame).loc["Bob"])
    is_bob = pd.Series([False, True, False, False], sorted(VERTICES))
    assert mf.hitting_times(frame, is_bob)["Dan"] == 9
    assert isinstance(mf.hitting_times(pd.DataFrame(frame.to_numpy()), 0), np.ndarray)


def test_integers_and_tuples_are_valid_names():
    assert mf.hitting_times(nx.path_graph([3, 0, 1, 2]), 3) == {3: 0, 0: 5, 1: 8, 2: 9}
    square = nx.grid_2d_graph(2, 2)
    assert mf.hitting_times(square, (0, 0))[1, 1] == pytest.approx(4)
    assert mf.commute_times(square, ((0, 0), (1, 1))) == pytest.approx(8)
    assert mf.distance_to_stationarity(square, 0, start=(0, 1)) == pytest.approx(1.5)
    parsed = pd.read_csv(StringIO(",20,10\n10,1,3\n20,0,1"), index_col=0)  # its header is text
    assert mf.transition_matrix(parsed).loc[10, 20] == 0.25


@pytest.mark.parametrize("graph_class", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(0, 3)), min_size=1))
def test_weights_agree_with_networkx(graph_class, edges):
    G = graph_class([(u, v, {"weight": w} if w != 1 else {}) for u, v, w in edges])
    G.add_node("isolated")
    for graph in G, G.subgraph(list(G)[1:]):
        W, names = convert_weights(graph)
        assert_array_equal(W.toarray(), nx.to_numpy_array(graph))
        assert_array_equal(nx.to_numpy_array(names.wrap_edge_values(W)), W.toarray())


def test_result_copies_attributes_without_mutating_the_input():
    G = nx.Graph([("a", "b", {"weight": 2, "since": 1999})])
    G.nodes["a"]["age"] = 30
    P = mf.transition_matrix(G)
    assert P.nodes["a"] == {"age": 30}
    assert P["a"]["b"] == {"weight": 1, "since": 1999}
    assert G["a"]["b"]["weight"] == 2


def test_new_rows_are_matched_to_the_vertices_by_name(labeled_path):
    _, names = convert_weights(labeled_path)
    rows, new_names = names.convert_new_rows(
        pd.DataFrame([[1, 2, 3, 4]], ["Eve"], sorted(VERTICES))
    )
    assert (rows.tolist(), new_names.get_names([0])) == ([[4, 1, 3, 2]], ["Eve"])
    rows, new_names = names.convert_new_rows(nx.Graph([("Eve", "Cat")]))
    assert (rows.toarray().tolist(), new_names.get_names([0])) == (
        [[0, 0, 1, 0], [0, 0, 0, 0]],
        ["Eve"],
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda W: mf.hitting_times(W, "Zed"), "target names 'Zed'"),
        (lambda W: mf.hitting_times(W, 0), "target names 0"),
        (lambda W: mf.commute_times(W, [("Ann", "Zed")]), "pairs names 'Zed'"),
        (lambda W: mf.ncut(W, {"Ann": 0}), "no value for the vertex 'Dan'"),
        (lambda W: mf.distance_to_stationarity(W, 1, start={"Zed": 1}), "start names 'Zed'"),
    ],
)
def test_unknown_name_raises(labeled_path, call, message):
    with pytest.raises(ValueError, match=message):
        call(labeled_path)


@pytest.mark.parametrize(
    ("W", "message"),
    [
        (nx.Graph([("Anand", "b", {"weight": -1})]), r"W\['Anand', 'b'\] is -1"),
        (nx.Graph([("a", "b", {"weight": "heavy"})]), "'weight' must hold numbers.*heavy"),
        (nx.Graph(), "square"),
        (pd.DataFrame([[0, None], [1, 0]], [*"ab"], [*"ab"]), r"W\['a', 'b'\] is NaN"),
        (pd.DataFrame(np.ones((2, 2)), [*"ab"], [*"ac"]), "the row 'b' has no column"),
        (pd.DataFrame(np.ones((2, 2)), [*"aa"], [*"aa"]), "Two vertices have the name 'a'"),
    ],
)
def test_invalid_graph_raises(W, message):
    with pytest.raises(ValueError, match=message):
        mf.transition_matrix(W)


def test_array_input_imports_no_optional_library():
    script = """
import sys, markovfilter as mf
mf.hitting_times([[0, 1], [1, 0]], 0)
sys.exit(bool({"networkx", "pandas", "anndata"} & set(sys.modules)))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
