"""Exact coordinates for the extreme rays of the floating-point search, evaluated lazily.

Rounded rays would leave gaps between adjacent cones, and the optimal plane can lie in such a gap.
"""

from bisect import bisect_right

import numpy as np

from markovfilter.base.types import FloatArray, IntArray
from markovfilter.halfspace.predicates import BigIntArray, Plane

# Numerators and a common power-of-two denominator. Fraction is too slow, because of its gcd.
type DyadicVector = tuple[BigIntArray, int]


class RayRegistry:
    """Assigns an index to each ray, and records it as a linear combination of two earlier rays.

    The initial rays are the positive and negative axes, in coordinates relative to `center`.
    """

    def __init__(self, center: FloatArray) -> None:
        basis = np.eye(len(center) + 1, dtype=int).astype(object)
        axes = [
            _combine_vectors([1.0, -shift], [(unit_vector, 1), (basis[-1], 1)])
            for unit_vector, shift in zip(basis, [*center, 0.0], strict=True)
        ]
        negated_axes = [(-numerators, denominator) for numerators, denominator in axes]
        self.cache = dict(enumerate([*axes, *negated_axes]))
        self.batch_starts = [len(self.cache)]
        self.batches: list[tuple[IntArray, FloatArray]] = []

    def add_rays(self, parents: IntArray, coefficients: FloatArray) -> IntArray:
        """Register rays and return their indices. Both arguments have shape (2, n_new_rays)."""
        self.batches.append((parents.copy(), coefficients))
        start = self.batch_starts[-1]
        self.batch_starts.append(start + parents.shape[1])
        return np.arange(start, self.batch_starts[-1])

    def compute_plane(self, index: int) -> Plane:
        """Return the exact direction of a ray, in the original coordinates."""
        return tuple(self._evaluate_ray(index)[0])

    def _evaluate_ray(self, index: int) -> DyadicVector:
        if index not in self.cache:
            batch = bisect_right(self.batch_starts, index) - 1
            parents, coefficients = self.batches[batch]
            column = index - self.batch_starts[batch]
            vectors = [self._evaluate_ray(parent) for parent in parents[:, column]]
            self.cache[index] = _combine_vectors(coefficients[:, column].tolist(), vectors)
        return self.cache[index]


def _combine_vectors(coefficients: list[float], vectors: list[DyadicVector]) -> DyadicVector:
    """Return the exact linear combination."""
    terms = []
    for coefficient, (numerators, denominator) in zip(coefficients, vectors, strict=True):
        multiplier, divisor = coefficient.as_integer_ratio()
        terms.append((multiplier * numerators, divisor * denominator))
    common_denominator = max(denominator for _, denominator in terms)
    scaled = [numerators * (common_denominator // denominator) for numerators, denominator in terms]
    return np.sum(scaled, axis=0), common_denominator
