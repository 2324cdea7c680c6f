"""Figures 14 to 19, the README's picture, and the recovery curves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from markovfilter.plots.style import (
    BLUE,
    CHAIN_COLORS,
    LIGHT_GREY,
    VERMILION,
    escape_text,
    get_series_style,
    new_figure,
)
from replication.circle.experiment import CircleResult
from replication.common.files import Row, select_rows
from replication.common.plotting import PlotStyle, get_columns
from replication.common.settings import PLOTTED_READINGS, Circle, format_filter_name

_CIRCLE_TITLE = "{points} points, ε = {epsilon:g},\nedge weight {weight:g}, seed {seed}"
_SCORE_LABELS = {
    "share": "Trials with all points in order",
    "order_score": "Neighbours still adjacent",
    "winds_once": "Trials that wind once",
}


def plot_chain(result: CircleResult, chain: str) -> Figure:
    """Plot one chain under two readings, beside its graph."""
    figure = _plot_graph_and_embeddings(
        result, {f"{r} reading": (chain, r) for r in PLOTTED_READINGS}, height=3
    )
    Q = result.rows[-1]
    depth = "" if chain == "P" else f", {escape_text(format_filter_name(Q['k'], Q['rule']))}"
    figure.suptitle(f"Circle: embedding of {chain} ({Q['edges']} random edges{depth})")
    return figure


def plot_chain_pair(result: CircleResult) -> Figure:
    panels = {"P: the usual embedding": ("P", "walk"), "Q: after the filter": ("Q", "walk")}
    return _plot_graph_and_embeddings(result, panels, height=2.75)


def _plot_graph_and_embeddings(
    result: CircleResult, panels: dict[str, tuple[str, str]], height: float
) -> Figure:
    figure = new_figure(height)
    graph_axes, *embedding_axes = figure.subplots(1, 3)
    title = f"The graph\n{len(result.points)} points, {len(result.edges)} random edges"
    _draw_polygon(graph_axes, result.points, title, "xy")
    graph_axes.add_collection(
        LineCollection(list(result.points[result.edges]), color=VERMILION, lw=0.8)
    )
    for axes, (name, (chain, reading)) in zip(embedding_axes, panels.items(), strict=True):
        (row,) = select_rows(result.rows, chain=chain, reading=reading)
        title = f"{name}\nin order in {row['recovered']} of {row['trials']} trials"
        _draw_polygon(axes, result.embeddings[chain, reading], title, ("φ₁", "φ₂"))
    return figure


def _draw_polygon(
    axes: Axes, Y: np.ndarray | None, title: str, axis_labels: str | tuple[str, str]
) -> None:
    if Y is not None:
        axes.plot(*np.vstack([Y, Y[:1]]).T, color=LIGHT_GREY, lw=1)
        axes.plot(*Y.T, "o", color=BLUE, ms=2.6, mew=0, zorder=3)
    axes.set(xticks=[], yticks=[], box_aspect=1, xlabel=axis_labels[0], ylabel=axis_labels[1])
    axes.set_title(title, size=9)


def plot_recovery_curves(rows: list[Row]) -> Figure:
    """Plot a row of panels for each circle, with a panel for each score."""
    circles = dict.fromkeys(Circle(*(row[key] for key in Circle._fields)) for row in rows)
    figure = new_figure(1 + 2.3 * len(circles))
    grid = figure.subplots(len(circles), len(_SCORE_LABELS), sharey=True, squeeze=False)
    for panels, circle in zip(grid, circles, strict=True):
        for axes, (score, label) in zip(panels, _SCORE_LABELS.items(), strict=True):
            _draw_curves(axes, select_rows(rows, **circle._asdict()), score)
            axes.set(xlabel="random edges", title=label)
        panels[0].set_ylabel(_CIRCLE_TITLE.format(**circle._asdict()), size=8)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.suptitle(f"The circle against the number of random edges, in {rows[0]['trials']} trials")
    return figure


def _draw_curves(axes: Axes, rows: list[Row], score: str) -> None:
    for index, (k, rule) in enumerate(dict.fromkeys((row["k"], row["rule"]) for row in rows)):
        curve = select_rows(rows, k=k, rule=rule)
        edges, values, low, high = get_columns(curve, "edges", score, "low", "high")
        style: PlotStyle = {"color": CHAIN_COLORS["P"], "marker": "x"}
        style = dict(get_series_style(index - 1)) if k > 1 else style
        axes.plot(
            edges, values, label=escape_text(f"Q, k = {k}, {rule}") if k > 1 else "P", **style
        )
        if score == "share":
            axes.fill_between(edges, low, high, color=style["color"], alpha=0.15, lw=0)
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)  # logarithmic, with room for 0 edges
    axes.set_xticks(edges, map(str, edges))
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1))
