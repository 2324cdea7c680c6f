import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

import markovfilter as mf
from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES
from markovfilter.neighbors.kernels import choose_epsilon
from markovfilter.neighbors.search import MAX_EXACT_SAMPLES, MAX_TREE_FEATURES, NeighborSearch


def sample_normal(n_samples, n_features):
    return np.random.default_rng(n_samples).normal(size=(n_samples, n_features))


@pytest.mark.parametrize("shift", [0, 1e6])
def test_gaussian_kernel_matches_formula(shift):
    X = sample_normal(40, 3) + shift
    W = np.exp(-cdist(X, X, "sqeuclidean") / 2) - np.eye(40)
    assert_allclose(mf.gaussian_kernel(X, 2), W, rtol=1e-12)
    assert_allclose(mf.gaussian_transitions(X, 2), mf.transition_matrix(W), rtol=1e-12)


def test_choose_epsilon_scales_with_data_and_ignores_duplicates():
    X = sample_normal(100, 3)
    tenth_nearest = np.sort(cdist(X, X, "sqeuclidean"))[:, 10]
    assert choose_epsilon(3 * np.vstack([X, X])) == pytest.approx(9 * np.median(tenth_nearest))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("n_features", [2, 10])
def test_knn_kernel_rejects_values_whose_squares_overflow_or_underflow(n_features, metric):
    X = sample_normal(30, n_features)
    with pytest.raises(ValueError, match="too small"):
        mf.knn_kernel(X * 1e-200, metric=metric)
    X[3, 1] = -1e200
    with pytest.raises(ValueError, match=r"X\[3, 1\] is too large"):
        mf.knn_kernel(X, metric=metric)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    "shape",
    [
        (200, MAX_TREE_FEATURES),
        (MAX_UNCOMPILED_VERTICES, MAX_TREE_FEATURES + 1),
        (MAX_UNCOMPILED_VERTICES + 1, 20),
        (MAX_EXACT_SAMPLES, 20),
    ],
)
def test_exact_search_matches_scikit_learn(shape, metric):
    X = sample_normal(*shape)
    W, expected = mf.knn_kernel(X, 10, metric=metric), kneighbors_graph(X, 10, metric=metric)
    assert (W != W.T).nnz == 0
    # Single precision may swap two neighbours that are equidistant to six digits.
    assert ((W > 0) != (expected + expected.T > 0)).nnz <= 2


def test_ties_go_to_lowest_index():
    X = np.random.default_rng(0).integers(2, size=(300, 8)).astype(float)
    expected = cdist(X, X, "sqeuclidean").argsort(axis=1, kind="stable")[:, :10]
    assert_array_equal(NeighborSearch(X).query(X, 10)[0], expected)


def make_hard_samples(kind):
    n_samples = MAX_EXACT_SAMPLES + 1
    X = sample_normal(n_samples, 30)
    if kind == "low rank":
        return X[:, :3] @ sample_normal(3, 30)
    if kind == "distant clusters":
        return X + 1e7 * (np.arange(n_samples) % 200)[:, None]
    if kind == "near-duplicates":
        return X[np.arange(n_samples) % 200] + 1e-6 * X[::-1]
    if kind == "one tight cluster":
        X[::2] = X[1] + 1e-7 * X[::2]
    if kind == "outlier":
        X[5] = 1e30
    return X


@pytest.mark.parametrize(
    "kind",
    ["noise", "low rank", "distant clusters", "near-duplicates", "one tight cluster", "outlier"],
)
def test_approximate_search_reaches_and_reports_recall(kind):
    search = NeighborSearch(make_hard_samples(kind))
    neighbors, _ = search.query_indexed_points(10)
    D = cdist(search.X[::4], search.X)
    is_true_neighbor = np.take_along_axis(D, neighbors[::4], 1) <= np.sort(D)[:, 10:11] * (1 + 1e-9)
    assert is_true_neighbor.mean() >= 0.98
    assert search.recall == pytest.approx(is_true_neighbor.mean(), abs=0.01)


def test_duplicates_create_no_self_loops():
    W = mf.knn_kernel(np.repeat(sample_normal(3, 2), 20, axis=0), 5)
    assert not W.diagonal().any()
    assert np.diff(W.indptr).min() >= 5


def test_wide_sparse_input_matches_dense():
    X = sparse.random_array((60, 30), density=0.4, rng=0, format="csr")
    wide = sparse.hstack([X, sparse.csr_array((60, 10**6))])
    assert_allclose(mf.knn_kernel(wide, 5).toarray(), mf.knn_kernel(X.toarray(), 5).toarray())


def test_zero_row_is_not_a_hub_under_cosine_distance():
    X = np.vstack([sample_normal(200, 100), np.zeros(100)])
    assert np.diff(mf.knn_kernel(X, 5, metric="cosine").indptr)[-1] == 5
