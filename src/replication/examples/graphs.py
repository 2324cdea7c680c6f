"""The small graphs behind Figures 1 to 5."""

from fractions import Fraction

import numpy as np
from scipy.spatial.distance import cdist

from markovfilter.filtering.rules import filter_kernel
from markovfilter.walk.transitions import transition_matrix

Graph = tuple[np.ndarray, np.ndarray]  # positions, weights


def make_dumbbell() -> np.ndarray:
    """Sample points uniformly from two discs and the strip between them."""
    points = np.random.default_rng(0).uniform([-2.5, -1], [2.5, 1], (1100, 2))
    x, y = np.abs(points).T
    return np.compress((np.hypot(x - 1.5, y) < 1) | ((x < 1) & (y < 0.16)), points, axis=0)


def make_five_points() -> Graph:
    """Return the graph that Figure 3 implies: the clique x₁ to x₄, and the leaf x₅ on x₁."""
    W = 1 - np.eye(5)
    W[4, 1:] = W[1:, 4] = 0
    return np.array([[0, 0], [-1, 0.75], [-1.7, 0], [-1, -0.75], [1.3, 0]]), W


def compute_step_table() -> list[list[str]]:
    """Return the row of x₁ in P, in P² and in their minimum, as fractions."""
    P = np.asarray(transition_matrix(make_five_points()[1]))
    table = [P[0], (P @ P)[0], filter_kernel(P, 2)[0]]
    return [[str(Fraction(p).limit_denominator()) for p in row] for row in table]


def make_unit_distance_graph(points: np.ndarray) -> Graph:
    return points, np.isclose(cdist(points, points), 1).astype(float)


def make_square_lattice(side: int) -> Graph:
    return make_unit_distance_graph(np.indices((side, side)).reshape(2, -1).T)


def make_triangular_lattice(columns: int, rows: int) -> Graph:
    x, y = np.indices((columns, rows)).reshape(2, -1)
    return make_unit_distance_graph(np.column_stack([x + y % 2 / 2, y * 3**0.5 / 2]))


def make_bridged_wheels() -> Graph:
    """Return two hexagonal wheel graphs, joined by one edge."""
    rim = np.exp(2j * np.pi * np.arange(6) / 6)
    z = np.concatenate([[centre, *(centre + rim)] for centre in (0, 3)])
    return make_unit_distance_graph(np.column_stack([z.real, z.imag]))


def find_removed_edges(W: np.ndarray) -> np.ndarray:
    return np.asarray((W > 0) & (filter_kernel(W, 2) == 0))
