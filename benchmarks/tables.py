"""Score the clustering of the 19 tables against HDBSCAN and Leiden.

The cases are "clean", with the number of classes given, and "auto", without it.
"""

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import pairwise_distances_argmin

import markovfilter as mf
from benchmarks.scoring import Score, save_mean_scores, score_auto_clustering, score_labels
from benchmarks.table_data import MAX_ROWS, load_table
from markovfilter.base.types import IntArray
from replication.comparison.sets import DATASETS_BY_SIZE


def assign_noise_to_nearest(X: np.ndarray, labels: IntArray) -> IntArray:
    """Give each sample with the label -1 the label of the nearest clustered sample, if any."""
    is_noise, assigned = labels < 0, labels.copy()
    if is_noise.any() and not is_noise.all():
        assigned[is_noise] = labels[~is_noise][pairwise_distances_argmin(X[is_noise], X[~is_noise])]
    return assigned


def score_samples(X: np.ndarray, classes: IntArray) -> list[Score]:
    n_classes = len(np.unique(classes))
    default = mf.FilteredClustering(n_classes).fit_predict(X)
    unfiltered = mf.FilteredClustering(n_classes, k=1).fit_predict(X)
    hdbscan = HDBSCAN(copy=True).fit_predict(X)
    return [
        score_labels("clean", "default", classes, default),
        score_labels("clean", "no filter", classes, unfiltered),
        *score_auto_clustering(mf.FilteredClustering("auto").fit(X), mf.knn_kernel(X), classes),
        score_labels("auto", "HDBSCAN", classes, hdbscan),
        score_labels(
            "auto", "HDBSCAN, noise assigned", classes, assign_noise_to_nearest(X, hdbscan)
        ),
    ]


def score_table(name: str) -> list[Score]:
    X, classes = load_table(name)
    rows = np.sort(np.random.default_rng(0).permutation(len(X))[:MAX_ROWS])
    return score_samples(X[rows], classes[rows])


def run_benchmarks() -> None:
    save_mean_scores("tables", "dataset", score_table, DATASETS_BY_SIZE)
