import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import markovfilter as mf

Y = np.random.default_rng(0).normal(size=(200, 2))


def plot_on_new_axes(*arguments, **options):
    return mf.plot_embedding(*arguments, ax=Figure().subplots(), **options)


def get_positions(axes):
    return np.vstack([line.get_xydata() for line in axes.lines])


def get_legend_colors(axes):
    legend = axes.get_legend()
    return {key.get_label(): key.get_color() for key in legend.legend_handles}


def test_points_are_drawn_at_their_coordinates():
    assert_allclose(get_positions(plot_on_new_axes(Y)), Y)


def test_outliers_are_clipped():
    axes = plot_on_new_axes(np.vstack([Y, [[1e4, 0], [0, -1e6]]]))
    assert_allclose(get_positions(axes)[:200], Y)
    assert np.ptp(axes.get_xlim()) < 10 > np.ptp(axes.get_ylim())
    assert "2 far out" in axes.get_xlabel()


@pytest.mark.parametrize("component_count", [2, 3, 5])
def test_connected_components_are_jittered(component_count):
    G = nx.disjoint_union_all([nx.circulant_graph(30, [1, 2])] * component_count)
    W = nx.to_scipy_sparse_array(G)
    with pytest.warns(UserWarning, match="components"):
        embedding = mf.FilteredEmbedding(k=1, affinity="precomputed").fit_transform(W)
    drawn = get_positions(plot_on_new_axes(embedding, edges=W))
    for component in np.split(drawn, component_count):
        assert (np.ptp(component, axis=0) > 0.1 * np.ptp(drawn, axis=0)).all()


def test_numbers_get_a_colorbar_and_labels_a_legend():
    assert len(plot_on_new_axes(Y, Y[:, 0]).figure.axes) == 2
    assert len(plot_on_new_axes(Y, np.arange(200) * 3).figure.axes) == 2
    assert list(get_legend_colors(plot_on_new_axes(Y, np.arange(200) % 3))) == ["0", "1", "2"]
    assert list(get_legend_colors(plot_on_new_axes(Y, np.arange(200) % 40)))[-2:] == [
        "19",
        "(other or none)",
    ]


def test_a_cluster_keeps_its_color_when_another_is_absent():
    assert (
        get_legend_colors(plot_on_new_axes(Y, np.arange(200) % 3))["2"]
        == get_legend_colors(plot_on_new_axes(Y, np.arange(200) % 2 * 2))["2"]
    )


@pytest.mark.parametrize("wrap", [dict, lambda rows: pd.DataFrame(rows).T], ids=["dict", "frame"])
def test_coordinates_are_matched_by_vertex_name(wrap):
    G = nx.Graph([("ann", "$b^$"), ("$b^$", "cy"), ("cy", "dee")])
    nx.set_node_attributes(G, {"ann": "x", "$b^$": "x", "cy": "x", "dee": "y"}, "team")
    positions = {"dee": (3, 1), "cy": (2, 4), "$b^$": (1, 2), "ann": (0, 0)}
    axes = plot_on_new_axes(wrap(positions), "team", G, suspects=(["cy"], ["dee"]))
    axes.figure.draw_without_rendering()  # `$b^$` would be a broken formula
    assert {text.get_text().replace("\\", ""): tuple(text.xy) for text in axes.texts} == positions
    edges, suspects = (lines.get_segments() for lines in axes.collections)
    assert len(edges) == 3
    assert_allclose(suspects, [[(2, 4), (3, 1)]])
    assert list(get_legend_colors(axes)) == ["x", "y", "suspect edge (1)"]


def test_the_audit_marks_the_suspects():
    G = nx.circulant_graph(200, [1, 2, 3])
    G.add_edges_from(np.random.default_rng(0).integers(200, size=(100, 2)).tolist())
    suspects = np.column_stack(mf.audit_edges(G).suspects())
    marked = plot_on_new_axes(Y, edges=G).collections[1].get_segments()
    assert len(marked) > 20
    assert sorted(np.array(marked).tolist()) == sorted(Y[suspects].tolist())
    assert plot_on_new_axes(Y, edges=G, suspects=()).collections[1].get_segments() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((Y, [1, 2]), "color must"),
        ((Y, None, np.ones((3, 3))), "edges must"),
        (([[np.nan]],), "finite"),
    ],
)
def test_invalid_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        plot_on_new_axes(*arguments)


def test_a_mistyped_attribute_or_a_graph_for_coordinates_is_an_error():
    graph = nx.karate_club_graph()
    with pytest.raises(ValueError, match="no vertex has that attribute"):
        mf.plot_embedding(np.eye(34), "clubs", graph)
    with pytest.raises(ValueError, match="Give the graph as edges"):
        mf.plot_embedding(graph)
