"""Decoys: random edges that are added to a graph, as labelled examples of false edges."""

from dataclasses import dataclass
from math import ceil
from typing import Literal, get_args

import numpy as np
from scipy import sparse

from markovfilter.base.types import IntArray
from markovfilter.base.weights import get_row_indices, replace_values

type NoiseModel = Literal["uniform", "degree", "bunches"]

NOISE_MODELS: tuple[NoiseModel, ...] = get_args(NoiseModel.__value__)
DECOY_FRACTION = 0.05  # per model and edge. More decoys would add noise to all edge features
MIN_DECOY_COUNT = 600  # per model. A small graph is replicated to reach it
MAX_COPY_COUNT = 40
MAX_BUNCH_NEIGHBORS = 5


@dataclass(frozen=True)
class DecoyGraph:
    """The disjoint union of `copy_count` copies of a graph, each with different decoys."""

    adjacency: sparse.csr_array  # symmetric and unweighted, with sorted indices
    entries: IntArray  # the index in `adjacency.data` of each edge (i, j) with i < j
    i: IntArray
    j: IntArray
    labels: IntArray  # 0 for input edges, which keep their order; 1 + the model's index for decoys
    copy_count: int


def plant_decoys(adjacency: sparse.csr_array, rng: np.random.Generator) -> DecoyGraph:
    """Add decoys of each noise model to a symmetric matrix of ones.

    Each model samples from the graph with the earlier decoys in it. Otherwise bunches would close
    triangles on false edges but never on decoys, and the two would not be exchangeable.
    """
    n, degrees = adjacency.shape[0], np.diff(adjacency.indptr)
    vertices = np.flatnonzero(degrees)
    decoys_per_copy = ceil(DECOY_FRACTION * adjacency.nnz / 2)
    copy_count = min(ceil(MIN_DECOY_COUNT / decoys_per_copy), MAX_COPY_COUNT)
    density = adjacency.nnz / len(vertices) ** 2
    sample_size = ceil(decoys_per_copy * copy_count / (1 - density))
    A = _replicate_graph(adjacency, copy_count)
    for label, model in enumerate(NOISE_MODELS, 1):
        offsets = n * rng.integers(copy_count, size=sample_size)
        if model == "degree":
            i, j = A.indices[
                rng.integers(A.indptr[offsets], A.indptr[offsets + n], (2, sample_size))
            ]
        else:
            i, j = rng.choice(vertices, (2, sample_size)) + offsets
        if model == "bunches":
            i, j = _expand_to_bunches(A, i, j, rng)
        A = A + _build_edges(i, j, 1 << label, A.shape)
    rows = get_row_indices(A)
    entries = np.flatnonzero(rows < A.indices)
    ones = replace_values(A, np.ones(A.nnz))
    flags = A.data[entries]  # a bit for each label. The lowest one is that of the earliest edge
    labels = np.bitwise_count((flags & -flags) - 1)
    return DecoyGraph(ones, entries, rows[entries], A.indices[entries], labels, copy_count)


def count_ambiguous_edges(adjacency: sparse.csr_array) -> float:
    """Bound the number of true edges that resemble a bunch only because of the decoy bunches.

    At a vertex of low degree, a decoy bunch is as plausible as the true neighbourhood.
    """
    is_ambiguous = np.diff(adjacency.indptr) <= 2 * MAX_BUNCH_NEIGHBORS
    return DECOY_FRACTION * adjacency.nnz / 2 * float(is_ambiguous.mean())


def _replicate_graph(adjacency: sparse.csr_array, copy_count: int) -> sparse.csr_array:
    """Return the block diagonal matrix of the copies. One byte per entry keeps additions fast."""
    n, copies = adjacency.shape[0], np.arange(copy_count, dtype=np.int32)[:, None]
    indices = (adjacency.indices + n * copies).ravel()
    indptr = np.r_[adjacency.indptr[:1], (adjacency.indptr[1:] + adjacency.nnz * copies).ravel()]
    return sparse.csr_array(
        (np.ones(len(indices), np.int8), indices, indptr), (n * copy_count,) * 2
    )


def _expand_to_bunches(
    A: sparse.csr_array, i: IntArray, j: IntArray, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """Return about as many pairs, in which each i is joined to its j and to neighbours of j."""
    bunch_count = ceil(len(i) / (1 + (1 + MAX_BUNCH_NEIGHBORS) / 2))
    i, j = i[:bunch_count], j[:bunch_count]
    sizes = rng.integers(1, MAX_BUNCH_NEIGHBORS, bunch_count, endpoint=True)
    centers = np.repeat(j, sizes)
    neighbors = A.indices[rng.integers(A.indptr[centers], A.indptr[centers + 1])]
    return np.r_[i, np.repeat(i, sizes)], np.r_[j, neighbors]


def _build_edges(i: IntArray, j: IntArray, value: int, shape: tuple[int, int]) -> sparse.csr_array:
    """Return the symmetric matrix with `value` at the pairs (i, j), without self-loops."""
    i, j = i[i != j].astype(np.int32), j[i != j].astype(np.int32)
    edges = sparse.csr_array((np.ones(2 * len(i), np.int8), (np.r_[i, j], np.r_[j, i])), shape)
    edges.data[:] = value  # duplicates were summed
    return edges
