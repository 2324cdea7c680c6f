"""Add points, edges, point labels and a legend to matplotlib axes."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from markovfilter.base.types import FloatArray, IntArray
from markovfilter.plots import style
from markovfilter.plots.colors import ColorAssignment

MAX_LABELED_POINTS = 80  # more labels would cover the points
MAX_DRAWN_EDGES = 20_000  # per collection; further edges cost time and are not discernible
MAX_VECTOR_ELEMENTS = 5000  # larger artists are rasterized, to keep PDF and SVG files small
LABEL_STYLE: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "fontsize": 6.5,
    "path_effects": [withStroke(linewidth=2, foreground="white")],
}


def draw_edges(
    ax: Axes,
    positions: FloatArray,
    edges: IntArray,
    color: str,
    alpha: float | FloatArray,
    zorder: float = 1,
) -> None:
    """Draw a random sample of at most MAX_DRAWN_EDGES of `edges`, of shape (n_edges, 2)."""
    sample = np.random.default_rng(0).permutation(len(edges))[:MAX_DRAWN_EDGES]
    rgba = np.tile(to_rgba(color), (len(edges), 1))
    rgba[:, 3] = alpha
    segments = list(positions[edges[sample]])
    lines = LineCollection(segments, colors=rgba[sample], linewidths=0.6, zorder=zorder)
    lines.set_rasterized(len(sample) > MAX_VECTOR_ELEMENTS)
    ax.add_collection(lines)


def draw_points(
    ax: Axes, positions: FloatArray, colors: ColorAssignment, marker_size: float
) -> None:
    """Draw a scatter plot. `marker_size` is a diameter in typographic points."""
    point_count = len(positions)
    rasterized = point_count > MAX_VECTOR_ELEMENTS
    # The series are drawn in interleaved batches, so that the last does not cover the others.
    batch_count = 8 if point_count > 500 else 1
    for batch in range(batch_count):
        for series in colors.series:
            ax.plot(
                *positions[series.indices[batch::batch_count]].T,
                linestyle="",
                markersize=marker_size,
                markeredgewidth=0,
                alpha=0.85,
                zorder=2,
                rasterized=rasterized,
                **series.style,
            )
    if colors.continuous_values is not None:
        x, y = positions.T
        points = ax.scatter(x, y, marker_size**2, c=colors.continuous_values, linewidths=0)
        points.set(alpha=0.85, zorder=2, rasterized=rasterized)


def draw_legend(ax: Axes, colors: ColorAssignment, extra_handles: Sequence[Line2D] = ()) -> None:
    """Draw the colorbar, or else the legend, to the right of the axes."""
    handles = [
        Line2D([], [], label=style.format_label(series.label), linestyle="", **series.style)
        for series in colors.series
        if series.label
    ]
    handles += extra_handles
    if colormap := colors.build_colormap():
        ax.figure.colorbar(colormap, ax=ax, shrink=0.8)
        if handles:
            ax.legend(handles=handles, loc="best")
    elif handles:
        ax.legend(
            handles=handles,
            labelspacing=min(0.5, 3 / len(handles)),
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            frameon=False,
        )


def draw_point_labels(
    ax: Axes, positions: FloatArray, names: Collection[object], obstacles: FloatArray | None = None
) -> None:
    """Greedily put each name at the nearest free grid position, with a leader line if distant.

    A label avoids the other labels, `positions`, and the further positions `obstacles`.
    """
    limits = np.array([ax.get_xlim(), ax.get_ylim()])
    origin, extent = limits[:, 0], limits[:, 1] - limits[:, 0]
    unit_positions = (positions - origin) / extent  # all lengths below are fractions of the extent
    data_ratio = ax.get_data_ratio() if ax.get_aspect() == 1 else 1
    scale = np.maximum([data_ratio, 1 / data_ratio], 1)  # the sizes are for the axes' longer side
    line_height, character_width, marker_radius = 0.026, 0.0115, 0.01
    grid_axis = np.linspace(0.01, 0.99, 73)
    candidates = np.stack(np.meshgrid(grid_axis, grid_axis), axis=-1).reshape(-1, 2)
    # The bounding boxes of the markers, and of the labels drawn so far.
    occupied = positions if obstacles is None else np.vstack([positions, obstacles])
    box_centers = (occupied - origin) / extent
    box_half_sizes = np.full(occupied.shape, marker_radius) * scale
    for unit_position, position, name in zip(unit_positions, positions, names, strict=True):
        text = style.format_label(name)
        half_size = np.array([character_width * (len(text) + 0.7), line_height]) * scale / 2
        offsets = candidates - unit_position
        cost = np.hypot(*np.maximum(np.abs(offsets) - half_size, 0).T) + np.hypot(*offsets.T) / 5
        overlaps_x, overlaps_y = (
            np.abs(candidates[:, [axis]] - box_centers[:, axis])
            < box_half_sizes[:, axis] + half_size[axis]
            for axis in (0, 1)
        )
        cost[(overlaps_x & overlaps_y).any(axis=1)] += 10
        cost[np.abs(candidates[:, 0] - 0.5) + half_size[0] > 0.51] += 5  # outside the axes
        center = candidates[cost.argmin()]
        box_centers = np.vstack([box_centers, center])
        box_half_sizes = np.vstack([box_half_sizes, half_size])
        leader_line = {"arrowstyle": "-", "color": style.BLACK, "linewidth": 0.3, "shrinkA": 0}
        ax.annotate(
            text,
            position,
            origin + extent * center,
            arrowprops=leader_line if cost.min() > 0.04 else None,
            **LABEL_STYLE,
        ).set_in_layout(False)
