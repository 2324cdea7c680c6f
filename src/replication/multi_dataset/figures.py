"""Forest plots of the paired differences in error."""

from collections.abc import Sequence
from statistics import mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from markovfilter.plots.style import GREY, escape_text, get_series_style, new_figure
from replication.common.files import Row, select_rows
from replication.multi_dataset.analysis import compute_differences, pair_measurements
from replication.multi_dataset.experiment import Measurement
from replication.multi_dataset.verdicts import (
    choose_primary_reading,
    format_edge_rate,
    format_estimate,
)

ROW_HEIGHT_INCHES = 0.19
DIFFERENCE_LABEL = "Error under Q − error under P (percentage points; below 0, the filter helps)"


def draw_dataset_forest(measurements: Sequence[Measurement], verdicts: list[Row]) -> Figure:
    """Draw each data set's effect of `min` at the first k, above the interval over the sets."""
    reading = choose_primary_reading(verdicts)
    estimates = select_rows(verdicts, reading=reading, rule="min")
    k = estimates[0]["k"]
    estimates = select_rows(estimates, k=k)
    pairs = pair_measurements(
        [each for each in measurements if (each.reading, each.rule) == (reading, "min")], "P"
    )
    panels = [
        compute_differences(
            pair
            for pair in pairs
            if (pair.filtered.k, pair.filtered.false_edges_per_point)
            == (k, estimate["false_edges_per_point"])
        )
        for estimate in estimates
    ]
    effects = {name: mean(differences) for name, differences in panels[-1].items()}
    names = sorted({each.dataset for each in measurements})
    names.sort(key=lambda name: effects.get(name, 0))
    figure, axes = _create_forest([*names, "", "Mean, 95% interval"], len(panels))
    for index, (ax, panel, estimate) in enumerate(zip(axes, panels, estimates, strict=True)):
        style = get_series_style(index)
        positions = [names.index(name) for name in panel]
        values = [[*map(float, differences)] for differences in panel.values()]
        ax.hlines(
            positions, [*map(min, values)], [*map(max, values)], color=style["color"], alpha=0.35
        )
        ax.plot([*map(mean, values)], positions, linestyle="none", **style)
        _draw_interval(ax, estimate, len(names) + 1, index)
        edge_rate = format_edge_rate(estimate["false_edges_per_point"])
        ax.set_title(f"{edge_rate.capitalize()}\n{format_estimate(estimate)}")
    figure.suptitle(f"Each data set's mean and range: {reading} reading, k = {k}")
    figure.supxlabel(DIFFERENCE_LABEL)
    return figure


def draw_settings_forest(summary: list[Row], verdicts: list[Row]) -> Figure:
    """Draw the interval for `min` at each bandwidth and k, with a panel for each reading."""
    rows = sorted(select_rows([*summary, *verdicts], rule="min"), key=lambda row: row["k"])
    labels = [
        f"k = {row['k']}, "
        + (
            f"ε = {row['epsilon_factor']:g} × median d²"
            if "epsilon_factor" in row
            else "mean over ε"
        )
        for row in rows
    ]
    figure = _draw_interval_panels(rows, labels, [f"{row['reading']} reading" for row in rows])
    figure.supxlabel(DIFFERENCE_LABEL)
    return figure


def draw_rule_forest(verdicts: list[Row]) -> Figure:
    """Draw the interval for each rule and k, with a panel for each baseline."""
    reading = choose_primary_reading(verdicts)
    rows = select_rows(verdicts, reading=reading)
    labels = [f"{row['rule']}, k = {row['k']}" for row in rows]
    figure = _draw_interval_panels(rows, labels, [f"Against {row['baseline']}" for row in rows])
    figure.supxlabel(
        f"Error − baseline's error, {reading} reading (percentage points; below 0, the rule helps)"
    )
    return figure


def _draw_interval_panels(rows: list[Row], labels: list[str], titles: list[str]) -> Figure:
    """Draw each row's interval at its label, in the panel of its title."""
    distinct_labels, distinct_titles = [*dict.fromkeys(labels)], [*dict.fromkeys(titles)]
    edge_rates = [*dict.fromkeys(row["false_edges_per_point"] for row in rows)]
    figure, axes = _create_forest(distinct_labels, len(distinct_titles), len(edge_rates))
    for row, label, title in zip(rows, labels, titles, strict=True):
        series = edge_rates.index(row["false_edges_per_point"])
        offset = 0.6 * ((series + 0.5) / len(edge_rates) - 0.5)
        ax = axes[distinct_titles.index(title)]
        _draw_interval(ax, row, distinct_labels.index(label) + offset, series)
        ax.set_title(title)
    for series, edge_rate in enumerate(edge_rates):
        axes[0].plot([], [], label=format_edge_rate(edge_rate), **get_series_style(series))
    figure.legend(loc="outside upper right", ncols=min(len(edge_rates), 3))
    return figure


def _create_forest(
    labels: Sequence[str], panel_count: int, series_count: int = 1
) -> tuple[Figure, list[Axes]]:
    figure = new_figure(height=1.1 + ROW_HEIGHT_INCHES * series_count * len(labels))
    axes = list(figure.subplots(1, panel_count, sharex=True, sharey=True, squeeze=False)[0])
    axes[0].set_yticks(range(len(labels)), map(escape_text, labels))
    axes[0].set_ylim(len(labels) - 0.3, -0.7)
    for ax in axes:
        ax.axvline(0, color=GREY, linewidth=0.7)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
    return figure, axes


def _draw_interval(ax: Axes, estimate: Row, position: float, series: int) -> None:
    if estimate["ci_low"] is not None:
        ends = [estimate["ci_low"], estimate["mean_difference"], estimate["ci_high"]]
        ax.plot(ends, [position] * 3, markevery=[1], **get_series_style(series))
