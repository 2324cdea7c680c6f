"""The rules that compare an edge's weight with the weight of longer walks between its endpoints."""

from typing import Literal

import numpy as np
from scipy import sparse

from markovfilter.base.threads import multiply_in_blocks
from markovfilter.base.types import FloatArray, Weights
from markovfilter.base.weights import compute_degrees, divide_rows, get_values, replace_values

type WalkRuleName = Literal["min", "product"]

BLOCK_ROWS = 1000
# With n equal two-step paths, the quorum rule's bound is QUORUM_FACTOR · n times that of "min".
QUORUM_FACTOR = 0.4
# Mixed into the result, so that later passes cannot disconnect the graph numerically.
FIRST_PASS_WEIGHT = 0.03

_UFUNCS: dict[str, np.ufunc] = {"min": np.minimum, "product": np.multiply}


def apply_quorum_filter(
    W: Weights, pass_count: int, *, symmetric: bool, compiled: bool = False
) -> Weights:
    """Repeat M ← min(M, QUORUM_FACTOR (√M √P)²), where P is the transition matrix of M.

    Each pass is the "min" rule with k=2 on R = √M, with √(QUORUM_FACTOR · P) substituted for P.
    """
    values, degrees = np.sqrt(get_values(W)), compute_degrees(W)
    R = replace_values(W, values)
    for pass_index in range(pass_count):
        divisors = np.sqrt(degrees / QUORUM_FACTOR)
        R = apply_walk_filter(R, divisors, 2, "min", symmetric=symmetric, compiled=compiled)
        degrees = compute_degrees(replace_values(W, np.square(get_values(R), out=values)))
        if pass_index == 0:
            first_pass_values = FIRST_PASS_WEIGHT * values
    values += first_pass_values
    values /= 1 + FIRST_PASS_WEIGHT  # so that no edge gains weight
    return replace_values(W, values)


def apply_walk_filter(
    W: Weights, degrees: FloatArray, k: int, rule: WalkRuleName, *, symmetric: bool, compiled: bool
) -> Weights:
    """Combine W, WP, …, WPᵏ⁻¹ entrywise, where P = W / degrees. A sparse result stores zeros.

    If W has more rows than columns, the additional rows are vertices without incoming edges.
    """
    if compiled and not isinstance(W, np.ndarray):
        from markovfilter.filtering.sparse_filter import filter_edges  # imports numba

        return filter_edges(W, degrees, k, use_min=rule == "min", symmetric=symmetric)
    if isinstance(W, np.ndarray) and symmetric and k == 2:
        WP = _compute_symmetric_product(W, degrees)
        _UFUNCS[rule](W, WP, out=WP)
        return WP
    M = combine_walk_weights(W, divide_rows(W, degrees)[: W.shape[1]], k, rule)
    if symmetric:  # remove the asymmetry from rounding
        M = replace_values(W, np.minimum(get_values(M), _gather_edge_values(W, M.T)))
    return M


def combine_walk_weights(R: Weights, P: Weights, k: int, rule: str) -> Weights:
    """Return the entrywise minimum or product of R, RP, …, RPᵏ⁻¹."""
    values, term = get_values(R), R
    for _ in range(k - 1):
        term = multiply_in_blocks(term, P)
        values = _UFUNCS[rule](values, _gather_edge_values(R, term))
    return replace_values(R, values)


def _compute_symmetric_product(W: FloatArray, degrees: FloatArray) -> FloatArray:
    """Compute W D⁻¹ W from its upper triangle, by row blocks, without a third n × n matrix."""
    WP, sqrt_degrees = np.empty_like(W), np.sqrt(degrees)
    for start in range(0, len(W), BLOCK_ROWS):
        block, remainder = slice(start, start + BLOCK_ROWS), slice(start + BLOCK_ROWS, None)
        B = divide_rows(W[:, block], sqrt_degrees)
        WP[block, block] = B.T @ B
        if start + BLOCK_ROWS < len(W):
            P_block = divide_rows(B, sqrt_degrees)
            multiply_in_blocks(P_block.T, W[:, remainder], out=WP[block, remainder])
            WP[remainder, block] = WP[block, remainder].T
    return WP


def _gather_edge_values(W: Weights, A: Weights | sparse.csc_array) -> FloatArray:
    """Return the entries of A that are aligned with `get_values(W)`."""
    values = A if isinstance(A, np.ndarray) else A.toarray()
    return values if isinstance(W, np.ndarray) else values[W.tocoo().coords]
