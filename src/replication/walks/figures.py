"""The figures of the random-walk view."""

import numpy as np
from matplotlib.figure import Figure

from markovfilter.plots.style import (
    BLACK,
    BLUE,
    LIGHT_GREY,
    VERMILION,
    get_series_style,
    new_figure,
)
from replication.common.files import Row, select_rows
from replication.common.plotting import get_columns
from replication.common.settings import get_dataset_title
from replication.walks.identities import ClusterEmbeddings


def plot_simulation(rows: list[Row]) -> Figure:
    figure = new_figure(5.4)
    curve, *panels = figure.subplots(2, 2).flat
    distances = select_rows(rows, quantity="distance")
    t, exact, simulated, noise = get_columns(distances, "case", "formula", "simulated", "se")
    curve.semilogy(t, exact, color=BLACK, label="formula")
    curve.plot(t, simulated, "o", color=BLUE, ms=3, label="simulated")
    curve.axhline(noise[0], color=LIGHT_GREY, zorder=0, label="sampling noise")
    curve.set(title="Convergence to π", xlabel="steps t", ylabel="‖μPᵗ − π‖₁")
    curve.legend(loc="lower left")
    contents = {
        "Stationary distribution": {"stationary": "one vertex"},
        "Ncut as escape probability": {"escape": "escape from one class", "ncut": "Ncut"},
        "Hitting and commute times": {"hitting": "hitting", "commute": "commute"},
    }
    for axes, (title, labels) in zip(panels, contents.items(), strict=True):
        for index, (quantity, label) in enumerate(labels.items()):
            x, y, error = get_columns(
                select_rows(rows, quantity=quantity), "formula", "simulated", "se"
            )
            axes.errorbar(
                x, y, 1.96 * error, ls="", elinewidth=0.8, label=label, **get_series_style(index)
            )
        axes.axline((0, 0), slope=1, color=LIGHT_GREY, zorder=0)
        axes.set(title=title, xlabel="formula", ylabel="simulated, with 95% interval")
        axes.legend(loc="upper left")
    return figure


def plot_embeddings(embeddings: ClusterEmbeddings) -> Figure:
    figure = new_figure(5.2)
    names = {"y": "Spectral embedding y", "z": "Commute embedding z"}
    for row, (graph, coordinates) in zip(
        figure.subplots(2, 2), embeddings.coordinates.items(), strict=True
    ):
        for axes, (key, name) in zip(row, names.items(), strict=True):
            for k in np.unique(embeddings.labels):
                points = coordinates[key][embeddings.labels == k, :2].round(9).T
                axes.scatter(
                    *points, s=18, alpha=0.7, label=f"group {k + 1}", **get_series_style(k)
                )
            axes.set(title=f"{name}, {graph}", xlabel=f"{key}₁", ylabel=f"{key}₂")
            axes.set_aspect("equal", adjustable="datalim")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def plot_comparison(rows: list[Row]) -> Figure:
    figure = new_figure(3.1)
    titles = {
        "ncut": "Ncut of\nthe classes",
        "gap": "Spectral\ngap",
        "commute_within": "Commute time\nwithin classes",
        "commute_between": "Commute time\nbetween classes",
        "corrected_within": "Corrected,\nwithin classes",
        "corrected_between": "Corrected,\nbetween classes",
    }
    names = [get_dataset_title(row["dataset"]) for row in select_rows(rows, chain="P")]
    panels = figure.subplots(1, len(titles), sharex=True, sharey=True)
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        P, Q = (get_columns(select_rows(rows, chain=chain), key)[0] for chain in "PQ")
        with np.errstate(all="ignore"):  # a disconnected graph has no gap and infinite times
            change = np.nan_to_num(np.log2(Q / P), posinf=0, neginf=0)
            labels = [f"{ratio:.2f}" for ratio in Q / P]
        axes.barh(names, change, height=0.6, color=np.where(change < 0, BLUE, VERMILION))
        for y, (x, label) in enumerate(zip(change, labels, strict=True)):
            axes.text(
                0.2 if x < 0 else -0.2,
                y,
                label,
                ha="left" if x < 0 else "right",
                va="center",
                size=8,
            )
        axes.axvline(0, color=BLACK, lw=0.7)
        axes.set_xticks([-2, 0, 2], ["¼", "1", "4"])
        axes.set_title(title, size=8.5)
    panels[0].invert_yaxis()
    figure.supxlabel("value for Q ÷ value for P")
    return figure
