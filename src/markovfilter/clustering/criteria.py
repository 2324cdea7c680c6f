"""The scores by which partitions of different sizes compete. One cluster scores 0.

A negative score means that the null model, which has no clusters, explains the partition.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from markovfilter.clustering.partition import (
    Partition,
    compute_entropy,
    compute_rand_index,
    evaluate_partition,
)
from markovfilter.clustering.problem import ClusteringProblem
from markovfilter.clustering.surrogate import differs_from_copula

STABILITY_NORM_ORDER = 4
SATURATION_EXPONENT = 2
MAX_NULL_GAIN = 0.85  # of n H; the best partitions of random graphs reach 0.5 to 0.85


def score_partitions(
    problem: ClusteringProblem, partitions: Sequence[Partition], scan: Sequence[Partition]
) -> np.ndarray:
    """Score the partitions of a network or a table, given its Louvain partitions `scan`."""
    if problem.X is None:
        return _score_network(problem.csr, partitions, scan)
    dimension = problem.dimension
    # A cloud of any dimension can be cut like a line, if it is elongated or has long tails.
    is_structured = dimension > 2 and differs_from_copula(problem.X, problem.rng)
    return _score_table(partitions, scan, dimension, dimension - 1 if is_structured else 1)


def _score_network(
    M: sparse.csr_array, partitions: Sequence[Partition], scan: Sequence[Partition]
) -> np.ndarray:
    """Return separation × stability × saturation.

    Stability is the agreement with `scan`. Saturation exceeds 1 if twice as many clusters have a
    lower likelihood. There are about exp(n H) partitions with the label entropy H, so a gain in
    log-likelihood of the order of n H can be expected in a random graph with the same degrees.
    """
    weights, topology = M.data / M.data.max(), M.sign()
    edge_count = weights.sum() ** 2 / (weights @ weights) / 2  # Kish's effective sample size
    references = sorted(partitions, key=lambda each: each.entropy)
    entropies, gains = np.transpose([(each.entropy, each.likelihood_gain) for each in references])
    scores = []
    for partition in partitions:
        labels, gain = partition.labels, partition.likelihood_gain
        total_gain = edge_count * gain
        null_gain = MAX_NULL_GAIN * len(labels) * compute_entropy(labels)
        if total_gain < null_gain:  # a few heavy edges must not hide the evidence of the others
            topology_gain = evaluate_partition(topology, labels).likelihood_gain
            total_gain = max(total_gain, M.nnz / 2 * topology_gain)
        if total_gain < null_gain:
            scores.append(total_gain / null_gain - 1)
            continue
        agreements = np.clip([compute_rand_index(labels, each.labels) for each in scan], 0, 1)
        stability = np.linalg.norm(agreements, STABILITY_NORM_ORDER)
        finer_gain = np.interp(partition.entropy + np.log(2), entropies, gains)
        saturation = max(1, gain / finer_gain) ** SATURATION_EXPONENT if finer_gain > 0 else 1
        scores.append(partition.separation * stability * saturation)
    return np.array(scores)


def _score_table(
    partitions: Sequence[Partition],
    scan: Sequence[Partition],
    dimension: float,
    null_dimension: float,
) -> np.ndarray:
    """Return H (1 − cut / null cut), where H is the entropy and K = exp(H) the effective count.

    Cutting a homogeneous region into K cells costs in proportion to K^(1 / null_dimension) − 1.
    The null cut extrapolates that law from the smallest cut with 2K clusters. It is divided by
    exp(1 / dimension), as the search finds cuts that are small by chance, above all on a line.
    """
    references = sorted([*partitions, *scan], key=lambda each: each.entropy)
    min_cuts = np.minimum.accumulate([1 - each.coverage for each in reversed(references)])[::-1]
    entropies = np.array([each.entropy for each in partitions])
    counts, cuts = np.exp(entropies), np.clip([1 - each.coverage for each in partitions], 0, 1)
    reference_counts = np.exp([each.entropy for each in references])
    finer_cuts = np.interp(2 * counts, reference_counts, min_cuts, right=0)
    power = 1 / null_dimension
    null_cuts = finer_cuts * (counts**power - 1) / ((2 * counts) ** power - 1)
    null_cuts /= np.exp(1 / dimension)
    # Bounding the ratio keeps the score finite where no finer partition shows a cut.
    return np.asarray(entropies * (1 - np.minimum(cuts / null_cuts.clip(1e-12), 10)))
