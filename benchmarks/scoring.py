"""Score clusterings against ground-truth classes, for `networks` and `tables`."""

from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.parallel import Parallel, delayed

import markovfilter as mf
from benchmarks.harness import RESULTS
from benchmarks.leiden import Leiden
from markovfilter.base.types import IntArray

type Score = dict[str, str | float]

PROCESS_COUNT = 2
LEIDEN_SEED_COUNT = 5
LEVEL_COUNT = 3


def score_labels(case: str, method: str, classes: IntArray, labels: IntArray) -> Score:
    """Return a row of results. The label -1, which marks noise, is not counted as a cluster."""
    return {
        "case": case,
        "method": method,
        "ari": adjusted_rand_score(classes, labels),
        "n_clusters": len(np.unique(labels[labels >= 0])),
        "n_classes": len(np.unique(classes)),
    }


def score_auto_clustering(
    model: mf.FilteredClustering, W: sparse.csr_array, classes: IntArray
) -> list[Score]:
    """Score a model fitted with n_clusters="auto", its best leading level, and Leiden on W.

    The classes select the best level, so that row is an upper bound on what a user can choose.
    """
    level_scores = [
        score_labels("auto", f"best of {LEVEL_COUNT} levels", classes, level.labels)
        for level in model.levels_[:LEVEL_COUNT]
    ]
    partitions = map(Leiden(W).find_communities, range(LEIDEN_SEED_COUNT))
    return [
        score_labels("auto", "default", classes, model.labels_),
        max(level_scores, key=lambda score: score["ari"]),
        *(score_labels("auto", "Leiden", classes, labels) for labels in partitions),
    ]


def save_mean_scores(
    table_name: str, key: str, score_dataset: Callable[[str], list[Score]], names: Iterable[str]
) -> None:
    """Score the data sets in parallel, and write the means over seeds to results/TABLE_NAME.csv.

    The column `key` holds the name of the data set.
    """
    names = list(names)
    results = Parallel(PROCESS_COUNT, batch_size=1)(map(delayed(score_dataset), names))
    scores = pd.DataFrame(chain.from_iterable(results))
    scores[key] = np.repeat(names, [len(rows) for rows in results])
    means = scores.groupby([key, "case", "method"], sort=False).mean()
    means.round(4).to_csv(RESULTS / f"{table_name}.csv", float_format="%g")
    print(means.groupby(["case", "method"], sort=False).ari.agg(["mean", "count"]).round(3))
