"""Trials of each graph filter. A trial is one row, with its `score`."""

import warnings
from collections.abc import Collection

import numpy as np
from scipy import sparse

import markovfilter as mf
from markovfilter.base.types import Weights
from markovfilter.base.weights import to_canonical_csr
from markovfilter.embedding.coordinates import embed_graph
from replication.circle.experiment import build_perturbed_kernel, embed_circle, is_recovered
from replication.common.files import Row
from replication.common.settings import Circle
from replication.comparison.methods import Method, select_methods
from replication.comparison.sets import DATASETS_BY_SIZE, load_dataset, make_manifold

MAX_ROWS = 1000  # few enough for a direct solver, whose scores are the same on every processor
REMOVAL_THRESHOLD = 0.1


def add_false_edges(W: sparse.csr_array, edges_per_point: float, seed: int) -> sparse.csr_array:
    """Return a copy of W in which random pairs of vertices have the weight W.max()."""
    n, rng = W.shape[0], np.random.default_rng(seed)
    i = rng.integers(n, size=round(edges_per_point * n))
    j = (i + rng.integers(1, n, size=len(i))) % n
    pairs = sparse.csr_array((np.ones(len(i)), (i, j)), shape=W.shape)
    return to_canonical_csr(W.maximum((pairs + pairs.T > 0) * W.max()))


def measure_edge_removal(W: sparse.csr_array, M: Weights, is_false: np.ndarray) -> Row:
    """Return the fractions of W's false and true edges that M removes.

    Methods scale weights differently, so an edge counts as removed if M / W on it is below
    `REMOVAL_THRESHOLD` times the same ratio for the total weight of the true edges.
    """
    filtered = np.asarray(M[W.nonzero()])
    true_ratio = filtered[~is_false].sum() / W.data[~is_false].sum()
    is_removed = filtered / W.data < REMOVAL_THRESHOLD * true_ratio
    return {
        "false_removed": is_removed[is_false].mean() if is_false.any() else None,
        "true_lost": is_removed[~is_false].mean(),
    }


def score_clustering(
    W: sparse.csr_array, X: np.ndarray | None, classes: np.ndarray, name: str, method: Method
) -> tuple[float, Weights]:
    """Return the ARI of `FilteredClustering` with `method` as its rule, and the filtered W.

    The estimator is fitted to the table X, whose neighbour graph is W, or to W if X is None.
    """
    from sklearn.metrics import adjusted_rand_score

    model = mf.FilteredClustering(int(classes.max()) + 1)
    if name != "auto":  # the estimator's default, which runs as users get it
        model.set_params(rule=lambda graph, k: method(sparse.csr_array(graph)))
    if X is not None:
        return float(adjusted_rand_score(classes, model.fit_predict(X))), method(W)
    model.set_params(affinity="precomputed", assign_labels="kmeans").fit(W)  # as for a table
    return float(adjusted_rand_score(classes, model.labels_)), model.affinity_matrix_


def run_circle_trials(edges: int, trials: int, rule: str | None = None, seed: int = 0) -> list[Row]:
    """Score 1 if the paper's circle is recovered."""
    rows = []
    for trial in range(trials):
        W = sparse.csr_array(build_perturbed_kernel(edges, trial, Circle(seed=seed)))
        for name, method in select_methods(W.shape[0], rule).items():
            score = is_recovered(embed_circle(W, method(W), "walk"))
            rows.append({"dataset": "circle", "edges": edges, "method": name, "score": score})
    return rows


def run_manifold_trials(
    dataset: str, trials: int, rule: str | None = None, seed: int = 0
) -> list[Row]:
    """Score the ARI or, on the Swiss roll, the rank correlation of φ₁ with the angle."""
    from scipy.stats import spearmanr

    rows = []
    for trial in range(seed * trials, (seed + 1) * trials):
        X, target = make_manifold(dataset, trial)
        W = mf.knn_kernel(X)
        i, j = W.nonzero()
        is_shortcut = np.abs(target[i] - target[j]) > (np.pi if dataset == "roll" else 0)
        for name, method in select_methods(len(X), rule).items():
            if dataset == "roll":
                M = method(W)
                score = float(abs(spearmanr(embed_graph(W, M, 2).coordinates[:, 0], target)[0]))
            else:
                score, M = score_clustering(W, X, target, name, method)
            row = {"dataset": dataset, "edges": 0, "method": name, "score": score}
            rows.append(row | measure_edge_removal(W, M, is_shortcut))
    return rows


def run_dataset_trials(
    dataset: str,
    points: np.ndarray,
    labels: np.ndarray,
    edges: list[float],
    trials: int,
    max_rows: int = MAX_ROWS,
    rule: str | None = None,
    seed: int = 0,
    without: Collection[str] = (),
) -> list[Row]:
    """Score the ARI on a real data set. Each trial samples 90% of the rows, and false edges."""
    rows = []
    sample_size = min(len(points) * 9 // 10, max_rows)
    methods = select_methods(sample_size, rule)
    for trial in range(seed * trials, (seed + 1) * trials):
        sample = np.random.default_rng([1, trial]).choice(len(points), sample_size, replace=False)
        X, classes = points[sample], np.unique(labels[sample], return_inverse=True)[1]
        clean_graph = mf.knn_kernel(X)
        key: Row = {"dataset": dataset, "seed": trial}
        if not rule:
            score = _score_sklearn(X, classes)
            rows.append(key | {"edges": 0, "method": "scikit-learn", "score": score})
        for edges_per_point in edges:
            W = add_false_edges(clean_graph, edges_per_point, trial)
            is_false = np.asarray(clean_graph[W.nonzero()]) == 0
            for name in (name for name in methods if name not in without):
                table = None if edges_per_point else X
                score, M = score_clustering(W, table, classes, name, methods[name])
                row = {"edges": edges_per_point, "method": name, "score": score}
                rows.append(key | row | measure_edge_removal(W, M, is_false))
    return rows


def run_bundled_trials(
    names: list[str], edges: list[float], trials: int, rule: str | None = None, seed: int = 0
) -> list[Row]:
    """Run the data sets and manifolds that need no download. A manifold gets twice the trials."""
    rows = []
    for name in names:
        if name in DATASETS_BY_SIZE:
            X, labels = load_dataset(name)
            rows += run_dataset_trials(name, X, labels, edges, trials, rule=rule, seed=seed)
        else:
            rows += run_manifold_trials(name, 2 * trials, rule, seed)
    return rows


def _score_sklearn(X: np.ndarray, classes: np.ndarray) -> float:
    from sklearn.cluster import SpectralClustering
    from sklearn.metrics import adjusted_rand_score

    model = SpectralClustering(classes.max() + 1, affinity="nearest_neighbors", random_state=0)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a disconnected graph
        return float(adjusted_rand_score(classes, model.fit_predict(X)))
