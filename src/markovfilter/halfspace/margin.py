"""The maximum-margin plane for a given partition of the points."""

from fractions import Fraction
from itertools import combinations

import numpy as np

from markovfilter.base.types import BoolArray, FloatArray
from markovfilter.halfspace.predicates import Plane, round_to_floats

MAX_ITERATIONS = 30  # a few suffice, unless rounding makes the iteration cycle


def maximize_margin(points: FloatArray, is_inside: BoolArray, plane: Plane) -> Plane:
    """Return the maximum-margin plane that partitions the points as `plane` does, up to rounding.

    This is the Gilbert-Johnson-Keerthi algorithm. Each iteration adds the difference of the two
    support points to a simplex, and takes the normal that is optimal for that simplex.
    """
    n_dimensions = points.shape[1]
    if is_inside.all() or not is_inside.any():
        offset = 2 * np.abs(points[:, 0]).max() + 1
        return tuple(map(Fraction, [*np.eye(n_dimensions)[0], offset if is_inside[0] else -offset]))
    inside, outside = points[is_inside], points[~is_inside]
    normal = _normalize_vector(round_to_floats(plane[:-1])[0])
    simplex: list[FloatArray] = []
    max_margin, upper_bound = -np.inf, np.inf
    for _ in range(MAX_ITERATIONS):
        inside_support = inside[(inside @ normal).argmin()]
        outside_support = outside[(outside @ normal).argmax()]
        difference = inside_support - outside_support
        if (margin := difference @ normal) > max_margin:
            max_margin = margin
            best_plane = [*normal, -(inside_support + outside_support) @ normal / 2]
        if margin >= upper_bound * (1 - 1e-9):
            break
        faces = [[difference, *s] for k in range(n_dimensions) for s in combinations(simplex, k)]
        normals = np.array([_compute_face_normal(np.array(face)) for face in faces])
        margins = (normals @ np.transpose([difference, *simplex])).min(axis=1)
        best_face = margins.argmax()
        simplex, normal, upper_bound = faces[best_face], normals[best_face], margins.max()
    return tuple(map(Fraction, best_plane))


def _compute_face_normal(vertices: FloatArray) -> FloatArray:
    """Return the unit vector in the span of `vertices` on which all have the same projection."""
    scaled = vertices / np.abs(vertices).max()
    direction = np.linalg.lstsq(scaled, np.ones(len(vertices)))[0]
    return _normalize_vector(direction if direction.any() else scaled[0])


def _normalize_vector(vector: FloatArray) -> FloatArray:
    return vector / float(np.hypot.reduce(np.abs(vector)))  # hypot does not overflow or underflow
