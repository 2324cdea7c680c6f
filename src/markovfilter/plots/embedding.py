"""Scatter plot of an embedding."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from scipy import sparse

from markovfilter.audit import audit_edges
from markovfilter.base.types import FloatArray, GraphLike, NetworkxGraph
from markovfilter.interop.detection import is_dataframe, is_networkx_graph, is_series
from markovfilter.interop.names import VertexNames
from markovfilter.interop.weights import convert_weights
from markovfilter.plots import artists, style
from markovfilter.plots.colors import assign_colors
from markovfilter.plots.positions import clip_outliers, jitter_duplicates

if TYPE_CHECKING:
    import pandas as pd

type Coordinates = ArrayLike | Mapping[Hashable, ArrayLike] | pd.DataFrame
type PointValues = ArrayLike | Mapping[Hashable, object]


def plot_embedding(
    Y: Coordinates,
    color: PointValues | None = None,
    edges: GraphLike | None = None,
    ax: Axes | None = None,
    *,
    suspects: Iterable[Iterable[Hashable]] | None = None,
    names: Collection[object] | None = None,
    legend: bool = True,
) -> Axes:
    """Draw a scatter plot of the first two coordinates of an embedding.

    A point more than twice the range between the 10% and 90% quantiles outside that range is
    clipped to the border of the axes. Coincident points, such as those of one connected
    component, are spread over a disc. The x-axis label reports the number of both.

    Parameters
    ----------
    Y : array-like of shape (n_points, n_components), DataFrame or dict
        The coordinates. A dict maps each vertex name to its row. A single coordinate is plotted
        against the row number.
    color : array-like of shape (n_points,), dict or str, default=None
        A value for each point. Text and integer labels get a legend, and other numbers a colorbar.
        A dict is keyed by vertex name. A str names a vertex attribute of the graph `edges`.
    edges : array-like or sparse matrix, networkx graph or DataFrame, default=None
        A graph on the points, of shape (n_points, n_points), whose edges are drawn.
    ax : matplotlib.axes.Axes, default=None
        The axes to draw on. None creates a pyplot figure.
    suspects : tuple of two array-likes of shape (n_suspects,), default=None
        The endpoints of the edges to draw in red. None uses ``audit_edges(edges).suspects()``,
        and ``()`` marks no edge.
    names : sequence of length n_points, default=None
        Point labels, drawn if there are at most 80 points. None uses the vertex names.
    legend : bool, default=True
        Whether to add the legend or the colorbar.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `Y` is a graph or is not finite, if `color`, `edges` or `names` does not have one entry
        for each point, or if no vertex has the attribute `color`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = plot_embedding([[0, 0], [1, 2], [2, 1]], ["a", "b", "a"], ax=Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['a', 'b']
    """
    if is_networkx_graph(Y):
        raise ValueError(
            f"Y must be coordinates, such as `embedding_`, got a networkx {type(Y).__name__}. "
            "Give the graph as edges."
        )
    W = None
    if edges is not None:
        W, vertex_names = convert_weights(edges)
        if isinstance(color, str) and is_networkx_graph(edges):
            color = _get_vertex_attribute(edges, color)
        Y = vertex_names.order_values(_key_rows_by_vertex(Y, vertex_names), "Y")
        color = vertex_names.order_values(color, "color")
        if names is None and W.shape[0] <= artists.MAX_LABELED_POINTS:
            names = vertex_names.get_names(np.arange(W.shape[0]))
        if suspects is None:
            suspects = audit_edges(W).suspects()
        else:
            suspects = [vertex_names.get_indices(list(ends), "suspects") for ends in suspects]
    elif isinstance(Y, dict):
        names = list(Y) if names is None else names
        if isinstance(color, Mapping) or is_series(color):
            color_by_name = dict(color.items())
            color = np.array([color_by_name[name] for name in Y])
        Y = list(Y.values())
    coordinates = _validate_coordinates(Y)
    point_count, n_components = coordinates.shape
    color_values = None if color is None else np.asarray(color)
    shapes = {
        "color": None if color_values is None else color_values.shape,
        "edges": None if W is None else W.shape,
        "names": None if names is None else (len(names),),
    }
    for parameter, shape in shapes.items():
        if shape is not None and shape[:1] != (point_count,):
            raise ValueError(
                f"{parameter} must have an entry for each of the {point_count:,} points, "
                f"got shape {shape}."
            )

    ax = ax or style.create_pyplot_axes()
    ax.set(xlabel="phi1", ylabel="phi2")
    if n_components == 1:
        ax.set(xlabel="row", ylabel="phi1")
        coordinates = np.column_stack([np.arange(1, point_count + 1), coordinates])
    positions, clipped_count = clip_outliers(coordinates[:, :2])
    positions, jittered_count = jitter_duplicates(positions, coordinates, W)
    edge_handles = []
    if W is not None:
        endpoints = np.column_stack(sparse.triu(sparse.csr_array(W + W.T), 1).coords)
        alpha = np.clip(5 / np.sqrt(1 + len(endpoints)), 0.04, 0.35)
        artists.draw_edges(ax, positions, endpoints, style.GREY, alpha)
        suspect_endpoints = np.array(suspects, dtype=int).reshape(2, -1).T
        alpha = np.clip(80 / (1 + len(suspect_endpoints)), 0.015, 0.8)
        artists.draw_edges(ax, positions, suspect_endpoints, style.RED, alpha)
        if len(suspect_endpoints):
            label = f"suspect edge ({len(suspect_endpoints):,})"
            edge_handles = [Line2D([], [], label=label, color=style.RED, linewidth=1)]
    colors = assign_colors(color_values, point_count)
    artists.draw_points(ax, positions, colors, np.clip(100 / np.sqrt(point_count), 1, 6.5))
    if legend:
        artists.draw_legend(ax, colors, edge_handles)
    if names is not None and point_count <= artists.MAX_LABELED_POINTS:
        artists.draw_point_labels(ax, positions, names)
    notes = [f"{clipped_count:,} far out, clipped to the border"] if clipped_count else []
    notes += [f"{jittered_count:,} coincident, spread out"] if jittered_count else []
    if notes:
        ax.set_xlabel(f"{ax.get_xlabel()}\n({'; '.join(notes)})")
    ax.locator_params(nbins=5)
    return ax


def _get_vertex_attribute(graph: NetworkxGraph, attribute: str) -> dict[Hashable, object]:
    if not any(attribute in attributes for attributes in graph.nodes.values()):
        raise ValueError(f"color is {attribute!r}, but no vertex has that attribute.")
    return {vertex: attributes.get(attribute) for vertex, attributes in graph.nodes.items()}


def _key_rows_by_vertex(Y: Coordinates, vertex_names: VertexNames) -> Coordinates:
    """Convert a DataFrame that is indexed by vertex name to a dict of rows."""
    if is_dataframe(Y) and all(name in vertex_names for name in Y.index):
        return dict(Y.iterrows())
    return Y


def _validate_coordinates(Y: Coordinates) -> FloatArray:
    coordinates = np.asarray(Y, dtype=float)
    if coordinates.ndim not in (1, 2) or not coordinates.size:
        raise ValueError(f"Y must have shape (n_points, n_components), got {coordinates.shape}.")
    coordinates = coordinates.reshape(len(coordinates), -1)
    if len(nonfinite := np.argwhere(~np.isfinite(coordinates))):
        row, column = nonfinite[0]
        raise ValueError(f"Y must be finite, got Y[{row}, {column}] = {coordinates[row, column]}.")
    return coordinates
