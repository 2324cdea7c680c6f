"""The rule "auto": each weight is multiplied by a function of the edge's p_false."""

from scipy import sparse

from markovfilter.audit import Audit
from markovfilter.base.types import FloatArray, Weights
from markovfilter.base.weights import get_values, replace_values

MAX_UNCHANGED_PROBABILITY = 0.2
MIN_WEIGHT_FACTOR = 1e-4  # positive, because a false edge may be the only edge of a vertex


def compute_weight_factors(p_false: FloatArray) -> FloatArray:
    """Return ((1 − p_false) / 0.8)², clipped to [10⁻⁴, 1].

    >>> import numpy as np
    >>> compute_weight_factors(np.array([0, 0.2, 0.6, 1])).round(4).tolist()
    [1.0, 1.0, 0.25, 0.0001]
    """
    factors = ((1 - p_false) / (1 - MAX_UNCHANGED_PROBABILITY)) ** 2
    return factors.clip(MIN_WEIGHT_FACTOR, 1)


def reweight_edges(W: Weights, audit: Audit) -> Weights:
    """Apply the rule "auto", given the audit of W. Return W itself if no weight changes."""
    p_false = get_values(audit.probability_matrix)
    if p_false.max(initial=0) <= MAX_UNCHANGED_PROBABILITY:
        return W
    return replace_values(W, get_values(W) * compute_weight_factors(p_false))


def measure_reweighting(W: Weights, M: Weights, *, directed: bool = False) -> tuple[int, float]:
    """Return how many edges of W are lighter in M, and the fraction of the weight that is removed.

    >>> import numpy as np
    >>> measure_reweighting(1 - np.eye(3), np.array([[0, 1, 1], [1, 0, 0.25], [1, 0.25, 0]]))
    (1, 0.25)
    """
    weights = sparse.csr_array(W)
    losses = weights - sparse.csr_array(M)
    is_weakened = losses > 1e-9 * weights  # beyond rounding
    weakened_count = (is_weakened if directed else sparse.triu(is_weakened)).count_nonzero()
    return int(weakened_count), float(losses.sum() / (weights.sum() or 1))
