"""The count and the classifier on Gaussian scores, for which the posterior has a closed form."""

import numpy as np
import pytest
from scipy.special import expit

from markovfilter.audit.classifier import fit_edge_scores
from markovfilter.audit.false_count import estimate_false_count


def sample_features(rng, separation, false_count=2000, true_count=8000):
    """Return one Gaussian feature and a constant, for the input edges and for 2,000 decoys."""
    x = np.r_[rng.normal(size=false_count), rng.normal(-separation, size=true_count)]
    decoys = rng.normal(size=2000)
    return np.array([x, np.ones_like(x)])[:, None], np.array([decoys, np.ones_like(decoys)])


def test_posterior_matches_closed_form():
    features, decoy_features = sample_features(np.random.default_rng(0), separation=3)
    fit = fit_edge_scores(features, decoy_features, false_share=0.2)
    count = estimate_false_count(fit.scores, fit.decoy_scores)
    expected = expit(3 * features[0] + 3**2 / 2 + np.log(2000 / 8000))
    assert np.abs(expit(fit.scores + count.log_prior_odds) - expected).max() < 0.1


@pytest.mark.parametrize("separation", [1.5, 2, 4])
def test_bounds_contain_false_count(separation):
    rng, covered_count = np.random.default_rng(0), 0
    for _ in range(20):
        fit = fit_edge_scores(*sample_features(rng, separation))
        count = estimate_false_count(fit.scores, fit.decoy_scores)
        covered_count += count.lower_bound <= 2000 <= count.upper_bound
    assert covered_count >= 18
    assert (count.upper_bound - count.lower_bound < 1000) == (separation > 2)
