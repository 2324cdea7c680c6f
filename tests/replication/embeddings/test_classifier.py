import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from markovfilter.halfspace import halfspace_errors
from replication.embeddings.classifier import fit_classifier


@given(st.integers(0, 999), st.integers(4, 8))
def test_approximate_half_space_is_near_optimal(seed, dimensions):
    rng = np.random.default_rng(seed)
    Y = rng.normal(size=(80, dimensions))
    truth = Y @ rng.normal(size=dimensions) > 0.3
    is_positive = truth ^ (np.arange(80) < 4)
    halfspace = fit_classifier(Y, is_positive)
    assert halfspace.errors == np.sum(halfspace.contains(Y) != is_positive)
    assert halfspace.errors <= min(halfspace_errors(Y[:, :2], is_positive), 4 + 5)
