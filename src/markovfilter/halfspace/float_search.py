"""Bounds on the minimum number of errors, by vectorized branch and bound in floating point."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovfilter.base.types import BoolArray, FloatArray, IntArray
from markovfilter.halfspace.predicates import Plane
from markovfilter.halfspace.rays import RayRegistry

MAX_DEPTH = 100  # a cone that needs more splits is too narrow for floating point
SLACK = 4 * MAX_DEPTH * float(np.finfo(float).eps)  # bounds the rounding error of MAX_DEPTH splits
MAX_BATCH_ENTRIES = 30_000  # a batch fits in the cache, and memory stays bounded
MAX_CONES_PER_POINT_PAIR = 1e-3  # more cones take longer than an exact search of all orthants
MAX_LEAF_ROWS = 12  # with at most this many undecided rows, exact search is faster than a split


class ConeBatch(NamedTuple):
    """Simplicial cones of vectors w, with one entry for each undecided row in each cone."""

    rays: IntArray  # (n_rays, n_cones): indices in the RayRegistry
    lower_bounds: FloatArray  # (n_cones,): the weight of the rows misclassified in all of a cone
    cone_indices: IntArray  # (n_entries,)
    weights: FloatArray  # (n_entries,)
    values: FloatArray  # (n_rays, n_entries): a·w plus the slack


def search_lower_bound(points: FloatArray, signed_weights: IntArray) -> tuple[Plane, int]:
    """Minimize the weight of rows with a·w + SLACK |a|·|w| ≤ 0. Return w and the minimum."""
    plane, min_errors, _ = _run_branch_and_bound(points, signed_weights, SLACK)
    return plane, int(min_errors)


def search_upper_bound(points: FloatArray, signed_weights: IntArray) -> Plane:
    """Return the best plane if each row whose sign is uncertain counts as an error."""
    return _run_branch_and_bound(points, signed_weights, -SLACK)[0]


def find_candidate_cones(
    points: FloatArray, signed_weights: IntArray, upper_bound: int
) -> list[list[Plane]]:
    """Return the rays of small cones that contain every plane with errors below `upper_bound`."""
    return _run_branch_and_bound(points, signed_weights, SLACK, upper_bound)[2]


def _run_branch_and_bound(
    points: FloatArray, signed_weights: IntArray, slack: float, upper_bound: int | None = None
) -> tuple[Plane, float, list[list[Plane]]]:
    """Return the best ray, its errors, and the cones that remain undecided.

    The rows that are misclassified on all rays of a cone give a lower bound, and the errors on a
    ray give an upper bound. A cone that is not pruned is split on the edge that most rows cross,
    at the mean of the crossings, which makes the search invariant to scale and robust to outliers.
    A given `upper_bound` is never updated, and cones with few undecided rows are then returned.
    """
    n, n_rays = len(points), points.shape[1] + 1
    center = np.array([_interpolate_median(column) for column in points.T])
    A = np.column_stack([points - center, np.ones(n)]) * np.sign(signed_weights)[:, None]
    # Bit i of an entry's pattern is set if its row is classified correctly on ray i.
    is_correct = np.arange(2**n_rays)[:, None] >> np.arange(n_rays) & 1
    is_error, bit_values = 1.0 - is_correct, 2 ** np.arange(n_rays, dtype=np.uint8)[:, None]
    edges = list(combinations(range(n_rays), 2))
    edge_scores = np.array([is_correct[:, i] != is_correct[:, j] for i, j in edges], dtype=float).T
    # The newest ray has index 0. Preferring older edges prevents replacing one ray indefinitely.
    edge_scores *= [1 + i / 10 for i, _ in edges]
    ray_orders = np.array([[*edge, *sorted({*range(n_rays)} - {*edge})] for edge in edges]).T

    registry = RayRegistry(center)
    leaves: list[IntArray] = []
    best_ray, min_errors = 0, np.inf if upper_bound is None else upper_bound
    has_weight = signed_weights != 0
    orthants = _build_orthants(A[has_weight], np.abs(signed_weights[has_weight]), slack)
    stack = [(orthants, 0)]
    while stack:
        (rays, lower_bounds, cone_indices, weights, values), depth = stack.pop()
        n_cones, n_entries = len(lower_bounds), len(cone_indices)
        patterns = ((values > 0) * bit_values).sum(axis=0, dtype=np.uint8)
        bins = np.bincount(cone_indices << n_rays | patterns, weights, n_cones << n_rays)
        histogram = bins.reshape(-1, 2**n_rays)
        errors = lower_bounds[:, None] + histogram @ is_error
        cone, ray = divmod(errors.argmin(), n_rays)
        if upper_bound is None and errors[cone, ray] < min_errors:
            best_ray, min_errors = rays[ray, cone], errors[cone, ray]
        lower_bounds = lower_bounds + histogram[:, 0]
        is_active = lower_bounds < min_errors
        is_undecided = (patterns != 0) & (patterns != 2**n_rays - 1)
        if depth == MAX_DEPTH and upper_bound is None:
            return registry.compute_plane(best_ray), 0, []
        if upper_bound is not None:
            undecided_counts = np.bincount(cone_indices[is_undecided], minlength=n_cones)
            is_leaf = is_active & ((undecided_counts <= MAX_LEAF_ROWS) | (depth == MAX_DEPTH))
            leaves += [*rays[:, is_leaf].T]
            if len(leaves) > MAX_CONES_PER_POINT_PAIR * n * n:  # as for collinear points
                leaves = [*orthants.rays.T]
                break
            is_active &= ~is_leaf
        order = ray_orders[:, (histogram @ edge_scores).argmax(axis=1)]
        for is_selected in _partition_batch(is_active, errors, n_entries):
            entries = np.flatnonzero(is_undecided & is_selected[cone_indices])
            parents, entry_parents = np.flatnonzero(is_selected), cone_indices[entries]
            batch = ConeBatch(
                rays[order[:, parents], parents],
                lower_bounds[parents],
                (np.cumsum(is_selected) - 1)[entry_parents],
                weights[entries],
                values.take((order * n_entries).take(entry_parents, axis=1) + entries),
            )
            stack.append((_split_cones(batch, registry), depth + 1))
    cones = [[*map(registry.compute_plane, leaf)] for leaf in leaves]
    return registry.compute_plane(best_ray), min_errors, cones


def _interpolate_median(column: FloatArray) -> float:
    """Return a value between the two middle values, so that no row is 0 on an initial ray."""
    values = np.sort(column)
    values = values[np.append(True, np.diff(values) > 0)]
    return float(0.382 * values[len(values) // 2 - 1] + 0.618 * values[len(values) // 2])


def _partition_batch(is_active: BoolArray, errors: FloatArray, n_entries: int) -> list[BoolArray]:
    """Return masks of the cones to split together, those with the fewest errors last."""
    cones = np.flatnonzero(is_active)
    if n_entries <= MAX_BATCH_ENTRIES or len(cones) < 2:
        return [is_active] if len(cones) else []
    is_better = np.zeros_like(is_active)
    is_better[cones[errors[cones].min(axis=1).argsort(kind="stable")[: len(cones) // 2]]] = True
    return [is_active & ~is_better, is_better]


def _build_orthants(A: FloatArray, weights: IntArray, slack: float) -> ConeBatch:
    """Return the initial cones. In an orthant |a|·|w| is linear, so the slack is added once."""
    n_rays = A.shape[1]
    signs = np.array(list(product([1.0, -1.0], repeat=n_rays))).T[:, :, None]
    error_bounds = slack * np.abs(A) + np.sign(slack) * 1e-300  # the constant covers underflow
    return ConeBatch(
        np.arange(n_rays)[:, None] + n_rays * (signs[:, :, 0] < 0),
        np.zeros(2**n_rays),
        np.repeat(np.arange(2**n_rays), len(A)),
        np.tile(weights.astype(float), 2**n_rays),
        (signs * A.T[:, None] + error_bounds.T[:, None]).reshape(n_rays, -1),
    )


def _split_cones(batch: ConeBatch, registry: RayRegistry) -> ConeBatch:
    """Split each cone between its first two rays, at the geometric mean of the crossings."""
    rays, lower_bounds, cone_indices, weights, values = batch
    crossings = np.flatnonzero((values[0] > 0) != (values[1] > 0))
    log_values = np.log(np.abs(values[:2].take(crossings, axis=1)) + 1e-300)
    crossed = cone_indices[crossings]
    log_ratios = np.bincount(crossed, log_values[0] - log_values[1]) / np.bincount(crossed)
    coefficients = 1 / (1 + np.exp(np.clip([log_ratios, -log_ratios], -700, 700)))
    new_values = (
        coefficients[0][cone_indices] * values[0] + coefficients[1][cone_indices] * values[1]
    )
    return ConeBatch(
        _build_children(rays, registry.add_rays(rays[:2], coefficients)),
        np.concatenate([lower_bounds, lower_bounds]),
        np.concatenate([cone_indices, cone_indices + len(lower_bounds)]),
        np.concatenate([weights, weights]),
        _build_children(values, new_values),
    )


def _build_children[T: np.generic](parent_rows: NDArray[T], new_row: NDArray[T]) -> NDArray[T]:
    """Concatenate the per-ray rows of both children: (new, 1, 2, ...) and (new, 0, 2, ...)."""
    children = np.concatenate([parent_rows, parent_rows], axis=1)
    children[0, : len(new_row)] = children[0, len(new_row) :] = new_row
    children[1, len(new_row) :] = parent_rows[0]
    return children
