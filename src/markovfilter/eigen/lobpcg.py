"""The locally optimal block preconditioned conjugate gradient method (LOBPCG: Knyazev, 2001).

A block method finds a repeated eigenvalue with its multiplicity. The block has random guard
vectors, which recover an eigenvector that the initial guess lacks, and which estimate the eigengap
that bounds the error.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from markovfilter.base.threads import map_row_blocks

type BlockOperator = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (block, out) -> out
type IterationCallback = Callable[[np.ndarray, np.ndarray], None]  # (Ritz values, Ritz vectors)

CHUNK_ROWS = 4096  # this many rows of all blocks fit in the cache
CACHE_LINE_BYTES = 64
MIN_RELATIVE_GAP = 0.02  # mixing eigenvectors that are closer barely changes the Ritz value


def choose_block_width(n_eigenpairs: int) -> int:
    """Return `n_eigenpairs` plus a few guard vectors, rounded up to a multiple of 8 SIMD lanes."""
    guard_count = 2 + n_eigenpairs // 8
    return 8 * -(-(n_eigenpairs + guard_count) // 8)


def draw_random_block(n: int, width: int, dtype: DTypeLike) -> np.ndarray:
    """Return an aligned block of shape (n, width), uniform on [−0.5, 0.5) with a fixed seed."""
    block = allocate_block((n, width), dtype)
    np.subtract(np.random.default_rng(0).random(dtype=np.float32, size=(n, width)), 0.5, out=block)
    return block


def allocate_block(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Return an empty array aligned to a cache line, which speeds up sparse products by a third."""
    byte_count = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.empty(byte_count + CACHE_LINE_BYTES, np.uint8)
    offset = -buffer.ctypes.data % CACHE_LINE_BYTES
    return buffer[offset : offset + byte_count].view(dtype).reshape(shape)


class LOBPCG:
    """The state of the iteration on L x = μ B x: Ritz vectors X, `ritz_values` μ and residuals R.

    The caller writes a correction, such as the preconditioned residuals, to Z. `run_iteration` then
    minimizes the Rayleigh quotient over the span of X, Z and the previous search directions P. The
    initial X, which should come from `allocate_block`, is overwritten.
    """

    def __init__(self, apply_laplacian: BlockOperator, mass: np.ndarray, X: np.ndarray) -> None:
        self._apply_laplacian, self._mass = apply_laplacian, mass.astype(X.dtype)
        self.iteration_count = 0
        self.X = X
        self.Z, self._P = (allocate_block(X.shape, X.dtype) for _ in range(2))
        self._LX, self.R, self._LP = (allocate_block(X.shape, X.dtype) for _ in range(3))
        self._update_ritz_pairs([self.X], [apply_laplacian(self.X, self._LX)])

    def run_iteration(self) -> None:
        LZ = self._apply_laplacian(self.Z, self.R)
        self.iteration_count += 1
        if self.iteration_count > 1:
            self._update_ritz_pairs([self.X, self._P, self.Z], [self._LX, self._LP, LZ])
        else:  # the first correction is the first search direction
            self.Z, self._P = self._P, self.Z
            self.R, self._LP = self._LP, self.R
            self._update_ritz_pairs([self.X, self._P], [self._LX, self._LP])

    def estimate_errors(self) -> np.ndarray:
        """Estimate each Ritz value's excess over its eigenvalue, assuming that Z ≈ L⁺R."""
        energies = self._dot_columns(lambda rows: (self._compute_residuals(rows), self.Z[rows]))
        # The last Ritz value approximates the smallest eigenvalue outside the block.
        relative_gaps = 1 - self.ritz_values / max(self.ritz_values[-1], 1e-300)
        return np.asarray(np.abs(energies) / relative_gaps.clip(MIN_RELATIVE_GAP))

    def estimate_errors_from_residuals(self) -> np.ndarray:
        """Estimate the same from R alone, which is tight only if the eigenvalues are not small."""
        squared_norms = self._dot_columns(
            lambda rows: (self.R[rows], self.R[rows] / self._mass[rows, None])
        )
        norms = np.sqrt(squared_norms).clip(1e-300)
        gaps = self.ritz_values[-1] - norms[-1] - self.ritz_values
        # Without a gap, the residual norm bounds the error, and usually overestimates it.
        return np.asarray(squared_norms / np.maximum(gaps, 2 * norms))

    def _update_ritz_pairs(self, blocks: list[np.ndarray], images: list[np.ndarray]) -> None:
        self.ritz_values = _apply_rayleigh_ritz(blocks, images, self._mass)
        # Updating LX by recurrence would let rounding errors accumulate in the error estimates.
        self._apply_laplacian(self.X, self._LX)
        map_row_blocks(
            lambda rows: self._compute_residuals(rows, self.R[rows]), len(self.X), CHUNK_ROWS
        )

    def _compute_residuals(self, rows: slice, out: np.ndarray | None = None) -> np.ndarray:
        out = np.outer(self._mass[rows], self.ritz_values.astype(self.X.dtype), out)
        out *= self.X[rows]
        np.subtract(self._LX[rows], out, out=out)
        return out

    def _dot_columns(
        self, get_factors: Callable[[slice], tuple[np.ndarray, np.ndarray]]
    ) -> np.ndarray:
        """Return the column-wise dot products of two blocks that are given in chunks of rows."""
        partial_sums = map_row_blocks(
            lambda rows: np.einsum("ij,ij->j", *get_factors(rows)), len(self.X), CHUNK_ROWS
        )
        return np.asarray(np.sum(partial_sums, axis=0, dtype=float))


def _apply_rayleigh_ritz(
    blocks: list[np.ndarray], images: list[np.ndarray], mass: np.ndarray
) -> np.ndarray:
    """Return the smallest Ritz values in the span of `blocks`, whose products with L are `images`.

    The Ritz vectors overwrite the first block, and the search directions the second.
    """
    (n, width), dtype = blocks[0].shape, blocks[0].dtype

    def stack_columns(arrays: list[np.ndarray], rows: slice) -> np.ndarray:
        return np.concatenate([A[rows] for A in arrays], axis=1)

    def compute_inner_products(rows: slice) -> np.ndarray:
        S = stack_columns(blocks, rows)
        BS = S * mass[rows, None]
        return np.vstack([S.T @ stack_columns(images, rows), BS.T @ S, mass[rows] @ S])

    sums = np.sum(map_row_blocks(compute_inner_products, n, CHUNK_ROWS), axis=0, dtype=float)
    stiffness, gram = np.split(sums[:-1], 2)
    means = sums[-1] / mass.sum(dtype=float)
    scale = 1 / np.sqrt(gram.diagonal().clip(1e-300))
    gram = gram - np.outer(means, sums[-1])  # project out the constant vector
    if not np.isfinite(sums).all():
        raise np.linalg.LinAlgError(f"LOBPCG overflowed in {dtype}.")
    gram_values, gram_vectors = np.linalg.eigh(gram * scale * scale[:, None])
    rank_tolerance = 1000 * np.finfo(dtype).eps
    kept = gram_values > rank_tolerance
    kept[-width:] = True  # rounding errors complete a rank-deficient block
    basis = scale[:, None] * gram_vectors[:, kept] / np.sqrt(gram_values[kept].clip(rank_tolerance))
    ritz_values, coefficients = np.linalg.eigh(basis.T @ (stiffness + stiffness.T) @ basis / 2)
    C = basis @ coefficients[:, :width]
    offset, C = (means @ C).astype(dtype), C.astype(dtype)

    def update_rows(rows: slice) -> None:
        X = blocks[0][rows] @ C[:width]
        if len(blocks) > 1:
            blocks[1][rows] = stack_columns(blocks[1:], rows) @ C[width:]
            images[1][rows] = stack_columns(images[1:], rows) @ C[width:]
            X += blocks[1][rows]
        np.subtract(X, offset, out=blocks[0][rows])

    map_row_blocks(update_rows, n, CHUNK_ROWS)
    return ritz_values[:width]
