"""The number of false edges, from the upper tail of the scores."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from markovfilter.base.types import FloatArray

MIN_TAIL_FRACTION = 0.2  # of the decoys. Smaller tails are too noisy
Z_SCORE = 2.5  # of the confidence bounds
BIN_COUNT = 128


@dataclass(frozen=True)
class FalseCount:
    """An estimate of the number of edges whose scores are distributed like the decoys'."""

    count: float
    lower_bound: float
    upper_bound: float
    standard_error: float
    decoy_error: float  # the part of the standard error that is due to sampling the decoys
    overlap: float  # the number of true edges that `count` may include
    log_prior_odds: float  # added to a score, it gives the log odds that the edge is false


def estimate_false_count(scores: FloatArray, decoy_scores: FloatArray) -> FalseCount:
    """Apply Storey's estimator at the threshold with the lowest upper confidence bound.

    A threshold that a fraction t of the decoys exceed is exceeded by the same fraction of the false
    edges. So the number of edges above it, divided by t, is an upper estimate of their count.
    `scores` has shape (copy_count, edge_count).
    """
    copy_count, edge_count = scores.shape
    scores, decoy_count = np.sort(scores, axis=None), len(decoy_scores)
    ranks = np.arange(0, decoy_count, 1 + decoy_count // BIN_COUNT)
    thresholds, t = np.sort(decoy_scores)[ranks], (decoy_count - ranks) / (decoy_count + 1)
    tail_counts = (len(scores) - scores.searchsorted(thresholds)) / copy_count
    upper_estimates = (tail_counts + 1) / t  # an empty tail does not prove a count of 0
    decoy_variances = (1 - t) / (t * decoy_count)  # relative to the squared count
    relative_errors = np.sqrt((1 - t) / (tail_counts + 1) + decoy_variances)
    log_bounds = np.log(upper_estimates) + Z_SCORE * relative_errors
    best = np.argmin(np.where(t >= MIN_TAIL_FRACTION, log_bounds, np.inf))
    count = min(tail_counts[best] / t[best], edge_count)
    standard_error = upper_estimates[best] * relative_errors[best]
    log_prior_odds = _solve_log_prior_odds(scores, (count + 0.5) / (edge_count + 1))
    # True edges that are distributed like decoys inflate the count, but cannot be observed. The
    # proxy is the sum of 3u² over the true edges, where u is an edge's quantile among the decoys:
    # an edge like a decoy adds 1 on average, and an edge below all decoys adds 0.
    true_counts = -np.diff(tail_counts, append=0) * expit(-thresholds - log_prior_odds)
    overlap = 3 * true_counts @ (1 - t) ** 2
    return FalseCount(
        count,
        lower_bound=max(0, count - overlap - Z_SCORE * standard_error),
        upper_bound=count + (Z_SCORE + 1) * standard_error,  # a minimum is biased downwards
        standard_error=standard_error,
        decoy_error=count * np.sqrt(decoy_variances[best]),
        overlap=overlap,
        log_prior_odds=log_prior_odds,
    )


def _solve_log_prior_odds(sorted_scores: FloatArray, false_share: float) -> float:
    """Return the offset for which the mean of σ(score + offset) is `false_share`."""
    # The bins are finest at the highest scores, so that they resolve one false edge in a million.
    bounds = np.geomspace(1, len(sorted_scores) + 1, 2 * BIN_COUNT).round().astype(int) - 1
    bin_scores = sorted_scores[::-1][((bounds[:-1] + bounds[1:]) // 2).clip(max=bounds[-1] - 1)]
    offsets = np.log(false_share) + np.arange(-5, 10, 0.5)
    means = expit(offsets[:, None] + bin_scores) @ np.diff(bounds) / len(sorted_scores)
    return float(np.interp(false_share, means, offsets))
