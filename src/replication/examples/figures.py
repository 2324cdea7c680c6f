"""Figures 1 to 5."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure

import markovfilter as mf
from markovfilter.plots.style import BLACK, BLUE, GREY, LIGHT_GREY, SKY_BLUE, VERMILION, new_figure
from replication.common.plotting import PlotStyle
from replication.examples import graphs

_VERTEX_NAMES = ["x₁", "x₂", "x₃", "x₄", "x₅"]


def plot_bottleneck() -> Figure:
    points = graphs.make_dumbbell()
    phi = mf.FilteredEmbedding(1, k=1, epsilon=0.05).fit_transform(points)[:, 0]
    phi /= np.abs(phi).max()
    figure = new_figure(2.3)
    points_axes, profile_axes = figure.subplots(1, 2, width_ratios=[1.9, 1])
    colours = LinearSegmentedColormap.from_list("sign", [BLUE, "#E4E4E4", VERMILION])
    for axes, y in ((points_axes, points[:, 1]), (profile_axes, phi)):
        axes.scatter(
            points[:, 0], y, c=phi, cmap=colours, norm=CenteredNorm(), s=11, lw=0.2, ec=GREY
        )
    points_axes.set(aspect="equal", xlabel="x", ylabel="y", yticks=[-1, 0, 1])
    points_axes.set_title("Two regions and a bottleneck, coloured by φ₁")
    profile_axes.axhline(0, color=GREY, lw=0.6, zorder=0)
    profile_axes.set(
        xlabel="x", ylabel="φ₁", yticks=[-1, 0, 1], title="φ₁ changes sign in the neck"
    )
    return figure


def plot_five_points() -> Figure:
    points, W = graphs.make_five_points()
    figure = new_figure(2.3, width=4.2)
    axes = _hide_axes(figure.subplots())
    _draw_edges(axes, points, W, color=GREY)
    for name, point in zip(_VERTEX_NAMES, points, strict=True):
        colour = BLUE if name == "x₁" else BLACK
        label_box = {"boxstyle": "circle,pad=0.35", "fc": "white", "ec": colour, "lw": 1.4}
        axes.annotate(name, point, ha="center", va="center", size=12, color=colour, bbox=label_box)
    axes.margins(0.1, 0.18)
    return figure


def plot_probabilities() -> Figure:
    figure = new_figure(1.4, width=4.8)
    axes = figure.subplots()
    headers = ["Probability of being in", "after 1 step", "after 2 steps", "minimum"]
    for y, (header, cells) in enumerate(
        zip(headers, [_VERTEX_NAMES, *graphs.compute_step_table()], strict=True)
    ):
        axes.text(-3.4, y, header, va="center", size=10)
        for x, cell in enumerate(cells):
            is_kept = header == "minimum" and cell != "0"
            style: PlotStyle = {"color": BLUE, "weight": "bold"} if is_kept else {}
            axes.text(x, y, cell, ha="center", va="center", size=10, **style)
    axes.hlines([-0.5, 0.5, 2.5, 3.5], -3.5, 4.5, color=BLACK, lw=[1.1, 0.5, 0.5, 1.1])
    axes.set(xlim=(-3.5, 4.5), ylim=(3.6, -0.6))
    axes.set_axis_off()
    return figure


def plot_removed_edge() -> Figure:
    points, W = graphs.make_bridged_wheels()
    removed = graphs.find_removed_edges(W)
    figure = new_figure(2.2, width=4.8)
    axes = _hide_axes(figure.subplots())
    _draw_edges(axes, points, (W > 0) & ~removed, color=GREY, label="kept by Q")
    _draw_edges(
        axes, points, removed, color=VERMILION, ls="--", lw=2, label="removed: in no triangle"
    )
    axes.scatter(points[:, 0], points[:, 1], color=BLACK, s=36, zorder=3)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def plot_two_steps() -> Figure:
    points, W = graphs.make_triangular_lattice(11, 9)
    added = np.triu(np.random.default_rng(0).random(W.shape) < 2.5 / len(W), 1) & (W == 0)
    added |= added.T
    # The most central vertex from which two added edges lead back to an original neighbour.
    closes_triangle = ((added @ added) & (W > 0)).any(axis=1)
    z = min(
        np.flatnonzero(closes_triangle),
        key=lambda v: np.linalg.norm(points[v] - points.mean(axis=0)),
    )
    first_steps = added & (np.arange(len(W)) == z)[:, None]
    second_steps = added & added[z][:, None] & ~first_steps.T
    is_kept = ~graphs.find_removed_edges(W + added)
    figure = new_figure(3.2)
    before, after = map(_hide_axes, figure.subplots(1, 2))
    for axes, mask in ((before, True), (after, is_kept)):
        _draw_edges(axes, points, W, color=LIGHT_GREY, lw=0.7, label="original edge")
        _draw_edges(axes, points, first_steps & mask, color=BLUE, lw=1.8, label="first random step")
        _draw_edges(
            axes, points, second_steps & mask, color=SKY_BLUE, ls="--", label="second random step"
        )
        axes.scatter(points[:, 0], points[:, 1], color=LIGHT_GREY, s=8, zorder=2)
        axes.scatter(
            points[W[z] > 0, 0],
            points[W[z] > 0, 1],
            color=VERMILION,
            s=22,
            zorder=3,
            label="neighbour of z",
        )
        axes.scatter(points[added[z], 0], points[added[z], 1], color=BLUE, s=22, zorder=3)
        label_box = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": BLACK}
        axes.annotate("z", points[z], ha="center", va="center", bbox=label_box, zorder=4)
    before.set_title("Two random steps can end beside z")
    after.set_title("Q keeps only those that lie in a triangle")
    figure.legend(*before.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _hide_axes(axes: Axes) -> Axes:
    axes.set_aspect("equal")
    axes.set_axis_off()
    return axes


def _draw_edges(axes: Axes, points: np.ndarray, W: np.ndarray, **options: object) -> None:
    style: PlotStyle = options
    pairs = np.argwhere(np.triu(W + W.T))
    axes.add_collection(LineCollection(list(points[pairs]), **style))
