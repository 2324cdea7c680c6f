import networkx as nx
import numpy as np
import pytest
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_rgb
from numpy.testing import assert_allclose
from scipy import sparse

from markovfilter.plots import network, style
from markovfilter.plots.figures import FilteredGraph, draw_cluster_figure

LABELS = np.repeat(range(3), 30)
NO_SUSPECTS = (np.array([], int), np.array([], int))


@pytest.fixture
def linked_stars():
    """Three stars, with hubs v0, v30 and v60. The filter weakens one of two edges between them."""
    W = nx.to_numpy_array(nx.disjoint_union_all([nx.star_graph(29)] * 3))
    W[1, 31] = W[31, 1] = 1
    W[2, 61] = W[61, 2] = 4
    M = W.copy()
    M[1, 31] = M[31, 1] = 0.1
    names = np.array([f"v{index}" for index in range(90)])
    return FilteredGraph(sparse.csr_array(W), sparse.csr_array(M), names, NO_SUSPECTS)


def get_lines(ax, color):
    return [
        lines
        for lines in ax.collections
        if isinstance(lines, LineCollection) and len(lines.get_segments())
        if np.allclose(lines.get_colors()[0, :3], to_rgb(color))
    ]


def get_texts(ax):
    return [text.get_text() for text in ax.texts]


def test_unfiltered_panel_marks_weakened_edges_and_moved_vertices(linked_stars):
    unfiltered_labels = np.where(np.arange(90) == 1, 1, LABELS)
    unfiltered, filtered = draw_cluster_figure(
        linked_stars, {"P": unfiltered_labels, "Q": LABELS}, None
    ).axes
    (red_lines,) = get_lines(unfiltered, style.RED)
    (ringed_position,) = unfiltered.lines[-1].get_xydata()
    (segment,) = red_lines.get_segments()
    assert_allclose(segment[0], ringed_position)
    assert get_lines(filtered, style.RED) == []
    between_clusters = get_lines(filtered, style.GREY)[0].get_colors()[:, 3]
    assert between_clusters.min() / between_clusters.max() == pytest.approx(0.1)


def test_hubs_are_labeled_first(linked_stars):
    (ax,) = draw_cluster_figure(linked_stars, {"Q": LABELS}, None).axes
    assert get_texts(ax)[:3] == ["v0", "v30", "v60"]
    assert len(get_texts(ax)) < 20


def test_large_graph_is_drawn_as_graph_of_clusters(linked_stars, monkeypatch):
    monkeypatch.setattr(network, "MAX_DRAWN_VERTICES", 89)
    classes = np.where(np.arange(90) < 45, "a", "b")
    (ax,) = draw_cluster_figure(linked_stars, {"Q": LABELS}, classes).axes
    pies = [pie for pie in ax.collections if isinstance(pie, PatchCollection)]
    assert [len(pie.get_paths()) for pie in pies] == [1, 2, 1]
    widths = np.array(get_lines(ax, style.GREY)[0].get_linewidths())
    assert_allclose(widths / widths.max(), [0.1 / 4, 1, 0])
    assert get_texts(ax)[:3] == ["v0", "v30", "v60"]
    assert not ax.lines


@pytest.mark.parametrize("max_vertices", [89, 90], ids=["clusters", "vertices"])
@pytest.mark.parametrize(
    "labels", [0 * LABELS, np.arange(90), LABELS - 1], ids=["one", "singletons", "unlabeled"]
)
def test_degenerate_partitions_render_with_colorbar(
    linked_stars, monkeypatch, labels, max_vertices
):
    monkeypatch.setattr(network, "MAX_DRAWN_VERTICES", max_vertices)
    figure = draw_cluster_figure(linked_stars, {"Q": labels}, np.r_[np.nan, np.linspace(0, 1, 89)])
    figure.draw_without_rendering()
    ax, _colorbar = figure.axes
    assert len(ax.patches) == min(len(set(labels)), network.MAX_DRAWN_CLUSTERS + 1)
