import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from shapes import (
    add_random_edges,
    convert_to_dense,
    make_banded_graph,
    make_cycle,
    make_from_edges,
    make_lattice,
    make_path,
    make_planted_partition,
)
from sklearn.metrics import roc_auc_score

import markovfilter as mf
from benchmarks.network_data import add_false_edges
from replication.circle.experiment import build_perturbed_kernel, is_recovered

pytestmark = pytest.mark.filterwarnings("error")


def build_knn_graph(n, dimensions=5):
    return mf.knn_kernel(np.random.default_rng(1).normal(size=(n, dimensions)))


def build_power_law_graph(n=1500):
    """Return components of 100 vertices, in which the degrees follow a power law."""
    groups = [nx.powerlaw_cluster_graph(100, 4, 0.7, seed=seed) for seed in range(n // 100)]
    return sparse.csr_array(nx.to_scipy_sparse_array(nx.disjoint_union_all(groups), dtype=float))


def label_edges(true_weights, W, audit):
    """Return whether each edge of W is false, and its p_false."""
    edges = sparse.triu(W).tocoo().coords
    return true_weights[edges] == 0, audit.probability[edges]


@pytest.mark.parametrize("n", [400, 5000], ids=["numpy", "compiled"])
@pytest.mark.parametrize("false_edges_per_point", [1, 5])
def test_uniform_false_edges_are_ranked_counted_and_selected(n, false_edges_per_point):
    true_weights = build_knn_graph(n)
    W = add_random_edges(true_weights, false_edges_per_point * n)
    audit = mf.audit_edges(W)
    is_false, p_false = label_edges(true_weights, W, audit)
    is_false_suspect = true_weights[audit.suspects(0.1)] == 0
    assert roc_auc_score(is_false, p_false) > 0.98
    assert audit.false_share == pytest.approx(is_false.mean(), abs=0.02)
    assert is_false_suspect.mean() > 0.9
    assert is_false_suspect.sum() > 0.7 * is_false.sum()


@pytest.mark.parametrize("noise_model", ["uniform", "degree", "bunches"])
def test_noise_model_is_identified(noise_model):
    true_weights = build_power_law_graph()
    W = add_false_edges(true_weights, 0.3, 0, noise_model)
    audit = mf.audit_edges(W)
    assert audit.model == noise_model
    assert roc_auc_score(*label_edges(true_weights, W, audit)) > 0.9


def test_interval_contains_false_share_of_random_block_models():
    rng, covered, widths = np.random.default_rng(0), [], []
    for seed in range(12):
        true_weights, _ = make_planted_partition(
            rng.integers(10, 40), rng.integers(30, 90), rng.uniform(6, 15), 0
        )
        W = add_false_edges(true_weights, rng.uniform(0, 1), seed)
        low, high = mf.audit_edges(W).false_share_interval
        covered.append(low <= 1 - true_weights.nnz / W.nnz <= high)
        widths.append(high - low)
    assert sum(covered) >= 10
    assert np.median(widths) < 0.1


def test_probabilities_are_calibrated():
    true_weights, _ = make_planted_partition(100, 100, 5, 0)
    W = add_false_edges(true_weights, 0.5, 0)
    is_false, p_false = label_edges(true_weights, W, mf.audit_edges(W))
    bins = (5 * p_false).astype(int)
    errors = np.bincount(bins, is_false - p_false) / np.bincount(bins)
    assert np.abs(errors).max() < 0.15


def test_large_sparse_blocks_do_not_inflate_false_share():
    true_weights, _ = make_planted_partition(4, 10_000, 7, 0)
    W = add_false_edges(true_weights, 0.43, 0)
    audit = mf.audit_edges(W)
    low, high = audit.false_share_interval
    assert low <= 1 - true_weights.nnz / W.nnz <= high < 0.5
    sources, targets = audit.suspects(0.1)
    assert np.sum(sources // 10_000 == targets // 10_000) <= 0.1 * len(sources)


@pytest.mark.parametrize("generator", [nx.gnm_random_graph, nx.barabasi_albert_graph])
def test_random_graph_has_wide_interval_and_unchanged_weights(generator):
    W = nx.to_scipy_sparse_array(
        generator(2000, 8000 if "gnm" in generator.__name__ else 4, seed=0)
    )
    audit = mf.audit_edges(W)
    assert audit.false_share_interval[0] == 0
    assert audit.false_share_interval[1] > 0.5
    assert len(audit.suspects()[0]) == 0
    assert (mf.filter_kernel(W, rule="auto") != W).nnz == 0


def test_false_majority_is_identified_if_true_edges_form_triangles():
    true_weights = build_knn_graph(500, 2)
    W = add_random_edges(true_weights, 12_000)
    audit = mf.audit_edges(W)
    low, high = audit.false_share_interval
    is_false, p_false = label_edges(true_weights, W, audit)
    assert 0 < low <= is_false.mean() <= high
    assert np.median(p_false[~is_false]) < 0.1 < 0.7 < np.median(p_false[is_false])


@pytest.mark.parametrize("degree", [3, 4, 5])
def test_interval_contains_false_share_if_blocks_are_barely_detectable(degree):
    true_weights, _ = make_planted_partition(2, 3000, degree, 0)
    W = add_false_edges(true_weights, 0.43, 0)
    low, high = mf.audit_edges(W).false_share_interval
    assert low <= 1 - true_weights.nnz / W.nnz <= high


def test_bunches_are_downweighted_but_are_not_suspects():
    true_weights = mf.knn_kernel(np.random.default_rng(0).random((2000, 2)))
    i, j = np.random.default_rng(1).integers(2000, size=(2, 40))
    W = true_weights.maximum(
        make_from_edges(np.r_[i, i], np.r_[j, true_weights.argmax(axis=1)[j]], 2000)
    )
    edges = sparse.triu(W).tocoo()
    factors = mf.filter_kernel(W, rule="auto")[edges.coords] / edges.data
    is_false = true_weights[edges.coords] == 0
    assert np.median(factors[is_false]) < 0.1 < 0.95 < np.median(factors[~is_false])
    assert len(mf.audit_edges(W).suspects()[0]) == 0


def test_three_chords_in_large_ring_are_suspects():
    step = make_cycle(20_000)
    ring = (step + step @ step + step @ step @ step > 0).astype(float)
    ring.setdiag(0)
    i, j = np.array([10, 2000, 7000]), np.array([9000, 14_000, 17_000])
    rows, columns = mf.audit_edges(ring + make_from_edges(i, j, 20_000)).suspects(0.1)
    assert sorted(zip(rows, columns, strict=True)) == list(zip(i, j, strict=True))


CLEAN_GRAPHS = {
    "tree": lambda: nx.to_scipy_sparse_array(nx.random_labeled_tree(500, seed=0)),
    "path": lambda: make_path(200),
    "lattice": lambda: make_lattice(30),
    "bipartite": lambda: nx.to_scipy_sparse_array(nx.complete_bipartite_graph(20, 30)),
    "complete": lambda: sparse.csr_array(1 - np.eye(30)),
    "karate": lambda: nx.to_scipy_sparse_array(nx.karate_club_graph(), weight=None),
    "fifty dimensions": lambda: build_knn_graph(1000, 50),
}


@pytest.mark.parametrize("name", CLEAN_GRAPHS)
def test_clean_graph_keeps_its_weight(name):
    W = CLEAN_GRAPHS[name]()
    audit = mf.audit_edges(W)
    assert audit.false_share < 0.02
    assert len(audit.suspects()[0]) == 0
    assert mf.filter_kernel(W, rule="auto").sum() > 0.99 * W.sum()


def test_clique_with_unaudited_outlier_has_no_room_for_decoys():
    W = 1 - np.eye(10)
    W[0, 1:] = W[1:, 0] = 0.5  # the lightest edges exceed MAX_DENSITY, and the rest form a clique
    W[1, 2:] = W[2:, 1] = 0.6
    audit = mf.audit_edges(W)
    assert not audit.probability.any()
    assert audit.false_share_interval[0] == 0


def test_grid_with_diagonals_keeps_its_long_axis():
    corners = np.flatnonzero(np.random.default_rng(0).random((59, 30)) < 0.15)
    corners = corners[corners % 30 < 29]
    W = sparse.kronsum(make_path(30), make_path(60)) + make_from_edges(corners, corners + 31, 1800)
    Y = mf.FilteredEmbedding(affinity="precomputed").fit_transform(W)
    assert abs(np.corrcoef(Y[:, 0], np.arange(1800) // 30)[0, 1]) > 0.98


def test_most_circles_with_180_random_edges_are_recovered():
    embed = mf.FilteredEmbedding(affinity="precomputed").fit_transform
    assert sum(is_recovered(embed(build_perturbed_kernel(180, seed))) for seed in range(12)) > 8


def test_star_needs_memory_linear_in_edge_count():
    leaves = np.arange(1, 16_001)
    W = make_from_edges(0 * leaves, leaves, 16_001)
    mf.audit_edges(W)  # imports the compiled loops
    tracemalloc.start()
    audit = mf.audit_edges(W)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 2000 * len(leaves)
    assert len(audit.suspects()[0]) == 0


@given(st.integers(0, 10**6), st.integers(2, 80), st.booleans())
def test_auto_rule_is_documented_function_of_probability(seed, n, symmetric):
    W = make_banded_graph(n, 3, seed, symmetric).toarray()
    np.fill_diagonal(W, 0)
    audit, M = mf.audit_edges(W), mf.filter_kernel(W, rule="auto")
    p, (low, high) = audit.probability, audit.false_share_interval
    assert ((p >= 0) & (p <= (W > 0))).all()
    assert 0 <= low <= audit.false_share <= high <= 1
    assert_allclose(M, W * (((1 - p) / 0.8) ** 2).clip(1e-4, 1))
    assert_allclose(convert_to_dense(mf.audit_edges(sparse.csr_array(W)).probability), p)
    if symmetric:
        assert_array_equal(p, p.T)


def test_probabilities_are_invariant_to_vertex_order_and_weight_scale():
    W = add_random_edges(build_knn_graph(200), 300)
    order = np.random.default_rng(0).permutation(200)
    expected = convert_to_dense(mf.audit_edges(W).probability)[order][:, order]
    actual = mf.audit_edges(1e-9 * W[order][:, order]).probability
    assert_allclose(convert_to_dense(actual), expected, atol=1e-6)


def test_suspects_are_nested_in_fdr():
    audit = mf.audit_edges(add_random_edges(build_power_law_graph(500), 800))
    strict, lenient = (list(zip(*audit.suspects(fdr), strict=True)) for fdr in (0.1, 0.6))
    assert 0 < len(strict) < len(lenient) == len(set(lenient))
    assert lenient[: len(strict)] == strict
    with pytest.raises(ValueError, match=r"fdr must be .* not 10"):
        audit.suspects(10)


def test_networkx_graph_gives_named_results_that_match_estimator():
    W = add_random_edges(build_knn_graph(200), 100)
    G = nx.relabel_nodes(nx.Graph(W), "v{}".format)
    audit, model = mf.audit_edges(G), mf.FilteredEmbedding().fit(G)
    (u, *_), (v, *_) = audit.suspects()
    assert audit.probability[u][v]["p_false"] > 0.9
    assert model.false_share_ == audit.false_share
    assert model.audit_.suspects() == audit.suspects()
    assert model.affinity_matrix_[u][v]["weight"] < 0.1 * G[u][v]["weight"]
