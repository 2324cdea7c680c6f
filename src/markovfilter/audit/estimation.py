"""The steps of the audit: decoys → features → noise model → false count → probabilities."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import expit

from markovfilter.audit.classifier import SAMPLE_SIZE, EdgeScores, fit_edge_scores
from markovfilter.audit.decoys import NOISE_MODELS, NoiseModel, count_ambiguous_edges, plant_decoys
from markovfilter.audit.false_count import Z_SCORE, FalseCount, estimate_false_count
from markovfilter.audit.features import SUPPORT_INDEX, compute_edge_features
from markovfilter.base.threads import map_row_blocks
from markovfilter.base.types import BoolArray, FloatArray, IntArray
from markovfilter.base.weights import find_components

SEED = 14111638  # not 0, or the decoys would repeat false edges that a user plants with that seed
MAX_WEIGHT_CLASSES = 5
MIN_CLASS_SIZE = 100
MIN_THREADED_EDGES = 2**16  # on fewer edges, threads only contend for the GIL
# True edges often resemble the other two models, which must find this many times more false edges.
MIN_COUNT_RATIO = 2.0
MAX_BUNCH_PROBABILITY = 0.8  # a true bridge between two communities is a bunch too
MAX_FALSE_SHARE = 0.65  # above it, the graph counts as random unless the rest has triangles
UNIDENTIFIED_FACTOR = 0.1  # scales the probabilities if the false count may be 0
MAX_NEGLIGIBLE_RATIO = 0.25  # of a false edge's weight, for a true edge that it may replace
MIN_SELECTION_EDGES = 300  # in a smaller graph, most edges resemble the decoys of every model
MAX_TIE_BREAK_PROBABILITY = 0.01


@dataclass(frozen=True)
class Estimate:
    """The probability that each edge is false, and bounds on the number of false edges."""

    p_false: FloatArray
    min_count: float
    max_count: float
    model: NoiseModel = "uniform"


def estimate_false_edges(adjacency: sparse.csr_array, weights: FloatArray) -> Estimate:
    """Audit a symmetric matrix of ones, whose upper triangle has these weights in CSR order."""
    features, decoy_features = _compute_labelled_features(adjacency)
    if not decoy_features["uniform"].size:  # the vertices with edges form a clique
        return Estimate(np.zeros(len(weights)), 0, len(weights))
    fits = {model: fit_edge_scores(features, X) for model, X in decoy_features.items() if X.size}
    pooled_counts = {m: estimate_false_count(f.scores, f.decoy_scores) for m, f in fits.items()}
    model = _select_noise_model(pooled_counts, adjacency)
    classes, p_false = _split_by_weight(weights), np.empty(len(weights))

    def estimate_class(edges: IntArray | slice) -> FalseCount:
        decoys = decoy_features[model]
        if model == "uniform":
            is_negligible = weights < MAX_NEGLIGIBLE_RATIO * weights[edges].min()
            decoys = _add_coincident_decoys(decoys, features, is_negligible, adjacency)
        p_false[edges], count = _estimate_probabilities(features, decoys, fits[model], edges)
        return count

    if len(weights) < MIN_THREADED_EDGES:
        counts = [estimate_class(edges) for edges in classes]
    else:
        counts = map_row_blocks(lambda rows: estimate_class(classes[rows.start]), len(classes), 1)
    support, decoy_support = features[SUPPORT_INDEX, 0], decoy_features[model][SUPPORT_INDEX]
    true_support = np.average(support, weights=1 - p_false + 1e-9)
    has_structure = true_support > decoy_support.mean() + decoy_support.std()
    factor, min_count, max_count = _combine_counts(counts, model, adjacency, has_structure)
    p_false *= factor
    # Decoys cannot rank the edges that resemble none of them.
    if weights.min() < weights.max():
        tie_breaks = _rank_weak_edges(weights, support)
    else:
        fallback: NoiseModel = "bunches" if "bunches" in fits else model
        tie_breaks = expit(fits[fallback].scores[0] + pooled_counts[fallback].log_prior_odds)
    p_false += (1 - p_false) * MAX_TIE_BREAK_PROBABILITY * tie_breaks
    return Estimate(p_false, min_count, max_count, model)


def _compute_labelled_features(
    adjacency: sparse.csr_array,
) -> tuple[FloatArray, dict[NoiseModel, FloatArray]]:
    """Return the standardized features of the input edges, by copy, and of each model's decoys."""
    rng = np.random.default_rng(SEED)
    graph = plant_decoys(adjacency, rng)
    features = compute_edge_features(graph, rng)
    # The constant is not scaled. No feature is centred, so the support stays nonnegative.
    features[:-1] /= (
        features[:-1, :: 1 + len(graph.i) // SAMPLE_SIZE].std(1, keepdims=True).clip(0.01)
    )
    input_features = features.compress(graph.labels == 0, axis=1)
    return input_features.reshape(len(features), graph.copy_count, -1), {
        model: features.compress(graph.labels == label, axis=1)
        for label, model in enumerate(NOISE_MODELS, 1)
    }


def _select_noise_model(
    counts: dict[NoiseModel, FalseCount], adjacency: sparse.csr_array
) -> NoiseModel:
    """Return "uniform", unless another model finds clearly more false edges."""
    model: NoiseModel = "uniform"
    if adjacency.nnz < 2 * MIN_SELECTION_EDGES:
        return model
    min_count = MIN_COUNT_RATIO * counts[model].count
    degree, bunches = counts.get("degree"), counts.get("bunches")
    if degree and degree.count - Z_SCORE * degree.standard_error > min_count:
        model = "degree"
    if bunches and bunches.count > MIN_COUNT_RATIO * counts[model].count:
        margin = bunches.standard_error + bunches.overlap + count_ambiguous_edges(adjacency)
        if bunches.count - margin > min_count:
            model = "bunches"
    return model


def _split_by_weight(weights: FloatArray) -> list[IntArray | slice]:
    """Return the edges of each weight quantile, since false edges may be mostly light or heavy."""
    weights = (weights / weights.max()).astype(np.float32)  # so that rounding separates no edges
    class_count = min(MAX_WEIGHT_CLASSES, 1 + len(weights) // MIN_CLASS_SIZE)
    sample = np.sort(weights[:: 1 + len(weights) // SAMPLE_SIZE])
    bounds = np.unique(sample[len(sample) * np.arange(class_count) // class_count])[1:]
    if not len(bounds):
        return [slice(None)]
    intervals = pairwise([-np.inf, *bounds, np.inf])
    return [np.flatnonzero((weights >= low) & (weights < high)) for low, high in intervals]


def _add_coincident_decoys(
    decoy_features: FloatArray,
    features: FloatArray,
    is_negligible: BoolArray,
    adjacency: sparse.csr_array,
) -> FloatArray:
    """Sample the negligible edges as further uniform decoys, at the rate of the non-adjacent pairs.

    In a kernel, a heavy false edge may replace a light true one, and then has its features.
    """
    n, rng = np.count_nonzero(np.diff(adjacency.indptr)), np.random.default_rng(SEED)
    rate = decoy_features.shape[1] / (n * (n - 1) / 2 - len(is_negligible))
    sample_size = round(rate * np.count_nonzero(is_negligible))
    edges = rng.choice(np.flatnonzero(is_negligible), sample_size)
    copies = rng.integers(features.shape[1], size=sample_size)
    return np.hstack([decoy_features, features[:, copies, edges]])


def _estimate_probabilities(
    features: FloatArray, decoy_features: FloatArray, pooled: EdgeScores, edges: IntArray | slice
) -> tuple[FloatArray, FalseCount]:
    """Refit the scores on `edges`, allowing for the false edges among them."""
    features = features if isinstance(edges, slice) else features.take(edges, axis=2)
    count = estimate_false_count(pooled.scores[:, edges], pooled.decoy_scores)
    false_share = count.count / features.shape[2]
    fit = fit_edge_scores(features, decoy_features, false_share, pooled.coefficients)
    count = estimate_false_count(fit.scores, fit.decoy_scores)
    p_false = expit(fit.scores + count.log_prior_odds).mean(axis=0)
    if count.lower_bound == 0:
        return UNIDENTIFIED_FACTOR * p_false, count
    # Scale to the geometric mean of the count and the count less overlap and decoy error.
    return p_false * np.sqrt(1 - (count.overlap + count.decoy_error) / count.count), count


def _combine_counts(
    counts: list[FalseCount], model: NoiseModel, adjacency: sparse.csr_array, has_structure: bool
) -> tuple[float, float, float]:
    """Return a factor for all probabilities, and the lower and upper bound on the total count.

    `has_structure` is whether the true edges have clearly more common neighbours than the decoys.
    """
    total, edge_count = sum(count.count for count in counts), adjacency.nnz // 2
    # False edges at otherwise isolated vertices are pendant, so they resemble no decoy.
    isolated_fraction = float(np.mean(np.diff(adjacency.indptr) == 0))
    max_count = sum(count.upper_bound for count in counts) * (1 + 2 * isolated_fraction)
    # False edges are additions to a spanning forest of true edges, so a tree has none.
    cycle_rank = edge_count - adjacency.shape[0]
    if total > cycle_rank:
        cycle_rank += find_components(adjacency, symmetric=True)[0]
    if total > cycle_rank:
        return UNIDENTIFIED_FACTOR * cycle_rank / total, 0, max_count
    if total > MAX_FALSE_SHARE * edge_count and not has_structure:
        return UNIDENTIFIED_FACTOR, 0, max_count
    if model == "bunches":
        return MAX_BUNCH_PROBABILITY, 0, max_count
    # The overlap is half of the true edges if the density ratio falls linearly, with no plateau at
    # all. The bias is then unbounded.
    relative_overlap = sum(count.overlap for count in counts) / max(1, edge_count - total)
    excess_bias = 1 / max(1e-9, 1 - 2 * relative_overlap) - 1
    min_count = sum(max(0, count.lower_bound - excess_bias * count.overlap) for count in counts)
    is_newly_unidentified = min_count == 0 and any(count.lower_bound for count in counts)
    return UNIDENTIFIED_FACTOR if is_newly_unidentified else 1, min_count, max_count


def _rank_weak_edges(weights: FloatArray, support: FloatArray) -> FloatArray:
    """Return values in (0, 1) that are highest for light edges with little support."""
    z_weights, z_support = (
        (x - x.mean()) / (x.std() or 1) for x in (weights / weights.max(), support)
    )
    return np.asarray(expit(-2 * z_weights) * expit(-2 * z_support))
