"""Add random edges to a circle's kernel, and test whether its embedding is still a circle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from markovfilter import filter_kernel, gaussian_kernel
from markovfilter.base.types import Weights
from markovfilter.base.weights import to_dense
from markovfilter.embedding.coordinates import embed_graph
from replication.common.files import Row
from replication.common.intervals import compute_wilson_interval
from replication.common.readings import compute_reading_eigenpairs
from replication.common.rules import format_rule_name, load_rule
from replication.common.settings import PAPER_CIRCLE, READINGS, Circle


@dataclass
class CircleResult:
    """The trials of one number of random edges, under P and one filter."""

    rows: list[Row]
    points: np.ndarray
    edges: np.ndarray  # of the first trial, which the figures show whatever its outcome
    embeddings: dict[tuple[str, str], np.ndarray | None]  # of that trial, by chain and reading


def make_circle_points(circle: Circle) -> np.ndarray:
    angles = 2 * np.pi * np.arange(1, circle.points + 1) / circle.points
    return np.column_stack([np.cos(angles), np.sin(angles)])


def draw_random_edges(edge_count: int, trial: int, circle: Circle = PAPER_CIRCLE) -> np.ndarray:
    """Return distinct pairs of points, with shape (edge_count, 2)."""
    rng = np.random.default_rng([edge_count, trial, circle.seed])
    return rng.choice(_build_kernel_and_pairs(circle)[1], edge_count, replace=False)


def build_perturbed_kernel(
    edge_count: int, trial: int, circle: Circle = PAPER_CIRCLE
) -> np.ndarray:
    """Return the Gaussian kernel with each random pair set to `circle.weight`, symmetrically."""
    W = _build_kernel_and_pairs(circle)[0].copy()
    i, j = draw_random_edges(edge_count, trial, circle).T
    W[i, j] = W[j, i] = circle.weight
    return W


@cache
def _build_kernel_and_pairs(circle: Circle) -> tuple[np.ndarray, np.ndarray]:
    pairs = np.transpose(np.triu_indices(circle.points, 1))
    return gaussian_kernel(make_circle_points(circle), circle.epsilon), pairs


def embed_circle(W: Weights, M: Weights, reading: str) -> np.ndarray | None:
    """Embed M, the filtered W, in the plane. Return None if too few edges remain."""
    try:
        if reading == "walk":
            return embed_graph(W, M, 2, trim=False).coordinates
        return compute_reading_eigenpairs(to_dense(M), 2, reading)[1]
    except ValueError:
        return None


def compute_order_score(Y: np.ndarray | None) -> float:
    """Return the fraction of the circle's neighbouring pairs that are adjacent in Y's angles.

    The angles are about the centroid. The score is 1 exactly if all points keep their cyclic order,
    in either direction, and about 2 / n for a random order.

    >>> points = make_circle_points(PAPER_CIRCLE)
    >>> compute_order_score(points[::-1]), compute_order_score(points[[1, 0, *range(2, 100)]])
    (1.0, 0.98)
    """
    if Y is None:
        return 0.0
    order = np.argsort(_compute_angles(Y))
    steps = (np.roll(order, -1) - order) % len(Y)
    # Coinciding points would be sorted in their input order, which is the true one.
    is_distinct = (Y[order] != Y[np.roll(order, -1)]).any(axis=1)
    return float(np.mean(((steps == 1) | (steps == len(Y) - 1)) & is_distinct))


def compute_winding_number(Y: np.ndarray | None) -> int:
    """Return how often the closed polygon through Y's rows winds about their centroid, unsigned.

    >>> compute_winding_number(make_circle_points(PAPER_CIRCLE)[[1, 0, *range(2, 100)]])
    1
    """
    if Y is None:
        return 0
    angles = _compute_angles(Y)
    unwrapped = np.unwrap([*angles, angles[0]])
    return round(abs(float(unwrapped[-1] - unwrapped[0])) / (2 * np.pi))


def is_recovered(Y: np.ndarray | None) -> bool:
    """Return whether all points keep their cyclic order."""
    return compute_order_score(Y) == 1


def _compute_angles(Y: np.ndarray) -> np.ndarray:
    x, y = (Y - Y.mean(axis=0)).T
    return np.asarray(np.arctan2(y, x))


def measure_recovery_by_reading(
    edges: int, k: int, rule: str, trials: int, readings: Sequence[str], circle: Circle
) -> list[Row]:
    """Return a row of scores for each reading. Every filter gets the same random edges."""
    scores, windings = np.zeros((2, len(readings), trials))
    for trial in range(trials):
        W = build_perturbed_kernel(edges, trial, circle)
        M = filter_kernel(W, k, load_rule(rule))
        for index, reading in enumerate(readings):
            Y = embed_circle(W, M, reading)
            scores[index, trial] = compute_order_score(Y)
            windings[index, trial] = compute_winding_number(Y)
    recovered_counts = np.sum(scores == 1, axis=1).tolist()
    return [
        {
            "edges": edges,
            "reading": reading,
            "chain": "P" if k == 1 else "Q",
            "k": k,
            "rule": None if k == 1 else format_rule_name(rule),
            "trials": trials,
            "recovered": recovered_counts[index],
            "share": recovered_counts[index] / trials,
            "low": None,
            "high": None,
            **circle._asdict(),
            "winds_once": float(np.mean(windings[index] == 1)),
            "order_score": round(float(scores[index].mean()), 3),
        }
        for index, reading in enumerate(readings)
    ]


def measure_recovery(
    edges: int, k: int, rule: str, trials: int, circle: Circle = PAPER_CIRCLE
) -> Row:
    """Return the row of the walk reading.

    >>> [measure_recovery(5, k, "min", trials=2)["share"] for k in (1, 5)]
    [0.0, 1.0]
    """
    return measure_recovery_by_reading(edges, k, rule, trials, ["walk"], circle)[0]


def add_interval(row: Row) -> Row:
    """Return the row with the 95% interval of its `share`."""
    low, high = compute_wilson_interval(row["recovered"], row["trials"])
    return row | {"low": low, "high": high}


def run_trials(edges: int, k: int, rule: str, trials: int, circle: Circle) -> CircleResult:
    P, Q = (
        measure_recovery_by_reading(edges, depth, rule, trials, READINGS, circle)
        for depth in (1, k)
    )
    W = build_perturbed_kernel(edges, 0, circle)
    weights = {"P": W, "Q": filter_kernel(W, k, load_rule(rule))}
    return CircleResult(
        rows=[row for pair in zip(P, Q, strict=True) for row in pair],
        points=make_circle_points(circle),
        edges=draw_random_edges(edges, 0, circle),
        embeddings={
            (chain, reading): embed_circle(W, M, reading)
            for chain, M in weights.items()
            for reading in READINGS
        },
    )
