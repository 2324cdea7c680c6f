"""Adjust plotted positions so that outliers and coincident points do not hide the structure."""

import numpy as np
from scipy import sparse

from markovfilter.base.types import FloatArray, Weights
from markovfilter.base.weights import compute_transitions, extract_subgraph

TAIL_FRACTION = 0.1  # of the points on each side of an axis, which can count as outliers
MAX_JITTERED_GROUPS = 300  # of coincident points, largest first


def clip_outliers(Y: FloatArray) -> tuple[FloatArray, int]:
    """Clip far outliers to just outside the range of the inliers, and return their count too."""
    low, high = np.quantile(Y, [TAIL_FRACTION, 1 - TAIL_FRACTION], axis=0, method="nearest")
    quantile_range = high - low
    is_degenerate = quantile_range <= 1e-9 * np.ptp(Y, axis=0)  # most points coincide on this axis
    is_outlier = ((low - 2 * quantile_range > Y) | (high + 2 * quantile_range < Y)) & ~is_degenerate
    minimum = Y.min(axis=0, where=~is_outlier, initial=np.inf)
    maximum = Y.max(axis=0, where=~is_outlier, initial=-np.inf)
    margin = 0.08 * (maximum - minimum)
    return np.clip(Y, minimum - margin, maximum + margin), int(is_outlier.any(axis=1).sum())


def jitter_duplicates(
    positions: FloatArray, Y: FloatArray, W: Weights | None
) -> tuple[FloatArray, int]:
    """Spread each large group of coincident points over a disc, and return their count too.

    `positions` are the clipped first two columns of the embedding Y of the optional graph W.
    """
    point_count = len(positions)
    extent = np.ptp(positions, axis=0)
    extent = np.where(extent > 1e-9 * np.abs(positions).max(), extent, extent.max(initial=1))
    rounded = np.round(Y[:, :2] / extent, 6)
    x_codes, y_codes = (np.unique(column, return_inverse=True)[1] for column in rounded.T)
    if np.sort(np.bincount(x_codes))[-2:].sum() > 0.9 * point_count > 10:
        # There are two connected components, and the second coordinate varies in only one.
        y_codes = np.zeros_like(y_codes)
    _, groups, group_sizes = np.unique(
        x_codes * point_count + y_codes, return_inverse=True, return_counts=True
    )
    largest = np.argsort(-group_sizes, kind="stable")[:MAX_JITTERED_GROUPS]
    largest = largest[group_sizes[largest] > max(1, point_count / 200)]
    positions = positions.copy()
    for group in largest:
        members = np.flatnonzero(groups == group)
        radius = 0.3 * extent * np.sqrt((len(members) - 1) / point_count)
        offsets = _map_to_unit_disc(Y[members], None if W is None else extract_subgraph(W, members))
        positions[members] = positions[members].mean(axis=0) + radius * offsets
    return positions, int(group_sizes[largest].sum())


def _map_to_unit_disc(Y: FloatArray, W: Weights | None) -> FloatArray:
    """Order points in the unit disc by the non-constant columns of Y, or else by the graph W."""
    Z = np.random.default_rng(0).normal(size=(len(Y), 2))
    if W is not None and len(Y) > 3:
        P = compute_transitions(sparse.csr_array(W))
        for _ in range(30):  # subspace iteration with the lazy random walk
            Z += P @ Z
            Z = np.linalg.qr(Z - Z.mean(axis=0))[0]
    varying = Y[:, np.ptp(Y, axis=0) > 1e-6 * np.abs(Y).max()][:, :2]
    Z[:, : varying.shape[1]] = varying
    # Rank-transform each axis to [-1, 1], and apply the elliptical square-to-disc mapping.
    u, v = (2 * np.argsort(np.argsort(Z, axis=0), axis=0) / (len(Z) - 1) - 1).T
    return np.column_stack([u * np.sqrt(1 - v**2 / 2), v * np.sqrt(1 - u**2 / 2)])
