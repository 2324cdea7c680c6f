"""Logistic regression of decoys against input edges, some of which are unlabelled false edges."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from markovfilter.base.types import FloatArray

SAMPLE_SIZE = 3000  # of each class: enough for seven coefficients
RIDGE_PENALTY = 1.0
REFIT_RIDGE_PENALTY = 10.0  # towards the coefficients of an earlier fit
MAX_ITERATIONS = 15
STEP_TOLERANCE = 0.1


@dataclass(frozen=True)
class EdgeScores:
    """Log ratios of the feature density of false edges to that of true edges."""

    coefficients: FloatArray
    scores: FloatArray  # of the input edges, with shape (copy_count, edge_count)
    decoy_scores: FloatArray


def fit_edge_scores(
    features: FloatArray,
    decoy_features: FloatArray,
    false_share: float = 0.0,
    prior_mean: FloatArray | None = None,
) -> EdgeScores:
    """Fit P(decoy | x) = c · σ(β·x) by Fisher scoring, where `false_share` determines c.

    A random edge is a decoy with a probability c that does not depend on its features x.
    `features` has shape (feature_count, copy_count, edge_count), and `decoy_features` has shape
    (feature_count, decoy_count). The features have unit variance, and the last one is constant.
    The ridge penalty shrinks β towards `prior_mean`.
    """
    _, copy_count, edge_count = features.shape
    edges = np.arange(0, edge_count, 1 + edge_count // SAMPLE_SIZE)
    decoys = slice(None, None, 1 + decoy_features.shape[1] // SAMPLE_SIZE)
    X = np.hstack([features[:, edges % copy_count, edges], decoy_features[:, decoys]], dtype=float)
    mean = X.mean(axis=1)
    is_decoy = np.arange(X.shape[1]) >= len(edges)
    class_ratio = len(edges) / np.count_nonzero(is_decoy)
    c = 1 / (1 + false_share * class_ratio)
    offset = -np.log(c * class_ratio)
    penalty = RIDGE_PENALTY if prior_mean is None else REFIT_RIDGE_PENALTY
    penalties = np.r_[np.full(len(X) - 1, penalty), 1e-6]
    prior_mean = np.zeros(len(X)) if prior_mean is None else prior_mean
    beta = prior_mean.copy()
    for _ in range(MAX_ITERATIONS):
        p_random = expit(beta @ X + offset)
        p_decoy = c * p_random
        link_factors = (1 - p_random) / (1 - p_decoy + 1e-9)
        residuals = (is_decoy - p_decoy) * link_factors
        weights = p_decoy * (1 - p_random) * link_factors
        information = (X * weights) @ X.T + np.diag(penalties)
        step = np.linalg.solve(information, X @ residuals - penalties * (beta - prior_mean))
        step_size = np.abs(step[:-1]).max() + abs(step @ mean)
        beta += step / max(1, step_size / 3)  # a longer step can overshoot
        if step_size < STEP_TOLERANCE:
            break
    coefficients = beta.astype(features.dtype)
    return EdgeScores(beta, np.tensordot(coefficients, features, 1), coefficients @ decoy_features)
