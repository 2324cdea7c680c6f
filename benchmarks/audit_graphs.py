"""Random graphs in which no true edge is random, so that the false share is known exactly."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

import markovfilter as mf
from benchmarks.network_data import add_false_edges, build_undirected_graph

FAMILIES = ("blocks", "blocks with hubs", "nearest neighbours")
NOISE_RATIOS = (0, 0.02, 0.1, 0.25, 0.5, 1)  # false edges per true edge


@dataclass(frozen=True)
class GeneratedGraph:
    family: str
    block_count: int
    true_weights: sparse.csr_array
    noisy_weights: sparse.csr_array


def generate_block_model(
    rng: np.random.Generator, n_vertices: int, degree: float, block_count: int, *, hubs: bool
) -> sparse.csr_array:
    """Sample edges within blocks of random sizes. With `hubs`, degrees follow a power law."""
    labels = np.sort(rng.choice(block_count, n_vertices, p=rng.dirichlet(np.full(block_count, 5))))
    propensities = (1 + rng.pareto(1.8, n_vertices)).clip(max=50) if hubs else np.ones(n_vertices)
    cumulative = np.r_[0, np.cumsum(propensities)]
    bounds = cumulative[np.searchsorted(labels, np.arange(block_count + 1))]
    positions = rng.uniform(0, bounds[-1], int(n_vertices * degree / 2))
    i = np.searchsorted(cumulative, positions, "right") - 1
    j = np.searchsorted(cumulative, rng.uniform(bounds[labels[i]], bounds[labels[i] + 1]), "right")
    return build_undirected_graph(i, j - 1, np.ones(len(i)), n_vertices)


def generate_graph(seed: int, max_vertices: int = 300_000) -> GeneratedGraph:
    """Draw the size, degree and block count log-uniformly, and add uniform false edges."""
    rng = np.random.default_rng([23, seed])

    def draw_log_uniform(low: float, high: float) -> int:
        return round(np.exp(rng.uniform(np.log(low), np.log(high))))

    family = FAMILIES[seed % len(FAMILIES)]
    n_vertices, degree = draw_log_uniform(1000, max_vertices), draw_log_uniform(5, 30)
    block_count = draw_log_uniform(2, n_vertices / 50)
    if family == "nearest neighbours":
        centers = rng.normal(scale=3, size=(block_count, draw_log_uniform(2, 8)))
        X = rng.normal(centers[rng.integers(block_count, size=n_vertices)])
        W = mf.knn_kernel(X, n_neighbors=degree)
    else:
        W = generate_block_model(rng, n_vertices, degree, block_count, hubs=family != "blocks")
    noisy = add_false_edges(W, rng.choice(NOISE_RATIOS), seed)
    return GeneratedGraph(family, block_count, W, noisy)
