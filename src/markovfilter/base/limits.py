"""Limits on the size and magnitude of inputs."""

import numpy as np

MAX_MAGNITUDE = np.float64(1e150)  # sums of squares stay finite
MAX_DENSE_VERTICES = 20_000  # an n × n matrix takes 3.2 GB, and the filter needs two
MAX_ALL_PAIRS_VERTICES = 10_000  # for results that take cubic time and several such matrices
MAX_UNCOMPILED_VERTICES = 1000  # up to this size, NumPy finishes before numba has loaded


def check_dense_size(
    n: int, operation: str, alternative: str, limit: int = MAX_DENSE_VERTICES
) -> None:
    """Raise ValueError if n exceeds `limit`, before `operation` allocates an n × n matrix."""
    if n > limit:
        raise ValueError(
            f"{operation} on {n:,} points needs {8 * n**2 / 1e9:,.1f} GB for each n × n matrix; "
            f"the limit is {limit:,} points. {alternative}"
        )


def check_all_pairs_size(n: int, operation: str, alternative: str) -> None:
    """Apply `check_dense_size` with the lower limit of the cubic-time operations."""
    check_dense_size(n, operation, alternative, MAX_ALL_PAIRS_VERTICES)
