"""Confidence intervals, all at 95%."""

import numpy as np
from numpy.typing import ArrayLike


def compute_wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return Wilson's score interval for a proportion, which keeps its coverage near 0 and 1.

    >>> [round(end, 4) for end in compute_wilson_interval(0, 200)]
    [0.0, 0.0188]
    """
    from scipy import stats  # imported lazily: it takes most of a second

    low, high = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    return float(low), float(high)


def compute_student_interval(values: ArrayLike) -> tuple[float, float]:
    """Return Student's t interval for a mean.

    >>> [round(end, 2) for end in compute_student_interval([1, 2, 3])]
    [-0.48, 4.48]
    """
    from scipy import stats

    values = np.asarray(values, float)
    low, high = values.mean() + stats.sem(values) * stats.t.ppf([0.025, 0.975], len(values) - 1)
    return float(low), float(high)
