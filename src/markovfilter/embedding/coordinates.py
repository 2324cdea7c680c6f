"""Spectral embedding: solve on the active vertices, interpolate the rest."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from markovfilter.base.types import Weights
from markovfilter.base.weights import compute_transitions, to_canonical_csr
from markovfilter.embedding.components import label_active_components
from markovfilter.embedding.eigenvectors import compute_walk_eigenpairs
from markovfilter.embedding.trimming import compute_trimmed_eigenpairs

log = logging.getLogger("markovfilter")


@dataclass(frozen=True)
class Embedding:
    """The leading eigenpairs of a random walk, without the constant eigenvector."""

    coordinates: np.ndarray  # eigenvectors f, with Σ π f² = 1 on the active vertices
    eigenvalues: np.ndarray  # in descending order
    components: np.ndarray  # numbered from the largest; -1 if no path leads to an active vertex
    is_interpolated: np.ndarray  # the inactive vertices


def embed_graph(W: Weights, M: Weights, n_components: int, *, trim: bool = True) -> Embedding:
    """Embed the filtered graph M. Its inactive vertices are interpolated along the edges of W."""
    log.info("Solving for %d eigenvectors", n_components)
    components = label_active_components(W, M, n_components)
    if trim:
        components, eigenpairs = compute_trimmed_eigenpairs(W, M, components, n_components)
    else:
        eigenpairs = compute_walk_eigenpairs(M, components, n_components)
    eigenvalues, coordinates = eigenpairs
    is_interpolated = components < 0
    if is_interpolated.any():
        components = _interpolate_inactive(W, coordinates, components)
    return Embedding(coordinates, eigenvalues, components, is_interpolated)


def _interpolate_inactive(
    W: Weights, coordinates: np.ndarray, components: np.ndarray
) -> np.ndarray:
    """Set each inactive vertex to the weighted mean of its neighbours of smaller depth, in place.

    Return each vertex's component, which it inherits from the heaviest of those neighbours.
    """
    from scipy.sparse.linalg import spsolve_triangular

    depths = _compute_depths(W, components >= 0)
    reachable = np.flatnonzero((depths > 0) & (depths < np.inf))
    if not len(reachable):
        return components
    reachable = reachable[np.argsort(depths[reachable], kind="stable")]
    edges = to_canonical_csr(W[reachable])
    edges.data *= depths[edges.indices] < np.repeat(depths[reachable], np.diff(edges.indptr))
    edges.eliminate_zeros()
    P = compute_transitions(edges)
    # Each mean depends only on earlier ones, so together they form a triangular system.
    coordinates[reachable] = spsolve_triangular(
        to_canonical_csr(-P[:, reachable]), P @ coordinates, unit_diagonal=True
    )
    heaviest_first = np.lexsort((-edges.data, edges.tocoo().row))
    ancestors = np.arange(len(components))
    ancestors[reachable] = edges.indices[heaviest_first[edges.indptr[:-1]]]
    for _ in range(int(depths[reachable[-1]]).bit_length()):  # pointer jumping
        ancestors = ancestors[ancestors]
    return np.asarray(components[ancestors])


def _compute_depths(W: Weights, is_active: np.ndarray) -> np.ndarray:
    """Return the number of edges from each vertex to the nearest active one."""
    from scipy.sparse.csgraph import dijkstra

    inactive, depths = np.flatnonzero(~is_active), np.where(is_active, 0, np.inf)
    edges = sparse.csr_array(W[inactive] > 0)
    boundary = np.flatnonzero(edges @ is_active)
    depths[inactive] = 1 + dijkstra(
        edges[:, inactive], indices=boundary, unweighted=True, min_only=True
    )
    return depths
