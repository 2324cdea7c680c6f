"""An order of a graph's vertices that does not depend on how they were numbered."""

import numpy as np

from markovfilter.base.types import Weights
from markovfilter.base.weights import get_values, replace_values

REFINEMENT_ROUNDS = 4  # the radius of the neighbourhood that a vertex's hash covers


def compute_canonical_order(W: Weights) -> np.ndarray:
    """Sort the vertices by a Weisfeiler-Lehman hash, so that randomized methods ignore their order.

    Vertices with equal hashes, which are nearly always interchangeable, keep their order.
    """
    values = get_values(W)
    # Single precision hides rounding errors, and integer sums do not depend on the order of terms.
    bits = (values / (values.max(initial=0) or 1)).astype(np.float32).view(np.uint32)
    edge_hashes = replace_values(W, bits.astype(np.uint64))
    hashes = np.ones(W.shape[0], np.uint64)
    for _ in range(REFINEMENT_ROUNDS):
        hashes = (hashes + edge_hashes @ hashes) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return np.argsort(hashes, kind="stable")
