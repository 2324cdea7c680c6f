"""Accuracy metrics for any library's result. They use only SciPy and pyamg."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh, lobpcg


def measure_recall(X: np.ndarray, graph: sparse.csr_array, n_neighbors: int) -> float:
    """Return the fraction of the exact neighbours of 1,000 samples that are edges of `graph`."""
    recalls, X = [], X.astype(float)
    half_squared_norms = np.square(X).sum(axis=1) / 2
    for i in np.random.default_rng(1).permutation(len(X))[:1000]:
        exact = np.argpartition(half_squared_norms - X @ X[i], n_neighbors)[: n_neighbors + 1]
        adjacent = graph.indices[graph.indptr[i] : graph.indptr[i + 1]]
        recalls.append(np.isin(exact[exact != i], adjacent).mean())
    return float(np.mean(recalls))


def measure_eigenvalue_error(W: np.ndarray | sparse.csr_array, Y: np.ndarray) -> float:
    """Return the largest relative error of the Laplacian's Ritz values on the embedding Y.

    They are compared in order with a tightly converged solve, so a missed eigenvalue is an error.
    """
    W = W.astype(float)
    W = W - sparse.diags_array(W.diagonal())
    sqrt_degrees = np.sqrt(np.asarray(W.sum(axis=1)).ravel())
    A = sparse.diags_array(1 / sqrt_degrees) @ W @ sparse.diags_array(1 / sqrt_degrees)
    V = linalg.qr(sqrt_degrees[:, None] * np.c_[np.ones(len(Y)), Y], mode="economic")[0]
    ritz_values = 1 - linalg.eigvalsh(V.T @ (A @ V))[::-1]
    rng, (n, n_vectors) = np.random.default_rng(0), V.shape
    if n <= 200_000 and ritz_values[-1] > 1e-4:  # for smaller eigenvalues, Lanczos takes minutes
        expected = 1 - eigsh(A, n_vectors, which="LA", ncv=60, tol=1e-6, v0=rng.random(n))[0][::-1]
    else:
        import pyamg

        L = sparse.csr_matrix(sparse.eye_array(n) * (1 + 1e-9) - A)
        M = pyamg.smoothed_aggregation_solver(L, B=sqrt_degrees[:, None]).aspreconditioner()
        initial_vectors = np.c_[V, rng.random((n, 4))]
        eigenvalues = lobpcg(L, initial_vectors, M=M, largest=False, tol=1e-7, maxiter=4)[0]
        expected = np.sort(eigenvalues)[:n_vectors] - 1e-9
    return float(np.max(np.abs(ritz_values - expected)[1:] / np.maximum(expected[1:], 1e-9)))
