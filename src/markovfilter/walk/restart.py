"""The random walk with restart, whose stationary distribution is PageRank.

Its transition matrix is (1 - restart) P + j uᵀ, where u is uniform and the jump probability jᵢ is
`restart`, or 1 at a sink (a vertex without outgoing edges). The dense term j uᵀ is never formed.
"""

from numbers import Real

import numpy as np
from scipy import sparse

from markovfilter.base.types import FloatArray, Weights
from markovfilter.base.weights import to_canonical_csr
from markovfilter.walk.fallback import should_iterate
from markovfilter.walk.flow_balance import MIN_RELATIVE_MASS
from markovfilter.walk.indexing import append_state
from markovfilter.walk.pagerank import compute_pagerank, split_transitions

REDUCIBLE_CHAIN_HINT = (
    "Pass extract_largest_component(W), or set restart=0.15 in stationary_distribution, "
    "hitting_times or commute_times."
)


def validate_restart(restart: object) -> float:
    """Return `restart` as a float in [0, 1]."""
    if isinstance(restart, bool) or not isinstance(restart, Real) or not 0 <= float(restart) <= 1:
        raise ValueError(f"restart must be a probability from 0 to 1, not {restart!r}.")
    return float(restart)


def add_restart_state(W: Weights, restart: float) -> tuple[Weights, FloatArray]:
    """Return weights in which jumps pass through an auxiliary state n, and the step times.

    Censored to the states below n, their chain is the walk with restart. The auxiliary state takes
    time ½ and state i takes 1 - jᵢ/2. A step of the walk thus takes 1 in expectation, and all step
    times are positive, as the Krylov error bound requires. For restart=0, return W and unit times.
    """
    n = W.shape[0]
    if restart == 0:
        return W, np.ones(n)
    A, jump_probabilities = split_transitions(W, restart)
    step_times = np.append(1 - jump_probabilities / 2, 0.5)
    P = append_state(A, jump_probabilities, np.full(n, 1 / n))
    if not isinstance(P, np.ndarray) and should_iterate(P):
        # Multigrid sums the rows of an aggregate. Unless they are weighted by π, that hides the
        # small exit probability of a closed class, and iteration stalls for a small restart.
        mass = compute_pagerank(W, restart)
        mass = np.append(mass, mass @ jump_probabilities) / mass.max()
        if restart * mass.min() > MIN_RELATIVE_MASS:
            P = to_canonical_csr(sparse.diags_array(mass) @ P)
    return P, step_times
