"""The choice between iteration and elimination, and the fallback from one to the other."""

from collections.abc import Callable

from markovfilter.base.types import FloatArray, Weights

MAX_DIRECT_STATES = 1_000  # up to this size, elimination is faster than the multigrid setup

type SolverCall = Callable[[], FloatArray]


class SolverLimitError(ValueError):
    """A solver cannot reach its accuracy on this chain within its time and memory limits."""


def should_iterate(W: Weights) -> bool:
    """Return False for small chains and for paths and trees, on which elimination is faster."""
    n: int = W.shape[0]
    return n > MAX_DIRECT_STATES and W.size > 3 * n


def solve_with_fallback(*solvers: SolverCall) -> FloatArray:
    """Return the result of the first solver that does not raise SolverLimitError."""
    reasons = []
    for solve in solvers:
        try:
            return solve()
        except SolverLimitError as error:
            reasons.append(str(error))
    raise ValueError(
        f"Cannot certify a result for W: {', and '.join(reasons)}. Pass each nearly disconnected "
        "subgraph separately, or pass W as a dense array, which has no such limit."
    )
