"""Draw a clustered graph: all vertices and edges, or for a large one the graph of its clusters."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.patches import Circle, Wedge
from matplotlib.patheffects import withStroke
from scipy import sparse

from markovfilter.base.types import BoolArray, FloatArray, IntArray
from markovfilter.plots import artists, layout, style
from markovfilter.plots.colors import ColorAssignment

MAX_DRAWN_VERTICES = 5000  # a larger graph is drawn as the graph of its clusters
MAX_DRAWN_CLUSTERS = 60  # further clusters share one disc with the vertices that have none
PANEL_INCHES = 5.0  # the approximate side of one panel, which scales the markers
MAX_LABELED_HUBS = 20
MAX_HUBS_PER_CLUSTER = 3


@dataclass(frozen=True)
class Network:
    """An undirected graph as a list of edges, each listed once."""

    names: np.ndarray  # shape (n_vertices,)
    edges: IntArray  # shape (n_edges, 2)
    weights: FloatArray  # shape (n_edges,)

    def get_edge_values(self, matrix: sparse.csr_array) -> FloatArray:
        """Return matrix[i, j] + matrix[j, i] for each edge."""
        return np.asarray((matrix + matrix.T)[self.edges[:, 0], self.edges[:, 1]])

    def build_matrix(self, edge_values: FloatArray) -> sparse.csr_array:
        """Return the symmetric matrix with these values on the edges."""
        vertex_count = len(self.names)
        upper = sparse.csr_array(
            (edge_values, (self.edges[:, 0], self.edges[:, 1])), shape=(vertex_count, vertex_count)
        )
        return upper + upper.T


@dataclass(frozen=True)
class NetworkView:
    """What one panel shows of a network."""

    labels: IntArray  # the cluster of each vertex, or -1
    weights: FloatArray  # of each edge, at most the network's; an edge fades with the ratio
    is_red_edge: BoolArray
    is_ringed_vertex: BoolArray


def build_network(W: sparse.csr_array, names: np.ndarray) -> Network:
    upper = sparse.triu(W + W.T, 1, format="coo")
    return Network(names, np.column_stack(upper.coords), upper.data)


def draw_network_views(
    axes: list[Axes], network: Network, views: list[NetworkView], colors: ColorAssignment
) -> None:
    """Draw each view on its axes. A cluster label has the same position in all of them."""
    other_disc = min(max(int(view.labels.max()) for view in views) + 1, MAX_DRAWN_CLUSTERS)
    discs = [
        np.where(view.labels < 0, other_disc, view.labels.clip(max=other_disc)) for view in views
    ]
    disc_count = int(np.max(discs)) + 1
    sizes = [np.bincount(indices, minlength=disc_count) for indices in discs]
    max_radii = layout.compute_disc_radii(np.max(sizes, axis=0))
    links = _sum_between_discs(network, views[-1].weights, discs[-1], disc_count)
    centers = layout.compute_disc_centers(links, max_radii)
    lower = (centers - max_radii[:, None]).min(axis=0)
    upper = (centers + max_radii[:, None]).max(axis=0)
    margin = 0.04 * (upper - lower).max()

    positions = None
    # The last view is laid out first. The others start from its positions, to be comparable.
    for ax, view, indices, disc_sizes in reversed([*zip(axes, views, discs, sizes, strict=True)]):
        ax.set(xlim=(lower[0] - margin, upper[0] + margin), aspect="equal")
        ax.set(ylim=(lower[1] - margin, upper[1] + margin))
        ax.set_axis_off()
        radii = layout.compute_disc_radii(disc_sizes)
        labeled = _find_hubs(network, view.weights, indices)
        if len(indices) > MAX_DRAWN_VERTICES:
            _draw_links(ax, network, view, indices, centers)
            _draw_pies(ax, indices, centers, radii, colors)
            labeled = labeled[np.unique(indices[labeled], return_index=True)[1]]
            for (x, y), name in zip(centers[indices[labeled]], network.names[labeled], strict=True):
                ax.text(x, y, style.format_label(name), **artists.LABEL_STYLE).set_in_layout(False)
        else:
            W = network.build_matrix(view.weights)
            positions = layout.compute_vertex_positions(W, indices, centers, positions)
            _draw_edge_layers(ax, network, view, indices, positions)
            _draw_vertices(ax, view, positions, colors)
            if len(indices) <= artists.MAX_LABELED_POINTS:
                labeled = np.arange(len(indices))
            captions = centers + np.outer(radii + margin / 2, [0, 1])
            artists.draw_point_labels(ax, positions[labeled], network.names[labeled], captions)
        # A few edges between clusters can be followed to their ends. Many would hide the vertices.
        opacity = min(np.not_equal(*indices[network.edges].T).sum() / 300, 0.85)
        for disc in np.flatnonzero(disc_sizes):
            caption = "other" if disc == other_disc else str(disc)
            _draw_disc(ax, centers[disc], radii[disc], caption, opacity)


def _draw_disc(ax: Axes, center: FloatArray, radius: float, caption: str, opacity: float) -> None:
    """Draw a translucent disc, which fades the edges that pass below it."""
    x, y = center
    disc = Circle((x, y), radius, facecolor=(1, 1, 1, opacity), edgecolor=style.LIGHT_GREY)
    ax.add_patch(disc).set(linewidth=0.6, zorder=0.5)
    ax.annotate(
        caption,
        (x, y + radius),
        (0, 1),
        textcoords="offset points",
        ha="center",
        va="bottom",
        fontsize=7.5,
        fontweight="bold",
        path_effects=[withStroke(linewidth=2, foreground="white")],
    ).set_in_layout(False)


def _sum_between_discs(
    network: Network, weights: FloatArray, discs: IntArray, disc_count: int
) -> FloatArray:
    """Return the symmetric matrix of the total edge weight between each pair of discs."""
    first, second = discs[network.edges].T
    totals = sparse.coo_array((weights, (first, second)), shape=(disc_count, disc_count)).toarray()
    return np.asarray((totals + totals.T) * (1 - np.eye(disc_count)))


def _find_hubs(network: Network, weights: FloatArray, discs: IntArray) -> IntArray:
    """Return the vertices of highest within-cluster degree: each cluster's first, and so on."""
    is_internal = np.equal(*discs[network.edges].T)
    degrees = np.bincount(network.edges.ravel(), np.repeat(weights * is_internal, 2), len(discs))
    ranks = layout.rank_within_groups(-degrees, discs)
    hubs_per_cluster = np.clip(MAX_LABELED_HUBS // (discs.max() + 1), 1, MAX_HUBS_PER_CLUSTER)
    hubs = np.flatnonzero((ranks < hubs_per_cluster) & (degrees > 0))
    return hubs[np.lexsort((discs[hubs], ranks[hubs]))][:MAX_LABELED_HUBS]


def _draw_edge_layers(
    ax: Axes, network: Network, view: NetworkView, discs: IntArray, positions: FloatArray
) -> None:
    """Draw the edges between clusters below the discs, and the edges within clusters above."""
    is_internal = np.equal(*discs[network.edges].T)
    retained_fractions = np.clip(view.weights / network.weights, 0, 1)
    for is_in_layer, zorder in (~is_internal, 0), (is_internal, 1):
        # The opacity depends only on the layer's edge count, so that the panels are comparable.
        alpha = np.clip(20 / (1 + is_in_layer.sum()) ** 0.72, 0.015, 0.45)
        grey, red = is_in_layer & ~view.is_red_edge, is_in_layer & view.is_red_edge
        alphas = alpha * retained_fractions[grey]
        artists.draw_edges(ax, positions, network.edges[grey], style.GREY, alphas, zorder)
        red_alpha = np.clip(4 / np.sqrt(1 + view.is_red_edge.sum()), 0.02, 0.7)
        artists.draw_edges(ax, positions, network.edges[red], style.RED, red_alpha, zorder)


def _draw_vertices(
    ax: Axes, view: NetworkView, positions: FloatArray, colors: ColorAssignment
) -> None:
    points_per_unit = 72 * PANEL_INCHES / max(np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim()))
    marker_size = min(1.3 * points_per_unit, 8)
    artists.draw_points(ax, positions, colors, marker_size)
    ax.plot(
        *positions[view.is_ringed_vertex].T,
        "o",
        markersize=1.4 * marker_size,
        markerfacecolor="none",
        markeredgecolor=style.BLACK,
        markeredgewidth=min(marker_size / 7, 0.8),
    )


def _draw_links(
    ax: Axes, network: Network, view: NetworkView, discs: IntArray, centers: FloatArray
) -> None:
    """Join each pair of clusters by a line whose width is proportional to the weight between."""
    max_weight = _sum_between_discs(network, network.weights, discs, len(centers)).max() or 1
    pairs = np.triu_indices(len(centers), 1)
    segments = list(centers[np.column_stack(pairs)])
    for weights, color in (view.weights, style.GREY), (view.weights * view.is_red_edge, style.RED):
        widths = 10 * _sum_between_discs(network, weights, discs, len(centers))[pairs] / max_weight
        ax.add_collection(
            LineCollection(segments, colors=color, linewidths=widths, alpha=0.5, zorder=0)
        )


def _draw_pies(
    ax: Axes, discs: IntArray, centers: FloatArray, radii: FloatArray, colors: ColorAssignment
) -> None:
    """Draw each cluster as a pie chart of its vertices' colors."""
    facecolors, codes = np.unique(colors.compute_rgba(len(discs)), axis=0, return_inverse=True)
    for disc in np.unique(discs):
        counts = np.bincount(codes[discs == disc])
        angles = 90 + 360 * np.cumsum([0, *counts]) / counts.sum()
        present = np.flatnonzero(counts)
        wedges = [Wedge(centers[disc], radii[disc], *angles[code : code + 2]) for code in present]
        ax.add_collection(PatchCollection(wedges, facecolor=facecolors[present], linewidth=0))
