"""Map class labels or numeric values to the colors and markers of a scatter plot."""

import re
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from markovfilter.base.types import FloatArray, IntArray
from markovfilter.plots import style

# tab20 with its dark colors first. Black replaces its light grey, which denotes other classes.
EXTENDED_PALETTE = [colormaps["tab20"](index) for index in [*range(0, 20, 2), *range(1, 20, 2)]]
EXTENDED_PALETTE[17] = (0, 0, 0, 1)
MAX_COLORED_CLASSES = len(EXTENDED_PALETTE)
OTHER_STYLE: style.SeriesStyle = {"color": style.LIGHT_GREY, "marker": "o"}


@dataclass
class Series:
    """Points that share a color and a marker. An empty `label` omits the legend entry."""

    label: str
    style: style.SeriesStyle
    indices: IntArray


@dataclass
class ColorAssignment:
    """The categorical series of a scatter plot, and the values for a colorbar if it has one."""

    series: list[Series]
    continuous_values: np.ndarray | None = None

    def build_colormap(self) -> ScalarMappable | None:
        """Return the mapping from the continuous values to colors, if there are any."""
        if self.continuous_values is None:
            return None
        colormap = ScalarMappable()
        colormap.set_array(self.continuous_values)
        colormap.autoscale()
        return colormap

    def compute_rgba(self, point_count: int) -> FloatArray:
        """Return the color of each point, with shape (point_count, 4)."""
        rgba = np.zeros((point_count, 4))
        if colormap := self.build_colormap():
            rgba[:] = colormap.to_rgba(np.asarray(self.continuous_values))
        for series in self.series:
            rgba[series.indices] = to_rgba(series.style["color"])
        return rgba


def assign_colors(color: ArrayLike | None, point_count: int) -> ColorAssignment:
    """Treat text and integer labels as categorical, and all other numbers as continuous.

    Missing values, and the classes beyond MAX_COLORED_CLASSES, share one grey series.
    """
    if color is None:
        return ColorAssignment([Series("", style.get_series_style(0), np.arange(point_count))])
    values = np.asarray(color)
    if values.dtype.kind not in "iuf":
        classes, codes = np.unique(values.astype(str), return_inverse=True)
        code_by_color = _index_text_classes(classes, np.bincount(codes))
    elif is_categorical(values):
        classes, codes = np.unique(values.astype(int), return_inverse=True)
        code_by_color = _index_integer_classes(classes)
    else:
        missing = Series("", OTHER_STYLE, np.flatnonzero(~np.isfinite(values)))
        return ColorAssignment([missing], values)

    series = []
    for color_index, code in code_by_color.items():
        series_style = style.get_series_style(color_index)
        if max(code_by_color) >= len(style.COLORS):  # small markers alone are indistinguishable
            series_style["color"] = EXTENDED_PALETTE[color_index]
        series.append(Series(str(classes[code]), series_style, np.flatnonzero(codes == code)))
    if len(uncolored := np.flatnonzero(~np.isin(codes, list(code_by_color.values())))):
        series.append(Series("(other or none)", OTHER_STYLE, uncolored))
    return ColorAssignment(series)


def _index_text_classes(classes: np.ndarray, class_sizes: IntArray) -> dict[int, int]:
    """Map color indices to the codes of the largest classes, in natural sort order."""
    present = np.flatnonzero(~np.isin(classes, ["", "None", "nan"]))
    largest = present[np.argsort(-class_sizes[present], kind="stable")[:MAX_COLORED_CLASSES]]
    return dict(enumerate(sorted(largest, key=lambda code: _get_natural_sort_key(classes[code]))))


def _index_integer_classes(classes: IntArray) -> dict[int, int]:
    """Map color indices to the codes of sorted integer classes.

    A cluster label is its own color index, so that the cluster has one color in all figures.
    """
    are_cluster_labels = classes[0] >= -1 and (
        classes[-1] < MAX_COLORED_CLASSES or len(classes) > MAX_COLORED_CLASSES
    )
    color_indices = classes.tolist() if are_cluster_labels else range(len(classes))
    return {
        color_index: code
        for code, color_index in enumerate(color_indices)
        if 0 <= color_index < MAX_COLORED_CLASSES
    }


def is_categorical(values: np.ndarray) -> bool:
    """Whether the values are a few integers, or repeated consecutive integers from 0 or -1."""
    distinct = np.unique(values)
    if not np.isfinite(distinct).all() or (distinct % 1).any():
        return False
    consecutive = distinct[0] in (-1, 0) and np.ptp(distinct) == len(distinct) - 1
    repeated = 2 * len(distinct) <= len(values)
    return len(distinct) <= MAX_COLORED_CLASSES or bool(consecutive and repeated)


def _get_natural_sort_key(name: str) -> list[str | int]:
    """Split a name so that its digits compare as numbers.

    >>> sorted(["b10", "b9", "a"], key=_get_natural_sort_key)
    ['a', 'b9', 'b10']
    """
    parts = re.split(r"(\d{1,18})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
