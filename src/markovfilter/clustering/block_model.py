"""Refine labels by mean-field inference in a degree-corrected planted partition model.

The expected weight between i and j is ω dᵢdⱼ / Σd, with one ω within clusters and one between them.
"""

import numpy as np
from scipy import sparse

from markovfilter.base.jit import CSRArrays, compile_loop, get_csr_arrays
from markovfilter.base.weights import compute_degrees, get_row_indices

MAX_SWEEPS = 8
INITIAL_LABEL_LOG_ODDS = 1.0  # a prior, so that a vertex with no preference keeps its label


def refine_labels(M: sparse.csr_array, labels: np.ndarray, *, keep_clusters: bool) -> np.ndarray:
    """Return likelier labels. With `keep_clusters`, no cluster loses all of its vertices."""
    arrays, degrees, n_clusters = get_csr_arrays(M), compute_degrees(M), labels.max() + 1
    total = degrees.sum()
    unit = (M.data / total) @ M.data  # the weight that counts as one observation
    initial_labels, volumes = labels, np.bincount(labels, degrees)
    # Each vertex's distribution is truncated to its two likeliest clusters.
    top_labels = np.column_stack([labels, labels]).astype(np.uint32)
    top_probabilities = np.ones(len(degrees))
    coverage = M.data @ (labels[get_row_indices(M)] == labels[M.indices]) / total
    for _ in range(MAX_SWEEPS):
        expected_coverage = np.sum((volumes / total) ** 2)
        if not expected_coverage < min(coverage, 1 - 1e-9):
            break
        omega_within = coverage / expected_coverage
        omega_between = (1 - coverage + unit / total) / (1 - expected_coverage)
        reward = np.log(omega_within / omega_between) / unit
        penalty = (omega_within - omega_between) / total / unit
        state = top_labels, top_probabilities, volumes
        prior = initial_labels, INITIAL_LABEL_LOG_ODDS
        coverage = _update_vertices(arrays, degrees, reward, penalty, *prior, *state) / total
        previous, labels = labels, top_labels[:, 0].astype(labels.dtype)
        move_count = np.sum(labels != previous)
        while (
            keep_clusters
            and (is_empty := np.bincount(labels, minlength=n_clusters) == 0)[previous].any()
        ):
            labels = np.where(is_empty[previous], previous, labels)
        if move_count <= len(degrees) // 1000:
            break
    return labels


@compile_loop
def _update_vertices(
    M: CSRArrays,
    degrees: np.ndarray,
    reward: float,
    penalty: float,
    initial_labels: np.ndarray,
    prior_log_odds: float,
    top_labels: np.ndarray,
    top_probabilities: np.ndarray,
    volumes: np.ndarray,
) -> float:
    """Update each vertex's distribution in turn, and return the expected weight within clusters."""
    indptr, indices, weights = M
    weight_to, adjacent = np.zeros(len(volumes)), np.empty(len(volumes) + 1, np.uint32)
    internal_weight = 0.0
    for i in range(len(degrees)):
        adjacent_count = 0
        for entry in range(indptr[i], indptr[i + 1]):
            j = indices[entry]
            for rank in range(2):
                label = top_labels[j, rank]
                weight = weights[entry] * (
                    1 - top_probabilities[j] if rank else top_probabilities[j]
                )
                adjacent[adjacent_count] = label
                adjacent_count += (weight_to[label] == 0) & (weight > 0)
                weight_to[label] += weight
        if adjacent_count == 0:
            continue
        volumes[top_labels[i, 0]] -= degrees[i] * top_probabilities[i]
        volumes[top_labels[i, 1]] -= degrees[i] * (1 - top_probabilities[i])
        first = second = adjacent[0]
        first_score = second_score = -np.inf
        max_weight = 0.0
        for label in adjacent[:adjacent_count]:
            max_weight = max(max_weight, weight_to[label])
        for label in adjacent[:adjacent_count]:
            if weight_to[label] < 0.02 * max_weight:  # only a neighbour's improbable second label
                continue
            score = reward * weight_to[label] - penalty * degrees[i] * volumes[label]
            score += prior_log_odds * (label == initial_labels[i])
            if score > first_score:
                second, second_score = first, first_score
                first, first_score = label, score
            elif score > second_score:
                second, second_score = label, score
        probability = 1 / (1 + np.exp(second_score - first_score))
        top_labels[i, 0], top_labels[i, 1], top_probabilities[i] = first, second, probability
        volumes[first] += degrees[i] * probability
        volumes[second] += degrees[i] * (1 - probability)
        internal_weight += probability * weight_to[first] + (1 - probability) * weight_to[second]
        for label in adjacent[:adjacent_count]:
            weight_to[label] = 0
    return internal_weight
