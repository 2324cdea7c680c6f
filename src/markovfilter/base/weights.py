"""Weight matrices, dense or sparse: W[i, j] is the weight of the edge from i to j."""

from collections.abc import Hashable, Iterable
from typing import TypeIs, cast

import numpy as np
from scipy import sparse

from markovfilter.base.types import MatrixLike, SparseMatrix, Weights

MAX_ALWAYS_DENSE_ROWS = 1000  # up to this size, dense arithmetic is faster at any density
MAX_SPARSE_DENSITY = 0.05  # above that size, CSR is faster up to this fraction of nonzero entries

# SciPy's stubs declare `shape`, `nnz` and `toarray` on the formats, not on their base classes.
type _SparseFormat = sparse.csr_array | sparse.coo_array


def is_sparse(matrix: object) -> TypeIs[_SparseFormat]:
    """Return `scipy.sparse.issparse`, narrowed to a type that has the formats' common methods."""
    return sparse.issparse(matrix)


def validate_weights(
    W: MatrixLike, *, loops: bool = True, names: Iterable[Hashable] | None = None
) -> Weights:
    """Check W and return it in double precision, as an array or as canonical CSR.

    The result may share memory with W, so treat it as read-only. `loops=False` drops the diagonal.
    `names` identify the vertices in error messages.
    """
    matrix = W if is_sparse(W) else np.asarray(W)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise ValueError(
            f"W must be a non-empty square matrix, not one of shape {matrix.shape}. For a file or "
            "an edge list, build a networkx graph and pass that."
        )
    if matrix.dtype.kind == "c":
        raise ValueError(f"W must hold real numbers, not {matrix.dtype}.")
    weights: Weights = (
        to_canonical_csr(matrix) if is_sparse(matrix) else matrix.astype(float, copy=False)
    )
    check_weight_entries(weights, names)
    return weights if loops else remove_self_loops(weights)


def remove_self_loops[Matrix: Weights](W: Matrix) -> Matrix:
    """Return W with a zero diagonal, without copying it if it has one."""
    diagonal = W.diagonal()
    if not diagonal.any():
        return W
    if isinstance(W, np.ndarray):
        return cast("Matrix", W - np.diag(diagonal))
    return cast("Matrix", W - sparse.diags_array(diagonal, format="csr"))


def to_canonical_csr(W: np.ndarray | SparseMatrix) -> sparse.csr_array:
    """Convert W to float64 CSR with sorted 32-bit indices, and no duplicates or explicit zeros."""
    csr = sparse.csr_array(cast("Weights", W).astype(float, copy=False))
    if not csr.has_canonical_format or not csr.data.all():
        csr = csr.copy()
        csr.sum_duplicates()
        csr.eliminate_zeros()
    csr.indices, csr.indptr = sparse.safely_cast_index_arrays(csr, np.int32)
    return csr


def check_weight_entries(W: Weights, names: Iterable[Hashable] | None = None) -> None:
    """Raise ValueError for the first entry that is negative, infinite or NaN."""
    if get_values(W).min(initial=0) >= 0 and get_values(W).max(initial=0) < np.inf:
        return
    edges = sparse.coo_array(W)
    invalid = np.argmin((edges.data >= 0) & (edges.data < np.inf))
    labels = range(max(W.shape)) if names is None else list(names)
    row, column = labels[edges.row[invalid]], labels[edges.col[invalid]]
    value = str(edges.data[invalid]).replace("nan", "NaN")
    # scikit-learn's estimator checks require the phrase "Negative values in data".
    category = "Negative values in data" if edges.data[invalid] < 0 else "Non-finite values"
    raise ValueError(f"W[{row!r}, {column!r}] is {value}. {category} are not allowed as weights.")


def to_dense(W: np.ndarray | SparseMatrix) -> np.ndarray:
    """Return W as an array, without copying one."""
    return W.toarray() if is_sparse(W) else cast("np.ndarray", W)


def get_row_indices(W: sparse.csr_array) -> np.ndarray:
    """Return the row of each stored entry, aligned with `W.indices`."""
    return np.repeat(np.arange(W.shape[0], dtype=W.indices.dtype), np.diff(W.indptr))


def get_values(W: Weights) -> np.ndarray:
    """Return a view of the stored entries."""
    return W if isinstance(W, np.ndarray) else W.data


def compute_degrees(W: Weights) -> np.ndarray:
    """Return the sum of each row."""
    return np.asarray(W @ np.ones(W.shape[1], W.dtype))


def divide_rows[Matrix: Weights](W: Matrix, divisors: np.ndarray) -> Matrix:
    """Return W[i, j] / divisors[i]. A row whose divisor is zero is unchanged."""
    # Multiplying by reciprocals would overflow on a subnormal divisor.
    divisors = np.where(divisors > 0, divisors, 1)
    if isinstance(W, np.ndarray):
        return replace_values(W, W / divisors[:, None])
    return replace_values(W, W.data / np.repeat(divisors, np.diff(W.indptr)))


def replace_values[Matrix: Weights](W: Matrix, values: np.ndarray) -> Matrix:
    """Return a matrix with W's structure that stores `values`. It shares W's index arrays."""
    if isinstance(W, np.ndarray):
        return cast("Matrix", values)
    return cast("Matrix", sparse.csr_array((values, W.indices, W.indptr), shape=W.shape))


def compute_transitions[Matrix: Weights](W: Matrix) -> Matrix:
    """Return D⁻¹W. A zero row stays zero."""
    return divide_rows(W, compute_degrees(W))


def is_symmetric(W: Weights) -> bool:
    """Return whether W equals its transpose to a relative tolerance of 1e-12."""
    if isinstance(W, np.ndarray):
        from scipy.linalg import issymmetric

        return issymmetric(W) or np.allclose(W, W.T, rtol=1e-12, atol=0)
    W = W if W.has_sorted_indices else W.sorted_indices()
    T = W.T.tocsr()
    same_edges = np.array_equal(W.indptr, T.indptr) and np.array_equal(W.indices, T.indices)
    return same_edges and (np.array_equal(W.data, T.data) or np.allclose(W.data, T.data, 1e-12, 0))


def to_undirected(W: MatrixLike) -> Weights:
    """Validate W and return (W + Wᵀ) / 2 without self-loops, as CSR if that is faster."""
    weights = validate_weights(W, loops=False)
    if (
        isinstance(weights, np.ndarray)
        and len(weights) > MAX_ALWAYS_DENSE_ROWS
        and np.count_nonzero(weights) < MAX_SPARSE_DENSITY * weights.size
    ):
        weights = sparse.csr_array(weights)
    return weights if is_symmetric(weights) else cast("Weights", weights / 2 + weights.T / 2)


def find_components(W: Weights, *, symmetric: bool = False) -> tuple[int, np.ndarray]:
    """Return the number of weakly connected components, and each vertex's component label."""
    from scipy.sparse.csgraph import connected_components

    if isinstance(W, np.ndarray):
        # If every vertex is within two edges of the largest hub, no sparse copy is needed.
        is_hub_neighbor = W[np.argmax(compute_degrees(W))] > 0
        if (is_hub_neighbor | (W @ is_hub_neighbor.astype(W.dtype) > 0)).all():
            return 1, np.zeros(len(W), np.int32)
        W = sparse.csr_array(W > 0)  # SciPy would read tiny dense weights as missing edges
    # On a symmetric graph the strong components are the same, and need no transpose.
    return connected_components(W, connection="strong" if symmetric else "weak")


def build_membership_matrix(labels: np.ndarray, group_count: int) -> sparse.csr_array:
    """Return the indicator matrix of shape (group_count, len(labels))."""
    n, rows = len(labels), np.arange(group_count, dtype=np.int32)[labels]  # checks the bounds
    arrays = np.ones(n), rows, np.arange(n + 1, dtype=np.int32)
    return sparse.csc_array(arrays, shape=(group_count, n)).tocsr()


def extract_subgraph[Matrix: Weights](W: Matrix, vertices: np.ndarray) -> Matrix:
    """Return the subgraph induced by a boolean mask, or by indices in their order."""
    all_vertices = np.arange(W.shape[0])
    if np.array_equal(all_vertices[vertices], all_vertices):
        return W
    if isinstance(W, np.ndarray):
        return cast("Matrix", W[np.ix_(vertices, vertices)])
    return cast("Matrix", W[vertices][:, vertices])


def relabel_vertices(W: sparse.csr_array, new_indices: np.ndarray, n: int) -> sparse.csr_array:
    """Return the graph on n vertices in which W's vertex i has the index new_indices[i]."""
    edges, new_indices = W.tocoo(), new_indices.astype(np.int32)
    coordinates = new_indices[edges.row], new_indices[edges.col]
    return sparse.csr_array((edges.data, coordinates), shape=(n, n))


def contract_graph(W: Weights, labels: np.ndarray) -> sparse.csr_array:
    """Return the graph of the groups 0, 1, …, whose internal weights become self-loops."""
    group_count, labels = int(labels.max()) + 1, labels.astype(np.int32)
    membership = build_membership_matrix(labels, group_count)
    if isinstance(W, np.ndarray):
        return sparse.csr_array(membership @ (membership @ W).T)
    shape = len(labels), group_count
    to_groups = sparse.csr_array((W.data, labels.take(W.indices), W.indptr), shape)
    return cast("sparse.csr_array", membership @ to_groups)
