"""The filter's entry points: validation of the options, and dispatch on the rule."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, get_args, overload

import numpy as np
from scipy import sparse

from markovfilter.audit import audit_weights
from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES
from markovfilter.base.types import (
    FloatArray,
    GraphLike,
    MatrixLike,
    NetworkxGraph,
    SparseMatrix,
    Weights,
)
from markovfilter.base.validation import check_choice, check_positive_integer
from markovfilter.base.weights import (
    compute_degrees,
    is_symmetric,
    to_canonical_csr,
    to_dense,
    validate_weights,
)
from markovfilter.filtering.reweighting import reweight_edges
from markovfilter.filtering.walk_filter import (
    apply_quorum_filter,
    apply_walk_filter,
    combine_walk_weights,
)
from markovfilter.interop.weights import convert_weights

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

type RuleName = Literal["min", "product", "quorum", "auto"]
type RuleFunction = Callable[[Weights, int], MatrixLike]
type Rule = RuleName | RuleFunction

RULES: tuple[RuleName, ...] = get_args(RuleName.__value__)
MAX_SPARSE_DENSITY = 1 / 16  # above it, the product WP is mostly nonzero


@overload
def filter_kernel(W: SparseMatrix, k: int = 2, rule: Rule = "min") -> sparse.csr_array: ...
@overload
def filter_kernel(W: pd.DataFrame, k: int = 2, rule: Rule = "min") -> pd.DataFrame: ...
@overload
def filter_kernel(W: NetworkxGraph, k: int = 2, rule: Rule = "min") -> NetworkxGraph: ...
@overload
def filter_kernel(W: ArrayLike, k: int = 2, rule: Rule = "min") -> FloatArray: ...
def filter_kernel(W: GraphLike, k: int = 2, rule: Rule = "min") -> GraphLike:
    """Reduce each edge's weight to what longer walks between its endpoints support.

    The default is Steinerberger's filter ``M = min(W, WP, …, WPᵏ⁻¹)``, entrywise, with
    ``P = D⁻¹W``. The paper's chain Q is ``transition_matrix(M)``.

    Parameters
    ----------
    W : array-like, sparse matrix, DataFrame or networkx graph of shape (n, n)
        Nonnegative weights or transition probabilities, directed or undirected. The diagonal is
        ignored.
    k : int, default=2
        Maximum walk length. ``k=1`` disables the filter.
    rule : {"min", "product", "quorum", "auto"} or callable, default="min"
        How the filtered weights are computed.

        - "min": the formula above. A vertex in no triangle gets a row of zeros.
        - "product": the entrywise product of the same terms.
        - "quorum": ``k + 1`` passes of ``M ← min(M, 0.4 (√M √P)²)``, mixed with 3% of the first
          pass. Roots and squares are entrywise, and P is the transition matrix of the current M.
          The bound is quadratic in the number of common neighbours, so it also reduces false
          edges that form triangles with each other. This rule is not in the paper.
        - "auto": each weight is multiplied by ``((1 - p) / 0.8)²``, clipped to [10⁻⁴, 1], where p
          is the probability from `audit_edges` that the edge is false. The result is the same for
          every ``k >= 2``. This is the estimators' default on graphs.
        - callable: ``rule(W, k)`` returns the filtered weights. It is called only if ``k >= 2``.

    Returns
    -------
    ndarray, csr_array, DataFrame or networkx graph of shape (n, n)
        The filtered weights M, in the same kind of container as W.

    Raises
    ------
    ValueError
        If W is not square or has a negative or non-finite entry, if `k` or `rule` is invalid, or
        if a callable `rule` returns invalid weights.

    Examples
    --------
    >>> triangle_with_pendant = [[0, 1, 1, 1], [1, 0, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]
    >>> filter_kernel(triangle_with_pendant)[0].round(3).tolist()
    [0.0, 0.5, 0.5, 0.0]
    >>> filter_kernel(np.ones((5, 5)), rule="quorum")[0].round(3).tolist()
    [0.0, 0.734, 0.734, 0.734, 0.734]
    """
    weights, names = convert_weights(W, loops=False)
    M = apply_filter(weights, k, rule, symmetric=is_symmetric(weights))
    shares_memory = M is weights or rule == "auto"
    result: GraphLike = names.wrap_edge_values(M.copy() if shares_memory else M)
    return result


def check_rule(rule: Rule) -> None:
    """Raise ValueError unless `rule` is a callable or one of `RULES`."""
    if not callable(rule):
        check_choice("rule", rule, RULES)


def apply_filter(W: Weights, k: int, rule: Rule, *, symmetric: bool = True) -> Weights:
    """Compute `filter_kernel` for validated weights without self-loops."""
    check_positive_integer("k", k)
    check_rule(rule)
    if k == 1:
        return W
    if callable(rule):
        return _apply_custom_rule(W, k, rule, symmetric)
    if rule == "auto":
        return reweight_edges(W, audit_weights(W, symmetric=symmetric))
    n = W.shape[0]
    compiled = n > MAX_UNCOMPILED_VERTICES
    has_fill_in = not isinstance(W, np.ndarray) and (k > 2 or W.nnz > MAX_SPARSE_DENSITY * n * n)
    if has_fill_in and not compiled:
        return sparse.csr_array(apply_filter(to_dense(W), k, rule, symmetric=symmetric))
    if rule == "quorum":
        M = apply_quorum_filter(W, k + 1, symmetric=symmetric, compiled=compiled)
    else:
        M = apply_walk_filter(
            W, compute_degrees(W), k, rule, symmetric=symmetric, compiled=compiled
        )
    if not isinstance(M, np.ndarray):  # M shares its index arrays with W, and stores zeros
        M.indices, M.indptr = M.indices.copy(), M.indptr.copy()
        M.eliminate_zeros()
    return M


def filter_rows(R: FloatArray, P: FloatArray, k: int, rule: Rule) -> FloatArray:
    """Filter the weights R from new vertices to the states of the transition matrix P.

    `rule` is never "auto", which the estimators resolve to "min" for a Gaussian kernel.
    """
    if callable(rule):
        chain = np.pad(np.vstack([P, R]), [(0, 0), (0, len(R))])
        return to_dense(apply_filter(chain, k, rule, symmetric=False))[len(P) :, : len(P)]
    if rule == "quorum" and k > 1:
        return to_dense(apply_quorum_filter(np.vstack([P, R]), k + 1, symmetric=False))[len(P) :]
    return to_dense(combine_walk_weights(R, P, k, rule))


def _apply_custom_rule(W: Weights, k: int, rule: RuleFunction, symmetric: bool) -> Weights:
    """Call `rule` on a copy of W. Return its validated result in the storage format of W."""
    name = getattr(rule, "__name__", repr(rule))
    result = rule(W.copy(), k)
    try:
        M = validate_weights(result, loops=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The rule {name} must return weights. {error}") from None
    if M.shape != W.shape:
        raise ValueError(f"The rule {name} must return the shape {W.shape} of W, not {M.shape}.")
    M = to_dense(M) if isinstance(W, np.ndarray) else to_canonical_csr(sparse.csr_array(M))
    if not symmetric:
        return M
    if (asymmetry := abs(M - M.T).max()) > 1e-9 * M.max():
        raise ValueError(
            f"The rule {name} must return a symmetric M for an undirected W, but M and M.T differ "
            f"by up to {asymmetry:g}."
        )
    return M / 2 + M.T / 2
