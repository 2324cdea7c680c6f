"""Time `best_halfspace`."""

from collections.abc import Iterator
from statistics import median
from time import perf_counter

import numpy as np

from benchmarks.harness import Row, save_table
from markovfilter import best_halfspace

SHAPES = [(569, 2), (5_690, 2), (70_000, 2), (351, 3), (3_510, 3)]
DISTRIBUTIONS = ["two classes", "random labels", "12 orders of magnitude", "many ties"]


def make_labeled_points(
    distribution: str, n: int, n_features: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Sample two overlapping Gaussians, or a harder variant. Ties can trigger the exact search."""
    rng = np.random.default_rng(seed)
    labels = rng.random(n) < 0.5
    Y = rng.normal(size=(n, n_features)) + 2.5 / n_features**0.5 * labels[:, None]
    if distribution == "random labels":
        labels = rng.permutation(labels)
    elif distribution == "12 orders of magnitude":
        Y *= 10 ** rng.uniform(-12, 0, (n, 1))
    elif distribution == "many ties":
        Y = Y.round(1)
    return Y, labels


def measure_milliseconds(Y: np.ndarray, labels: np.ndarray) -> float:
    start = perf_counter()
    best_halfspace(Y, labels)
    return 1000 * (perf_counter() - start)


def measure_halfspaces() -> Iterator[Row]:
    for n, d in SHAPES:
        times = [
            median(
                measure_milliseconds(*make_labeled_points(name, n, d, seed)) for seed in range(3)
            )
            for name in DISTRIBUTIONS
        ]
        yield [f"{n:,} in {d}D", *times]


def run_benchmarks() -> None:
    save_table("halfspace", ["Points", *DISTRIBUTIONS], measure_halfspaces())
