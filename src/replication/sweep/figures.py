"""Errors, eigenvalues and participation ratios against ε."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from markovfilter.plots.style import (
    BLACK,
    CHAIN_COLORS,
    GREEN,
    ORANGE,
    PURPLE,
    escape_text,
    get_series_style,
    new_figure,
    set_decimal_log_ticks,
)
from replication.common.files import Row, select_rows
from replication.common.plotting import PlotStyle, get_columns, set_log_x_axis
from replication.common.settings import PAPER_DATASETS, format_filter_name, get_dataset_title
from replication.common.verdicts import format_choice
from replication.data.preparation import Preprocessing

# Data set, reading and range of ε of the two jumps that the article explains.
MECHANISMS = [("wdbc", "printed", 50, 200), ("wine", "symmetrized", 7, 14)]
_VARIANT_COLUMNS = ("dimensions", *Preprocessing._fields)
_EIGENPAIR_COLORS = (GREEN, ORANGE, PURPLE, "#882255")
_LINE_STYLES = ("-", "--", ":", "-.")


def plot_sweep(dataset: str, rows: list[Row]) -> Figure:
    """Plot the error of P and of each filter, with a panel for each reading."""
    figure, readings = new_figure(3.3), _list_unique(rows, ["reading"])
    panels = figure.subplots(1, len(readings), sharex=True, sharey=True, squeeze=False)[0]
    for axes, reading in zip(panels, readings, strict=True):
        _draw_errors(axes, select_rows(rows, **reading))
        _format_epsilon_axis(axes, dataset, rows)
        axes.set(xlabel="ε", title=f"{reading['reading']} reading")
    panels[0].set(ylabel=_format_error_label(rows), ylim=(0, None))
    figure.suptitle(f"{get_dataset_title(dataset)}: error of the half-space against ε")
    return _add_legend(figure)


def plot_spectra(dataset: str, rows: list[Row], spectra: list[Row]) -> Figure:
    """Plot the spectra of P and one filter below their errors, for each reading."""
    figure, readings = new_figure(7), _list_unique(rows, ["reading"])
    variant = {column: rows[0][column] for column in _VARIANT_COLUMNS}
    unfiltered, *filters = _list_unique(rows, ["k", "rule"])
    if dataset in PAPER_DATASETS:
        filters.sort(key=lambda each: each["k"] != PAPER_DATASETS[dataset].setting.k)
    filters = [unfiltered, *filters[:1]]
    rows = [row for each in filters for row in select_rows(rows, **each, **variant)]
    del variant["dimensions"]
    spectra = [row for each in filters for row in select_rows(spectra, **each, **variant)]
    grid = figure.subplots(3, len(readings), sharex=True, squeeze=False)
    for panels, reading in zip(grid.T, readings, strict=True):
        _draw_column(panels, select_rows(rows, **reading), select_rows(spectra, **reading))
        panels[0].set_title(f"{reading['reading']} reading")
    for axes in grid[:, 1:].flat:
        axes.set_ylabel("")
    figure.suptitle(f"{get_dataset_title(dataset)}: error and leading eigenpairs against ε")
    return _add_legend(figure)


def plot_mechanisms(rows: list[Row], spectra: list[Row]) -> Figure:
    """Plot each of `MECHANISMS`: the errors of P and Q, and the spectrum of Q."""
    figure = new_figure(6.6)
    grid = figure.subplots(3, len(MECHANISMS), sharex="col")
    for panels, (dataset, reading, low, high) in zip(grid.T, MECHANISMS, strict=True):
        errors, eigenpairs = (
            [
                row
                for row in select_rows(table, dataset=dataset, reading=reading)
                if low <= row["epsilon"] <= high and row["k"] <= 2
            ]
            for table in (rows, spectra)
        )
        _draw_column(panels, errors, select_rows(eigenpairs, chain="Q"))
        panels[0].set_title(f"{get_dataset_title(dataset)}, {reading} reading")
    return _add_legend(figure)


def _draw_column(panels: Iterable[Axes], rows: list[Row], spectra: list[Row]) -> None:
    error_axes, eigenvalue_axes, participation_axes = panels
    _draw_errors(error_axes, rows)
    error_axes.set(ylabel=_format_error_label(rows), ylim=(0, None))
    epsilons = sorted({row["epsilon"] for row in rows})
    for key in _list_unique(spectra, ["chain", "index"]):
        if key["index"] > len(_EIGENPAIR_COLORS):
            continue
        by_epsilon = {row["epsilon"]: row for row in select_rows(spectra, **key)}
        missing = dict.fromkeys(["eigenvalue", "participation_ratio", "n"], np.nan)
        curve = [by_epsilon.get(epsilon, missing) for epsilon in epsilons]
        eigenvalues, ratios, n = get_columns(curve, *missing)
        style: PlotStyle = {"color": _EIGENPAIR_COLORS[key["index"] - 1], "lw": 1.2}
        style |= {"marker": "."} if key["chain"] == "Q" else {"ls": "--", "lw": 0.9}
        label = f"φ{'₁₂₃₄'[key['index'] - 1]} of {key['chain']}"
        eigenvalue_axes.plot(epsilons, np.abs(eigenvalues), label=label, **style)
        participation_axes.plot(epsilons, ratios * n, **style)
    eigenvalue_axes.set(ylabel="|eigenvalue|")
    magnitudes = [abs(row["eigenvalue"]) for row in spectra] or [0]
    if 10 * min(magnitudes) < max(magnitudes) < 1000 * min(magnitudes):
        eigenvalue_axes.set_yscale("log")
        set_decimal_log_ticks(eigenvalue_axes.yaxis)
    participation_axes.set(xlabel="ε", ylabel="participation ratio × n", yscale="log")
    set_decimal_log_ticks(participation_axes.yaxis)
    for axes in error_axes, eigenvalue_axes, participation_axes:
        _format_epsilon_axis(axes, rows[0]["dataset"], rows)


def _draw_errors(axes: Axes, rows: list[Row]) -> None:
    """Draw a curve for each filter and variant, averaged over the classes."""
    filters = _list_unique(rows, ["k", "rule"])
    varying = [column for column in _VARIANT_COLUMNS if len(_list_unique(rows, [column])) > 1]
    variants = _list_unique(rows, varying)
    epsilons = np.array(sorted({row["epsilon"] for row in rows}))
    is_degenerate = np.zeros(len(epsilons), bool)
    for key in _list_unique(rows, ["k", "rule", *varying]):
        curve = select_rows(rows, **key)
        groups = [select_rows(curve, epsilon=epsilon) for epsilon in epsilons]
        rates = np.array(
            [get_columns(group, "error_rate")[0].astype(float).mean() for group in groups]
        )
        is_degenerate |= np.isnan(rates)
        label = "P"
        style: PlotStyle = {"color": CHAIN_COLORS["P"], "marker": "s", "lw": 2.2}
        if key["k"] > 1:
            label = f"Q, {format_filter_name(key['k'], key['rule'])}"
            index = filters.index({"k": key["k"], "rule": key["rule"]})
            style = get_series_style(index - 1) | {"lw": 1.2}
        variant = {column: key[column] for column in varying}
        label = ", ".join([label, *(format_choice(*item) for item in variant.items())])
        style["ls"] = _LINE_STYLES[variants.index(variant) % len(_LINE_STYLES)]
        axes.plot(epsilons, rates, label=escape_text(label), ms=3, **style)
        if (at_crossing := np.array([bool(group[0]["at_crossing"]) for group in groups])).any():
            ring: PlotStyle = {"ms": 8, "mfc": "none", "mec": BLACK, "mew": 0.7, "zorder": 3}
            axes.plot(epsilons[at_crossing], rates[at_crossing], "o", label="at a crossing", **ring)
    padded = np.array([epsilons[0] / 2, *epsilons, epsilons[-1] * 2])
    borders = np.sqrt(padded[1:]) * np.sqrt(padded[:-1])
    for index in np.flatnonzero(is_degenerate).tolist():
        label = "degenerate"
        axes.axvspan(
            borders[index], borders[index + 1], color="#EBEBEB", lw=0, zorder=0, label=label
        )
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def _format_epsilon_axis(axes: Axes, dataset: str, rows: list[Row]) -> None:
    epsilons = [row["epsilon"] for row in rows]
    set_log_x_axis(axes, epsilons)
    if dataset in PAPER_DATASETS:
        epsilon = PAPER_DATASETS[dataset].setting.epsilon
        label = "ε of the figures" if dataset == "ionosphere" else "the paper's ε"
        if min(epsilons) <= epsilon <= max(epsilons):
            axes.axvline(epsilon, color=BLACK, lw=0.7, ls=":", label=label)


def _format_error_label(rows: list[Row]) -> str:
    return "mean error over classes" if len(_list_unique(rows, ["positive_class"])) > 1 else "error"


def _list_unique(rows: list[Row], columns: Iterable[str]) -> list[Row]:
    """Return the distinct combinations of `columns`, in order of appearance."""
    combinations = dict.fromkeys(tuple((key, row[key]) for key in columns) for row in rows)
    return [dict(items) for items in combinations]


def _add_legend(figure: Figure) -> Figure:
    legend = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    column_count = min(6, max(1, 95 // (max(map(len, legend)) + 6)))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=column_count)
    return figure
