"""The paper's half-space classifier: exact up to three dimensions, coordinate descent above."""

from typing import NamedTuple

import numpy as np

from markovfilter import best_halfspace, halfspace_errors
from markovfilter.halfspace import HalfSpace

MAX_EXACT_DIMENSIONS = 3


class ApproximateHalfSpace(NamedTuple):
    """The points y with normal·y > offset. `errors` is an upper bound on the minimum."""

    normal: np.ndarray
    offset: float
    errors: int

    def contains(self, Y: np.ndarray) -> np.ndarray:
        return np.asarray(Y @ self.normal > self.offset)


type Classifier = HalfSpace | ApproximateHalfSpace


def fit_classifier(Y: np.ndarray, is_positive: np.ndarray) -> Classifier:
    if Y.shape[1] <= MAX_EXACT_DIMENSIONS:
        return best_halfspace(Y, is_positive)
    design = np.column_stack([Y, np.ones(len(Y))])
    least_squares = np.linalg.lstsq(design, is_positive.astype(float))[0][:-1]
    initial_normals = np.eye(Y.shape[1])[0], least_squares
    candidates = (_refine_normal(Y, is_positive, normal) for normal in initial_normals)
    return min(candidates, key=lambda candidate: candidate.errors)


def count_errors(Y: np.ndarray, is_positive: np.ndarray) -> int:
    if Y.shape[1] <= MAX_EXACT_DIMENSIONS:
        return halfspace_errors(Y, is_positive)  # faster, as it does not maximize the margin
    return fit_classifier(Y, is_positive).errors


def _refine_normal(
    Y: np.ndarray, is_positive: np.ndarray, normal: np.ndarray
) -> ApproximateHalfSpace:
    """Rotate `normal` towards each axis by the optimal angle, until the errors stop decreasing."""
    best = ApproximateHalfSpace(normal, 0, len(Y) + 1)
    while True:
        previous_errors = best.errors
        for axis in np.roll(np.eye(Y.shape[1]), -1, axis=0):
            basis = np.column_stack([best.normal, axis])
            planar = best_halfspace(Y @ basis, is_positive)
            rotated = ApproximateHalfSpace(basis @ planar.normal, planar.offset, 0)
            errors = int((rotated.contains(Y) != is_positive).sum())
            if errors < best.errors:
                best = rotated._replace(errors=errors)
        if best.errors == previous_errors:
            return best
