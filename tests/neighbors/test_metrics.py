"""Every metric against SciPy's distances, and precomputed distances in each storage format."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from shapes import is_same_partition, make_barbell, make_blob_row
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph, radius_neighbors_graph
from sklearn.pipeline import make_pipeline

import markovfilter as mf
from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES
from markovfilter.neighbors.landmarks import compute_landmark_embedding
from markovfilter.neighbors.precomputed import is_distance_matrix


def sample_normal(n, n_features):
    return np.random.default_rng(n).normal(size=(n, n_features))


def compute_distances(Y, X, metric):
    """For cosine and correlation, return the chord between unit vectors."""
    if metric in ("cosine", "correlation"):
        return np.sqrt(2 * cdist(Y, X, metric).clip(0))
    return cdist(Y, X, metric.replace("manhattan", "cityblock"))


def compute_reference_kernel(D, n_neighbors):
    """Transcribe the formula of `knn_kernel`. An infinite distance marks a missing entry."""
    A = np.zeros_like(D)
    for i, row in enumerate(D**2):
        neighbors = [j for j in np.argsort(row) if j != i and row[j] < np.inf][:n_neighbors]
        if neighbors:
            span = max(row[neighbors[-1]] - row[neighbors[0]], 1e-3 * row[neighbors[-1]])
            A[i, neighbors] = np.exp(-2 * (row[neighbors] - row[neighbors[0]]) / span)
    return (A + A.T) / 2


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "correlation"])
@pytest.mark.parametrize("shape", [(60, 4), (60, 12), (MAX_UNCOMPILED_VERTICES + 1, 12)])
def test_metric_and_precomputed_distances_match_formula(metric, shape):
    X = sample_normal(*shape)
    D = compute_distances(X, X, metric)
    expected = compute_reference_kernel(D, 7)
    assert_allclose(mf.knn_kernel(X, 7, metric=metric).toarray(), expected, atol=1e-4)
    assert_allclose(mf.knn_kernel(D, 7, metric="precomputed").toarray(), expected)


@pytest.mark.parametrize("metric", ["manhattan", "correlation"])
def test_wide_sparse_input_matches_formula(metric):
    X = sparse.random_array((51, 200_000), density=0.01, rng=0, format="csr")
    expected = compute_reference_kernel(compute_distances(X.toarray(), X.toarray(), metric), 5)
    assert_allclose(mf.knn_kernel(X, 5, metric=metric).toarray(), expected, atol=1e-6)


def test_constant_rows_are_nearest_to_each_other_under_correlation():
    X = np.vstack([sample_normal(200, 30), np.full(30, 0.1), np.full(30, 0.7)])
    assert mf.knn_kernel(X, 5, metric="correlation")[[200]].argmax() == 201


@pytest.mark.parametrize("n_stored", [4, 7, 20])
@pytest.mark.parametrize("include_self", [False, True])
def test_precomputed_accepts_kneighbors_graph(n_stored, include_self):
    X = sample_normal(60, 3)
    G = kneighbors_graph(X, n_stored + include_self, mode="distance", include_self=include_self)
    original = G.copy()
    expected = mf.knn_kernel(X, min(n_stored, 7)).toarray()
    for matrix in G, G.tocsc(), G.tocoo():
        assert_allclose(mf.knn_kernel(matrix, 7, metric="precomputed").toarray(), expected)
    assert_array_equal(G.indices, original.indices)


def test_precomputed_accepts_ragged_rows_and_explicit_zeros():
    X = sample_normal(60, 3)
    D = cdist(X, X)
    G = radius_neighbors_graph(X, 0.9, mode="distance")
    assert np.diff(G.indptr).min() == 0
    W = mf.knn_kernel(G, 4, metric="precomputed")
    assert_allclose(W.toarray(), compute_reference_kernel(np.where(D <= 0.9, D, np.inf), 4))
    duplicates = kneighbors_graph([[0], [0], [5], [6]], 1, mode="distance")
    assert mf.knn_kernel(duplicates, metric="precomputed")[0, 1] == 1


@pytest.mark.parametrize("affinity", ["nearest_neighbors", "gaussian"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "correlation"])
def test_precomputed_matches_metric_in_fit_and_transform(metric, affinity):
    X, X_new = (sample_normal(n, 5) * [3, 2, 1, 1, 1] for n in (150, 20))
    X[0] = X[1]
    X[2] *= 100  # under a Gaussian kernel its weights underflow
    direct = mf.FilteredEmbedding(affinity=affinity, metric=metric, rule="min").fit(X)
    precomputed = mf.FilteredEmbedding(affinity=affinity, metric="precomputed", rule="min")
    D = compute_distances(X, X, metric)
    D[0] = D[1]
    D[:, 0] = D[:, 1]
    assert_allclose(precomputed.fit_transform(D), direct.embedding_, atol=1e-5)
    assert_allclose(
        precomputed.transform(compute_distances(X_new, X, metric)),
        direct.transform(X_new),
        atol=1e-5,
    )
    assert_array_equal(precomputed.transform(D[5:9]), precomputed.embedding_[5:9])


def test_pipeline_with_kneighbors_transformer():
    (X, labels), (X_new, _) = make_blob_row(), make_blob_row(seed=1)
    steps = KNeighborsTransformer(n_neighbors=10), mf.FilteredClustering(2, metric="precomputed")
    model = make_pipeline(*steps).fit(X)
    assert is_same_partition(model[-1].labels_, labels)
    assert_array_equal(model.predict(np.vstack([X, X_new])), np.tile(model[-1].labels_, 2))


def test_landmark_embedding_preserves_euclidean_distances():
    X = sample_normal(300, 4)
    Y = compute_landmark_embedding(cdist(X, X), np.arange(300))
    assert_allclose(cdist(Y, Y), cdist(X, X), atol=1e-9)


@pytest.mark.parametrize("sizes", [[600], [300, 300, 12]])
def test_auto_clusters_of_precomputed_distances_match_features(sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    X = sample_normal(len(labels), 2) + 30 * labels[:, None]
    expected = mf.FilteredClustering("auto").fit_predict(X)
    for D in cdist(X, X), kneighbors_graph(X, 15, mode="distance"):
        predicted = mf.FilteredClustering("auto", metric="precomputed").fit_predict(D)
        assert is_same_partition(predicted, expected)


def test_isolated_sample_does_not_change_clusters():
    X, labels = make_blob_row(100)
    D = radius_neighbors_graph(np.vstack([X, [50, 50]]), 2, mode="distance")
    predicted = mf.FilteredClustering(2, metric="precomputed").fit_predict(D)
    assert is_same_partition(predicted[:-1], labels)


def test_dataframe_of_distances_is_aligned_by_label():
    D = cdist(sample_normal(5, 2), sample_normal(5, 2))
    frame = pd.DataFrame(D, [*"abcde"], [*"abcde"])[[*"edcba"]]
    W = mf.knn_kernel(frame, 2, metric="precomputed")
    assert_allclose(W.toarray(), compute_reference_kernel(D, 2))


@pytest.mark.parametrize(
    ("D", "options", "message"),
    [
        (np.ones((3, 4)), {}, "square"),
        (np.eye(3) - 1, {}, r"X\[0, 1\] is -1"),
        (np.where(np.eye(3), 0, np.nan), {}, r"X\[0, 1\] is NaN"),
        (np.eye(3) + 1, {}, "affinity='precomputed'"),
        (sparse.csr_array((3, 3)), {}, "stores no distance"),
        (sparse.csr_array(1 - np.eye(3)), {"epsilon": 1}, "all the distances"),
        (1 - np.eye(3), {"affinity": "precomputed"}, "only metric"),
    ],
)
def test_invalid_distances_raise(D, options, message):
    with pytest.raises(ValueError, match=message):
        mf.FilteredEmbedding(1, metric="precomputed", **options).fit(D)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine", "chebyshev"])
@pytest.mark.parametrize(("size", "n_features"), [(10, 2), (100, 2), (100, 50)])
def test_distances_passed_as_weights_raise(convert_storage, metric, size, n_features):
    X, _ = make_blob_row(size, 3, n_features)
    with pytest.raises(ValueError, match="metric='precomputed'"):
        mf.FilteredClustering(3, affinity="precomputed").fit(convert_storage(cdist(X, X, metric)))


@pytest.mark.parametrize("n", [4, 8, 30, 200])
def test_dense_weights_are_not_detected_as_distances(n):
    X, groups = sample_normal(n, 3), np.arange(n) % 2
    uniform = np.random.default_rng(n).uniform(1, 2, (n, n))
    weight_matrices = [
        *(mf.gaussian_kernel(X, epsilon) for epsilon in (0.1, 3, 1000)),
        np.ones((n, n)),
        uniform + uniform.T,
        1 + (groups[:, None] == groups) + uniform / 10,
        np.outer(uniform[0], uniform[0]),
        1 / (1 + cdist(X, X)),
        abs(np.corrcoef(sample_normal(n, 20))),
        make_barbell(1) + 0.01,
        nx.to_numpy_array(nx.karate_club_graph()),
    ]
    assert not any(is_distance_matrix(W - np.diag(W.diagonal())) for W in weight_matrices)
