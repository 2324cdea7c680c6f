"""The product W D⁻¹ W of a symmetric sparse W, evaluated only at the edges of W."""

import numpy as np
from scipy import sparse

from markovfilter.base.jit import CSRArrays, compile_loop, get_csr_arrays
from markovfilter.base.threads import map_row_blocks


def compute_two_step_weights(W: sparse.csr_array, degrees: np.ndarray) -> np.ndarray:
    """Return the entries of W D⁻¹ W where W is positive, aligned with W.data."""
    out = np.zeros(W.nnz)
    n, arrays = W.shape[0], get_csr_arrays(W)

    def fill_block(rows: slice) -> None:
        _fill_two_step_rows(arrays, degrees, out, rows.start, rows.stop)

    map_row_blocks(fill_block, n, max(1024, n // 16))
    return out


@compile_loop
def _fill_two_step_rows(
    W: CSRArrays, degrees: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    indptr, indices, weights = W
    scaled_row = np.zeros(len(degrees))  # row i of W D⁻¹
    owned_entries = np.empty(len(degrees) + 1, np.uint32)
    for i in range(np.uint32(start), np.uint32(stop)):
        owned_count, size_i = 0, indptr[i + 1] - indptr[i]
        for ij in range(indptr[i], indptr[i + 1]):
            j = indices[ij]
            scaled_row[j] = weights[ij] / degrees[j] if weights[ij] else 0.0
            # The endpoint with the longer row computes both (i, j) and (j, i), so that a hub's row
            # is read only once.
            size_j = indptr[j + 1] - indptr[j]
            owned_entries[owned_count] = ij
            owned_count += ((size_j < size_i) | ((size_j == size_i) & (j > i))) & (weights[ij] > 0)
        for ij in owned_entries[:owned_count]:
            total, ji = 0.0, ij
            for jk in range(indptr[indices[ij]], indptr[indices[ij] + 1]):
                total += weights[jk] * scaled_row[indices[jk]]
                ji = jk if indices[jk] == i else ji
            out[ij] = out[ji] = total
        for ij in range(indptr[i], indptr[i + 1]):
            scaled_row[indices[ij]] = 0
