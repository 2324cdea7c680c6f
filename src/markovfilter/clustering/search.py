"""Search for the best partition into each of several numbers of clusters."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from markovfilter.base.labels import compact_labels
from markovfilter.clustering.partition import Partition, evaluate_partition
from markovfilter.clustering.problem import ClusteringProblem
from markovfilter.clustering.spectral import Coarsening, cluster_eigenvectors, count_eigenvectors
from markovfilter.embedding.coordinates import embed_graph

MAX_EIGENVECTOR_CLUSTERS = 30  # more clusters come from the eigenvectors of a coarsened graph
MAX_SUPERNODES = 1000  # beyond the number of clusters; LAPACK needs 0.1 s for so many
MAX_RESTARTED_ENTRIES = 250_000  # in a larger graph, the random errors of one start average out
SUPERNODES_PER_CLUSTER = (1, 2)  # at least, in each start
# Starts compete by likelihood gain / entropy to this power: 0 favours equal sizes, 1 tiny clusters.
ENTROPY_EXPONENT = 0.8
SCORE_TOLERANCE = 0.02  # within it, the start from the whole graph's eigenvectors is more accurate
MIN_SCAN_COVERAGE = 0.4  # finer partitions are never the best


def scan_resolutions(problem: ClusteringProblem) -> list[Partition]:
    """Return independent Louvain partitions at the resolutions 1/8, 1/4, 1/2, …"""
    from markovfilter.embedding.louvain import find_communities  # loads numba

    M, scan = problem.csr, []
    max_clusters = MAX_SUPERNODES + 2 * (problem.components.max() + 1)
    for resolution in 2.0 ** np.arange(-3, np.log2(M.shape[0]) + 2):
        scan.append(evaluate_partition(M, find_communities(M, resolution, problem.rng)))
        if scan[-1].coverage < MIN_SCAN_COVERAGE or scan[-1].n_clusters > max_clusters:
            break
    return scan


def find_partitions(
    problem: ClusteringProblem, cluster_counts: Sequence[int], scan: Sequence[Partition] = ()
) -> list[Partition]:
    """Return the best of several starts for each count, which must exceed the number of components.

    Starts from supernodes are always refined, as their boundaries are coarse. Given a `scan`, each
    count gets one start, whose clusters may merge during refinement.
    """
    is_block_model = problem.method == "block_model"
    is_large = not isinstance(problem.M, np.ndarray) and problem.M.nnz > MAX_RESTARTED_ENTRIES
    fine_counts = [count for count in cluster_counts if count <= MAX_EIGENVECTOR_CLUSTERS]
    if is_block_model and (is_large or scan):  # the whole graph's eigenvectors add too little
        fine_counts = []
    fine_starts = dict(_cluster_embedding(problem, fine_counts))
    scanned = sorted((Coarsening(problem.csr, e.labels) for e in scan), key=lambda c: c.size)
    partitions = []
    for n_clusters in cluster_counts:
        starts = [fine_starts[n_clusters]] if n_clusters in fine_starts else []
        if is_block_model or not starts:
            from markovfilter.clustering.block_model import refine_labels  # loads numba

            usable = [c for c in scanned if 0 <= c.size - n_clusters <= MAX_SUPERNODES]
            starts += [c.assign_labels(n_clusters, problem.rng) for c in usable[:1]]
            resolution = n_clusters / (4 if is_large else 8)  # a large graph gets one attempt
            for factor in () if scan else SUPERNODES_PER_CLUSTER[: 1 if is_large else None]:
                coarsening = _coarsen_graph(problem, factor * n_clusters, resolution)
                starts.append(coarsening.assign_labels(n_clusters, problem.rng))
                starts.append(coarsening.merge_smallest(n_clusters))
            starts = [
                refine_labels(problem.csr, compact_labels(labels), keep_clusters=not scan)
                for labels in starts
            ]
        if candidates := [evaluate_partition(problem.M, labels) for labels in starts]:
            partitions.append(_select_start(candidates, prefer_first=n_clusters in fine_starts))
    return partitions


def _select_start(candidates: list[Partition], *, prefer_first: bool) -> Partition:
    scores = np.array(
        [e.likelihood_gain / (e.entropy or 1) ** ENTROPY_EXPONENT for e in candidates]
    )
    scores[0] *= 1 + SCORE_TOLERANCE * prefer_first
    # A start that lost clusters comes last. Rounding keeps the weights' unit from breaking a tie.
    counts = np.array([each.n_clusters for each in candidates])
    return candidates[int(np.lexsort((-scores.round(9), -counts))[0])]


def _cluster_embedding(
    problem: ClusteringProblem, cluster_counts: Sequence[int]
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each count with its k-means labels, from one eigendecomposition of the whole graph."""
    if not cluster_counts:
        return
    M = problem.M
    # If too few vertices stay active or the solver fails, the coarse eigenvectors still serve.
    with suppress(ValueError):
        n_components = count_eigenvectors(max(cluster_counts), M.shape[0])
        embedding = embed_graph(M, M, n_components, trim=problem.trim)
        eigenpairs = 1 - embedding.eigenvalues, embedding.coordinates
        rows = np.flatnonzero(~embedding.is_interpolated)
        for n_clusters in cluster_counts:
            yield n_clusters, cluster_eigenvectors(eigenpairs, n_clusters, rows, problem.rng)


def _coarsen_graph(problem: ClusteringProblem, min_size: int, resolution: float) -> Coarsening:
    """Return a coarsening with at least `min_size` supernodes, by bisection of the resolution."""
    from markovfilter.embedding.louvain import find_communities  # loads numba

    M, n = problem.csr, problem.csr.shape[0]
    low, high, supernodes = 0.0, np.inf, np.arange(n)
    for _ in range(12 if min_size < n else 0):
        labels = find_communities(M, resolution, problem.rng)
        if (size := labels.max() + 1) < min_size:
            low = resolution
        else:
            high, supernodes = resolution, labels
            if size <= min_size + MAX_SUPERNODES:
                break
        if low and high < np.inf:
            resolution = np.sqrt(low * high)
        else:
            resolution *= np.clip(min_size / size, 1.5, 4) if low else 1 / 4
    return Coarsening(M, supernodes)
