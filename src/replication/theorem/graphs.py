"""Graphs of bounded degree on which to test the theorem, and the random edges added to them."""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from scipy import sparse


def make_graphs(n: int) -> dict[str, np.ndarray]:
    """Return adjacency matrices on n vertices, or for a lattice on the largest square ≤ n."""
    side = isqrt(n)
    points = np.random.default_rng(0).random((n, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = distances <= np.partition(distances, 5, axis=1)[:, [5]]
    graphs = {
        "5-cliques": np.equal.outer(np.arange(n) // 5, np.arange(n) // 5),
        "ring": _make_torus((n,), [(1,), (2,)]),
        "square lattice": _make_torus((side, side), [(0, 1), (1, 0)]),
        "triangular lattice": _make_torus((side, side), [(0, 1), (1, 0), (1, 1)]),
        "5 nearest neighbours": nearest,
    }
    return {name: (A | A.T) & ~np.eye(len(A), dtype=bool) for name, A in graphs.items()}


def _make_torus(shape: tuple[int, ...], offsets: Sequence[tuple[int, ...]]) -> np.ndarray:
    vertices = np.arange(np.prod(shape)).reshape(shape)
    A = np.zeros((vertices.size, vertices.size), dtype=bool)
    for offset in offsets:
        A[vertices, np.roll(vertices, offset, axis=tuple(range(len(shape))))] = True
    return A


def compute_max_two_hop_size(A: np.ndarray) -> int:
    """Return the theorem's c: the size of the largest two-hop neighbourhood, centre included.

    >>> compute_max_two_hop_size(make_graphs(100)["ring"])
    9
    """
    within_one_step = sparse.csr_array(A | np.eye(len(A), dtype=bool))
    return int((within_one_step @ within_one_step).sum(axis=1).max())


def draw_false_edges(
    A: np.ndarray, p: float, trials: int, rng: np.random.Generator
) -> sparse.csr_array:
    """Add each non-edge of A with probability p. Each trial is a block on the diagonal."""
    n = len(A)
    first, second = np.nonzero(np.triu(~A, 1))
    total = trials * len(first)
    trial, pair = np.divmod(rng.choice(total, rng.binomial(total, p), replace=False), len(first))
    endpoints = (n * trial + first[pair], n * trial + second[pair])
    upper = sparse.csr_array((np.ones(len(pair), dtype=bool), endpoints), shape=(n * trials,) * 2)
    return upper + upper.T
