"""Measures of how well a random walk separates given classes."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import floyd_warshall

from markovfilter.base.weights import find_components
from markovfilter.eigen import compute_laplacian_eigenpairs
from markovfilter.walk.commute import commute_times
from markovfilter.walk.cuts import ncut
from replication.common.files import Row


def _split_pairs(D: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_same_class = labels[:, None] == labels
    return D[np.triu(is_same_class, 1)], D[np.triu(~is_same_class, 1)]


def compute_separation(D: np.ndarray, labels: np.ndarray) -> float:
    """Return the AUC: P(within-class distance < between-class distance), with ties as ½.

    >>> compute_separation(abs(np.arange(4) - np.arange(4)[:, None]), np.array([0, 0, 1, 1]))
    0.875
    """
    within, between = map(np.sort, _split_pairs(D, labels))
    # Symmetry makes many distances equal, so differences at rounding level count as ties.
    closer_counts = np.searchsorted(within, between * (1 - 1e-9), "left")
    closer_counts += np.searchsorted(within, between * (1 + 1e-9), "right")
    return float(closer_counts.mean() / (2 * len(within)))


def measure_walk(W: np.ndarray, labels: np.ndarray) -> Row:
    # A narrow kernel has weights whose commute times overflow. Those count as infinite.
    W = np.where(1e-290 * W.max() < W, W, 0)
    times = measure_commute_times(W, labels) | measure_commute_times(W, labels, corrected=True)
    return measure_bottleneck(W, labels) | times | measure_shortest_paths(W, labels)


def measure_bottleneck(W: np.ndarray, labels: np.ndarray) -> Row:
    is_connected = find_components(W)[0] == 1
    gap = round(compute_laplacian_eigenpairs(W, 1)[0][0], 12) if is_connected else 0.0
    return {"ncut": ncut(W, labels), "gap": gap}


def measure_commute_times(W: np.ndarray, labels: np.ndarray, corrected: bool = False) -> Row:
    """Times are medians over pairs, since a single outlier would decide a mean."""
    name = "corrected" if corrected else "commute"
    C = commute_times(W, corrected=corrected)
    within, between = (float(np.median(part)) for part in _split_pairs(C, labels))
    times = {f"{name}_within": within, f"{name}_between": between}
    return times | {f"{name}_separation": compute_separation(C, labels)}


def measure_shortest_paths(W: np.ndarray, labels: np.ndarray) -> Row:
    """An edge's length is one over its weight."""
    with np.errstate(divide="ignore", over="ignore"):
        lengths = sparse.csr_array(np.where(W > 0, 1 / W, 0))
    return {"path_separation": compute_separation(floyd_warshall(lengths), labels)}
