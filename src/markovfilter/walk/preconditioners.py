"""Products with the grounded Laplacian M (D - W without row and column 0), and approximate M⁻¹."""

import numpy as np
from scipy import sparse

from markovfilter.base.types import FloatArray, IntArray
from markovfilter.base.weights import compute_degrees, find_components, remove_self_loops
from markovfilter.walk.elimination import factorize_grounded_laplacian
from markovfilter.walk.indexing import merge_states

MAX_COARSEST_STATES = 400  # a dense solve of this size costs no more than another level
EPS = np.finfo(float).eps


class MultigridOperator:
    """M for sparse weights, with an aggregation multigrid cycle as preconditioner.

    Each state is aggregated with its maximum-weight neighbour, so a low-weight cut stays on the
    coarse levels until one side is a single state. Coarse weights are sums, free of cancellation.
    """

    max_refinements = 8  # each gains at least two of the 16 digits

    def __init__(self, W: sparse.csr_array) -> None:
        W = remove_self_loops(W)
        rows = W[1:]
        self.edge_counts, self.edge_targets = np.diff(rows.indptr), rows.indices
        edge_indices = np.arange(rows.nnz, dtype=np.int32)
        self.incidence = sparse.csr_array(
            (rows.data, edge_indices, rows.indptr), (rows.shape[0], rows.nnz)
        )
        self.coarse: MultigridOperator | None = None
        if W.shape[0] <= MAX_COARSEST_STATES:
            # On a nearly reducible chain, an explicit inverse would lose small differences.
            self.lu_factors = factorize_grounded_laplacian(W.toarray()), np.arange(W.shape[0] - 1)
        else:
            self.M = sparse.diags_array(compute_degrees(rows), format="csr") - rows[:, 1:]
            labels = aggregate_states(W)
            self.labels, self.coarse = labels[1:], MultigridOperator(merge_states(W, labels))

    def _compute_differences(self, x: FloatArray) -> FloatArray:
        """Return x[i] - x[j] for each edge (i, j)."""
        differences = np.repeat(x, self.edge_counts)
        differences -= np.append(0, x).take(self.edge_targets)
        return differences

    def multiply(self, x: FloatArray) -> FloatArray:
        """Return M x, without the cancellation of D x - W x for large, nearly constant x."""
        return self.incidence @ self._compute_differences(x)

    def multiply_with_error(self, x: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return M x and a bound on its rounding error."""
        differences = self._compute_differences(x)
        error_bound = EPS * (self.edge_counts + 1) * (self.incidence @ abs(differences))
        return self.incidence @ differences, error_bound

    def precondition(self, b: FloatArray) -> FloatArray:
        """Approximate M⁻¹ b by one multigrid cycle."""
        from pyamg.relaxation.relaxation import gauss_seidel
        from scipy.linalg import lu_solve

        if self.coarse is None:
            return lu_solve(self.lu_factors, b, check_finite=False)
        x = np.zeros_like(b)
        gauss_seidel(self.M, x, b, sweep="forward")
        residual = np.bincount(self.labels, b - self.M @ x)[1:]
        correction = self.coarse.precondition(residual)
        # A W-cycle, where the coarse level is small enough to keep the total cost linear.
        if self.coarse.coarse and 3 * len(self.coarse.edge_targets) < len(self.edge_targets):
            correction += self.coarse.precondition(residual - self.coarse.multiply(correction))
        x += np.append(0, correction)[self.labels]
        gauss_seidel(self.M, x, b, sweep="backward")
        return x


class JacobiOperator:
    """M for dense weights, for which the diagonal is usually a sufficient preconditioner."""

    max_refinements = 2  # more would cost as much as elimination

    def __init__(self, W: FloatArray) -> None:
        self.rows = W[1:]
        self.degrees: FloatArray = compute_degrees(W)[1:]

    def multiply(self, x: FloatArray) -> FloatArray:
        """Return M x."""
        neighbor_sums: FloatArray = self.rows @ np.append(0, x)
        return self.degrees * x - neighbor_sums

    def multiply_with_error(self, x: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return M x and a bound on its rounding error."""
        padded = np.append(0, x)
        flows = (row * (x_i - padded) for row, x_i in zip(self.rows, x, strict=True))
        sums, absolute_sums = np.transpose([(flow.sum(), abs(flow).sum()) for flow in flows])
        return sums, EPS * (len(x) + 2) * absolute_sums

    def precondition(self, b: FloatArray) -> FloatArray:
        """Return D⁻¹ b."""
        return b / self.degrees


def aggregate_states(W: sparse.csr_array) -> IntArray:
    """Group each state except 0 with its maximum-weight neighbour. State 0 gets label 0."""
    n, first_edge = W.shape[0], W.indptr[1]
    # Random factors break ties, which would otherwise produce long paths.
    weights = W.data * np.random.default_rng(0).uniform(1, 1.1, W.nnz)
    row_maxima = np.maximum.reduceat(weights, W.indptr[1:-1])
    is_maximum = weights[first_edge:] == np.repeat(row_maxima, np.diff(W.indptr)[1:])
    edges = first_edge + np.flatnonzero(is_maximum)
    endpoints = np.searchsorted(W.indptr, edges, side="right") - 1, W.indices[edges]
    return find_components(sparse.csr_array((np.ones(len(edges)), endpoints), shape=(n, n)))[1]
