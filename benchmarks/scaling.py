"""Measure time and memory against the number of samples."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.cases import prepare_embedding, prepare_sklearn_embedding
from benchmarks.data import POINT_TITLES
from benchmarks.harness import RESULTS, Row, measure_case, save_table
from markovfilter.plots import style

SAMPLE_COUNTS = {
    "fashion": [2_000, 10_000, 50_000],
    "swiss_roll": [3_000, 30_000, 300_000],
}


def measure_scaling() -> Iterator[Row]:
    for name, sample_counts in SAMPLE_COUNTS.items():
        for n in sample_counts:
            repeats = 3 if n < 20_000 else 0
            timings = {
                "markovfilter": measure_case(
                    prepare_embedding, name, n, repeats=repeats or 1, evaluate=False
                ),
                "scikit-learn, amg": measure_case(
                    prepare_sklearn_embedding, name, n, "amg", repeats=repeats, evaluate=False
                ),
            }
            for library, timing in timings.items():
                yield POINT_TITLES[name], n, library, timing.warm_seconds, timing.peak_megabytes


def plot_scaling() -> None:
    figure = style.new_figure(3.2)
    curves = pd.read_csv(RESULTS / "scaling.csv").groupby(["library", "data"])
    labels = {"seconds": "Warm time (s)", "megabytes": "Peak memory of the process (MB)"}
    for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        for (library, name), curve in curves:
            color = style.BLUE if library == "markovfilter" else style.VERMILION
            fmt = "o-" if name == POINT_TITLES["fashion"] else "^--"
            axes.loglog(curve["n"], curve[column], fmt, color=color, label=f"{library}: {name}")
        axes.set(xlabel="Points", ylabel=label)
        style.set_decimal_log_ticks(axes.yaxis)
    axes.set_yticks([200, 300, 500, 700])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    figure.savefig(RESULTS / "scaling.png")


SUBCOMMANDS = {"draw": plot_scaling}


def run_benchmarks() -> None:
    save_table("scaling", ["data", "n", "library", "seconds", "megabytes"], measure_scaling())
    plot_scaling()
