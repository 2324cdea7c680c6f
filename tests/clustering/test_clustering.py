"""A given number of clusters, the parts of the search, and the probabilities."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from shapes import (
    add_random_edges,
    is_same_partition,
    make_banded_graph,
    make_blob_row,
    make_cliques,
    make_planted_partition,
)
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf
from markovfilter.base.points import normalize_rows
from markovfilter.base.weights import to_canonical_csr
from markovfilter.clustering.block_model import refine_labels
from markovfilter.clustering.kmeans import cluster_directions
from markovfilter.clustering.linkage import GroupLinkage
from markovfilter.clustering.partition import compute_rand_index, evaluate_partition


def fit_network(W, n_clusters, **options):
    return mf.FilteredClustering(n_clusters, affinity="precomputed", **options).fit(W)


@pytest.mark.parametrize("sizes", [(450, 50), (400, 100, 40)])
def test_extra_eigenvectors_do_not_split_a_large_cluster_beside_a_small_one(sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(labels), 10))
    X[:, 0] += 6 * labels
    model = mf.FilteredClustering(len(sizes)).fit(X)
    assert model.n_connected_components_ < len(sizes)  # otherwise k-means would not run
    assert adjusted_rand_score(labels, model.labels_) > 0.95


@pytest.mark.parametrize("n", [500, 30_000])
def test_kmeans_reaches_the_inertia_of_scikit_learn(n):
    rng = np.random.default_rng(0)
    Y = rng.normal(size=(8, 6))[rng.integers(8, size=n)] + 0.4 * rng.normal(size=(n, 6))
    U = normalize_rows(Y)
    labels = cluster_directions(Y * rng.uniform(0.1, 10, (n, 1)), 8, np.arange(n), rng)
    inertia = sum(U[labels == c].var(axis=0).sum() * np.sum(labels == c) for c in range(8))
    assert inertia < 1.02 * KMeans(8, n_init=4, random_state=0).fit(U).inertia_


def test_kmeans_with_fewer_directions_than_clusters():
    Y = np.repeat(np.eye(2), 5, axis=0)
    labels = cluster_directions(Y, 4, np.arange(10), np.random.default_rng(0))
    assert is_same_partition(labels, np.repeat([0, 1], 5))


@pytest.mark.parametrize("n_clusters", [3, "auto"])
@pytest.mark.parametrize(
    ("sizes", "centers"),
    [
        ([2000, 100, 20], [(0, 0), (30, 0), (60, 0)]),
        ([500, 500, 12], [(0, 0), (20, 0), (0, 200)]),
        ([300, 300, 12], [(0, 0), (30, 30), (60, 60)]),
    ],
)
def test_a_small_distant_group_is_a_cluster(sizes, centers, n_clusters):
    X, labels = make_blobs(sizes, centers=centers, random_state=0)
    assert is_same_partition(mf.FilteredClustering(n_clusters).fit_predict(X), labels)


@pytest.mark.parametrize(("block_count", "expected_sizes"), [(1, [600, 20]), (2, [320, 300])])
def test_a_small_component_takes_only_a_cluster_that_the_rest_does_not_need(
    block_count, expected_sizes
):
    blocks, _ = make_planted_partition(block_count, 600 // block_count, 18, 2)
    W = sparse.block_diag([blocks, sparse.csr_array(make_cliques(20))], format="csr")
    assert np.bincount(fit_network(W, 2).labels_).tolist() == expected_sizes


def test_inactive_components_join_the_largest_cluster():
    labels = fit_network(make_cliques(30, 30, 2, 2, 1, 1), 2).labels_
    assert np.bincount(labels).tolist() == [36, 30]


def test_thousands_of_components_are_merged_by_distance():
    rng, sides = np.random.default_rng(0), np.arange(6000) % 2
    X = np.c_[100 * sides, rng.random(6000)]
    assert is_same_partition(GroupLinkage(X, np.arange(6000)).cut_tree(2), sides)


@pytest.mark.parametrize("n_clusters", [4, "auto"])
@pytest.mark.parametrize(("size", "degree"), [(500, 10), (1000, 8)])
def test_sparse_blocks_without_triangles_are_found(size, degree, n_clusters):
    W, labels = make_planted_partition(4, size, 0.9 * degree, 0.1 * degree)
    assert adjusted_rand_score(labels, fit_network(W, n_clusters).labels_) > 0.98


def test_the_default_survives_false_edges_that_defeat_no_filter():
    X, labels = make_blob_row(100, 5)
    W = add_random_edges(mf.knn_kernel(X), 12_000)
    assert adjusted_rand_score(labels, fit_network(W, 5).labels_) > 0.95
    assert adjusted_rand_score(labels, fit_network(W, 5, k=1).labels_) < 0.9


@pytest.mark.parametrize("assign_labels", ["auto", "kmeans", "block_model"])
@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_either_method_serves_tables_and_networks(assign_labels, n_clusters):
    X, labels = make_blobs(300, 6, centers=4 * np.eye(3, 6), random_state=0)
    cases = ("auto", X, "kmeans"), ("precomputed", mf.knn_kernel(X), "block_model")
    for affinity, data, default in cases:
        model = mf.FilteredClustering(n_clusters, assign_labels=assign_labels, affinity=affinity)
        assert adjusted_rand_score(labels, model.fit_predict(data)) > 0.9
        assert model.assign_labels_ == (default if assign_labels == "auto" else assign_labels)


def test_an_unknown_method_is_named():
    with pytest.raises(ValueError, match=r"assign_labels must be .*'leiden'"):
        mf.FilteredClustering(2, assign_labels="leiden").fit(np.eye(5))


def test_refinement_corrects_labels_and_raises_the_likelihood():
    W, labels = make_planted_partition(5, 200, 12, 3)
    corrupted = np.where(np.arange(1000) % 3, labels, (labels + 1) % 5)
    refined = refine_labels(W, corrupted, keep_clusters=True)
    assert np.mean(refined == labels) > 0.99
    before, after = (evaluate_partition(W, each) for each in (corrupted, refined))
    assert after.likelihood_gain > before.likelihood_gain


def test_the_statistics_of_two_equal_cliques(convert_storage):
    W = make_cliques(5, 5)
    partition = evaluate_partition(convert_storage(W), np.repeat([0, 1], 5))
    assert partition.likelihood_gain == pytest.approx(np.log(2))
    assert partition.entropy == pytest.approx(np.log(2))
    assert partition.separation == pytest.approx(0.5)


@given(st.integers(0, 10**6))
def test_modularity_and_the_rand_index_match_other_libraries(seed):
    W = to_canonical_csr(make_banded_graph(40, 3, seed))
    W.setdiag(0)
    first, second = np.random.default_rng(seed).integers(4, size=(2, 40))
    groups = [np.flatnonzero(first == label) for label in set(first)]
    expected = nx.community.modularity(nx.from_scipy_sparse_array(W), groups)
    assert evaluate_partition(W, first).modularity == pytest.approx(expected)
    assert compute_rand_index(first, second) == pytest.approx(adjusted_rand_score(first, second))


@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([1, 2]))
def test_a_network_gets_the_requested_count_in_any_unit(seed, n_clusters, k):
    W = make_banded_graph(60, 3, seed)
    labels = fit_network(W, n_clusters, k=k).labels_
    assert len(set(labels)) == n_clusters
    assert_array_equal(fit_network(W * 2.0**-40, n_clusters, k=k).labels_, labels)


def test_the_embedding_is_that_of_the_other_estimator():
    W, _ = make_planted_partition(3, 50, 10, 1)
    model = fit_network(W, 3)
    expected = mf.FilteredEmbedding(len(model.eigenvalues_), affinity="precomputed").fit(W)
    assert_allclose(model.embedding_, expected.embedding_, atol=1e-8)


@pytest.mark.parametrize("affinity", ["auto", "gaussian"])
def test_probabilities_agree_with_predictions(affinity):
    X, _ = make_blob_row(60, 3)
    X[:, 0] -= np.repeat([0, 6, 12], 60)
    model = mf.FilteredClustering(3, affinity=affinity).fit(X)
    rows = np.vstack([X, X + 0.3])
    probabilities = model.predict_proba(rows)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities.argmax(axis=1), model.predict(rows))
    assert_array_equal(model.predict(X), model.labels_)
    assert_array_equal(model.predict_proba(sparse.csr_array(rows)), probabilities)
    assert probabilities.max(axis=1).min() < 0.8 < np.median(probabilities.max(axis=1))


def test_fitted_probabilities_are_those_of_the_documented_walk():
    W, _ = make_planted_partition(6, 20, 5, 4)
    model = fit_network(W, 6)
    P, membership = mf.transition_matrix(model.affinity_matrix_).toarray(), np.eye(6)[model.labels_]
    expected = (4 * np.eye(120) + 2 * P + P @ P) / 7 @ membership
    assert_allclose(model.predict_proba(W), expected, atol=1e-12)
    assert_array_equal(expected.argmax(axis=1), model.labels_)


def test_a_new_vertex_is_shared_in_proportion_to_its_weights():
    model = fit_network(make_cliques(6, 5), 2)
    assert_allclose(model.predict_proba([[3, *[0] * 9, 1]]), [[0.75, 0.25]])


def test_vertices_with_equal_rows_keep_their_own_labels(convert_storage):
    W = make_cliques(8, 8)
    W[7, 8] = 0.1
    W[[0, 15]] = 0
    model = fit_network(convert_storage(W), 2)
    assert model.labels_[0] != model.labels_[15]
    assert_array_equal(model.predict(convert_storage(W)), model.labels_)
    assert_array_equal(model.predict(convert_storage(W[[0, 3, 15]])), model.labels_[[0, 3, 15]])
