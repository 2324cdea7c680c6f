"""A partition of a graph's vertices, with the statistics on which the criteria rest."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr, rel_entr

from markovfilter.base.labels import compact_labels
from markovfilter.base.types import Weights
from markovfilter.base.weights import compute_degrees, contract_graph


@dataclass(frozen=True)
class Partition:
    """Labels 0, 1, …, where cluster c has the fraction pᶜ of the volume and eᶜ within it."""

    labels: np.ndarray
    n_clusters: int
    coverage: float  # Σ eᶜ
    modularity: float  # Σ eᶜ − pᶜ²
    entropy: float  # −Σ pᶜ log pᶜ
    # The log-likelihood per edge of a degree-corrected planted partition, less that of one cluster.
    likelihood_gain: float

    @property
    def separation(self) -> float:
        """Modularity, times the fraction of the labels' entropy that the edges account for."""
        return self.modularity * self.likelihood_gain / self.entropy if self.entropy > 0 else 0.0


def evaluate_partition(M: Weights, labels: np.ndarray) -> Partition:
    """Compute the statistics of `labels` on the graph M."""
    labels = compact_labels(labels)
    B = contract_graph(M, labels)
    volumes = compute_degrees(B)
    observed, volumes = B.diagonal() / volumes.sum(), volumes / volumes.sum()
    coverage, expected_coverage = float(observed.sum()), float(volumes @ volumes)
    gain = rel_entr(observed, (volumes**2).clip(np.finfo(float).tiny)).sum()
    if expected_coverage < 1:
        gain += rel_entr(max(0, 1 - coverage), 1 - expected_coverage)
    entropy = float(entr(volumes).sum())
    return Partition(
        labels, len(volumes), coverage, coverage - expected_coverage, entropy, float(gain)
    )


def compute_entropy(labels: np.ndarray) -> float:
    """Return the entropy of the label of a uniformly drawn vertex, in nats."""
    return float(entr(np.bincount(labels) / len(labels)).sum())


def compute_rand_index(first: np.ndarray, second: np.ndarray) -> float:
    """Return the adjusted Rand index. Unlike scikit-learn's, it does not validate its input."""

    def count_pairs(sizes: np.ndarray) -> float:
        return float(sizes @ (sizes - 1.0))

    joint_sizes = np.unique(first * np.int64(second.max() + 1) + second, return_counts=True)[1]
    first_pairs, second_pairs = count_pairs(np.bincount(first)), count_pairs(np.bincount(second))
    expected = first_pairs * second_pairs / (len(first) * (len(first) - 1))
    maximum = (first_pairs + second_pairs) / 2
    return (count_pairs(joint_sizes) - expected) / (maximum - expected) if maximum > expected else 1
