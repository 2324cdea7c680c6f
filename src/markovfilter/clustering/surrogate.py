"""A test of a table against a surrogate that shares only its marginals and correlations."""

import numpy as np
from scipy.special import ndtri

from markovfilter.base.types import Points
from markovfilter.base.weights import to_dense
from markovfilter.embedding.coordinates import embed_graph
from markovfilter.neighbors.kernels import knn_kernel

MAX_TEST_SHAPE = 1000, 200  # larger tables are subsampled and randomly projected
MIN_EIGENVALUE_RATIO = 0.8  # under the null, the ratio is 1 with a deviation of about 0.07


def differs_from_copula(X: Points, rng: np.random.Generator) -> bool:
    """Return whether the walk on X mixes more slowly than on a sample of its Gaussian copula."""
    from scipy.stats import rankdata

    max_rows, max_columns = MAX_TEST_SHAPE
    sample = X[rng.permutation(X.shape[0])[:max_rows]]
    n_samples, n_features = sample.shape
    if n_samples < 50:  # the neighbour graph would be nearly complete
        return False
    if n_features > max_columns:
        sample = sample @ rng.standard_normal((n_features, max_columns))
    table = to_dense(sample).astype(float)
    normal_scores = ndtri(rankdata(table, axis=0) / (n_samples + 1))
    gaussian = rng.standard_normal((n_samples, n_samples)) @ (normal_scores - normal_scores.mean(0))
    surrogate = np.take_along_axis(np.sort(table, axis=0), gaussian.argsort(0).argsort(0), axis=0)
    observed, expected = (
        np.sum(1 - embed_graph(W, W, 3).eigenvalues) for W in map(knn_kernel, (table, surrogate))
    )
    return bool(observed < MIN_EIGENVALUE_RATIO * expected)
