"""The figure of the theorem's simulation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from markovfilter.plots.style import (
    BLACK,
    escape_text,
    get_series_style,
    new_figure,
    set_decimal_log_ticks,
)
from replication.common.files import Row, select_rows
from replication.common.plotting import PlotStyle
from replication.common.settings import format_filter_name

CASES = {
    "case1": ("Case 1: three random edges", "n³p³/2"),
    "case2": ("Case 2: one random edge", "cnp"),
    "case3": ("Case 3: two random edges", "cn²p²"),
}


def plot_theorem(rows: list[Row]) -> Figure:
    """`rows` are those of one n, seed and filter."""
    figure = new_figure(5.6)
    (unordered, ordered, clean), case_panels = figure.subplots(2, 3)
    ordered.sharey(unordered)
    for index, graph in enumerate(dict.fromkeys(row["graph"] for row in rows)):
        graph_rows = select_rows(rows, graph=graph)
        columns = {key: np.array([row[key] for row in graph_rows]) for key in graph_rows[0]}
        epsilon, bound, c = columns["np"], columns["bound"], graph_rows[0]["c"]
        style: PlotStyle = dict(get_series_style(index))
        _draw_intervals(unordered, epsilon, columns, "unordered", bound, style, f"{graph}, c = {c}")
        _draw_intervals(ordered, epsilon, columns, "ordered", bound, style)
        small = {key: values[epsilon <= 1] for key, values in columns.items()}
        _draw_intervals(clean, c * small["np"], small, "clean", 1, style)
        for axes, case in zip(case_panels, CASES, strict=True):
            is_positive = columns[case] > 0
            axes.plot(
                columns[f"{case}_bound"][is_positive],
                columns[case][is_positive],
                lw=0,
                ms=3.5,
                **style,
            )

    bound_style: PlotStyle = {"color": BLACK, "ls": "--", "lw": 1, "zorder": 1}
    unordered.axhline(1, **bound_style)
    ordered.axhline(1, **bound_style)
    x = np.geomspace(min(0.03, *(row["c"] * row["np"] for row in rows)), 1)
    clean.plot(x, 1 - x, label="the paper's bound", **bound_style)
    unordered.set(title="Unordered pairs (the proof)", xlabel="np", ylabel="survivors / bound")
    ordered.set(title="Ordered pairs (the statement)", xlabel="np", ylabel="survivors / bound")
    clean.set(title="All removed, p = ε/n", xlabel="cε", ylabel="share of trials")
    for axes in (unordered, ordered, clean):
        axes.set_xscale("log")
        set_decimal_log_ticks(axes.xaxis)
    for axes, (case, (title, term)) in zip(case_panels, CASES.items(), strict=True):
        terms = [row[f"{case}_bound"] for row in rows if row[case] > 0] or [1]
        diagonal = [min(terms) / 2, max(terms) * 2]
        axes.loglog(diagonal, diagonal, **bound_style)
        axes.set(title=title, xlabel=f"the proof's term, {term}", ylabel="unordered survivors")
    figure.legend(loc="outside lower center", ncols=3, fontsize=8)
    filter_name = escape_text(format_filter_name(rows[0]["k"], rows[0]["rule"]))
    figure.suptitle(f"Random edges that survive the filter ({filter_name}, n = {rows[0]['n']})")
    return figure


def _draw_intervals(
    axes: Axes,
    x: np.ndarray,
    columns: dict[str, np.ndarray],
    name: str,
    unit: np.ndarray | float,
    style: PlotStyle,
    label: str | None = None,
) -> None:
    y, low, high = (columns[key] / unit for key in (name, f"{name}_low", f"{name}_high"))
    axes.plot(x, y, lw=1, ms=3, label=label, **style)
    axes.vlines(x, low, high, color=style["color"], lw=0.7, alpha=0.6)
