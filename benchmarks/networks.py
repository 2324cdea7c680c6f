"""Score the clustering of 25 real networks against no filter, other filters and Leiden.

The cases are "clean" and "noisy", with the number of classes given, and "auto", without it. "noisy"
adds one false edge per true edge.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf
from benchmarks.leiden import Leiden
from benchmarks.network_data import NETWORKS, add_false_edges, load_network
from benchmarks.scoring import Score, save_mean_scores, score_auto_clustering, score_labels
from markovfilter.base.types import IntArray
from replication.comparison.methods import FILTER_METHODS

NOISE_SEED_COUNT = 3
MAX_MULTI_SEED_VERTICES = 1500  # a larger network gets one seed, as its score varies less
MAX_ENHANCEMENT_VERTICES = 1500  # Network Enhancement takes cubic time


def fit_clustering(
    W: sparse.csr_array, n_clusters: int | str, **options: object
) -> mf.FilteredClustering:
    return mf.FilteredClustering(n_clusters, affinity="precomputed", **options).fit(W)


def cluster_with_each_method(W: sparse.csr_array, n_clusters: int) -> dict[str, IntArray]:
    options = {
        "default": {},
        "no filter": {"k": 1},
        "quorum": {"rule": "quorum"},
        "Jaccard": {"rule": lambda W, k: FILTER_METHODS["Jaccard"](W)},
    }
    if W.shape[0] <= MAX_ENHANCEMENT_VERTICES:
        enhance = FILTER_METHODS["Network Enhancement"]
        options["Network Enhancement"] = {"rule": lambda W, k: enhance(W)}
    labels = {name: fit_clustering(W, n_clusters, **options[name]).labels_ for name in options}
    labels["Leiden"], labels["Leiden, max modularity"] = Leiden(W).find_k_communities(n_clusters)
    return labels


def score_given_count(W: sparse.csr_array, classes: IntArray) -> Iterator[Score]:
    seed_count = NOISE_SEED_COUNT if W.shape[0] <= MAX_MULTI_SEED_VERTICES else 1
    noisy_graphs = [("noisy", add_false_edges(W, 1, seed)) for seed in range(seed_count)]
    for case, graph in [("clean", W), *noisy_graphs]:
        for method, labels in cluster_with_each_method(graph, int(classes.max()) + 1).items():
            yield score_labels(case, method, classes, labels)


def score_unknown_count(W: sparse.csr_array, classes: IntArray) -> Iterator[Score]:
    """Yield the "auto" scores. `order_ari` compares the partitions for two vertex orders."""
    model = fit_clustering(W, "auto")
    order = np.random.default_rng(0).permutation(len(classes))
    shuffled = W[order][:, order]
    partitions = {
        "default": (model.labels_, fit_clustering(shuffled, "auto").labels_),
        "Leiden": (Leiden(W).find_communities(), Leiden(shuffled).find_communities()),
    }
    for score in score_auto_clustering(model, W, classes):
        if score["method"] in partitions:
            labels, shuffled_labels = partitions[score["method"]]
            score["order_ari"] = adjusted_rand_score(labels[order], shuffled_labels)
        yield score


def score_network(name: str) -> list[Score]:
    W, classes = load_network(name)
    return [*score_given_count(W, classes), *score_unknown_count(W, classes)]


def run_benchmarks() -> None:
    save_mean_scores("networks", "network", score_network, NETWORKS)
