"""Plot of the clustering criterion against the number of clusters."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from markovfilter.plots import style

MAX_LINEAR_CLUSTER_COUNT = 30  # beyond this, the x-axis is logarithmic
MAX_ANNOTATED_LEVELS = 5


class _Level(Protocol):
    @property
    def n_clusters(self) -> int: ...
    @property
    def score(self) -> float: ...


class _FittedClustering(Protocol):
    @property
    def levels_(self) -> Sequence[_Level]: ...
    @property
    def level_scores_(self) -> Mapping[int, float]: ...


def plot_cluster_levels(model: _FittedClustering, ax: Axes | None = None) -> Axes:
    """Plot the score of each evaluated number of clusters, and mark the levels.

    The curve is ``model.level_scores_``. The markers are ``model.levels_``, and the best five are
    annotated with their rank and their number of clusters K. A higher score is better.

    Parameters
    ----------
    model : FilteredClustering
        A fitted estimator. Unless ``n_clusters="auto"``, it has one level, and the plot one point.
    ax : matplotlib.axes.Axes, default=None
        The axes to draw on. None creates a pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `model` is not a fitted `FilteredClustering`.

    Examples
    --------
    >>> import networkx as nx
    >>> from matplotlib.figure import Figure
    >>> from markovfilter import FilteredClustering
    >>> model = FilteredClustering("auto").fit(nx.ring_of_cliques(4, 10))
    >>> plot_cluster_levels(model, Figure().subplots()).texts[0].get_text().split()
    ['#1', 'K=4']
    """
    if not hasattr(model, "levels_"):
        raise ValueError(
            f"model must be a fitted FilteredClustering, got {model!r} without levels_."
        )
    ax = ax or style.create_pyplot_axes()
    counts, scores = zip(*sorted(model.level_scores_.items()), strict=True)
    ax.plot(counts, scores, ".-", color=style.GREY, linewidth=1)
    levels = model.levels_
    ax.plot(
        [level.n_clusters for level in levels],
        [level.score for level in levels],
        "o",
        color=style.BLUE,
        markersize=7,
    )
    for rank, level in enumerate(levels[:MAX_ANNOTATED_LEVELS], 1):
        ax.annotate(
            f"#{rank}\nK={level.n_clusters}",
            (level.n_clusters, level.score),
            (0, 7),
            textcoords="offset points",
            ha="center",
            color=style.BLUE,
            fontsize=8,
        )
    if counts[-1] > MAX_LINEAR_CLUSTER_COUNT:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        style.set_decimal_log_ticks(ax.xaxis)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.margins(0.05, 0.15)  # room for the annotations
    ax.set(xlabel="number of clusters K", ylabel="score (higher is better)")
    return ax
