"""The stationary distribution of a large directed chain, from the balance equations.

Each Newton step on log π solves a linear system of the time-reversed chain. On a nearly reducible
chain a small imbalance implies a large error in π, so imbalances use compensated summation.
Rounding the flows is benign: by the Markov chain tree theorem, the relative change of π is at most
2n times their relative error.
"""

import numpy as np
from scipy import sparse

from markovfilter.base.types import FloatArray, Weights
from markovfilter.base.weights import (
    compute_degrees,
    extract_subgraph,
    get_row_indices,
    get_values,
    remove_self_loops,
    replace_values,
    to_canonical_csr,
    validate_weights,
)
from markovfilter.walk.elimination import compute_visit_counts
from markovfilter.walk.fallback import SolverLimitError
from markovfilter.walk.indexing import build_swap_permutation, merge_states
from markovfilter.walk.krylov import NOT_CONVERGED_MESSAGE, TOLERANCE, KrylovSolver
from markovfilter.walk.preconditioners import EPS, MAX_COARSEST_STATES, aggregate_states

MAX_NEWTON_STEPS = 30  # neighbour graphs need about 12, and most other chains 1 or 2
MAX_AGGREGATION_CYCLES = 15  # each costs a fifth of a Newton step, and saves more than that
POWER_ITERATIONS_PER_CYCLE = 20  # about the cost of the cycle's coarse correction
MIN_RELATIVE_MASS = 1e-150  # below this, flows could underflow
IMBALANCE_TOLERANCE = 1e-13  # a smaller relative imbalance is rounding, or flow across a small cut


def solve_balance_equations(P: Weights) -> FloatArray:
    """Return a multiple of π, with a relative error below TOLERANCE in each entry."""
    mass = _compute_initial_guess(P)
    permutation = build_swap_permutation(P.shape[0], mass.argmax())
    P, mass = extract_subgraph(P, permutation), mass[permutation]
    for _ in range(MAX_NEWTON_STEPS):
        if not mass.min() > MIN_RELATIVE_MASS * mass.max():
            break
        flows = sparse.diags_array(mass, format="csr") @ P
        reversed_flows = validate_weights(flows.T)
        net_inflow, rounding_error = _compute_net_inflow(flows, reversed_flows)
        if abs(net_inflow / compute_degrees(reversed_flows)).max() > IMBALANCE_TOLERANCE:
            step = _compute_damped_step(reversed_flows, net_inflow)
        else:
            step, error = _compute_newton_step(reversed_flows, net_inflow[1:], rounding_error[1:])
            if abs(step).max() + error < TOLERANCE / 2:
                return mass[permutation]
        mass[1:] *= np.exp(np.arcsinh(step))  # arcsinh shortens long steps, which overshoot
    raise SolverLimitError(NOT_CONVERGED_MESSAGE)


def _compute_initial_guess(P: Weights) -> FloatArray:
    """Alternate power iteration (within aggregates) and a coarse correction (between them)."""
    mass = np.ones(P.shape[0])
    for _ in range(MAX_AGGREGATION_CYCLES):
        previous = mass / mass.max()
        for _ in range(POWER_ITERATIONS_PER_CYCLE):
            mass = 0.1 * mass + 0.9 * (mass @ P)  # the lazy chain is aperiodic
        if not mass.min() > MIN_RELATIVE_MASS:
            break
        if not isinstance(P, np.ndarray):
            mass *= _compute_coarse_correction(to_canonical_csr(P.T * mass))
        mass /= mass.max()
        if np.allclose(mass, previous, rtol=IMBALANCE_TOLERANCE, atol=0):
            break
    return mass


def _compute_coarse_correction(reversed_flows: sparse.csr_array) -> FloatArray:
    """Return the factor for each state's mass that balances the flows between aggregates."""
    if reversed_flows.shape[0] <= MAX_COARSEST_STATES:
        return compute_visit_counts(reversed_flows.toarray().T)
    labels = aggregate_states(remove_self_loops(reversed_flows))
    return _compute_coarse_correction(merge_states(reversed_flows, labels))[labels]


def _compute_damped_step(reversed_flows: Weights, net_inflow: FloatArray) -> FloatArray:
    """Return a Newton step that is regularized by an edge from every state to state 0.

    Small eigenvalues amplify the second-order terms that Newton's method neglects. The damping
    starts at the size of those terms, and grows until every entry of the step is below 3.
    """
    n, inflow = len(net_inflow), compute_degrees(reversed_flows)
    imbalance = net_inflow / inflow
    max_residual = 1e-4 * abs(imbalance).max() * inflow[1:]
    edges_to_root = np.arange(n, dtype=np.int32), np.zeros(n, np.int32)
    damping = np.mean(imbalance**2)
    while True:
        regularizer = sparse.csr_array((damping * inflow, edges_to_root), (n, n))
        solver = KrylovSolver(reversed_flows + regularizer, symmetric=False)
        step = solver.refine(net_inflow[1:], lambda x, r, _: (abs(r) / max_residual).max())
        if (step_norm := abs(step).max()) < 3:
            return step
        damping *= 2 * step_norm


def _compute_newton_step(
    reversed_flows: Weights, net_inflow: FloatArray, inflow_error: FloatArray
) -> tuple[FloatArray, float]:
    """Return the relative change of each mass that balances the flows, and its error bound."""
    solver = KrylovSolver(reversed_flows, symmetric=False)
    inflow = compute_degrees(reversed_flows)[1:]
    max_hitting_time = solver.compute_upper_bound(inflow).max()  # amplifies an imbalance

    def compute_error_ratio(x: FloatArray, r: FloatArray, rounding_error: FloatArray) -> float:
        error = max_hitting_time * ((abs(r) + rounding_error + inflow_error) / inflow).max()
        return float(error / max(TOLERANCE / 8, abs(x).max() / 1000))  # a long step needs 3 digits

    step = solver.refine(net_inflow, compute_error_ratio)
    return step, TOLERANCE / 8 + max_hitting_time * abs(step * net_inflow / inflow).max()


def _compute_net_inflow(flows: Weights, reversed_flows: Weights) -> tuple[FloatArray, FloatArray]:
    """Return inflow minus outflow at each state in twice the precision, and its error bound."""
    scale = 2.0 ** np.frexp(compute_degrees(flows) + compute_degrees(reversed_flows))[1]
    sums = []
    for F in reversed_flows, flows:
        shift = scale[:, None] if isinstance(F, np.ndarray) else scale[get_row_indices(F)]
        high = (get_values(F) + shift) - shift  # multiples of EPS · scale, whose sums are exact
        low = get_values(F) - high
        sums.append([compute_degrees(replace_values(F, part)) for part in (high, low, abs(low))])
    (high_in, low_in, absolute_in), (high_out, low_out, absolute_out) = sums
    net_inflow = (high_in - high_out) + (low_in - low_out)
    term_counts = compute_degrees((flows > 0) * 1.0) + compute_degrees((reversed_flows > 0) * 1.0)
    return net_inflow, EPS * (term_counts * (absolute_in + absolute_out) + abs(net_inflow))
