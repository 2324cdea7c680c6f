"""n_clusters="auto": the levels, their criteria and the guarantees on networks."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from shapes import is_same_partition, make_cliques, make_planted_partition
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf
from markovfilter.clustering.levels import ClusterLevel, select_local_optima


def fit_network(W):
    return mf.FilteredClustering("auto", affinity="precomputed").fit(W)


def get_leading_counts(model):
    return {level.n_clusters for level in model.levels_[:3]}


@pytest.mark.parametrize("spacing", [4, 5, 6, 100])
def test_nested_groups_of_a_table_are_both_levels(spacing):
    labels = np.repeat(np.arange(16), 60)
    centers = spacing * np.c_[np.eye(4)[labels % 4], 4 * np.eye(4)[labels // 4]]
    X = centers + np.random.default_rng(0).normal(size=centers.shape)
    assert {4, 16} <= get_leading_counts(mf.FilteredClustering("auto").fit(X))


def test_nested_groups_of_a_network_are_both_levels():
    fine, _ = make_planted_partition(16, 40, 12, 0)
    coarse, _ = make_planted_partition(4, 160, 4, 1, seed=1)
    assert {4, 16} <= get_leading_counts(fit_network(fine + coarse))


def test_levels_are_ranked_named_and_start_with_the_labels():
    G = nx.grid_2d_graph(20, 20)
    model = mf.FilteredClustering("auto").fit(G)
    scores = [level.score for level in model.levels_]
    assert len(scores) > 1
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == max(model.level_scores_.values())
    assert model.labels_ == model.levels_[0].labels
    for level in model.levels_:
        assert list(level.labels) == list(G)
        assert set(level.labels.values()) == set(range(level.n_clusters))


def test_only_local_optima_are_levels():
    scores = {1: 0, 2: 3, 3: 2, 4: 1, 5: 4, 6: 2, 20: 1, 22: 2, 30: 1, 60: -1}
    candidates = [ClusterLevel(count, np.arange(count), score) for count, score in scores.items()]
    assert [level.n_clusters for level in select_local_optima(candidates)] == [5, 2, 22, 30]


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_heavy_tailed_weights_do_not_hide_the_blocks(seed):
    W, _ = make_planted_partition(4, 25, 8, 1, seed)
    W.data = np.random.default_rng(seed).lognormal(0, 1.5, W.nnz)
    assert fit_network(W).n_clusters_ > 1


def test_a_real_table_has_about_its_classes():
    X, digits = load_digits(return_X_y=True)
    assert adjusted_rand_score(digits, mf.FilteredClustering("auto").fit_predict(X)) > 0.8


def test_forty_touching_blobs():
    X, labels = make_blobs(4000, 10, centers=40, center_box=(-4, 4), random_state=0)
    assert adjusted_rand_score(labels, mf.FilteredClustering(40).fit_predict(X)) > 0.97
    assert mf.FilteredClustering("auto").fit(X).n_clusters_ == pytest.approx(40, rel=0.1)


def test_interlocked_circles_are_two_clusters():
    rng = np.random.default_rng(0)
    angles, labels = rng.uniform(0, 2 * np.pi, 1000), np.repeat([0, 1], 500)
    X = np.c_[np.cos(angles) + labels, np.sin(angles)[:, None] * np.eye(2)[labels]]
    X += rng.normal(0, 0.05, X.shape)
    assert is_same_partition(mf.FilteredClustering("auto").fit_predict(X), labels)


def test_communities_below_the_resolution_limit_of_modularity():
    W, labels = make_planted_partition(150, 15, 9, 2)
    assert adjusted_rand_score(labels, fit_network(W).labels_) > 0.97


def test_a_separate_path_leaves_the_other_communities_alone():
    G = nx.les_miserables_graph()
    expected = mf.FilteredClustering("auto").fit_predict(G)
    labels = mf.FilteredClustering("auto").fit_predict(nx.union(G, nx.path_graph(5)))
    assert adjusted_rand_score(list(expected.values()), [labels[name] for name in G]) > 0.9
    assert len(set(expected.values())) > 3
    assert [name for name in labels if labels[name] == labels[0]] == list(range(5))


def test_leaves_stay_with_their_hub():
    G = nx.from_scipy_sparse_array(make_planted_partition(4, 50, 10, 1)[0])
    G.add_edges_from((0, leaf) for leaf in range(200, 600))
    labels = mf.FilteredClustering("auto").fit_predict(G)
    assert {labels[leaf] for leaf in range(200, 600)} == {labels[0]}
    assert len(set(labels.values())) in (4, 5)


def test_small_components_are_clusters_and_isolated_vertices_share_one():
    labels = fit_network(make_cliques(30, 30, 2, 2, 1, 1)).labels_
    assert np.bincount(labels).tolist() == [30, 30, 2, 2, 2]


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_clusters_are_connected_and_independent_of_the_vertex_order(seed):
    G = nx.powerlaw_cluster_graph(400, 2, 0.6, seed=seed)
    W, order = nx.to_scipy_sparse_array(G), np.random.default_rng(seed).permutation(400)
    model = fit_network(W)
    assert model.n_clusters_ > 1
    for level in model.levels_:
        for label in range(level.n_clusters):
            assert nx.is_connected(G.subgraph(np.flatnonzero(level.labels == label)))
    assert adjusted_rand_score(model.labels_[order], fit_network(W[order][:, order]).labels_) > 0.9
    assert_array_equal(model.predict(W), model.labels_)
