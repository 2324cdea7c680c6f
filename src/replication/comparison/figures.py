"""The figure of the comparison of filters."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from markovfilter.plots.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    SKY_BLUE,
    VERMILION,
    escape_text,
    new_figure,
)
from replication.common.files import Row, select_rows
from replication.common.plotting import PlotStyle, get_columns
from replication.comparison.methods import FILTER_METHODS

# The other built-in methods are variants of these, and appear only in comparison.csv.
METHOD_STYLES: dict[str, PlotStyle] = {
    "no filter": {"label": "no filter", "color": GREY, "marker": "x"},
    "min": {"label": "min (paper)", "color": BLUE, "marker": "o"},
    "product": {"label": "product (paper)", "color": SKY_BLUE, "marker": "s"},
    "auto": {"label": "auto (our default)", "color": VERMILION, "marker": "D", "zorder": 3},
    "Jaccard": {"label": "Jaccard", "color": GREEN, "marker": "P", "ls": "--"},
    "Network Enhancement": {
        "label": "Network Enhancement",
        "color": BLACK,
        "marker": "*",
        "ls": "--",
    },
}
USER_RULE_COLORS = ("#882255", "#999933", "#332288")
MANIFOLDS = {"roll": "Swiss roll", "moons": "moons", "rings": "nested circles"}


def plot_comparison(rows: list[Row]) -> Figure:
    figure = new_figure(5.6)
    panels = figure.subplot_mosaic([["circle", "mean"], ["manifolds", "manifolds"]])
    styles = METHOD_STYLES | _get_user_rule_styles(rows)
    offsets = np.linspace(-0.25, 0.25, len(styles))
    for offset, (method, style) in zip(offsets, styles.items(), strict=True):
        method_rows = select_rows(rows, method=method)
        for dataset in "circle", "mean":
            curve = select_rows(method_rows, dataset=dataset)
            _draw_scores(panels[dataset], [row["edges"] for row in curve], curve, style)
        manifolds = [select_rows(method_rows, dataset=name)[0] for name in MANIFOLDS]
        positions = [index + offset for index in range(len(MANIFOLDS))]
        _draw_scores(panels["manifolds"], positions, manifolds, style | {"ls": ""})
    panels["circle"].yaxis.set_major_formatter(PercentFormatter(1))
    panels["circle"].set(
        title="The paper's circle of 100 points", xlabel="random edges", ylabel="trials recovered"
    )
    panels["mean"].set(
        title="Mean over the real data sets",
        xlabel="random edges per point",
        ylabel="mean ARI",
        xticks=[row["edges"] for row in select_rows(rows, dataset="mean", method="min")],
    )
    panels["manifolds"].set_xticks(range(len(MANIFOLDS)), list(MANIFOLDS.values()))
    panels["manifolds"].set(
        title="Noisy manifolds, whose shortcuts arise by themselves",
        ylabel="rank correlation (roll) or ARI",
        ylim=(-0.05, 1.05),
    )
    figure.legend(
        *panels["circle"].get_legend_handles_labels(), loc="outside lower center", ncols=3
    )
    return figure


def _get_user_rule_styles(rows: list[Row]) -> dict[str, PlotStyle]:
    methods = dict.fromkeys(row["method"] for row in select_rows(rows, dataset="circle"))
    return {
        method: {"label": escape_text(f"{method} (yours)"), "marker": "H", "ls": "-."}
        | {"color": USER_RULE_COLORS[index % len(USER_RULE_COLORS)]}
        for index, method in enumerate(name for name in methods if name not in FILTER_METHODS)
    }


def _draw_scores(axes: Axes, x: Sequence[float], rows: list[Row], style: PlotStyle) -> None:
    scores, low, high = get_columns(rows, "score", "low", "high")
    axes.plot(x, scores, **style)
    axes.vlines(x, low, high, color=style["color"], lw=0.8, alpha=0.6)
