"""Edge features: degrees, common neighbours, and the similarity of the endpoints' embeddings.

They ignore the weights, so that a decoy needs none.
"""

from math import ceil

import numpy as np
from scipy import sparse

from markovfilter.audit.decoys import DecoyGraph
from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES
from markovfilter.base.threads import map_row_blocks
from markovfilter.base.types import FloatArray
from markovfilter.base.weights import divide_rows, replace_values

EMBEDDING_DIMENSION = 16
MOMENTUM = 0.5
MAX_UNCOMPILED_PATHS = 2**20  # of length 2. SciPy's product stores one entry for each
MAX_SPARSE_DENSITY = 1 / 16
CHUNK_SIZE = 8192  # edges whose embeddings fit in the CPU cache
SUPPORT_INDEX = 0  # the feature that is the normalized two-step weight


def compute_edge_features(graph: DecoyGraph, rng: np.random.Generator) -> FloatArray:
    """Return an array of shape (feature_count, edge_count), whose last row is constant."""
    A, n = graph.adjacency, graph.adjacency.shape[0] // graph.copy_count
    degrees: FloatArray = np.diff(A.indptr).astype(float)
    compiled = bool(n > MAX_UNCOMPILED_VERTICES and degrees @ degrees > MAX_UNCOMPILED_PATHS)
    dtype = np.float32 if compiled else np.float64  # small results agree across processors
    two_step_weights = compute_two_step_support(graph, degrees, compiled=compiled)
    degrees = degrees.astype(dtype)
    U = _compute_embedding(graph, degrees, rng, compiled=compiled)
    other_degrees = (degrees - 0.7).clip(0.3)  # without the edge itself, but positive
    volume = A.nnz / graph.copy_count
    features = np.empty((7, len(graph.i)), dtype)
    features[-1] = 1

    def fill_edge_features(edges: slice) -> None:
        i, j, out = graph.i[edges], graph.j[edges], features[:, edges]
        d_i, d_j, support = (
            other_degrees[i],
            other_degrees[j],
            two_step_weights[edges].astype(U.dtype),
        )
        out[SUPPORT_INDEX] = np.sqrt(support / np.sqrt(d_i * d_j))
        out[1] = np.log(support * volume / (d_i * d_j) + 0.5)  # over the configuration model's
        out[2], out[3] = np.log(np.minimum(d_i, d_j)), np.log(np.maximum(d_i, d_j))
        out[4] = np.einsum("ij,ij->i", U.take(i, axis=0), U.take(j, axis=0))
        out[5] = np.log(1.02 - out[4])  # separates the cosines 0.9 and 0.99

    map_row_blocks(fill_edge_features, len(graph.i), CHUNK_SIZE)
    return features


def compute_two_step_support(
    graph: DecoyGraph, degrees: FloatArray, *, compiled: bool
) -> FloatArray:
    """Return A D⁻¹ A at each edge, which is the bound of the paper's filter."""
    A = graph.adjacency
    if A.nnz > MAX_SPARSE_DENSITY * A.shape[0] ** 2:
        B = divide_rows(A.toarray(), np.sqrt(degrees))
        return np.asarray((B.T @ B)[graph.i, graph.j])
    if compiled:
        from markovfilter.base.two_step import compute_two_step_weights  # imports numba

        return compute_two_step_weights(A, degrees)[graph.entries]
    product = sparse.csr_array((A @ divide_rows(A, degrees)).multiply(A))
    return np.asarray(product.sorted_indices()[graph.i, graph.j])


def _compute_embedding(
    graph: DecoyGraph, degrees: FloatArray, rng: np.random.Generator, *, compiled: bool
) -> FloatArray:
    """Return a unit vector for each vertex, such that the vectors are similar within communities.

    This is a block power iteration from random vectors. Normalizing the rows prevents localization
    at hubs. The momentum term cancels backtracking walks, so that a community's
    component grows from its initial size n^(-1/2) to 1 in about log(n) steps.
    """
    A = replace_values(graph.adjacency, graph.adjacency.data.astype(degrees.dtype))
    shape = len(degrees), EMBEDDING_DIMENSION
    X = _normalize_rows((rng.random(shape, np.float32) - 0.5).astype(degrees.dtype))
    previous, momentum = np.zeros_like(X), MOMENTUM * np.sqrt(degrees)[:, None]
    stationary = degrees.reshape(graph.copy_count, 1, -1)
    stationary = stationary / stationary.sum(axis=2, keepdims=True)
    step_count = ceil(np.log(len(degrees) / graph.copy_count)) + 2
    for _ in range(step_count):
        copies = X.reshape(graph.copy_count, -1, EMBEDDING_DIMENSION)
        copies -= stationary @ copies  # deflate the constant eigenvector
        previous *= -momentum
        if compiled:
            from markovfilter.base.products import multiply_sparse_block  # imports numba

            product = multiply_sparse_block(A, X, addend=previous)
        else:
            product = A @ X + previous
        previous, X = X, _normalize_rows(product)
    return _normalize_rows(X + previous)


def _normalize_rows(X: FloatArray) -> FloatArray:
    """Scale the nonzero rows of X to unit length, in place."""
    X *= 1 / np.sqrt(np.einsum("ij,ij->i", X, X)).clip(1e-12)[:, None]
    return X
