"""The largest strongly connected component, for each input type."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from markovfilter.base.weights import get_values, to_dense
from markovfilter.walk import extract_largest_component, hitting_times


@given(st.integers(0, 2**32 - 1), st.integers(1, 30), st.booleans())
def test_component_matches_networkx(seed, n, directed):
    rng = np.random.default_rng(seed)
    W = rng.random((n, n)) * (rng.random((n, n)) < (1.5 if directed else 0.5) / n)
    W = W if directed else W + W.T
    components = nx.strongly_connected_components(nx.DiGraph(W))
    expected = sorted(max(components, key=lambda states: (len(states), -min(states))))
    for weights in W, sparse.csr_array(W):
        subgraph, indices = extract_largest_component(weights, return_indices=True)
        assert type(subgraph) is type(weights)
        assert indices.tolist() == expected
        assert_array_equal(to_dense(subgraph), W[np.ix_(expected, expected)])
        assert np.isfinite(hitting_times(subgraph)).all()


def test_connected_input_is_copied(convert_storage):
    W = convert_storage(np.ones((3, 3)))
    assert not np.shares_memory(get_values(extract_largest_component(W)), get_values(W))


def test_multigraph_keeps_class_order_and_attributes():
    G = nx.MultiDiGraph(name="routes")
    G.add_nodes_from([9, 3, *range(10, 20)], country="NZ")
    G.add_edges_from([(9, 3, "NZ1"), (9, 3, "NZ2"), (3, 9, "NZ3"), (3, 10, "NZ4")], seats=50)
    G.add_edge(10, 3, weight=0)
    subgraph = extract_largest_component(G)
    assert type(subgraph) is nx.MultiDiGraph
    assert list(subgraph) == [9, 3]
    assert nx.utils.graphs_equal(subgraph, G.subgraph([9, 3]))
    assert len(G) == 12


@pytest.mark.parametrize("labels", [pd.Index(list("abc"), name="airport"), pd.RangeIndex(3)])
def test_dataframe_keeps_labels(labels):
    frame = pd.DataFrame([[0, 1, 0], [0, 0, 2], [0, 3, 0]], labels, labels, dtype=float)
    for weights in frame, frame.iloc[:, ::-1]:
        pd.testing.assert_frame_equal(extract_largest_component(weights), frame.iloc[1:, 1:])
