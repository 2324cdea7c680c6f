"""Exact orientation predicates: a floating-point filter, with integer arithmetic as fallback."""

from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray

from markovfilter.base.types import BoolArray, FloatArray

type Plane = tuple[Fraction | int, ...]  # w, for the half-space w·(y, 1) > 0
type BigIntArray = NDArray[np.object_]  # of Python integers, which do not overflow


def classify_points(Y: FloatArray, plane: Plane) -> BoolArray:
    """Test exactly whether plane·(y, 1) > 0, for each row y of Y."""
    A = np.column_stack([Y, np.ones(len(Y))])
    signs = compute_certain_signs(A, plane)
    is_uncertain = signs == 0
    signs[is_uncertain] = np.sign(scale_to_integers(A[is_uncertain]) @ clear_denominators(plane))
    return signs > 0


def compute_certain_signs(A: FloatArray, plane: Plane) -> FloatArray:
    """Return the sign of a·w for each row a, or 0 where rounding could change it."""
    w, _ = round_to_floats(plane)
    products = A @ w
    error_factors = 1e-14 * (np.abs(w) + 1e-300)  # bounds the rounding and underflow of four terms
    return np.sign(products) * (np.abs(products) > np.abs(A) @ error_factors)


def round_to_floats(vector: Plane) -> tuple[FloatArray, Fraction | int]:
    """Return the vector divided by its maximum norm, which prevents overflow, and that norm."""
    norm = max(max(vector), -min(vector))
    return np.array([float(value / norm) for value in vector]), norm


def scale_to_integers(A: FloatArray) -> BigIntArray:
    """Multiply each row by a power of two that makes all its entries integers."""
    mantissas, exponents = np.frexp(A)
    shifts = exponents - exponents.min(axis=1, keepdims=True)
    integers: BigIntArray = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    integers <<= shifts.astype(object)
    return integers


def clear_denominators(plane: Plane) -> BigIntArray:
    """Return a positive multiple of `plane` with integer entries."""
    multiple = lcm(*(value.denominator for value in plane))
    return np.array([value.numerator * (multiple // value.denominator) for value in plane], object)
