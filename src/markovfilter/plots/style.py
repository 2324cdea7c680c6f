"""The style of all figures. The Okabe-Ito palette is distinguishable with color blindness."""

from typing import TypedDict

from cycler import cycler
from matplotlib import rcParams, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from matplotlib.typing import ColorType, RcKeyType

BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY_BLUE, BLACK, GREY, LIGHT_GREY = "#E69F00", "#56B4E9", "#222222", "#777777", "#CCCCCC"
RED = "#E8000B"  # for suspect edges, and therefore not in COLORS
COLORS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY_BLUE, BLACK)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
CHAIN_COLORS = {"P": GREY, "Q": BLUE}
FIGURE_WIDTH_INCHES = 7.2  # the text width of a journal page, and about that of a README
MAX_LABEL_LENGTH = 25

_RC_PARAMS: dict[RcKeyType, object] = {
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9.5,
    "figure.titlesize": 10.5,
    "figure.labelsize": 9,
    "font.family": "DejaVu Sans",  # ships with matplotlib, so it renders identically everywhere
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}


class SeriesStyle(TypedDict):
    """Keyword arguments of `Axes.plot` that identify one series."""

    color: ColorType
    marker: str


def new_figure(height: float, *, width: float = FIGURE_WIDTH_INCHES) -> Figure:
    """Create an empty figure, sized in inches, and apply the style to the global rcParams."""
    style.use("default")
    rcParams.update(_RC_PARAMS)
    return Figure(figsize=(width, height), layout="constrained")


def get_series_style(index: int) -> SeriesStyle:
    """Return the color and marker of a class or curve. Any 56 consecutive indices differ."""
    return {"color": COLORS[index % len(COLORS)], "marker": MARKERS[index % len(MARKERS)]}


def escape_text(text: object) -> str:
    r"""Escape user text, which matplotlib would parse as mathtext ($) or omit from a legend (_).

    >>> print(escape_text("$5 to $9"))
    \$5 to \$9
    """
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def format_label(name: object) -> str:
    """Format the name of a point or class as one escaped line of at most MAX_LABEL_LENGTH."""
    text = str(name)
    if len(text) > MAX_LABEL_LENGTH:
        half_length = MAX_LABEL_LENGTH // 2
        text = f"{text[:half_length]}…{text[-half_length:]}"
    return escape_text(text if text.isprintable() else repr(text))


def set_decimal_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 1, 10, 100 rather than with powers."""
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def create_pyplot_axes() -> Axes:
    """Create axes in a new pyplot figure, which `pyplot.show` and notebooks display."""
    from matplotlib import pyplot  # selects a backend, which the command line does not need

    return pyplot.figure(figsize=(6.4, 4.8), layout="constrained").add_subplot()
