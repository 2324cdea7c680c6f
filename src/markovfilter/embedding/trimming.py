"""Deactivate the small low-conductance sets on which the leading eigenvectors localize."""

from functools import partial

import numpy as np

from markovfilter.base.types import Weights
from markovfilter.base.weights import extract_subgraph, to_canonical_csr
from markovfilter.eigen import Eigenpairs
from markovfilter.embedding.components import compute_min_group_size, label_active_components
from markovfilter.embedding.eigenvectors import compute_walk_eigenpairs

MAX_TRIM_ROUNDS = 8  # in a graph that needs more, small sets are the leading structure


class _LocalizationError(Exception):
    """Aborts an eigensolver whose result would be discarded. Its argument is the support."""


def compute_trimmed_eigenpairs(
    W: Weights, M: Weights, components: np.ndarray, n_components: int
) -> tuple[np.ndarray, Eigenpairs]:
    """Return the active components once no eigenvector is localized, and the walk's eigenpairs."""
    for round_index in range(MAX_TRIM_ROUNDS):
        is_active, largest = components >= 0, np.flatnonzero(components == 0)
        min_size = compute_min_group_size(len(largest), len(components), n_components)
        check = partial(_check_localization, M @ is_active.astype(M.dtype), min_size)
        try:
            values, vectors = compute_walk_eigenpairs(
                M, components, n_components, partial(check, largest)
            )
            start = components.max()  # the earlier eigenvectors are constant on each component
            check(np.arange(len(components)), 1 - values[start:], vectors[:, start:])
            return components, (values, vectors)
        except _LocalizationError as error:
            is_active[error.args[0]] = False
        # A solve reveals at most n_components sets, and a large graph can have thousands.
        if round_index == 1:
            from markovfilter.embedding.louvain import find_communities  # loads numba

            graph = to_canonical_csr(extract_subgraph(M, largest))
            labels = find_communities(graph, 1, np.random.default_rng(0))
            is_small = np.bincount(labels)[labels] < min_size
            is_active[largest[is_small & (is_small.mean() < 0.5)]] = False
        components = label_active_components(W, M, n_components, is_active)
    return components, compute_walk_eigenpairs(M, components, n_components)


def _check_localization(
    degrees: np.ndarray,
    min_size: float,
    vertices: np.ndarray,
    eigenvalues: np.ndarray,
    eigenvectors: np.ndarray,
) -> None:
    """Raise if a Laplacian eigenvector has a participation ratio below `min_size` vertices."""
    supports = []
    # Eigenvectors that distinguish twin vertices are localized too, at eigenvalues of 1 or more.
    for squares in np.square(eigenvectors.T[eigenvalues < 1 - 1e-6], order="C", dtype=float):
        masses = degrees[vertices] * squares
        masses /= masses.sum()
        if (participation := 1 / (masses @ masses)) < min_size:
            supports.append(np.argpartition(-squares, size := round(participation))[:size])
    if supports:
        raise _LocalizationError(vertices[np.concatenate(supports)])
