"""Two-level layout of a clustered graph: a disc for each cluster, filled with its vertices."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from markovfilter.base.types import FloatArray, IntArray

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# Barycenter steps in each iteration: many find the global arrangement, and single ones refine it.
STEP_COUNTS = np.geomspace(60, 1, 40).astype(int)
REFINEMENT_STEP_COUNTS = STEP_COUNTS[-4:]


def compute_disc_radii(cluster_sizes: IntArray) -> FloatArray:
    """Return radii that give each vertex an area of about π, plus a margin."""
    return np.asarray(np.sqrt(cluster_sizes) + 0.5)


def compute_disc_centers(cluster_weights: FloatArray, radii: FloatArray) -> FloatArray:
    """Pack discs without overlap, so that strongly connected clusters are adjacent.

    Minimizes Σ A[i, j] d[i, j] + penalty · Σ overlap[i, j]² over the centers, where A is the
    degree-normalized `cluster_weights` and d the distance, for an increasing penalty.
    """
    n_clusters = len(radii)
    if n_clusters == 1:
        return np.zeros((1, 2))
    scale = np.linalg.norm(radii)
    off_diagonal = 1 - np.eye(n_clusters)
    gap = 0.06 + 0.3 / np.sqrt(n_clusters)  # leaves room for the edges between clusters
    min_distances = (np.add.outer(radii, radii) / scale + gap) * off_diagonal
    weights = cluster_weights * off_diagonal
    degrees = weights.sum(axis=1) + 1e-300
    # The uniform term keeps disconnected clusters next to the others.
    attraction = weights / np.sqrt(degrees) / np.sqrt(degrees)[:, None] + 0.2 / n_clusters

    def compute_energy(flat_centers: FloatArray, penalty: float) -> tuple[float, FloatArray]:
        centers = flat_centers.reshape(-1, 2)
        offsets = centers[:, None] - centers
        distances = np.linalg.norm(offsets, axis=2) + 1e-12
        overlaps = np.maximum(min_distances - distances, 0)
        slopes = attraction - 2 * penalty * overlaps
        gradient = 2 * np.einsum("ij,ijk->ik", slopes / distances, offsets)
        return np.sum(attraction * distances + penalty * overlaps**2), gradient.ravel()

    flat_centers = np.random.default_rng(0).normal(size=2 * n_clusters)
    for penalty in np.geomspace(0.1, 300, 8):  # at first the discs can pass through each other
        flat_centers = minimize(
            compute_energy, flat_centers, (penalty,), "L-BFGS-B", True, options={"maxiter": 200}
        ).x
    centers = flat_centers.reshape(-1, 2)
    centers -= centers.mean(axis=0)
    return np.asarray(scale * centers @ np.linalg.svd(centers)[2].T)  # principal axis horizontal


def compute_vertex_positions(
    W: sparse.csr_array, labels: IntArray, centers: FloatArray, initial: FloatArray | None = None
) -> FloatArray:
    """Spread each cluster's vertices evenly over its disc, with neighbours in W close together.

    Alternates between moving each vertex to the barycenter of its neighbours and reassigning the
    vertices to the points of a Fermat spiral. A neighbour in another cluster counts as lying on
    the rim, in the direction of that cluster. `initial` positions are only refined.
    """
    sizes = np.bincount(labels)
    ranks = rank_within_groups(np.zeros(len(labels)), labels)
    spiral = np.sqrt(ranks + 0.5) * np.exp(1j * GOLDEN_ANGLE * ranks) * (sizes[labels] > 1)

    edges = W.tocoo()
    weights = np.sqrt(edges.data)  # otherwise the heaviest edges alone would decide the layout
    directions = np.sign((centers[labels[edges.col]] - centers[labels[edges.row]]) @ [1, 1j])
    is_internal = labels[edges.row] == labels[edges.col]
    internal = sparse.csr_array((weights * is_internal, (edges.row, edges.col)), shape=W.shape)
    external = sparse.csr_array((weights * ~is_internal / 4, (edges.row, edges.col)), shape=W.shape)
    rim_pull = sparse.csr_array(
        (weights * directions / 4, (edges.row, edges.col)), shape=W.shape
    ).sum(axis=1)
    rim_pull *= np.sqrt(sizes[labels])
    degrees = (internal + external).sum(axis=1) + 1e-300

    offsets = spiral if initial is None else (initial - centers[labels]) @ [1, 1j]
    sorted_spiral = spiral[_sort_in_strips(spiral, labels)]
    for step_count in STEP_COUNTS if initial is None else REFINEMENT_STEP_COUNTS:
        for _ in range(step_count):
            offsets = (offsets + (internal @ offsets + rim_pull) / degrees) / 2
        offsets[_sort_in_strips(offsets, labels)] = sorted_spiral
    return np.asarray(centers[labels] + np.column_stack([offsets.real, offsets.imag]))


def _sort_in_strips(points: np.ndarray, labels: IntArray) -> IntArray:
    """Sort complex points by cluster, by one of √size equally filled vertical strips, and by y."""
    strips = rank_within_groups(points.real, labels) // np.sqrt(np.bincount(labels))[labels]
    return np.lexsort((points.imag, strips, labels))


def rank_within_groups(values: FloatArray, labels: IntArray) -> IntArray:
    """Return the rank, from 0, of each value among those with the same label."""
    sizes = np.bincount(labels)
    return np.asarray(np.argsort(np.lexsort((values, labels))) - (np.cumsum(sizes) - sizes)[labels])
