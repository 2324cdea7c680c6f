"""Summarize each cluster by its size and its most distinctive features or vertices."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from scipy import sparse

from markovfilter.base.types import IntArray, Points, Weights
from markovfilter.cli.summary import format_count, print_summary_line
from markovfilter.io.strings import format_list

MAX_LISTED_CLUSTERS = 12
MAX_PROFILE_LENGTH = 3  # features or vertices per cluster
MIN_Z_SCORE = 0.3  # of a cluster's mean, for a feature to be listed

type Profiler = Callable[[IntArray], list[str]]  # from a cluster's row indices to its profile


def print_cluster_profiles(
    labels: IntArray, get_profile: Profiler, classes: np.ndarray | None
) -> None:
    """Print a line for each of the first clusters. The label -1 means no cluster."""
    sizes = np.bincount(labels[labels >= 0])
    print_summary_line("Clusters", f"{len(sizes):,}")
    for label, size in enumerate(sizes[:MAX_LISTED_CLUSTERS]):
        members = np.flatnonzero(labels == label)
        statistics = f"size {size:,}"
        if classes is not None and (class_sizes := Counter(filter(None, classes[members]))):
            name, class_size = class_sizes.most_common(1)[0]
            statistics += f", {class_size / class_sizes.total():.0%} class {format_list([name])}"
        profile = format_list(get_profile(members)) or "near the average"
        print_summary_line("", f"{label} ({statistics}): {profile}")
    if len(unlisted := sizes[MAX_LISTED_CLUSTERS:]):
        text = f"and {format_count(len(unlisted), 'smaller one')}, of size {format_list(unlisted)}"
        print_summary_line("", text)


def make_vertex_profiler(W: Weights, names: np.ndarray) -> Profiler:
    """Profile a cluster by the vertices with the highest within-cluster degree."""

    def get_profile(members: IntArray) -> list[str]:
        internal_degrees = (W @ np.isin(np.arange(W.shape[0]), members))[members]
        order = np.argsort(-internal_degrees, kind="stable")
        return list(names[members[order[:MAX_PROFILE_LENGTH]]])

    return get_profile


def make_feature_profiler(X: Points, names: list[str], numeric_feature_count: int) -> Profiler:
    """Profile a cluster by the features whose mean has the largest z-score.

    The features after the first `numeric_feature_count` are one-hot, and listed only if enriched.
    """
    mean = X.mean(axis=0, dtype=float)
    if isinstance(X, sparse.sparray):
        variance = X.power(2).mean(axis=0) - mean**2
    else:
        variance = X.var(axis=0)
    std = np.sqrt(np.where(variance > 0, variance, np.inf))
    is_numeric = np.arange(len(mean)) < numeric_feature_count

    def get_profile(members: IntArray) -> list[str]:
        cluster_mean = X[members].mean(axis=0, dtype=float)
        z_scores = (cluster_mean - mean) / std
        relevance = np.where(is_numeric, np.abs(z_scores), z_scores)
        return [
            f"{names[j]} {z_scores[j]:+.1f} sd"
            if is_numeric[j]
            else f"{names[j]} in {cluster_mean[j]:.0%}"
            for j in np.argsort(-relevance, kind="stable")[:MAX_PROFILE_LENGTH]
            if relevance[j] > MIN_Z_SCORE
        ]

    return get_profile
