import networkx as nx
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData, read_h5ad
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from shapes import convert_to_dense, is_same_partition, make_blob_row
from sklearn import clone, config_context
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import spectral_embedding
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_set_output_transform, parametrize_with_checks

import markovfilter as mf

pytestmark = pytest.mark.filterwarnings("ignore:The graph has . components")
seeds = st.integers(0, 2**32 - 1)
affinities = st.sampled_from(["nearest_neighbors", "gaussian"])


def draw_samples(seed, n=80, dimensions=3):
    scales = np.r_[3, 2, np.ones(dimensions - 2)]
    return np.random.default_rng(seed).uniform(-1, 1, (n, dimensions)) * scales


def get_inapplicable_checks(estimator):
    reasons = {}
    if hasattr(estimator, "predict_proba"):
        reason = "reads classifier_tags from any estimator that has predict_proba"
        reasons = {f"check_estimator_sparse_{kind}": reason for kind in ("array", "matrix")}
        if estimator.affinity == "precomputed":
            reasons["check_clustering"] = "passes a 50 × 2 matrix despite the pairwise tag"
    return reasons


@parametrize_with_checks(
    [
        mf.FilteredEmbedding(),
        mf.FilteredEmbedding(affinity="gaussian"),
        mf.FilteredEmbedding(affinity="precomputed"),
        mf.FilteredClustering(3),
        mf.FilteredClustering(3, affinity="precomputed"),
    ],
    expected_failed_checks=get_inapplicable_checks,
    xfail_strict=True,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("affinity", ["auto", "precomputed"])
def test_scikit_learn_set_output_check(affinity):
    check_set_output_transform("FilteredEmbedding", mf.FilteredEmbedding(affinity=affinity))


def test_feature_names_out_validates_the_input_features():
    with pytest.raises(NotFittedError):
        mf.FilteredEmbedding().get_feature_names_out()
    model = mf.FilteredEmbedding().fit(pd.DataFrame(draw_samples(0), columns=["a", "b", "c"]))
    assert model.get_feature_names_out(["a", "b", "c"]).tolist() == ["phi1", "phi2"]
    with pytest.raises(ValueError, match="input_features is not equal to feature_names_in_"):
        model.get_feature_names_out(["a", "c", "b"])
    with pytest.raises(ValueError, match=r"number of features \(3\), got 1"):
        model.fit(draw_samples(0)).get_feature_names_out(["a"])


@given(seeds, affinities, st.sampled_from([3, 12]))
def test_row_order_does_not_matter(seed, affinity, dimensions):
    X, order = draw_samples(seed, 80, dimensions), np.random.default_rng(seed).permutation(80)
    embed = mf.FilteredEmbedding(affinity=affinity).fit_transform
    assert_allclose(embed(X[order]), embed(X)[order], atol=1e-8)
    cluster = mf.FilteredClustering(3, affinity=affinity).fit_predict
    assert is_same_partition(cluster(X[order]), cluster(X)[order])


def test_row_order_does_not_affect_ties_or_the_approximate_search():
    X = np.random.default_rng(0).integers(0, 3, (6000, 10)).astype(float)
    embed = mf.FilteredEmbedding().fit_transform
    assert_array_equal(embed(X[::-1]), embed(X)[::-1])


@given(seeds, affinities, st.floats(-12, 12), st.floats(-1e4, 1e4))
def test_embedding_is_invariant_to_scale_and_translation(seed, affinity, exponent, shift):
    X, embed = draw_samples(seed), mf.FilteredEmbedding(affinity=affinity).fit_transform
    assert_allclose(embed((X + shift) * 10**exponent), embed(X), atol=1e-6)


@given(seeds, st.integers(1, 4))
def test_dense_and_sparse_agree(seed, k):
    X = draw_samples(seed).clip(-0.8)
    X[X < 0] *= np.random.default_rng(seed).random((X < 0).sum()) < 0.8
    W = mf.knn_kernel(X)
    for affinity, A in ("auto", X), ("precomputed", W.toarray()):
        embed = mf.FilteredEmbedding(k=k, affinity=affinity).fit_transform
        assert_allclose(embed(sparse.csr_array(A)), embed(A), atol=1e-8)


def test_estimator_equals_the_composed_functions():
    X = draw_samples(0, 300)
    model = mf.FilteredEmbedding(3).fit(X)
    M = mf.filter_kernel(mf.knn_kernel(X), rule="auto")
    assert_allclose(convert_to_dense(model.affinity_matrix_), convert_to_dense(M), rtol=1e-10)
    reference = spectral_embedding(M, n_components=3, random_state=0)
    assert_allclose(np.abs(np.corrcoef(reference.T, model.embedding_.T).diagonal(3)), 1)


def test_gaussian_kernel_gives_the_papers_chain():
    X = mf.standardize(load_breast_cancer().data)
    model = mf.FilteredEmbedding(epsilon=100).fit(X)
    Q = mf.transition_matrix(mf.filter_kernel(mf.gaussian_kernel(X, 100)))
    assert_allclose(model.eigenvalues_, np.sort(np.linalg.eigvals(Q).real)[[-2, -3]])
    assert_allclose(Q @ model.embedding_, model.embedding_ * model.eigenvalues_, atol=1e-10)
    assert model.bandwidth_ == 100


def test_cosine_distance_ignores_row_norms():
    X = draw_samples(0) + 2
    norms = np.random.default_rng(0).lognormal(0, 3, (80, 1))
    model = mf.FilteredEmbedding(metric="cosine").fit(X)
    assert_allclose(
        mf.FilteredEmbedding(metric="cosine").fit_transform(X * norms),
        model.embedding_,
        atol=1e-8,
    )
    assert_allclose(model.transform((X + 0.1) * norms), model.transform(X + 0.1), atol=1e-8)


@pytest.mark.parametrize(
    ("affinity", "n", "dimensions"), [("gaussian", 400, 2), ("auto", 400, 2), ("auto", 5000, 10)]
)
def test_out_of_sample_extension_approximates_the_fit(affinity, n, dimensions):
    X = draw_samples(1, n, dimensions)
    model = mf.FilteredEmbedding(affinity=affinity).fit(X)
    extended = model.transform(X + 1e-6)
    assert np.sqrt(np.mean((extended - model.embedding_) ** 2)) < 0.1
    assert_allclose(model.transform(X[:7] + 1e-6), extended[:7], atol=1e-4)
    assert np.isfinite(model.transform(X[:2] + 1e9)).all()


@pytest.mark.parametrize("affinity", ["auto", "gaussian"])
def test_new_samples_get_the_label_of_their_blob(affinity):
    (X, labels), (new_X, _) = make_blob_row(50, 3), make_blob_row(50, 3, seed=1)
    model = mf.FilteredClustering(3, affinity=affinity).fit(X)
    assert is_same_partition(model.labels_, labels)
    assert_array_equal(model.predict(new_X), model.labels_)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(("fitted_count", "new_count"), [(20, 150), (150, 20)])
def test_wide_sparse_rows_are_transformed_in_batches_of_any_size(fitted_count, new_count, metric):
    X = draw_samples(0, 170)
    wide = sparse.hstack([X, sparse.csr_array((170, 10**5))], format="csr")
    model = mf.FilteredEmbedding(metric=metric)
    expected = model.fit(X[:fitted_count]).transform(X[-new_count:])
    assert_allclose(
        model.fit(wide[:fitted_count]).transform(wide[-new_count:]), expected, atol=1e-8
    )


def test_internal_reordering_preserves_the_input_order():
    X = draw_samples(0, 20_001, 2)
    W = mf.knn_kernel(X, 10)
    model = mf.FilteredEmbedding(1, affinity="precomputed", rule="min").fit(W)
    assert abs(model.affinity_matrix_ - mf.filter_kernel(W)).max() < 1e-12
    assert abs(np.corrcoef(model.embedding_[:, 0], X[:, 0])[0, 1]) > 0.95
    assert_array_equal(model.transform(W[:5]), model.embedding_[:5])
    assert_allclose(model.transform(sparse.eye_array(5, 20_001)), model.embedding_[:5])


def test_new_vertex_gets_the_label_of_its_neighbors():
    X, _ = make_blob_row()
    model = mf.FilteredClustering(2, affinity="precomputed").fit(mf.knn_kernel(X))
    assert_array_equal(model.predict(np.eye(100)[[3, 70]]), model.labels_[[3, 70]])
    with pytest.raises(ValueError, match="no edge"):
        model.predict(np.zeros((1, 100)))


@pytest.mark.parametrize("n_clusters", [2, 3, 6])
def test_auto_counts_overlapping_blobs(n_clusters):
    labels = np.repeat(np.arange(n_clusters), 150)
    X = np.random.default_rng(0).normal(size=(len(labels), 6)) + 3.5 * np.eye(6)[labels]
    model = mf.FilteredClustering("auto").fit(X)
    assert model.n_clusters_ == n_clusters


def test_grid_search_over_a_pipeline_of_data_frames():
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), mf.FilteredEmbedding(), LogisticRegression())
    pipeline.set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"filteredembedding__k": [1, 2]}, cv=3).fit(X, y)
    assert search.best_score_ > 0.9
    embedded = search.best_estimator_[:2].transform(X[5:9])
    pd.testing.assert_index_equal(embedded.index, X.index[5:9])
    assert list(embedded.columns) == ["phi1", "phi2"]


def test_embedding_is_independent_of_n_jobs():
    X = draw_samples(0, 9000, 10)
    serial, threaded = (mf.FilteredEmbedding(n_jobs=n).fit_transform(X) for n in (1, 2))
    assert_allclose(serial, threaded, atol=1e-4)


@pytest.mark.parametrize(
    "option",
    [
        {"n_components": 0},
        {"affinity": "rbf"},
        {"epsilon": -1},
        {"metric": "l1"},
        {"n_neighbors": 0},
        {"rule": "x"},
    ],
)
def test_invalid_parameter_raises(option):
    with pytest.raises(ValueError, match=f"^{next(iter(option))} must be"):
        mf.FilteredEmbedding(**option).fit(draw_samples(0))


@pytest.fixture(params=["strings", "tuples", "frame"])
def named_graph(request):
    """Return a graph with vertex names, its weights and the names."""
    G = nx.grid_2d_graph(5, 8) if request.param == "tuples" else nx.les_miserables_graph()
    graph = nx.to_pandas_adjacency(G) if request.param == "frame" else G
    return graph, nx.to_numpy_array(G), list(G)


@pytest.mark.parametrize("is_global", [False, True])
def test_pandas_output_is_indexed_by_vertex_name(named_graph, is_global):
    graph, W, names = named_graph
    model = mf.FilteredEmbedding(affinity="precomputed")
    expected = pd.DataFrame(
        model.fit_transform(W), pd.Index(names, tupleize_cols=False), ["phi1", "phi2"]
    )
    with config_context(transform_output="pandas" if is_global else "default"):
        model = model if is_global else clone(model.set_output(transform="pandas"))
        pd.testing.assert_frame_equal(model.fit_transform(graph), expected, atol=1e-8)
        pd.testing.assert_frame_equal(model.transform(graph), expected, atol=1e-8)


@pytest.mark.parametrize("container", ["default", "pandas"])
@pytest.mark.parametrize("last_step", [KMeans(3, random_state=0), mf.FilteredClustering(2)])
def test_pipeline_accepts_a_graph(named_graph, container, last_step):
    graph, W, _ = named_graph
    embedding = mf.FilteredEmbedding(affinity="precomputed")
    pipeline = clone(make_pipeline(embedding, StandardScaler(), last_step))
    expected = pipeline.fit_predict(sparse.csr_array(W))
    pipeline.set_output(transform=container)
    assert is_same_partition(pipeline.fit_predict(graph), expected)
    assert is_same_partition(pipeline.predict(graph), expected)


def test_results_for_a_graph_are_dictionaries_that_convert_to_arrays():
    G = nx.les_miserables_graph()
    coordinates = mf.FilteredEmbedding().fit_transform(G)
    assert isinstance(coordinates, dict)
    assert_array_equal(np.asarray(coordinates), [coordinates[name] for name in G])
    assert list(pd.DataFrame(coordinates).columns) == list(G)
    labels = make_pipeline(mf.FilteredClustering(3)).fit_predict(G)
    assert pd.Series(labels).to_dict() == labels
    assert KMeans(2).fit(coordinates).n_features_in_ == 2


def test_invalid_weight_is_reported_by_vertex_name():
    with pytest.raises(ValueError, match=r"W\['a', 'b'\] is -1"):
        mf.FilteredClustering(2).fit(nx.Graph([("a", "b", {"weight": -1})]))


@pytest.mark.parametrize("obsm_key", ["X_pca", "pca", None])
def test_anndata_gives_its_representation(obsm_key):
    X, new_X = draw_samples(0), draw_samples(1)
    adata, new_adata = (
        AnnData(np.zeros((80, 60)), obsm={obsm_key: A}) if obsm_key else AnnData(A)
        for A in (X, new_X)
    )
    model, expected = mf.FilteredEmbedding().fit(adata), mf.FilteredEmbedding().fit(X)
    assert_array_equal(model.embedding_, expected.embedding_)
    new_adata.obsm.setdefault("X_pca", X)  # must not replace the representation that fit used
    assert_array_equal(model.transform(new_adata[:9]), expected.transform(new_X[:9]))


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
def test_backed_anndata_is_loaded(storage, tmp_path):
    X = draw_samples(0)
    AnnData(storage(X)).write_h5ad(tmp_path / "cells.h5ad")
    adata, embed = read_h5ad(tmp_path / "cells.h5ad", "r"), mf.FilteredEmbedding().fit_transform
    assert_array_equal(embed(adata), embed(X))
    adata.file.close()


@pytest.mark.parametrize(
    ("option", "key"), [("affinity", "connectivities"), ("metric", "distances")]
)
def test_precomputed_anndata_gives_its_neighbor_graph(option, key):
    X = draw_samples(0)
    obsp = {
        "connectivities": mf.knn_kernel(X),
        "distances": kneighbors_graph(X, 20, mode="distance"),
    }
    embed = mf.FilteredEmbedding(**{option: "precomputed"}).fit_transform
    assert_array_equal(embed(AnnData(X, obsp=obsp)), embed(obsp[key]))


def test_anndata_without_a_representation_raises():
    wide = AnnData(np.zeros((80, 60)), obsm={"X_scvi": draw_samples(0)})
    with pytest.raises(ValueError, match=r"60 variables.*pp\.pca.*obsm\['X_scvi'\] or adata\.X"):
        mf.FilteredClustering().fit(wide)
    with pytest.raises(ValueError, match=r"run scanpy\.pp\.neighbors"):
        mf.FilteredClustering(affinity="precomputed").fit(wide)
    with pytest.raises(ValueError, match="not AnnData"):
        mf.FilteredEmbedding().fit(draw_samples(0)).transform(wide)
    model = mf.FilteredEmbedding().fit(AnnData(np.zeros((80, 60)), obsm={"pca": draw_samples(0)}))
    with pytest.raises(ValueError, match=r"no obsm\['pca'\]"):
        model.transform(wide)
