"""Affinity matrices from samples: the dense Gaussian kernel and the k-nearest-neighbour graph."""

import numpy as np
from scipy import sparse

from markovfilter.base.limits import check_dense_size
from markovfilter.base.points import hash_rows, validate_points
from markovfilter.base.threads import map_row_blocks
from markovfilter.base.types import MatrixLike, Points
from markovfilter.base.validation import check_positive_integer, check_positive_number
from markovfilter.base.weights import extract_subgraph, relabel_vertices
from markovfilter.neighbors.metrics import (
    Metric,
    build_distance_function,
    transform_for_metric,
    validate_samples,
)
from markovfilter.neighbors.precomputed import check_pairwise_distances
from markovfilter.neighbors.ranking import ManhattanSearch, find_precomputed_neighbors
from markovfilter.neighbors.search import NeighborSearch

MAX_WEIGHT_EXPONENT = 2.0  # the farthest neighbour has the weight e⁻², so no edge is negligible
EPSILON_SAMPLE_SIZE = 500  # rows; they estimate a median distance to within a few percent


def gaussian_kernel(X: MatrixLike, epsilon: float) -> np.ndarray:
    """Compute the dense Gaussian kernel of the rows of X, with a zero diagonal.

    ``W[i, j] = exp(−|xᵢ − xⱼ|² / epsilon)`` for i ≠ j.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The samples, at most 20,000.
    epsilon : float
        The bandwidth, in units of squared distance.

    Returns
    -------
    ndarray of shape (n_samples, n_samples)
        The symmetric weights W. The row of a distant outlier underflows to zero.

    Raises
    ------
    ValueError
        If X is not a finite real matrix or has too many rows, or `epsilon` is not positive.

    See Also
    --------
    gaussian_transitions : The row-normalized kernel, computed without underflow.
    knn_kernel : A sparse alternative for large inputs.

    Examples
    --------
    >>> gaussian_kernel([[0], [1]], epsilon=1).round(3).tolist()
    [[0.0, 0.368], [0.368, 0.0]]
    """
    W = compute_gaussian_weights(validate_points(X), epsilon, np.float64)
    symmetric: np.ndarray = np.minimum(W, W.T)  # rounding makes W slightly asymmetric
    return symmetric


def compute_gaussian_weights(
    X: Points, epsilon: float, dtype: type[np.floating], metric: Metric = "euclidean"
) -> np.ndarray:
    """Compute `gaussian_kernel` of validated samples in `dtype`, symmetric up to rounding."""
    check_positive_number("epsilon", epsilon)
    n_samples = check_gaussian_size(X)
    W = np.empty((n_samples, n_samples), dtype)
    compute_distances = build_distance_function(X, metric)

    def fill_block(rows: slice) -> None:
        np.divide(compute_distances(X[rows]), -epsilon, out=W[rows], casting="same_kind")
        np.exp(W[rows], out=W[rows])

    map_row_blocks(fill_block, n_samples, 1 + 2**20 // n_samples)
    np.fill_diagonal(W, 0)
    return W


def gaussian_transitions(X: MatrixLike, epsilon: float) -> np.ndarray:
    """Compute the transition matrix of the random walk on the Gaussian kernel.

    ``P[i, j] = W[i, j] / Σₖ W[i, k]``, with ``W = gaussian_kernel(X, epsilon)``. Each row is
    computed as a softmax, so it is accurate even if all of its weights underflow.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The samples, from 2 to 20,000.
    epsilon : float
        The bandwidth, in units of squared distance.

    Returns
    -------
    ndarray of shape (n_samples, n_samples)
        The row-stochastic matrix P, with a zero diagonal.

    Raises
    ------
    ValueError
        If X is not a finite real matrix or has too few or too many rows, or `epsilon` is not
        positive.

    Examples
    --------
    >>> gaussian_transitions([[0], [1], [2], [100]], epsilon=1)[3].round(3).tolist()
    [0.0, 0.0, 1.0, 0.0]
    """
    return compute_gaussian_transitions(validate_points(X), epsilon, "euclidean")


def compute_gaussian_transitions(X: Points, epsilon: float, metric: Metric) -> np.ndarray:
    """Compute `gaussian_transitions` of validated samples, under any metric."""
    check_positive_number("epsilon", epsilon)
    if (n_samples := check_gaussian_size(X)) < 2:
        raise ValueError(f"A random walk needs at least 2 samples; X has n_samples={n_samples}.")
    D = build_distance_function(X, metric)(X)
    np.fill_diagonal(D, np.inf)
    return convert_to_transitions(D, epsilon)


def convert_to_transitions(D: np.ndarray, epsilon: float) -> np.ndarray:
    """Replace the squared distances D by the row-wise softmax of −D / epsilon, in place."""
    D -= D.min(axis=1, keepdims=True)
    D /= -epsilon
    np.exp(D, out=D)
    D /= D.sum(axis=1, keepdims=True)
    return D


def check_gaussian_size(X: Points) -> int:
    """Return n_samples, or raise ValueError if a dense kernel of that size exceeds the limit."""
    n_samples: int = X.shape[0]
    check_dense_size(
        n_samples, "A Gaussian kernel", "Use a neighbour graph: knn_kernel, or affinity='auto'."
    )
    return n_samples


def choose_epsilon(X: MatrixLike, metric: Metric = "euclidean") -> float:
    """Return the median squared distance from a sample to its ⌈√n⌉-th nearest neighbour.

    Duplicates count once. The resulting kernel is invariant to the scale of X.
    """
    points = validate_points(X)
    distinct = np.unique(hash_rows(points), return_index=True)[1]
    points = extract_subgraph(points, distinct) if metric == "precomputed" else points[distinct]
    n_distinct = points.shape[0]
    if n_distinct < 2:
        raise ValueError("epsilon=None needs at least 2 distinct samples; X has only 1 sample.")
    rank = min(int(np.ceil(np.sqrt(n_distinct))), n_distinct - 1)
    # The rows are sorted by hash, so the first ones are a pseudorandom sample.
    D = build_distance_function(points, metric)(points[:EPSILON_SAMPLE_SIZE])
    return float(np.median(np.partition(D, rank, axis=1)[:, rank]))


def knn_kernel(
    X: MatrixLike, n_neighbors: int = 15, *, metric: Metric = "euclidean"
) -> sparse.csr_array:
    """Compute a symmetric k-nearest-neighbour graph with locally scaled Gaussian weights.

    Let a and b be the squared distances from sample i to its nearest and its farthest neighbour.
    Its neighbour j gets ``A[i, j] = exp(−2 (d(i, j)² − a) / (b − a))``, which falls from 1 to e⁻².
    The result is ``(A + Aᵀ) / 2``. It does not depend on the scale of X.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features) or (n_samples, n_samples)
        The samples or, with ``metric="precomputed"``, their distances: a dense matrix, or a sparse
        one such as scikit-learn's ``kneighbors_graph(mode="distance")``.
    n_neighbors : int, default=15
        The number of neighbours per sample, excluding itself. A sample with fewer candidates uses
        all of them.
    metric : {"euclidean", "manhattan", "cosine", "correlation", "precomputed"}, default="euclidean"
        The distance d. For "cosine" and "correlation" it is the chord between unit vectors.

    Returns
    -------
    csr_array of shape (n_samples, n_samples)
        The symmetric weights, with a zero diagonal.

    Raises
    ------
    ValueError
        If X is not a finite real matrix with at least 2 rows, precomputed distances are negative,
        not square or nonzero on the diagonal, or `n_neighbors` or `metric` is invalid.

    Notes
    -----
    The search is approximate, with a target recall of 0.993, for a dense X with more than 4,000
    samples and 5 features, except with the "manhattan" and "precomputed" metrics.

    Examples
    --------
    >>> knn_kernel([[0], [1], [3]], n_neighbors=1).toarray().tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.5], [0.0, 0.5, 0.0]]
    """
    points = validate_samples(X, metric)
    n_samples = points.shape[0]
    n_neighbors = clip_neighbor_count(n_neighbors, n_samples)
    if metric == "precomputed":
        check_pairwise_distances(points)
        lists = find_precomputed_neighbors(
            points, n_neighbors, np.arange(n_samples), exclude_self=True
        )
        return build_neighbor_graph(*lists)[0]
    order = np.argsort(hash_rows(points), kind="stable")  # ties must not depend on the row order
    search = build_neighbor_search(transform_for_metric(points[order], metric), metric)
    W, _ = build_neighbor_graph(*search.query_indexed_points(n_neighbors))
    return relabel_vertices(W, order[search.order], n_samples)


def build_neighbor_search(X: Points, metric: Metric) -> NeighborSearch | ManhattanSearch:
    """Index the output of `transform_for_metric` for nearest-neighbour queries."""
    return ManhattanSearch(X) if metric == "manhattan" else NeighborSearch(X)


def clip_neighbor_count(n_neighbors: int, n_samples: int) -> int:
    """Validate `n_neighbors` and limit it to n_samples − 1."""
    check_positive_integer("n_neighbors", n_neighbors)
    if n_samples < 2:
        raise ValueError(
            f"A neighbour graph needs at least 2 distinct samples; X has {n_samples} sample."
        )
    return min(n_neighbors, n_samples - 1)


def build_neighbor_graph(
    neighbors: np.ndarray, D: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the weights of `knn_kernel` and each sample's bandwidth, given its neighbour lists."""
    A, bandwidths = compute_neighbor_weights(neighbors, D, len(D))
    A.data /= 2
    transposed = A.T.tocsr()
    A = transposed.T.tocsr()  # sorts the indices, twice as fast as `sort_indices`
    return A + transposed, bandwidths


def compute_neighbor_weights(
    neighbors: np.ndarray, D: np.ndarray, n_vertices: int
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the directed weights, of shape (n_queries, n_vertices), and each query's bandwidth.

    `neighbors` and `D` are `NeighborLists`.
    """
    # If all neighbours are equidistant, the range of D is rounding error: bound it from below.
    bandwidths = np.maximum(D[:, -1] - D[:, 0], 1e-3 * D[:, -1]) / MAX_WEIGHT_EXPONENT
    weights = D[:, :1] - D
    weights /= np.where(bandwidths > 0, bandwidths, 1)[:, None]
    np.exp(weights, out=weights)
    data, indices = weights.ravel(), neighbors.astype(np.int32).ravel()
    indptr = np.arange(0, D.size + 1, D.shape[1], dtype=np.int32)
    if neighbors[:, -1].min() < 0:  # some rows are padded with -1
        valid = np.flatnonzero(indices >= 0)
        data, indices = data[valid], indices[valid]
        indptr = np.searchsorted(valid, indptr).astype(np.int32)
    return sparse.csr_array((data, indices, indptr), shape=(len(D), n_vertices)), bandwidths
