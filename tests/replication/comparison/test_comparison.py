import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf
from replication.circle import experiment as circle
from replication.common.files import select_rows
from replication.comparison import experiment as comparison
from replication.comparison.figures import MANIFOLDS, plot_comparison
from replication.comparison.methods import (
    FILTER_METHODS,
    apply_jaccard_filter,
    apply_mutual_filter,
    apply_network_enhancement,
)
from replication.comparison.sets import load_dataset
from replication.comparison.summary import summarize_trials

W = mf.knn_kernel(np.random.default_rng(0).normal(size=(60, 3)), 6)


def test_jaccard_agrees_with_networkx():
    graph, M = nx.from_scipy_sparse_array(W), apply_jaccard_filter(W)
    i, j, expected = zip(*nx.jaccard_coefficient(graph, graph.edges), strict=True)
    assert_allclose(M[i, j], expected)
    assert M.sum() == pytest.approx(2 * sum(expected))


def test_mutual_filter_keeps_edges_ranked_highly_by_both_endpoints():
    A = np.random.default_rng(0).random((20, 20)) * (1 - np.eye(20))
    A += A.T
    top = np.sort(A)[:, [-4]] <= A
    assert_array_equal(apply_mutual_filter(sparse.csr_array(A), 4).toarray(), A * (top & top.T))


def test_network_enhancement_follows_its_published_steps():
    A = W.toarray() / W.sum(axis=1)[:, None]
    A = (A + A.T) / 2
    A *= np.sort(A)[:, [-6]] <= A
    A = (A + A.T) / 2
    P = A + np.eye(60) + np.diag(A.sum(axis=1))
    P /= P.sum(axis=1, keepdims=True)
    M = T = np.einsum("ik,jk,k->ij", P, P, 1 / P.sum(axis=0))
    for _ in range(300):
        M = 0.9 * T @ M @ T + 0.1 * T
    M = np.diag(W.sum(axis=1) / (1 - M.diagonal())) @ (M * (1 - np.eye(60)))
    assert_allclose(apply_network_enhancement(W), (M + M.T) / 2, atol=1e-10)


def test_network_enhancement_preserves_volume_and_isolated_vertices():
    M = apply_network_enhancement(sparse.block_diag([W, [[0]]], format="csr"))
    assert M.sum() == pytest.approx(W.sum())
    assert not M[-1].any()


def test_false_edges_have_maximum_weight_and_are_counted():
    perturbed = comparison.add_false_edges(W, 1, seed=0)
    changed = perturbed.toarray() != W.toarray()
    assert 0.9 * 120 < changed.sum() <= 120
    assert_array_equal(changed, changed.T)
    assert (perturbed.toarray()[changed] == W.max()).all() and not perturbed.diagonal().any()
    is_false = W[perturbed.nonzero()] == 0
    losses = comparison.measure_edge_removal(perturbed, 1e-6 * perturbed * (W > 0), is_false)
    assert losses == {"false_removed": 1, "true_lost": 0}
    assert comparison.measure_edge_removal(perturbed, perturbed, is_false) == {
        "false_removed": 0,
        "true_lost": 0,
    }


@pytest.mark.parametrize(("name", "options"), [("no filter", {"k": 1}), ("min", {"rule": "min"})])
def test_score_equals_that_of_the_estimators_builtin_rule(name, options):
    X, classes = load_dataset("wine")
    labels = mf.FilteredClustering(3, **options).fit_predict(X)
    score, _ = comparison.score_clustering(mf.knn_kernel(X), X, classes, name, FILTER_METHODS[name])
    assert score == pytest.approx(adjusted_rand_score(classes, labels))


def test_summary_covers_each_method_and_the_mean():
    sets = [comparison.run_bundled_trials([name], [0, 3], trials=3) for name in ("iris", "heart")]
    rows = summarize_trials([comparison.run_circle_trials(40, 10), *sets])
    assert {row["method"] for row in rows} == {*FILTER_METHODS, "scikit-learn"}
    (circle_row,) = select_rows(rows, dataset="circle", method="min")
    assert circle_row["score"] == circle.measure_recovery(40, 2, "min", 10)["share"]
    (mean_row,) = select_rows(rows, dataset="mean", edges=3, method="quorum")
    scores = np.mean(
        [[r["score"] for r in select_rows(s, edges=3, method="quorum")] for s in sets], 0
    )
    interval = stats.ttest_1samp(scores, 0).confidence_interval()
    assert_allclose([mean_row["low"], mean_row["high"]], interval, atol=1e-4)


def test_user_rule_is_scored_on_the_same_graphs(tmp_path):
    code = "import numpy as np\ndef again(W, k):\n    return np.minimum(W, W / W.sum(0) @ W)\n"
    (tmp_path / "r.py").write_text(code)
    rule = f"{tmp_path}/r.py:again"
    parts = [comparison.run_circle_trials(40, 4, each) for each in (None, rule)]
    parts += [comparison.run_bundled_trials(["iris"], [3], 2, rule=each) for each in (None, rule)]
    rows = summarize_trials(parts)
    user_rows, min_rows = (select_rows(rows, method=method) for method in ("r.py:again", "min"))
    assert [row | {"method": "min"} for row in user_rows] == min_rows
    rows += [
        row | {"dataset": name} for row in select_rows(rows, dataset="iris") for name in MANIFOLDS
    ]
    assert plot_comparison(rows).legends[0].texts[-1].get_text() == "r.py:again (yours)"
