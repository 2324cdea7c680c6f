"""Branch and bound over polyhedral cones of planes, in integer arithmetic."""

from math import gcd

import numpy as np

from markovfilter.base.types import FloatArray, IntArray
from markovfilter.halfspace.predicates import (
    BigIntArray,
    Plane,
    clear_denominators,
    compute_certain_signs,
    scale_to_integers,
)

type ExtremeRay = tuple[BigIntArray, frozenset[int]]  # its direction, and the facets it lies on


def search_cones_exactly(
    points: FloatArray,
    signed_weights: IntArray,
    cones: list[list[Plane]],
    best_plane: Plane,
    min_errors: int,
) -> tuple[Plane, int]:
    """Return the best plane in `cones` and its errors, or the incumbent if none is better.

    A row that is positive on no extreme ray of a cone is misclassified in all of it, and one that
    is negative on none is correct. Any other row splits the cone. The optimal vectors form an open
    set, so facets need no search, and ties and collinear points need no special case.
    """
    # A random order balances the splits. It affects only the running time.
    order = np.random.default_rng(0).permutation(np.flatnonzero(signed_weights))
    homogeneous = np.column_stack([points, np.ones(len(points))])
    A_float = (homogeneous * np.sign(signed_weights)[:, None])[order]
    A, weights = scale_to_integers(A_float), np.abs(signed_weights[order])
    stack = []
    for cone in cones:
        facets = frozenset(range(-len(cone), 0))
        rays = [(clear_denominators(ray), facets - {-1 - i}) for i, ray in enumerate(cone)]
        certain_signs = np.array([compute_certain_signs(A_float, ray) for ray in cone])
        is_misclassified = (certain_signs < 0).all(axis=0)
        rows = np.flatnonzero(~is_misclassified & ~(certain_signs > 0).all(axis=0))
        stack.append((rays, rows, _compute_signs(rays, A[rows]), int(weights @ is_misclassified)))
    while stack:
        rays, rows, signs, lower_bound = stack.pop()
        has_positive = (signs > 0).any(axis=0)
        lower_bound += int(weights[rows] @ ~has_positive)
        if lower_bound >= min_errors:
            continue
        is_undecided = has_positive & (signs < 0).any(axis=0)
        rows, signs = rows[is_undecided], signs[:, is_undecided]
        if not len(rows):
            best_plane = tuple(np.sum([ray for ray, _ in rays], axis=0))
            min_errors = lower_bound
            continue
        new_rays = _intersect_edges(rays, A[rows[0]], rows[0])
        signs = np.vstack([signs, _compute_signs(new_rays, A[rows])])
        rays = [
            (ray, facets if sign else facets | {rows[0]})
            for (ray, facets), sign in zip(rays + new_rays, signs[:, 0], strict=True)
        ]
        errors = (signs < 0) @ weights[rows]
        children = [np.flatnonzero(signs[:, 0] != sign) for sign in (1, -1)]
        # The child with fewer errors is pushed last, and so is searched first.
        for child in sorted(children, key=lambda child: -errors[child].mean()):
            stack.append(([rays[i] for i in child], rows, signs[child], lower_bound))
    return best_plane, min_errors


def _intersect_edges(rays: list[ExtremeRay], a: BigIntArray, facet: int) -> list[ExtremeRay]:
    """Return the rays in which the hyperplane a·w = 0, the new `facet`, meets the cone's edges.

    In R^m with m ≤ 4, two extreme rays span an edge if they share m - 2 facets.
    """
    evaluated = [(ray, facets, a @ ray) for ray, facets in rays]
    intersections = [
        (u_value * v - v_value * u, u_facets & v_facets | {facet})
        for u, u_facets, u_value in evaluated
        if u_value > 0
        for v, v_facets, v_value in evaluated
        if v_value < 0 and len(u_facets & v_facets) >= len(a) - 2
    ]
    return [(ray // gcd(*ray), facets) for ray, facets in intersections]


def _compute_signs(rays: list[ExtremeRay], A: BigIntArray) -> IntArray:
    """Return the sign of a·w, with one row per ray w and one column per row a of A."""
    directions = np.reshape([ray for ray, _ in rays], (-1, A.shape[1]))
    return np.asarray(np.sign(directions @ A.T), np.int8)
