"""Inputs on which spectral tools commonly go wrong."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist
from shapes import (
    convert_to_dense,
    is_same_partition,
    make_banded_graph,
    make_barbell,
    make_blob_row,
    make_cliques,
    make_cycle,
    make_lattice,
    make_path,
)

import markovfilter as mf

pytestmark = pytest.mark.filterwarnings("error", "ignore:The graph has . components")


def embed_graph(W, n_components=2, **options):
    return mf.FilteredEmbedding(n_components, affinity="precomputed", **options).fit(W)


def cluster_graph(W, n_clusters):
    return mf.FilteredClustering(n_clusters, affinity="precomputed").fit(W)


def compute_peak_fraction(Y, point_count):
    """Return the largest fraction of a column's squared norm that `point_count` rows hold."""
    return (np.sort(Y**2, axis=0)[-point_count:].sum(axis=0) / (Y**2).sum(axis=0)).max()


def test_a_far_outlier_has_a_walk_and_coordinates():
    X = np.array([[0.0], [1], [2], [100]])
    P = mf.gaussian_transitions(X, 1)
    Q = mf.transition_matrix(mf.filter_kernel(P))
    assert_allclose(P[3], [0, 0, 1, 0], atol=1e-12)
    assert_allclose(Q[3], [0, 2 / 3, 1 / 3, 0], atol=1e-12)
    for k, chain in (1, P), (2, Q):
        model = mf.FilteredEmbedding(epsilon=1, k=k).fit(X)
        assert_allclose(chain @ model.embedding_, model.embedding_ * model.eigenvalues_, atol=1e-12)


@pytest.mark.parametrize("far", [5, 8, 20, 26.5, 1e3, 1e12])
def test_an_outlier_at_any_distance_does_not_distort_the_rest(far):
    X = np.linspace(-3, 0, 30)[:, None]
    for options in {"epsilon": 1}, {"n_neighbors": 6}:
        model = mf.FilteredEmbedding(1, **options).fit(np.vstack([X, [far]]))
        Y = model.embedding_[:, 0]
        assert abs(np.corrcoef(Y[:30], X[:, 0])[0, 1]) > 0.95
        assert 0.8 < Y[30] / Y[29] < 1.1 / model.eigenvalues_[0]


@pytest.mark.parametrize("affinity", ["auto", "gaussian"])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (100, 0), (1e-9, 0), (1, 1e8)])
def test_blobs_in_any_units(scale, shift, affinity):
    X, labels = make_blob_row()
    model = mf.FilteredClustering(2, affinity=affinity)
    assert is_same_partition(model.fit_predict(X * scale + shift), labels)


@pytest.mark.parametrize("seed", [None, 0, 1, 2, 3])
def test_nested_rings(seed):
    angles = np.tile(np.linspace(0, 2 * np.pi, 100, endpoint=False), 2)
    radii = np.repeat([1, 2.5], 100)
    X = radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    X += 0 if seed is None else np.random.default_rng(seed).normal(0, 0.08, X.shape)
    assert is_same_partition(mf.FilteredClustering(2).fit_predict(X), radii)


def test_duplicates_share_their_coordinates():
    X = np.random.default_rng(0).normal(size=(100, 3))
    X[:30] = X[0]
    Y = mf.FilteredEmbedding(n_neighbors=10).fit_transform(X)
    assert np.isfinite(Y).all()
    assert (Y[:30] == Y[0]).all()
    assert len(np.unique(Y, axis=0)) > 60


def test_a_pendant_vertex_is_interpolated_from_its_neighbor(convert_storage):
    W = make_cliques(4, 1)
    W[0, 4] = W[4, 0] = 1
    assert not convert_to_dense(mf.filter_kernel(convert_storage(W)))[4].any()
    model = embed_graph(convert_storage(W), rule="min")
    assert_allclose(model.embedding_[4], model.embedding_[0])
    assert model.placed_.tolist() == [False] * 4 + [True]
    assert model.n_connected_components_ == 1


@pytest.mark.parametrize("rule", ["auto", "min"])
@pytest.mark.parametrize("seed", range(3))
def test_no_eigenvector_localizes_on_isolated_points(seed, rule):
    X = np.random.default_rng(seed).normal(size=(1000, 50))
    model = mf.FilteredEmbedding(5, n_neighbors=10, rule=rule).fit(X)
    assert model.n_connected_components_ == 1
    assert model.embedding_.any(axis=1).all()
    assert compute_peak_fraction(model.embedding_, 5) < 0.5


@pytest.mark.parametrize("distance", [6, 1000])
def test_a_small_group_takes_no_coordinate_or_cluster_from_larger_ones(distance):
    X, labels = make_blob_row(2500)
    X[:, 0] -= 5 * labels
    small_group = np.random.default_rng(1).normal([5, distance], 0.01, (18, 2))
    found = mf.FilteredClustering(2).fit_predict(np.vstack([X, small_group]))
    assert max(np.mean(found[:5000] == labels), np.mean(found[:5000] != labels)) > 0.97
    assert (
        compute_peak_fraction(mf.FilteredEmbedding().fit_transform(np.vstack([X, small_group])), 18)
        < 0.2
    )


def test_a_graph_with_no_triangles_asks_for_k_1(convert_storage):
    with pytest.raises(ValueError, match=r"no triangles.*k=1"):
        embed_graph(convert_storage(convert_to_dense(make_lattice(6))), rule="quorum")


def test_a_graph_with_few_triangles_asks_for_k_1():
    W = convert_to_dense(make_lattice(6))
    W[0, 7] = W[7, 0] = 1
    with pytest.raises(ValueError, match=r"Only 4 of 36 .*k=1"):
        embed_graph(W, rule="min")


def test_separate_cliques_are_reported_and_kept_apart(convert_storage):
    W, members = convert_storage(make_cliques(4, 5, 6)), np.repeat([2, 1, 0], [4, 5, 6])
    with pytest.warns(UserWarning, match="3 components"):
        model = embed_graph(W, 1)
    assert_array_equal(model.component_labels_, members)
    assert pdist(model.embedding_[[0, 4, 9]]).min() > 0.5
    for n_clusters in 3, "auto":
        assert_array_equal(cluster_graph(W, n_clusters).labels_, members)
    model = embed_graph(W, 4)
    assert_allclose(model.eigenvalues_, [1, 1, -1 / 5, -1 / 5])
    assert_allclose(
        mf.transition_matrix(W) @ model.embedding_,
        model.embedding_ * model.eigenvalues_,
        atol=1e-12,
    )


def test_a_large_clique_is_not_trimmed():
    W = make_cliques(150, 150)
    W[:3, 150:153] = W[150:153, :3] = 1
    assert not embed_graph(W, 10).placed_.any()
    assert cluster_graph(W, 2).labels_.tolist() == [0] * 150 + [1] * 150


def test_a_far_too_narrow_kernel_is_an_error():
    with pytest.raises(ValueError, match="use a larger one"):
        mf.FilteredEmbedding(epsilon=1).fit(make_blob_row()[0] * 100)


def test_surplus_components_merge_with_the_nearest():
    X, labels = make_blob_row(40, 4)
    X[:, 0] += np.array([0, 500, 0, 500])[labels]
    assert is_same_partition(mf.FilteredClustering(2).fit_predict(X), labels % 2)


@pytest.mark.parametrize("k", [1, 2])
def test_a_barbell_splits_at_its_light_bridge(convert_storage, k):
    model = mf.FilteredClustering(2, affinity="precomputed", k=k)
    assert model.fit_predict(convert_storage(make_barbell(1e-12))).tolist() == [0] * 5 + [1] * 5


@pytest.mark.parametrize(("n", "dtype"), [(10, float), (200, float), (2000, np.float32)])
def test_a_path_gives_cosines(n, dtype, convert_storage):
    model = embed_graph(convert_storage(convert_to_dense(make_path(n)).astype(dtype)), 3, k=1)
    angles = np.pi * np.arange(1, 4) / (n - 1)
    assert_allclose(1 - model.eigenvalues_, 1 - np.cos(angles), rtol=1e-5)
    assert_allclose(model.embedding_, np.sqrt(2) * np.cos(np.outer(range(n), angles)), atol=1e-3)


def test_a_cycle_is_round(convert_storage):
    model = embed_graph(convert_storage(convert_to_dense(make_cycle(100))), k=1)
    assert_allclose(model.eigenvalues_, [np.cos(2 * np.pi / 100)] * 2)
    assert_allclose(np.hypot(*model.embedding_.T), np.sqrt(2))


def test_three_vertices_have_two_coordinates():
    Y = embed_graph(make_path(3), k=1).embedding_
    assert_allclose(Y / Y[0], [[1, 1], [0, -1], [-1, 1]], atol=1e-12)
    with pytest.raises(ValueError, match="at most 2 coordinates"):
        embed_graph(make_path(3), 3, k=1)


def list_storage_formats(W):
    wide = W.copy()
    wide.indices, wide.indptr = W.indices.astype(np.int64), W.indptr.astype(np.int64)
    edges = W.tocoo()
    row, col = np.r_[edges.row, 0], np.r_[edges.col, 30]
    zeros = sparse.csr_array((np.r_[edges.data, 0], (row, col)), shape=W.shape)
    order = np.lexsort((-edges.col, edges.row))
    unsorted = sparse.csr_array((edges.data[order], edges.col[order], W.indptr), shape=W.shape)
    lazy = W + 3 * sparse.eye_array(W.shape[0])
    return [W.toarray(), W.tocsc(), edges, sparse.csr_matrix(W), wide, zeros, unsorted, lazy]


@pytest.mark.parametrize("n", [60, 1200])
def test_storage_changes_nothing_and_is_not_changed(n):
    W = make_banded_graph(n, 5)
    expected = embed_graph(W).embedding_, convert_to_dense(mf.filter_kernel(W))
    for stored in list_storage_formats(W):
        before = (
            pickle.dumps([getattr(stored, part, None) for part in ("indices", "indptr")]),
            convert_to_dense(stored).copy(),
        )
        assert_allclose(embed_graph(stored).embedding_, expected[0], atol=1e-8 if n < 100 else 5e-3)
        assert_allclose(convert_to_dense(mf.filter_kernel(stored)), expected[1], rtol=1e-12)
        assert before[0] == pickle.dumps(
            [getattr(stored, part, None) for part in ("indices", "indptr")]
        )
        assert_array_equal(convert_to_dense(stored), before[1])


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
@pytest.mark.parametrize("call", [mf.filter_kernel, mf.transition_matrix, embed_graph])
def test_a_bad_weight_is_named(call, bad, convert_storage):
    W = make_cliques(5)
    W[3, 1] = bad
    with pytest.raises(ValueError, match=r"W\[3, 1\]"):
        call(convert_storage(W))


@pytest.mark.parametrize("n", [100, 5000])
def test_the_same_call_gives_the_same_bits(n):
    X = np.random.default_rng(0).normal(size=(n, 10))
    state = pickle.dumps(np.random.get_state())  # noqa: NPY002
    first, second = (mf.FilteredClustering(4).fit(X) for _ in range(2))
    assert_array_equal(first.embedding_, second.embedding_)
    assert_array_equal(first.labels_, second.labels_)
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002


@pytest.mark.parametrize("affinity", ["auto", "gaussian", "precomputed"])
def test_training_rows_keep_their_coordinates_after_pickling(affinity):
    X = np.random.default_rng(0).normal(size=(100, 12))
    X = mf.knn_kernel(X) if affinity == "precomputed" else X
    model = pickle.loads(pickle.dumps(mf.FilteredEmbedding(affinity=affinity).fit(X)))
    for rows in np.arange(99), np.array([7]), np.array([5, 3, 5]):
        assert_array_equal(model.transform(X[rows]), model.embedding_[rows])


def test_a_huge_dense_kernel_is_refused():
    X = np.arange(200_000.0)[:, None]
    for call in (
        lambda: mf.gaussian_kernel(X, 1),
        lambda: mf.FilteredEmbedding(affinity="gaussian").fit(X),
    ):
        with pytest.raises(ValueError, match=r"200,000 points needs 320.0 GB.*neighbour graph"):
            call()
