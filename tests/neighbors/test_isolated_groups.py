"""Near-duplicates, tight clusters and distant groups, which all show as isolated groups."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from shapes import is_same_partition, make_blob_row
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf
from markovfilter.neighbors.input_graph import build_from_neighbors

WINE = mf.standardize(load_wine().data)


def draw_noise(*shape):
    return np.random.default_rng(shape[0]).normal(size=shape)


def repeat_rows(X, repeats, noise_scale):
    X = np.repeat(X, repeats, axis=0)
    return X + noise_scale * draw_noise(*X.shape)


def build_graph(X, n_groups=1):
    return build_from_neighbors(X, 15, "euclidean", n_groups)


@pytest.mark.parametrize("noise_scale", [1e-12, 1e-4, 1e-2])
def test_near_duplicates_cluster_like_duplicates(noise_scale):
    expected = mf.FilteredClustering(3).fit_predict(repeat_rows(WINE, 20, 0))
    X = repeat_rows(WINE, 20, noise_scale)
    model = mf.FilteredClustering(3).fit(X)
    assert adjusted_rand_score(model.labels_, expected) > 0.95
    assert_array_equal(model.predict(X), model.labels_)


def test_auto_ranks_the_groups_and_the_structure_between_them():
    levels = mf.FilteredClustering("auto").fit(repeat_rows(WINE, 20, 1e-4)).levels_
    assert [level.n_clusters for level in levels[:2]] == [len(WINE), 3]
    assert mf.FilteredClustering("auto").fit(repeat_rows(WINE, 3, 1e-4)).n_clusters_ == 3


def test_near_duplicates_are_contracted_in_a_distance_matrix():
    X = repeat_rows(WINE, 8, 1e-4)
    model = mf.FilteredEmbedding(metric="precomputed", n_neighbors=6).fit(cdist(X, X))
    assert len(np.unique(model.embedding_, axis=0)) == len(WINE)


@pytest.mark.parametrize("n_features", [2, 10, 100])
def test_groups_of_unequal_size_are_contracted(n_features):
    X = repeat_rows(draw_noise(300, n_features), np.arange(300) % 3 * 10 + 1, 1e-7)
    assert build_graph(X).W.shape[0] == 300


@pytest.mark.parametrize("n_features", [1, 2, 10])
def test_a_smooth_density_has_no_isolated_groups(n_features):
    X = draw_noise(3000, n_features)
    for graph in build_graph(X), build_graph(np.exp(X)):
        assert graph.W.shape[0] == 3000
        assert graph.pruned is graph.W


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_the_intrinsic_dimension_of_a_rotated_cube(dimension):
    rng = np.random.default_rng(0)
    X = rng.random((3000, dimension)) @ np.linalg.qr(draw_noise(8, dimension)).Q.T
    assert build_graph(X).dimension == pytest.approx(dimension, rel=0.15)


@pytest.mark.parametrize(("n_blobs", "n_clusters"), [(5, 2), (80, 80)])
def test_tight_clusters_are_not_contracted_if_they_are_the_clusters_asked_for(n_blobs, n_clusters):
    X, _ = make_blobs(30 * n_blobs, 10, centers=n_blobs, cluster_std=1e-6, random_state=0)
    assert build_graph(X, n_clusters).W.shape[0] == len(X)


def test_a_tight_distant_group_is_a_cluster():
    X, labels = make_blob_row(200)
    X = np.vstack([X, repeat_rows([[0, 30]], 100, 1e-6)])
    assert is_same_partition(mf.FilteredClustering(3).fit_predict(X), np.append(labels, [2] * 100))
