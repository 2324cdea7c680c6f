"""Groups of samples that are much closer to each other than to any other sample.

A small, tight group must look beyond itself to fill its neighbour lists, so the neighbour graph
joins it to unrelated samples. Near-duplicates, small clusters and groups of outliers are all of
this kind, and show a jump in the sorted neighbour distances.
"""

import numpy as np
from scipy import sparse

from markovfilter.neighbors.neighbor_lists import NeighborLists

MIN_CLUSTER_SIZE = 5  # fewer samples are outliers or duplicates, however well separated
JUMP_SIGNIFICANCE = 1e-3  # the probability of any jump in a table of locally uniform density
MIN_JUMP_RATIO = 2  # discrete features have tied distances, between which any step is significant
# Groups are contracted if they hold this fraction of the samples, and leave this many vertices.
MIN_CONTRACTED_FRACTION, MIN_CONTRACTED_VERTICES = 0.05, 50


def estimate_dimension(D: np.ndarray) -> float:
    """Estimate the intrinsic dimension from rows of ascending squared neighbour distances.

    In a uniform density in d dimensions, j log(rⱼ₊₁ / rⱼ) is exponential with the mean 1 / d
    (Levina and Bickel, 2004). The median of these values is not affected by jumps.
    """
    spacings = _compute_log_ratios(D[:: 1 + len(D) // 1000]) * np.arange(1, D.shape[1])
    positive = spacings[spacings > 1e-6]  # ties say nothing about the dimension
    return max(1.0, float(np.log(2) / np.median(positive))) if len(positive) else 1.0


def _compute_log_ratios(D: np.ndarray) -> np.ndarray:
    return np.diff(np.log(D.clip(np.finfo(float).tiny), dtype=float), axis=1) / 2


def find_radii(D: np.ndarray, dimension: float) -> np.ndarray:
    """Return each sample's squared distance to its last neighbour before the largest jump."""
    ranks = np.arange(1, D.shape[1])
    min_log_ratios = np.log(D.size / JUMP_SIGNIFICANCE) / (dimension * ranks)
    is_jump = D[:, 1:] / np.exp(2 * min_log_ratios).clip(MIN_JUMP_RATIO**2) > D[:, :-1]
    radii = D[:, -1].copy()
    if len(rows := np.flatnonzero(is_jump.any(axis=1))):
        radii[rows] = D[rows, (is_jump[rows] * _compute_log_ratios(D[rows]) * ranks).argmax(axis=1)]
    return radii


def remove_edges_across_jumps(
    W: sparse.csr_array, lists: NeighborLists, radii: np.ndarray
) -> sparse.csr_array:
    """Remove the edges of the neighbour graph W that cross a jump at either end."""
    neighbors, D = lists
    # A smaller group cannot be a cluster, so it keeps its edges.
    has_jump = (radii < D[:, -1]) & (radii >= D[:, : MIN_CLUSTER_SIZE - 1][:, -1])
    max_lengths = np.where(has_jump, MIN_JUMP_RATIO**2 * radii, np.inf)
    if np.isinf(max_lengths).all():
        return W
    is_long = (max_lengths[:, None] < D) | (max_lengths[neighbors] < D)
    rows, ranks = np.divmod(np.flatnonzero(is_long & (neighbors >= 0)), D.shape[1])  # -1 is padding
    columns, pruned = neighbors[rows, ranks], W.copy()
    pruned[np.r_[rows, columns], np.r_[columns, rows]] = 0
    pruned.eliminate_zeros()
    return pruned


def find_contractible_groups(
    lists: NeighborLists, radii: np.ndarray, n_groups: int
) -> np.ndarray | None:
    """Map each sample to the first of its small isolated group, if such groups dominate the table.

    With far more of them than the `n_groups` clusters or coordinates to be found, the structure
    lies between the groups. Return None if they are too few.
    """
    from scipy.sparse.csgraph import connected_components

    neighbors, D = lists
    # An isolated group is a strong component that no edge within a radius leaves.
    n, is_edge = len(D), (radii[:, None] >= D) & (neighbors >= 0)
    indptr = np.r_[0, np.count_nonzero(is_edge, axis=1).cumsum()].astype(np.int32)
    targets = neighbors[is_edge].astype(np.int32, copy=False)
    graph = sparse.csr_array((np.broadcast_to(1.0, len(targets)), targets, indptr), shape=(n, n))
    label_count, labels = connected_components(graph, connection="strong")
    source_labels = np.repeat(labels, np.diff(indptr))
    is_closed = np.ones(label_count, bool)
    is_closed[source_labels[source_labels != labels.take(targets)]] = False
    nearest = neighbors[:, 0]  # a peripheral member may be in no other member's list
    is_member = is_closed[labels[nearest]] & (D[:, 0] <= MIN_JUMP_RATIO**2 * radii[nearest])
    labels = np.where(is_member, labels[nearest], labels)
    sizes = np.bincount(labels, minlength=label_count)
    is_small = is_closed & (sizes <= n / MIN_CONTRACTED_VERTICES)
    if is_small.sum() <= 3 * n_groups or np.sum(sizes[is_small] - 1) < MIN_CONTRACTED_FRACTION * n:
        return None
    _, first_samples, groups = np.unique(labels, return_index=True, return_inverse=True)
    return np.where(is_small[labels], first_samples[groups], np.arange(n))
