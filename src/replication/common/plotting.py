"""Helpers that the experiments' figures share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from markovfilter.plots.style import BLUE, RED, get_series_style, set_decimal_log_ticks
from replication.common.files import Row

type PlotStyle = dict[str, Any]  # keyword arguments of a matplotlib artist


def get_columns(rows: Iterable[Row], *columns: str) -> list[np.ndarray]:
    """Return each column as an array.

    >>> get_columns([{"k": 1, "n": 5}, {"k": 2, "n": 6}], "n")
    [array([5, 6])]
    """
    rows = list(rows)
    return [np.array([row[column] for row in rows]) for column in columns]


def get_class_styles(dataset: str, labels: Iterable[str]) -> dict[str, PlotStyle]:
    """Return each class's colour and marker. Ionosphere's bad class is red, as in the paper."""
    styles: dict[str, PlotStyle] = {
        name: dict(get_series_style(index)) for index, name in enumerate(sorted(set(labels)))
    }
    if dataset == "ionosphere":
        return {"bad": styles["bad"] | {"color": RED}, "good": styles["good"] | {"color": BLUE}}
    return styles


def set_log_x_axis(axes: Axes, values: Iterable[float]) -> None:
    """Make x logarithmic. A range under two decades gets ticks at the roundest `values`."""
    values = sorted(set(values))
    axes.set_xscale("log")
    set_decimal_log_ticks(axes.xaxis)
    if values[-1] < 100 * values[0]:
        min_ratio = (values[-1] / values[0]) ** (1 / 7)  # closer labels would overlap
        ticks: list[float] = []
        for value in sorted(values, key=lambda value: f"{value:g}".rstrip("0").zfill(20)):
            if all(max(value / tick, tick / value) >= min_ratio for tick in ticks):
                ticks.append(value)
        axes.set_xticks(sorted(ticks))
        axes.set_xticks([], minor=True)
