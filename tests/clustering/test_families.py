"""Property-based tests: the defaults on random inputs whose clusters are plain."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from shapes import add_random_edges, make_cliques, make_from_edges, make_planted_partition
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf


def draw_tight_clusters(rng):
    n_clusters, size = rng.integers(3, 70), rng.integers(6, 30)
    labels = np.repeat(np.arange(n_clusters), size)
    centers = rng.normal(size=(n_clusters, 8))
    return centers[labels] + 10 ** rng.uniform(-6, -2) * rng.normal(size=(len(labels), 8)), labels


def draw_distant_small_groups(rng):
    labels = np.repeat(np.arange(3), [rng.integers(200, 1500), *rng.integers(6, 25, 2)])
    return rng.normal(size=(len(labels), 4)) + rng.uniform(50, 500) * np.eye(4)[labels], labels


def draw_stacked_rings(rng):
    labels = rng.integers(rng.integers(2, 5), size=900)
    angles = rng.uniform(0, 2 * np.pi, len(labels))
    noise = rng.normal(0, 0.05, (2, len(labels)))
    return np.c_[np.cos(angles) + noise[0], np.sin(angles) + noise[1], 10 * labels], labels


def draw_blocks_with_leaves(rng):
    W, labels = make_planted_partition(rng.integers(2, 7), 60, 14, 2, rng.integers(2**32))
    parents = rng.integers(len(labels), size=rng.integers(1, 4 * len(labels)))
    (rows, columns), leaves = W.nonzero(), len(labels) + np.arange(len(parents))
    W = make_from_edges(np.r_[rows, parents], np.r_[columns, leaves], leaves[-1] + 1)
    return W, np.r_[labels, labels[parents]]


def draw_chained_cliques(rng):
    clique_count, size = rng.integers(4, 90), rng.integers(5, 10)
    W = make_cliques(*[size] * clique_count)
    starts = size * np.arange(1, clique_count)
    W[starts, starts - 1] = W[starts - 1, starts] = 1
    return sparse.csr_array(W), np.repeat(np.arange(clique_count), size)


def fit_default(X, n_clusters):
    affinity = "precomputed" if sparse.issparse(X) else "auto"
    return mf.FilteredClustering(n_clusters, affinity=affinity).fit(X)


generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@pytest.mark.parametrize(
    "draw_case",
    [
        draw_tight_clusters,
        draw_distant_small_groups,
        draw_stacked_rings,
        draw_blocks_with_leaves,
        draw_chained_cliques,
    ],
)
@settings(max_examples=5)
@given(rng=generators)
def test_plain_clusters_are_found_with_and_without_their_count(draw_case, rng):
    X, labels = draw_case(rng)
    for n_clusters in labels.max() + 1, "auto":
        assert adjusted_rand_score(labels, fit_default(X, n_clusters).labels_) > 0.9


@pytest.mark.parametrize("distribution", ["normal", "uniform", "lognormal"])
@settings(max_examples=3)
@given(rng=generators)
def test_a_unimodal_table_is_one_cluster(distribution, rng):
    X = getattr(rng, distribution)(size=(rng.integers(100, 2000), rng.integers(2, 10)))
    assert fit_default(X, "auto").n_clusters_ == 1


@settings(max_examples=6)
@given(generators)
def test_a_random_graph_is_one_cluster(rng):
    n = rng.integers(40, 1000)
    ring = make_from_edges(np.arange(n), np.roll(np.arange(n), 1), n)  # keeps it connected
    W = add_random_edges(ring, n * rng.integers(3, 10), rng.integers(2**32))
    assert fit_default(W, "auto").n_clusters_ == 1
