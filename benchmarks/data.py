"""Inputs for the timing benchmarks. Fashion-MNIST comes from Debian's dataset-fashion-mnist.

A generated graph has unit weights, a mean degree of about 16, and its vertices in random order.
"""

import gzip
import os
import random
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

type LabeledGraph = tuple[sparse.csr_array, np.ndarray]

CACHE_DIRECTORY = Path(__file__).parents[1] / "build" / "benchmarks"
FASHION_DIRECTORY = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
MEAN_DEGREE = 16
GRAPH_SEED = 16  # the eigensolver's constants were tuned on the default seed, 0
BLOB_COUNT = 300
POINT_TITLES = {
    "fashion": "Fashion-MNIST",
    "fashion_40": "Fashion-MNIST",
    "fashion_pixels": "Pixels of Fashion-MNIST",
    "noise": "Gaussian noise",
    "swiss_roll": "Swiss roll",
    "blobs": "Gaussian blobs",
}
GRAPH_TITLES = {
    "block_model": "Block model",
    "barabasi_albert": "Barabási–Albert",
    "holme_kim": "Holme–Kim",
    "chung_lu": "Chung–Lu",
    "lfr": "LFR",
    "core_with_tail": "Core with a tail",
}


def load_dataset(name: str, n: int) -> tuple[np.ndarray | sparse.csr_array, np.ndarray | None]:
    """Return n points or a graph on n vertices, and the ground-truth labels if there are any."""
    if name == "blobs":
        return make_blobs(n)
    if name in POINT_LOADERS:
        labels = load_fashion_labels(n) if name.startswith("fashion") else None
        return POINT_LOADERS[name](n), labels
    path = CACHE_DIRECTORY / f"{name}-{n}-{GRAPH_SEED}.npz"
    if not path.exists():  # cached, so that generating it does not count towards the peak memory
        W, labels = GRAPH_GENERATORS[name](n, GRAPH_SEED)
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        np.save(path.with_suffix(".npy"), labels)
        sparse.save_npz(path, W, compressed=False)
    return sparse.csr_array(sparse.load_npz(path)), np.load(path.with_suffix(".npy"))


def load_neighbor_graph(name: str, n: int) -> sparse.csr_array:
    """Return `knn_kernel` of the named points, cached so that no measurement includes it."""
    path = CACHE_DIRECTORY / f"{name}-{n}.npz"
    if not path.exists():
        from markovfilter import knn_kernel

        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        sparse.save_npz(path, knn_kernel(POINT_LOADERS[name](n)), compressed=False)
    return sparse.csr_array(sparse.load_npz(path))


def _read_idx(name: str, header_size: int) -> np.ndarray:
    paths = [FASHION_DIRECTORY / f"{split}-{name}.gz" for split in ("train", "t10k")]
    contents = [gzip.decompress(path.read_bytes()) for path in paths]
    return np.concatenate([np.frombuffer(data, np.uint8, offset=header_size) for data in contents])


def load_fashion_labels(n: int = 70_000) -> np.ndarray:
    return _read_idx("labels-idx1-ubyte", header_size=8)[:n]


def load_fashion_pixels(n: int = 70_000) -> np.ndarray:
    return _read_idx("images-idx3-ubyte", header_size=16).reshape(-1, 784)[:n].astype(np.float32)


def load_fashion_components(n: int = 70_000, n_components: int = 50) -> np.ndarray:
    """Return the leading principal components, at most 50, of the first n images."""
    path = CACHE_DIRECTORY / "fashion50.npy"
    if not path.exists():
        X = load_fashion_pixels().astype(float) / 255
        X -= X.mean(axis=0)
        axes = np.linalg.eigh(X.T @ X)[1][:, :-51:-1]
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        np.save(path, X @ axes)
    return np.ascontiguousarray(np.load(path)[:n, :n_components])


def make_blobs(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Sample unit Gaussians in 10 dimensions. Their centres are within ±4, so they overlap."""
    rng, labels = np.random.default_rng(0), np.arange(n) % BLOB_COUNT
    return rng.uniform(-4, 4, (BLOB_COUNT, 10))[labels] + rng.standard_normal((n, 10)), labels


def make_swiss_roll(n: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    angle = 1.5 * np.pi * (1 + 2 * rng.random(n))
    return np.column_stack([angle * np.cos(angle), 21 * rng.random(n), angle * np.sin(angle)])


def make_noise(n: int, n_features: int = 50) -> np.ndarray:
    """Sample Gaussian noise, the worst case for a neighbour search and an eigensolver."""
    return np.random.default_rng(0).standard_normal((n, n_features))


def make_block_model(n: int, seed: int = 0, n_blocks: int = 20) -> LabeledGraph:
    """Sample a block model with power-law degrees.

    30% of the edges close a triangle. Of the others, 25% ignore the blocks.
    """
    rng = np.random.default_rng(seed)
    labels = np.arange(n) * n_blocks // n
    cumulative = np.r_[0, np.cumsum(_sample_power_law(rng, n, 1, np.sqrt(n)))]
    bounds = cumulative[np.searchsorted(labels, np.arange(n_blocks + 1))]
    n_edges = n * MEAN_DEGREE // 2

    def sample_vertices(low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
        return np.searchsorted(cumulative, rng.uniform(low, high, int(0.7 * n_edges)), "right") - 1

    sources = sample_vertices(0, bounds[-1])
    same_block = sample_vertices(bounds[labels[sources]], bounds[labels[sources] + 1])
    targets = np.where(rng.random(len(sources)) < 0.25, sample_vertices(0, bounds[-1]), same_block)
    W = _build_adjacency(sources, targets, n)
    # An edge between the two ends of a two-step random walk closes a triangle.
    starts = rng.choice(W.indices, n_edges - len(sources))
    ends = starts
    for _ in range(2):
        ends = W.indices[rng.integers(W.indptr[ends], W.indptr[ends + 1])]
    return _build_shuffled_graph(rng, np.r_[sources, starts], np.r_[targets, ends], labels)


def make_chung_lu(n: int, seed: int = 0) -> LabeledGraph:
    """Sample both endpoints of each edge in proportion to power-law vertex weights."""
    rng = np.random.default_rng(seed)
    weights = _sample_power_law(rng, n, 1, np.sqrt(n))
    sources, targets = rng.choice(n, (2, n * MEAN_DEGREE // 2), p=weights / weights.sum())
    return _build_shuffled_graph(rng, sources, targets, np.zeros(n, int))


def make_directed_network(n: int) -> sparse.csr_array:
    """Return a directed Chung–Lu graph with 5n weighted edges, sinks and closed classes.

    The last 2% of the vertices form cycles of length 2 without exits. Like the closed classes of
    real networks, they give power iteration for PageRank its slowest rate of convergence.
    """
    rng, cycle_vertices = np.random.default_rng(GRAPH_SEED), np.arange(n - n // 100 * 2, n)
    out_weights, in_weights = (_sample_power_law(rng, n, 1, np.sqrt(n)) for _ in range(2))
    out_weights[cycle_vertices] = 0
    sources, targets = (
        rng.choice(n, 5 * n - len(cycle_vertices), p=weights / weights.sum())
        for weights in (out_weights, in_weights)
    )
    edges = np.append(sources, cycle_vertices), np.append(targets, cycle_vertices[::-1])
    return sparse.csr_array((rng.lognormal(size=5 * n), edges), shape=(n, n))


def make_holme_kim(n: int, seed: int = 0, triangle_probability: float = 0.5) -> LabeledGraph:
    """Grow a graph by preferential attachment, with triangle formation."""
    rng, edges_per_vertex = random.Random(seed), MEAN_DEGREE // 2
    neighbors: list[list[int]] = [[] for _ in range(n)]
    endpoints = list(range(edges_per_vertex))  # each vertex, once for each of its edges
    for source in range(edges_per_vertex, n):
        anchor = rng.choice(endpoints)
        selected = {anchor}
        while len(selected) < edges_per_vertex:
            closes_triangle = neighbors[anchor] and rng.random() < triangle_probability
            if not closes_triangle:
                anchor = rng.choice(endpoints)
            selected.add(rng.choice(neighbors[anchor]) if closes_triangle else anchor)
        for target in selected:
            neighbors[target].append(source)
            neighbors[source].append(target)
            endpoints += (source, target)
    sources, targets = np.reshape(endpoints[edges_per_vertex:], (-1, 2)).T
    return _build_shuffled_graph(np.random.default_rng(seed), sources, targets, np.zeros(n, int))


def make_lfr(n: int, seed: int = 0, mixing: float = 0.25) -> LabeledGraph:
    """Sample a graph after Lancichinetti, Fortunato and Radicchi.

    Degrees and community sizes follow power laws. The fraction `mixing` of each vertex's edges
    ignores the communities. Repeated edges count once.
    """
    rng = np.random.default_rng(seed)
    sizes = _sample_power_law(rng, n, 50, 2000, exponent=1.5).astype(int)
    labels = np.searchsorted(np.cumsum(sizes), np.arange(n), "right")
    degrees = np.minimum(_sample_power_law(rng, n, 7.5, 200), sizes[labels] / 2)
    stubs = rng.permutation(np.repeat(np.arange(n), degrees.round().astype(int)))
    stub_groups = np.where(rng.random(len(stubs)) < mixing, -1, labels[stubs])
    stubs = stubs[np.argsort(stub_groups, kind="stable")]
    return _build_shuffled_graph(rng, stubs[:-1:2], stubs[1::2], labels)


def make_core_with_tail(n: int, seed: int = 0) -> LabeledGraph:
    """Attach a strip of triangles, with 10% of the vertices, to a Holme–Kim graph."""
    core_size = n - n // 10
    sources, targets = make_holme_kim(core_size, seed)[0].nonzero()
    tail = np.arange(core_size, n)
    sources, targets = np.r_[sources, tail, tail], np.r_[targets, tail - 1, tail - 2]
    labels = (np.arange(n) >= core_size).astype(int)
    return _build_shuffled_graph(np.random.default_rng(seed), sources, targets, labels)


def _sample_power_law(
    rng: np.random.Generator, n: int, low: float, high: float, exponent: float = 2.5
) -> np.ndarray:
    power = 1 - exponent
    return rng.uniform(high**power, low**power, n) ** (1 / power)


def _build_adjacency(sources: np.ndarray, targets: np.ndarray, n: int) -> sparse.csr_array:
    endpoints = np.array([sources, targets], np.int32)[:, sources != targets]
    W = sparse.csr_array((np.ones(endpoints.shape[1]), tuple(endpoints)), shape=(n, n))
    return (W + W.T).sign()


def _build_shuffled_graph(
    rng: np.random.Generator, sources: np.ndarray, targets: np.ndarray, labels: np.ndarray
) -> LabeledGraph:
    permutation = rng.permutation(len(labels))
    W = _build_adjacency(permutation[sources], permutation[targets], len(labels))
    return W, labels[np.argsort(permutation)]


POINT_LOADERS = {
    "fashion": load_fashion_components,
    "fashion_40": partial(load_fashion_components, n_components=40),
    "fashion_pixels": load_fashion_pixels,
    "noise": make_noise,
    "noise_20": partial(make_noise, n_features=20),
    "swiss_roll": make_swiss_roll,
}
GRAPH_GENERATORS = {
    "block_model": make_block_model,
    "barabasi_albert": partial(make_holme_kim, triangle_probability=0),
    "holme_kim": make_holme_kim,
    "chung_lu": make_chung_lu,
    "lfr": make_lfr,
    "core_with_tail": make_core_with_tail,
}
