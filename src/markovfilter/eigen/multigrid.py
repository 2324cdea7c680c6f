"""An aggregation multigrid hierarchy, which gives LOBPCG its initial guess and preconditioner."""

from functools import cached_property

import numpy as np
from scipy import sparse

from markovfilter.base.jit import CSRArrays, compile_loop, get_csr_arrays
from markovfilter.base.products import multiply_sparse_block
from markovfilter.base.weights import replace_values
from markovfilter.eigen.direct import solve_direct

MAX_COARSEST_VERTICES = 100  # LAPACK inverts a Laplacian of this size in about a millisecond
JACOBI_DAMPING = 0.8  # undamped Jacobi would flip the highest frequencies, not reduce them
STRENGTH_THRESHOLD = 0.15  # a strong edge has this fraction of both endpoints' largest weights
# Piecewise constant prolongation overestimates a smooth vector's energy, and so undercorrects.
OVERCORRECTION = 1.7


class MultigridLevel:
    """The Laplacian L of W and its mass. The coarser levels are built on first use."""

    def __init__(self, W: sparse.csr_array, mass: np.ndarray) -> None:
        self.mass, self.dtype = mass, W.dtype
        # Summed in double precision, so that the rounding errors are unbiased.
        self.degrees = (W @ np.ones(len(mass))).clip(np.finfo(W.dtype).tiny)
        self.L = _build_diagonal(self.degrees.astype(W.dtype)) - W
        self.eigenvalue_bound = 2 * np.max(self.degrees / mass)  # Gershgorin's

    def build_shifted_laplacian(self, shift: float, row_scales: np.ndarray) -> sparse.csr_array:
        """Return shift · I − diag(row_scales) L."""
        entries = np.empty_like(self.L.data)
        _fill_shifted_entries(get_csr_arrays(self.L), shift, row_scales, entries)
        return replace_values(self.L, entries)

    @cached_property
    def jacobi_weights(self) -> np.ndarray:
        # Unregularized, a nearly disconnected set's rounding errors would dominate the correction.
        regularization = max(1e-13, 1e4 * np.finfo(self.dtype).eps ** 2)
        return np.asarray(JACOBI_DAMPING / (self.degrees + regularization * self.mass))

    @cached_property
    def smoother(self) -> sparse.csr_array:
        """The iteration matrix of damped Jacobi."""
        return self.build_shifted_laplacian(1.0, self.jacobi_weights)

    @cached_property
    def prolongation(self) -> sparse.csr_array:
        """The matrix that copies each aggregate's value to its vertices."""
        n = len(self.degrees)
        labels = np.full(n, -1, np.int32)
        _aggregate_vertices(get_csr_arrays(self.L), labels, np.zeros(n), np.arange(n))
        return sparse.csr_array((np.ones(n, self.dtype), labels, np.arange(n + 1, dtype=np.int32)))

    @cached_property
    def restriction(self) -> sparse.csr_array:
        """The matrix that maps a smoothed correction to its residual's sum over each aggregate."""
        restriction = self.prolongation.T.tocsr()
        restriction.data *= OVERCORRECTION / self.jacobi_weights[restriction.indices]
        return restriction

    @cached_property
    def coarser(self) -> MultigridLevel:
        """The Galerkin projection onto the aggregates."""
        membership = self.prolongation.T.tocsr()
        arrays = (self.L.data, self.prolongation.indices.take(self.L.indices), self.L.indptr)
        coarse_L = membership @ sparse.csr_array(arrays, shape=self.prolongation.shape)
        W = _build_diagonal(coarse_L.diagonal()) - coarse_L
        return MultigridLevel(W, membership @ self.mass)

    @cached_property
    def pseudoinverse(self) -> np.ndarray:
        """L⁺ with the smallest eigenvalues raised to the fifth, so that none of them dominates."""
        eigenvalues, V = solve_direct(-self.L, self.mass, len(self.degrees) - 1)
        clipped = eigenvalues.clip(eigenvalues[:5].max(initial=1e-13))
        return np.asarray(V / clipped @ V.T, dtype=self.dtype)

    def apply_v_cycle(self, R: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Write an approximation of L⁺R to `out` and return it. R is overwritten."""
        if len(R) <= MAX_COARSEST_VERTICES:
            np.matmul(self.pseudoinverse, R, out=out)
            return out
        X = np.multiply(self.jacobi_weights.astype(self.dtype)[:, None], R, out=out)
        smoothed = multiply_sparse_block(self.smoother, X, out=R)
        coarse_R = multiply_sparse_block(self.restriction, smoothed)
        correction = self.coarser.apply_v_cycle(coarse_R, np.empty_like(coarse_R))
        corrected = multiply_sparse_block(self.prolongation, correction, out=R, addend=X)
        return multiply_sparse_block(self.smoother, corrected, out=X, addend=X)


def _build_diagonal(values: np.ndarray) -> sparse.csr_array:
    """Return `diags_array(values)` as CSR, without its format conversions."""
    indptr = np.arange(len(values) + 1, dtype=np.int32)
    return sparse.csr_array((values, indptr[:-1], indptr), shape=(len(values), len(values)))


@compile_loop
def _fill_shifted_entries(
    L: CSRArrays, shift: float, row_scales: np.ndarray, entries: np.ndarray
) -> None:
    indptr, indices, data = L
    for i in range(len(row_scales)):
        for ij in range(indptr[i], indptr[i + 1]):
            entries[ij] = shift * (indices[ij] == i) - row_scales[i] * data[ij]


@compile_loop
def _aggregate_vertices(
    L: CSRArrays, labels: np.ndarray, max_weights: np.ndarray, strongest_neighbors: np.ndarray
) -> None:
    """Replace each -1 in `labels` by an aggregate. Every aggregate has at least two vertices.

    The caller allocates the work arrays, since numba would compile NumPy's constructors too.
    """
    indptr, indices, data = L
    n = len(indptr) - 1
    for i in range(n):
        for ij in range(indptr[i], indptr[i + 1]):
            if -data[ij] > max_weights[i]:
                max_weights[i], strongest_neighbors[i] = -data[ij], indices[ij]
    # A vertex whose strong neighbors are all unassigned forms an aggregate with them.
    aggregate_count = 0
    for i in range(n):
        strong_count, all_unassigned = 0, labels[i] < 0
        for ij in range(indptr[i], indptr[i + 1]):
            if not all_unassigned:
                break
            if -data[ij] >= STRENGTH_THRESHOLD * max(max_weights[i], max_weights[indices[ij]]):
                strong_count, all_unassigned = strong_count + 1, labels[indices[ij]] < 0
        if all_unassigned and strong_count:
            for ij in range(indptr[i], indptr[i + 1]):
                if -data[ij] >= STRENGTH_THRESHOLD * max(max_weights[i], max_weights[indices[ij]]):
                    labels[indices[ij]] = aggregate_count
            labels[i], aggregate_count = aggregate_count, aggregate_count + 1
    # Every other vertex joins its strongest neighbor.
    for i in range(n):
        if labels[i] < 0:
            if labels[strongest_neighbors[i]] < 0:
                labels[strongest_neighbors[i]] = aggregate_count
                aggregate_count += 1
            labels[i] = labels[strongest_neighbors[i]]
