"""The linear classifier of minimum 0-1 loss.

A half-space is a vector w = (normal, -offset). A point y with label s = ±1 is a row a = s (y, 1),
which is classified correctly if a·w > 0. `float_search` counts a row as correct whenever rounding
could make it so, which gives a lower bound on the errors. If its w attains the bound, w is optimal.
Otherwise ties or collinear points matter: `float_search` then prunes all but a few small cones of
vectors, and `exact_search` searches those in integer arithmetic.
"""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from markovfilter.base.limits import MAX_MAGNITUDE
from markovfilter.base.types import BoolArray, FloatArray, IntArray
from markovfilter.halfspace.exact_search import search_cones_exactly
from markovfilter.halfspace.float_search import (
    find_candidate_cones,
    search_lower_bound,
    search_upper_bound,
)
from markovfilter.halfspace.margin import maximize_margin
from markovfilter.halfspace.predicates import Plane, classify_points, round_to_floats

MAX_POINTS_BY_DIMENSION = {1: 10_000_000, 2: 1_000_000, 3: 5_000}  # seconds on random labels


@dataclass(frozen=True, eq=False)
class HalfSpace:
    """The set of points y with normal·y > offset, as `best_halfspace` returns it.

    Attributes
    ----------
    normal : ndarray of shape (n_dimensions,)
        The unit normal, rounded to floats.
    offset : float
        The signed distance of the boundary from the origin, rounded to a float.
    errors : int
        The number of fitted points that are misclassified.
    plane : tuple of Fraction or int
        The exact coefficients: a positive multiple of (normal, -offset) before rounding.

    Examples
    --------
    >>> best_halfspace([0, 1, 3], [False, False, True])
    HalfSpace(normal=array([1.]), offset=2.0, errors=0)
    """

    normal: FloatArray
    offset: float
    errors: int
    plane: Plane = field(repr=False)

    def contains(self, Y: ArrayLike) -> BoolArray:
        """Test which points lie in the half-space, that is, are classified as positive.

        The test uses `plane`, so it is exact even if the margin is below the rounding error.

        Parameters
        ----------
        Y : array-like of shape (n_points, n_dimensions) or (n_points,)
            The coordinates.

        Returns
        -------
        ndarray of bool of shape (n_points,)
            Whether normal·y > offset for each row y.

        Raises
        ------
        ValueError
            If `Y` is not finite, or its dimension differs from that of the fitted points.

        Examples
        --------
        >>> best_halfspace([0, 1, 3], [False, False, True]).contains([1.9, 2.1])
        array([False,  True])
        """
        points = _validate_coordinates(Y)
        if points.shape[1] != len(self.normal):
            raise ValueError(f"Y must have {len(self.normal)} columns, not {points.shape[1]}.")
        return classify_points(points, self.plane)


def best_halfspace(Y: ArrayLike, is_positive: ArrayLike) -> HalfSpace:
    """Find a half-space H that minimizes the number of points with (y in H) ≠ is_positive.

    The minimum is exact: floats are treated as rational numbers. The boundary has the maximum
    margin for its partition, or lies outside the points if all get the same class. The row order
    breaks ties between optimal partitions, so that rotation and rounding do not.

    Parameters
    ----------
    Y : array-like of shape (n_points, n_dimensions) or (n_points,)
        The coordinates: up to 10⁷ points in one dimension, 10⁶ in two, or 5,000 in three.
    is_positive : array-like of bool of shape (n_points,)
        The class of each point.

    Returns
    -------
    HalfSpace
        The half-space, with `normal`, `offset`, `errors` and `contains`.

    Raises
    ------
    ValueError
        If `Y` is empty, too large or not finite, or `is_positive` is not one boolean per point.

    Examples
    --------
    >>> halfspace = best_halfspace([0, 1, 2, 4, 5], [True, False, False, True, True])
    >>> halfspace
    HalfSpace(normal=array([1.]), offset=3.0, errors=1)
    >>> halfspace.contains([2.9, 3.1])
    array([False,  True])
    """
    points, signed_weights, duplicate_errors = _merge_duplicates(Y, is_positive)
    plane = _minimize_errors(points, _perturb_weights(signed_weights))[0]
    is_inside = classify_points(points, plane)
    errors = duplicate_errors + _count_errors(is_inside, signed_weights)
    max_margin_plane = maximize_margin(points, is_inside, plane)
    if np.array_equal(classify_points(points, max_margin_plane), is_inside):
        plane = max_margin_plane
    normal, scale = round_to_floats(plane[:-1])
    norm = float(np.linalg.norm(normal))
    offset = -float(plane[-1] / (scale * Fraction(norm)))
    return HalfSpace(normal / norm, offset, errors, plane)


def halfspace_errors(Y: ArrayLike, is_positive: ArrayLike) -> int:
    """Compute the exact minimum number of points that a half-space misclassifies.

    Parameters
    ----------
    Y : array-like of shape (n_points, n_dimensions) or (n_points,)
        The coordinates: up to 10⁷ points in one dimension, 10⁶ in two, or 5,000 in three.
    is_positive : array-like of bool of shape (n_points,)
        The class of each point.

    Returns
    -------
    int
        The value of ``best_halfspace(Y, is_positive).errors``.

    Raises
    ------
    ValueError
        If `Y` is empty, too large or not finite, or `is_positive` is not one boolean per point.

    Examples
    --------
    >>> halfspace_errors([[0, 0], [1, 1], [0, 1], [1, 0]], [True, True, False, False])
    1
    """
    points, signed_weights, duplicate_errors = _merge_duplicates(Y, is_positive)
    return duplicate_errors + _minimize_errors(points, signed_weights)[1]


def _minimize_errors(points: FloatArray, signed_weights: IntArray) -> tuple[Plane, int]:
    plane, lower_bound = search_lower_bound(points, signed_weights)
    errors = _count_errors(classify_points(points, plane), signed_weights)
    if errors == lower_bound:
        return plane, errors
    plane = search_upper_bound(points, signed_weights)
    errors = _count_errors(classify_points(points, plane), signed_weights)
    cones = find_candidate_cones(points, signed_weights, errors)
    return search_cones_exactly(points, signed_weights, cones, plane, errors)


def _count_errors(is_inside: BoolArray, signed_weights: IntArray) -> int:
    return int(np.abs(signed_weights) @ (is_inside != (signed_weights > 0)))


def _perturb_weights(signed_weights: IntArray) -> IntArray:
    """Break ties: scale the weights, and add random integers whose sum is below the scale."""
    n = len(signed_weights)
    scale = 2**51 // (1 + int(np.abs(signed_weights).sum()))  # all sums stay exact in float64
    noise = np.random.default_rng(0).integers(scale // n, size=n)
    return signed_weights * scale + np.where(signed_weights < 0, -noise, noise)


def _merge_duplicates(Y: ArrayLike, is_positive: ArrayLike) -> tuple[FloatArray, IntArray, int]:
    """Return the unique points in input order, their signed weights, and the unavoidable errors.

    A signed weight is the number of positive minus negative labels at a point. The minority
    labels among duplicates are errors for every classifier.
    """
    points, labels = _validate_coordinates(Y), np.asarray(is_positive)
    n, n_dimensions = points.shape
    if labels.shape != (n,):
        raise ValueError(
            f"is_positive must have a value for each of the {n} points, not shape {labels.shape}."
        )
    if (invalid := labels[(labels != 0) & (labels != 1)]).size:
        raise ValueError(f"is_positive must contain True or False, not {invalid.tolist()[0]!r}.")
    max_points = MAX_POINTS_BY_DIMENSION[n_dimensions]
    if not 1 <= n <= max_points:
        raise ValueError(f"Y must have 1 to {max_points:,} points in {n_dimensions}D, not {n:,}.")
    order = np.lexsort(points.T)
    points = points[order]
    group_starts = np.flatnonzero(np.append(True, (points[1:] != points[:-1]).any(axis=1)))
    signed_weights = np.add.reduceat(np.where(labels[order], 1, -1), group_starts)
    input_order = np.argsort(order[group_starts])
    duplicate_errors = int(n - np.abs(signed_weights).sum()) // 2
    return points[group_starts[input_order]], signed_weights[input_order], duplicate_errors


def _validate_coordinates(Y: ArrayLike) -> FloatArray:
    if np.iscomplexobj(Y := np.asarray(Y)):
        raise ValueError(f"Y must be real, not of dtype {Y.dtype}.")
    points = Y.astype(float, copy=False)
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2 or points.shape[1] not in MAX_POINTS_BY_DIMENSION:
        raise ValueError(f"Y must have one row per point and 1 to 3 columns, not shape {Y.shape}.")
    if not (is_in_range := np.abs(points) < MAX_MAGNITUDE).all():
        row = np.argmin(is_in_range.all(axis=1))
        raise ValueError(
            f"Y must be finite and below {MAX_MAGNITUDE:g}, but row {row} is {points[row]}."
        )
    return points
