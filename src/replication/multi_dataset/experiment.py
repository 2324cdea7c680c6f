"""Count the half-plane errors of each chain on each sample."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from markovfilter.base.types import FloatArray
from markovfilter.filtering.rules import filter_kernel
from markovfilter.neighbors.kernels import gaussian_kernel
from replication.common.rules import format_rule_name, load_rule
from replication.common.settings import ChainSettings
from replication.data.uci import Dataset
from replication.embeddings.chains import embed_chain
from replication.embeddings.classifier import count_errors
from replication.multi_dataset.datasets import Sample, draw_sample


class Measurement(NamedTuple):
    """One chain's error count on `n` rows; None if its embedding is degenerate. P has k = 1."""

    dataset: str
    reading: str
    epsilon_factor: float
    rule: str
    k: int
    false_edges_per_point: float
    seed: int
    errors: int | None
    n: int


def measure_errors(
    datasets: Mapping[str, Dataset],
    *,
    rule: str,
    k_values: Sequence[int],
    readings: Sequence[str],
    epsilon_factors: Sequence[float],
    false_edges_per_point: Sequence[float],
    seeds: Sequence[int],
    max_rows: int,
) -> Iterator[Measurement]:
    """Yield a measurement for every combination. Calls with other rules see the same kernels."""
    rule_name = format_rule_name(rule)
    for name, seed in product(datasets, seeds):
        sample = draw_sample(name, datasets[name], max_rows, seed)
        median_squared_distance = float(np.median(pdist(sample.X, "sqeuclidean")))
        for factor, edge_rate in product(epsilon_factors, false_edges_per_point):
            epsilon = factor * median_squared_distance
            W = build_sample_kernel(sample, epsilon, edge_rate)
            X = None if edge_rate else sample.X  # the points do not determine the false edges
            for k in k_values:
                M = filter_kernel(W, k, load_rule(rule))
                for reading in readings:
                    Y = embed_chain(X, M, ChainSettings(epsilon, k, rule), reading)["coordinates"]
                    errors = None if Y is None else count_errors(Y, sample.is_positive)
                    yield Measurement(
                        name, reading, factor, rule_name, k, edge_rate, seed, errors, len(W)
                    )


def build_sample_kernel(sample: Sample, epsilon: float, false_edges_per_point: float) -> FloatArray:
    """Build the Gaussian kernel, with the weight of each false edge set to 1 (section 4.6)."""
    W = gaussian_kernel(sample.X, epsilon)
    i, j = sample.shuffled_pairs[: round(false_edges_per_point * len(W))].T
    W[i, j] = W[j, i] = 1
    return W
