"""The figures that the command line writes for --plot."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from markovfilter.audit import Audit
from markovfilter.base.types import FloatArray, IntArray
from markovfilter.plots import artists, style
from markovfilter.plots.colors import MAX_COLORED_CLASSES, ColorAssignment, assign_colors
from markovfilter.plots.embedding import plot_embedding
from markovfilter.plots.network import (
    MAX_DRAWN_VERTICES,
    PANEL_INCHES,
    NetworkView,
    build_network,
    draw_network_views,
)


@dataclass
class Panel:
    """One scatter plot of the coordinates Y."""

    title: str
    Y: FloatArray
    color: np.ndarray | None


@dataclass
class FilteredGraph:
    """A graph with its filtered weights, vertex names and suspect edges."""

    W: sparse.csr_array
    M: sparse.csr_array
    names: np.ndarray
    suspects: tuple[IntArray, IntArray]


def draw_panels(
    panels: list[Panel], legend_title: str, graph: FilteredGraph | None = None
) -> Figure:
    """Draw scatter plots of the same points side by side, with one legend."""
    height = 4.8 if graph else 3.7
    figure = style.new_figure(height, width=height * len(panels) + 1.2)
    for ax, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        plot_embedding(
            panel.Y,
            panel.color,
            graph.W if graph else None,
            ax,
            suspects=graph.suspects if graph else None,
            names=graph.names if graph else None,
            legend=panel is panels[-1],
        )
        ax.set_title(panel.title)
        if panel.color is not None and (legend := ax.get_legend()):
            legend.set_title(legend_title)
    return figure


def draw_cluster_figure(
    graph: FilteredGraph, labels_by_title: dict[str, IntArray], classes: np.ndarray | None
) -> Figure:
    """Draw the clusters of the filtered graph, given last, and any of the unfiltered one beside.

    Vertices are colored by class, or else by their cluster in the filtered graph. The unfiltered
    panel marks the edges that the filter weakens, and the vertices whose cluster it changes.
    """
    network = build_network(graph.W, graph.names)
    filtered_weights = network.get_edge_values(graph.M)
    *_, labels = labels_by_title.values()
    views = [
        NetworkView(
            labels,
            filtered_weights,
            np.zeros(len(filtered_weights), bool),
            np.zeros(len(labels), bool),
        )
    ]
    captions = [f"clusters (discs, numbered in bold): {labels.max() + 1:,}"]
    if len(labels) > artists.MAX_LABELED_POINTS:
        captions[0] += "\nnamed vertices: the hubs"
    if len(labels_by_title) == 2:
        unfiltered_labels, _ = labels_by_title.values()
        is_weakened = filtered_weights < network.weights / 2
        is_moved = unfiltered_labels != labels
        views.insert(0, NetworkView(unfiltered_labels, network.weights, is_weakened, is_moved))
        rings = " (ringed)" if len(labels) <= MAX_DRAWN_VERTICES else ""
        captions.insert(
            0,
            f"edges that lose over half of their weight in Q (red): {is_weakened.sum():,}\n"
            f"vertices in another cluster than in Q{rings}: {is_moved.sum():,}",
        )

    legend_width = 0 if classes is None else 1.4
    figure = style.new_figure(PANEL_INCHES, width=PANEL_INCHES * len(views) + legend_width)
    axes = list(figure.subplots(1, len(views), squeeze=False)[0])
    colors = _assign_vertex_colors(labels, classes)
    draw_network_views(axes, network, views, colors)
    figure.set_layout_engine("compressed")  # "constrained" clips titles at a fixed aspect ratio
    figure.set_figheight(PANEL_INCHES * np.clip(axes[0].get_data_ratio(), 0.5, 1) + 0.7)
    for ax, title, caption in zip(axes, labels_by_title, captions, strict=True):
        ax.set_title(title, fontsize=11)
        ax.text(0.5, 0, caption, transform=ax.transAxes, ha="center", va="top")
    if classes is not None:
        _draw_class_legend(axes[-1], colors)
    return figure


def draw_audit_figure(
    graph: FilteredGraph, labels: IntArray, classes: np.ndarray | None, audit: Audit, fdr: float
) -> Figure:
    """Draw the graph by cluster with its suspect edges, beside a histogram of p_false."""
    network = build_network(graph.W, graph.names)
    suspect_count = len(graph.suspects[0])
    suspects = sparse.csr_array((np.ones(suspect_count), graph.suspects), shape=graph.W.shape)
    is_suspect = network.get_edge_values(suspects) > 0
    figure = style.new_figure(
        PANEL_INCHES + 0.3, width=PANEL_INCHES + (3.8 if classes is None else 5)
    )
    grid = figure.add_gridspec(3, 2, width_ratios=[PANEL_INCHES, 3], height_ratios=[1, 3, 1])

    ax = figure.add_subplot(grid[:, 0])
    colors = _assign_vertex_colors(labels, classes)
    view = NetworkView(labels, network.weights, is_suspect, np.zeros(len(labels), bool))
    draw_network_views([ax], network, [view], colors)
    ax.set_title(f"The graph by cluster; red: suspect edge ({suspect_count:,})")
    if classes is not None:
        _draw_class_legend(ax, colors)

    ax = figure.add_subplot(grid[1, 1])
    p_false = network.get_edge_values(
        sparse.triu(audit.probability.maximum(audit.probability.T), format="csr")
    )
    ax.hist(
        [p_false[~is_suspect], p_false[is_suspect]],
        bins=20,
        range=(0, 1),
        stacked=True,
        log=True,  # the few edges with a high p_false are the ones of interest
        color=[style.LIGHT_GREY, style.RED],
        label=["others", f"suspect at --fdr {fdr:g}"],
    )
    low, high = audit.false_share_interval
    title = f"About {audit.false_share:.1%} of the edges look false\n({low:.1%} to {high:.1%})"
    ax.set(title=title, xlabel="probability of being false (p_false)", ylabel="edges")
    ax.set_ylim(bottom=0.5)
    style.set_decimal_log_ticks(ax.yaxis)
    ax.legend(loc="upper center")
    return figure


def _assign_vertex_colors(labels: IntArray, classes: np.ndarray | None) -> ColorAssignment:
    """Color by class, or else by cluster. Cluster colors may repeat, as the discs are numbered."""
    cyclic_labels = np.where(labels < 0, -1, labels % MAX_COLORED_CLASSES)
    return assign_colors(cyclic_labels if classes is None else classes, len(labels))


def _draw_class_legend(ax: Axes, colors: ColorAssignment) -> None:
    artists.draw_legend(ax, colors)
    if legend := ax.get_legend():
        legend.set_title("class")


def match_labels(labels: IntArray, reference: IntArray) -> IntArray:
    """Renumber `labels` to maximize their agreement with `reference`. The label -1 is kept.

    >>> match_labels(np.array([1, 1, 0, 2, -1]), np.array([0, 0, 1, 1, 2])).tolist()
    [0, 0, 1, 2, -1]
    """
    n_clusters = max(labels.max(), reference.max()) + 1
    pair_codes = (labels * n_clusters + reference)[(labels >= 0) & (reference >= 0)]
    contingency = np.bincount(pair_codes, minlength=n_clusters**2).reshape(n_clusters, n_clusters)
    return np.where(labels < 0, -1, linear_sum_assignment(contingency, maximize=True)[1][labels])
