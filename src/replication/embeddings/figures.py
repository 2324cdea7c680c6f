"""Figures 6 to 13, P beside Q, and the same for any other table."""

from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from markovfilter.plots.style import BLACK, escape_text, get_series_style, new_figure
from replication.common.files import Row, select_rows
from replication.common.plotting import PlotStyle, get_class_styles
from replication.common.rules import format_rule_name
from replication.common.settings import format_filter_name, get_dataset_title
from replication.embeddings.experiment import EmbeddingResult
from replication.embeddings.projections import Projection, compute_axis_limits, compute_projection


def plot_chain(result: EmbeddingResult, chain: str) -> Figure:
    """Plot one chain under the first and the last reading."""
    readings = _list_plotted_readings(result)
    figure = new_figure(3.8)
    for axes, reading in zip(
        _add_panels(figure, result, 1, len(readings))[0], readings, strict=True
    ):
        _draw_panels([axes], result, reading, chain)
    return _add_legend_and_title(figure, result, f"embedding of {chain}", chain == "Q")


def plot_chain_pair(result: EmbeddingResult) -> Figure:
    """Plot P beside Q, with the same signs and axis limits."""
    readings = _list_plotted_readings(result)
    figure = new_figure(0.8 + (2.5 if result.setting.dimensions == 2 else 3) * len(readings))
    for panels, reading in zip(
        _add_panels(figure, result, len(readings), 2), readings, strict=True
    ):
        _draw_panels(panels, result, reading, "PQ")
    return _add_legend_and_title(figure, result, "P beside Q", is_filtered=True)


def _list_plotted_readings(result: EmbeddingResult) -> list[str]:
    readings = [reading for reading, _ in result.embeddings]
    return list(dict.fromkeys([readings[0], readings[-1]]))


def _add_panels(
    figure: Figure, result: EmbeddingResult, row_count: int, column_count: int
) -> list[list[Axes]]:
    options = {"projection": "3d"} if result.setting.dimensions > 2 else {}
    grid = figure.subplots(row_count, column_count, squeeze=False, subplot_kw=options)
    return [list(row) for row in grid]


def _draw_panels(panels: list[Axes], result: EmbeddingResult, reading: str, chains: str) -> None:
    halfspaces = {
        chain: select_rows(result.measurements.halfspaces, reading=reading, chain=chain)
        for chain in chains
    }
    projections = {
        chain: compute_projection(Y, halfspaces[chain])
        for chain in chains
        if (Y := result.embeddings[reading, chain]["coordinates"]) is not None
    }
    if len(projections) == 2:
        projections["Q"].align_signs(projections["P"])
    for axes, chain in zip(panels, chains, strict=True):
        title = f"{chain}, {reading} reading"
        if chain not in projections:
            axes.set_axis_off()
            status = fill(result.embeddings[reading, chain]["status"], 30)
            axes.set_title(f"{title}\n{status}", y=0.5)
            continue
        limits = compute_axis_limits(np.vstack([item.points for item in projections.values()]))
        outside_count = _draw_projection(axes, result, projections[chain], limits)
        notes = _format_errors(halfspaces[chain])
        notes += [f"{outside_count} outside"] if outside_count else []
        axes.set_title(f"{title}\n{fill('; '.join(notes), 48)}", size=8.5)


def _draw_projection(
    axes: Axes, result: EmbeddingResult, projection: Projection, limits: np.ndarray
) -> int:
    """Draw the points within `limits` and the boundaries. Return the number of other points."""
    Y, labels = projection.points, result.points["labels"]
    is_inside = ((limits[0] <= Y) & (limits[1] >= Y)).all(axis=1)
    styles = _get_styles(result)
    for name, style in (styles or {"": dict(get_series_style(0))}).items():
        is_drawn = is_inside & (labels == name) if styles else is_inside
        axes.plot(*Y[is_drawn].T, ls="", ms=3.2, mew=0, alpha=0.75, **style)
    for name, (normal, offset) in projection.boundaries.items():
        origin = normal * offset / (normal @ normal)
        direction = np.array([-normal[1], normal[0]]) / np.linalg.norm(normal)
        color = BLACK if len(projection.boundaries) == 1 else styles[name]["color"]
        axes.axline(tuple(origin), tuple(origin + direction), color=color, lw=1, ls="--")
    for name, label, axis_limits in zip("xyz", ("φ₁", "φ₂", "φ₃"), limits.T, strict=False):
        axes.set(**{f"{name}lim": axis_limits, f"{name}label": label})
        getattr(axes, f"{name}axis").set_major_locator(MaxNLocator(4, integer=True))
    if Y.shape[1] == 3:
        axes.tick_params(pad=-1)
        axes.set_box_aspect(None, zoom=0.92)  # type: ignore[call-arg]  # Axes3D has no stubs
    return int(np.sum(~is_inside))


def _get_styles(result: EmbeddingResult) -> dict[str, PlotStyle]:
    labels = result.points["labels"]
    return {} if labels is None else get_class_styles(result.dataset, labels.tolist())


def _format_errors(halfspaces: list[Row]) -> list[str]:
    if not halfspaces:
        return []
    counts, n = [row["errors"] for row in halfspaces], halfspaces[0]["n"]
    text = f"wrong by class: {', '.join(map(str, counts))} of {n}"
    if len(counts) == 1:
        text = f"{counts[0]} wrong ({counts[0] / n:.1%})"
    return [text, "at a crossing"] if halfspaces[0]["at_crossing"] else [text]


def _add_legend_and_title(
    figure: Figure, result: EmbeddingResult, subject: str, is_filtered: bool
) -> Figure:
    legend = {
        Line2D([], [], ls="", **style): escape_text(fill(name, 24, max_lines=2))
        for name, style in _get_styles(result).items()
    }
    epsilon, k, rule, dimensions = result.setting
    if result.measurements.halfspaces:
        if dimensions == 2:
            legend[Line2D([], [], color=BLACK, lw=1, ls="--")] = "boundary of the half-space"
        figure.legend(legend, legend.values(), loc="outside lower center", ncols=4)
    filter_name = escape_text(format_filter_name(k, format_rule_name(rule)))
    settings = f"ε = {epsilon:g}, {filter_name}" if is_filtered else f"ε = {epsilon:g}"
    figure.suptitle(f"{get_dataset_title(result.dataset)}: {subject} ({settings})")
    return figure
