"""The embedding whose squared distances are proportional to commute times."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, overload

import numpy as np

from markovfilter.base.limits import check_all_pairs_size
from markovfilter.base.types import FloatArray, GraphLike, MatrixLike, NetworkxGraph, Weights
from markovfilter.base.validation import check_positive_integer
from markovfilter.base.weights import (
    compute_degrees,
    extract_subgraph,
    find_components,
    is_symmetric,
    to_dense,
)
from markovfilter.interop.weights import convert_weights
from markovfilter.walk.elimination import factorize_grounded_laplacian
from markovfilter.walk.indexing import group_indices
from markovfilter.walk.results import VertexRows

if TYPE_CHECKING:
    import pandas as pd

MAX_SVD_STATES = 5_000  # the SVD of a larger matrix takes minutes


@overload
def commute_embedding(
    W: NetworkxGraph, n_components: int | None = None
) -> dict[Hashable, FloatArray]: ...
@overload
def commute_embedding(W: pd.DataFrame, n_components: int | None = None) -> pd.DataFrame: ...
@overload
def commute_embedding(W: MatrixLike, n_components: int | None = None) -> FloatArray: ...
def commute_embedding(W: GraphLike, n_components: int | None = None) -> VertexRows:
    """Compute coordinates zᵢ for which the commute time is vol · ‖zᵢ - zⱼ‖².

    They are the rows of U (Λ⁺)^½, where L = U Λ Uᵀ. The zero eigenvalue of each connected component
    is omitted, so the embedding does not separate components.

    Parameters
    ----------
    W : {array-like, sparse matrix, networkx graph, DataFrame} of shape (n, n)
        Symmetric nonnegative weights.
    n_components : int, default=None
        The number of coordinates. None keeps all, for n ≤ 10,000. Fewer coordinates give a lower
        bound on the commute time, and need no n × n matrix.

    Returns
    -------
    ndarray of shape (n, n_components), dict or DataFrame
        The coordinates, by increasing eigenvalue: a dict of rows for a networkx graph, and a
        DataFrame for a DataFrame.

    Raises
    ------
    ValueError
        If `W` is asymmetric or too nearly disconnected for an accurate result, or if
        `n_components` exceeds the number of nonzero eigenvalues.

    Examples
    --------
    >>> Z = commute_embedding(np.eye(4, k=1) + np.eye(4, k=-1))
    >>> Z.shape, round(6 * float(np.sum((Z[0] - Z[3]) ** 2)), 9)
    ((4, 3), 18.0)
    """
    from markovfilter.eigen import fix_signs

    W, names = convert_weights(W, loops=False)
    if not is_symmetric(W):
        raise ValueError("W must be symmetric, but it differs from W.T. Pass (W + W.T) / 2.")
    n = W.shape[0]
    n_connected_components, labels = find_components(W, symmetric=True)
    rank = n - n_connected_components
    if n_components is None:
        n_components = rank
    else:
        check_positive_integer("n_components", n_components)
    if n_components > rank:
        raise ValueError(f"n_components={n_components} exceeds the {rank} coordinates that W has.")
    if 10 * n_components >= n:
        check_all_pairs_size(
            n, f"An embedding with n_components={n_components}", "Pass a smaller n_components."
        )
    columns = [
        (states, z)
        for states in group_indices(labels)
        if len(states) > 1
        for z in _embed_component(extract_subgraph(W, states), min(n_components, len(states) - 1)).T
    ]
    columns.sort(key=lambda column: -column[1] @ column[1])  # ‖z‖² = 1/λ
    Z = np.zeros((n, n_components), order="F")
    for j, (states, z) in enumerate(columns[:n_components]):
        Z[states, j] = z
    result: VertexRows = names.wrap_vertex_values(fix_signs(Z))
    return result


def _embed_component(W: Weights, n_components: int) -> FloatArray:
    from markovfilter.eigen import compute_laplacian_eigenpairs

    n, max_degree = W.shape[0], compute_degrees(W).max()
    eigenvalues, U = compute_laplacian_eigenpairs(W / max_degree, n_components, mass=np.ones(n))
    # The absolute error of λ is about 1e-16 · max_degree, which 1/λ amplifies.
    if eigenvalues[0] > 1e-8 or (n > MAX_SVD_STATES and eigenvalues[0] > 1e-11):
        Z: FloatArray = U / np.sqrt(eigenvalues * max_degree)
        return Z
    if n <= MAX_SVD_STATES:
        Z, singular_values = _embed_by_factorization(to_dense(W) / max_degree)
        if singular_values[n_components - 1] > 1e-10 * singular_values[0]:
            return Z[:, :n_components] / math.sqrt(max_degree)
    raise ValueError(
        "W is too nearly disconnected for an accurate commute embedding: its smallest nonzero "
        f"Laplacian eigenvalue is at most {max(eigenvalues[0], 1e-16):.0e} of the maximum degree. "
        "Embed its clusters separately, remove outliers, or use commute_times."
    )


def _embed_by_factorization(W: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return U Σ and Σ from the SVD of a square root of L⁺, whose condition number is √cond(L)."""
    from scipy.linalg import solve_triangular

    factors = factorize_grounded_laplacian(W)
    root = np.pad(solve_triangular(factors, np.diag(factors.diagonal() ** 0.5)), ((1, 0), (0, 0)))
    U, singular_values, _ = np.linalg.svd(root - root.mean(axis=0), full_matrices=False)
    return U * singular_values, singular_values
