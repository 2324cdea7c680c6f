"""Which connected components are large enough to take part in an eigendecomposition."""

import numpy as np

from markovfilter.base.types import Weights
from markovfilter.base.weights import compute_degrees, extract_subgraph, find_components

MIN_RELATIVE_DEGREE = 1e-16  # eigensolvers scale by √degree, so a lighter vertex is rounding noise
# A small component of the unfiltered graph is active if it reaches both of these.
MIN_SEPARATE_VERTICES, MIN_SEPARATE_FRACTION = 10, 0.005


def compute_min_group_size(largest_size: int, n_vertices: int, n_components: int) -> float:
    """Return the size below which a group does not justify one of `n_components` coordinates."""
    return float(min(np.sqrt(largest_size) / 2, n_vertices / (10 * n_components)))


def label_active_components(
    W: Weights, M: Weights, n_components: int, mask: np.ndarray | None = None
) -> np.ndarray:
    """Label the active components of M[mask] 0, 1, … from the largest, and other vertices -1.

    M is W after the filter. A small component is inactive if the filter cut it off.
    """
    n = M.shape[0]
    vertices = np.arange(n) if mask is None else np.flatnonzero(mask)
    graph = extract_subgraph(M, vertices)
    component_count, labels = find_components(graph, symmetric=True)
    degrees, max_degrees = compute_degrees(graph).astype(float), np.zeros(component_count)
    np.maximum.at(max_degrees, labels, degrees)
    is_negligible = degrees < MIN_RELATIVE_DEGREE * max_degrees[labels]
    if is_negligible.any():
        mask = np.isin(np.arange(n), vertices[~is_negligible])
        return label_active_components(W, M, n_components, mask)
    sizes = np.bincount(labels)
    is_active = sizes >= max(2, compute_min_group_size(int(sizes.max()), n, n_components))
    min_separate_size = max(MIN_SEPARATE_VERTICES, MIN_SEPARATE_FRACTION * n)
    for label in np.flatnonzero(~is_active & (sizes >= min_separate_size)):
        members = vertices[labels == label]
        is_active[label] = np.isin(W[members].nonzero()[1], members).all()
    ranks = np.argsort(np.lexsort((-sizes, ~is_active)))
    components = np.full(n, -1)
    components[vertices] = np.where(is_active, ranks, -1)[labels]
    return components
