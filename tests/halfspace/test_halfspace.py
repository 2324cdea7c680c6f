from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markovfilter.halfspace import best_halfspace, float_search, halfspace_errors
from markovfilter.halfspace.classifier import MAX_POINTS_BY_DIMENSION
from markovfilter.halfspace.exact_search import search_cones_exactly
from markovfilter.halfspace.predicates import classify_points

pytestmark = pytest.mark.filterwarnings("error")


def compute_determinant(rows):
    if not rows:
        return 1
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sum(
        (-1) ** j * rows[0][j] * compute_determinant(minor) for j, minor in enumerate(minors)
    )


def count_min_errors(rows):
    """Enumerate each w orthogonal to size - 1 rows, and recurse into the rows with a·w = 0."""
    size = len(rows[0])
    if size == 1:
        return min(sum(a < 0 for (a,) in rows), sum(a > 0 for (a,) in rows))
    axes = [tuple(int(i == j) for j in range(size)) for i in range(size)]  # for rows of low rank
    min_errors = len(rows)
    for subset in combinations({*rows, *axes}, size - 1):
        w = [compute_determinant([axis, *subset]) for axis in axes]
        if not any(w):
            continue
        values = [sum(a * b for a, b in zip(row, w, strict=True)) for row in rows]
        errors = min(sum(v < 0 for v in values), sum(v > 0 for v in values))
        if errors < min_errors:
            j = next(j for j in range(size) if w[j])
            boundary_rows = [
                row[:j] + row[j + 1 :] for row, v in zip(rows, values, strict=True) if v == 0
            ]
            min_errors = min(
                min_errors, errors + (count_min_errors(boundary_rows) if boundary_rows else 0)
            )
    return min_errors


def solve_by_brute_force(Y, labels):
    rows = [[Fraction(value) for value in [*y, 1]] for y in Y.tolist()]
    scale = max(value.denominator for row in rows for value in row)
    signs = np.where(labels, 1, -1).tolist()
    return count_min_errors(
        [tuple(int(s * scale * v) for v in row) for s, row in zip(signs, rows, strict=True)]
    )


def solve_by_exact_search(Y, signed_weights):
    """Return the minimum errors from an integer search of all orthants."""
    signs = product([1, -1], repeat=Y.shape[1] + 1)
    cones = [[tuple(map(Fraction, ray)) for ray in np.diag(s).tolist()] for s in signs]
    return search_cones_exactly(Y, signed_weights, cones, None, np.inf)[1]


def assert_optimal(Y, labels, expected):
    halfspace = best_halfspace(Y, labels)
    assert halfspace.errors == halfspace_errors(Y, labels) == expected
    assert np.sum(halfspace.contains(Y) != labels) == expected
    assert np.linalg.norm(halfspace.normal) == pytest.approx(1)
    return halfspace


def draw_coplanar_points(rng, n, d):
    return rng.integers(-4, 5, (n, d - 1)) @ rng.integers(-3, 4, (d - 1, d)) + 1.0


# A plane with float coefficients can represent each partition of these points.
WELL_CONDITIONED = {
    "gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "grid": lambda rng, n, d: rng.integers(0, 3, (n, d)).astype(float),
    "collinear": lambda rng, n, d: np.outer(rng.integers(-9, 9, n), [1.0, 2, -3][:d]),
    "coplanar": draw_coplanar_points,
    "far from the origin": lambda rng, n, d: 1e8 + rng.normal(size=(n, d)),
    "outliers": lambda rng, n, d: rng.normal(size=(n, d)) * rng.choice([1e-9, 1e-9, 1], (n, 1)),
    "unequal axis scales": lambda rng, n, d: rng.normal(size=(n, d)) * [1e-30, 1e30, 1][:d],
}
# These points can require a plane with more precision than floats have.
ILL_CONDITIONED = {
    "collinear up to rounding": lambda rng, n, d: np.outer(rng.random(n), [0.1, 0.3, 0.7][:d]),
    "last bits": lambda rng, n, d: 1 + rng.integers(0, 4, (n, d)) * 2.0**-52,
    "two tiny clusters": lambda rng, n, d: (
        rng.integers(0, 2, (n, 1)) + rng.normal(0, 1e-14, (n, d))
    ),
    "every scale": lambda rng, n, d: rng.normal(size=(n, d)) * 10 ** rng.uniform(-40, 9, (n, d)),
}
GENERATORS = WELL_CONDITIONED | ILL_CONDITIONED


@pytest.mark.parametrize(("d", "n"), [(1, 30), (2, 20), (3, 10)])
@pytest.mark.parametrize("kind", GENERATORS)
def test_equals_brute_force(kind, d, n):
    rng = np.random.default_rng(d)
    for _ in range(3):
        Y, labels = GENERATORS[kind](rng, n, d), rng.random(n) < 0.5
        halfspace = assert_optimal(Y, labels, solve_by_brute_force(Y, labels))
        if kind in WELL_CONDITIONED:
            assert np.array_equal(Y @ halfspace.normal > halfspace.offset, halfspace.contains(Y))


@st.composite
def draw_labelled_points(draw):
    d = draw(st.integers(1, 3))
    value = draw(st.sampled_from([st.integers(-2, 2), st.floats(-1e149, 1e149)]))
    point = st.tuples(st.tuples(*[value] * d), st.booleans())
    Y, labels = zip(*draw(st.lists(point, min_size=1, max_size=7)), strict=True)
    return np.array(Y, dtype=float), np.array(labels)


@settings(max_examples=100)
@given(draw_labelled_points())
def test_equals_brute_force_on_any_floats(case):
    assert_optimal(*case, solve_by_brute_force(*case))


@given(draw_labelled_points(), st.randoms())
def test_errors_are_invariant_to_row_order_reflection_and_label_swap(case, random):
    Y, labels = case
    order = random.sample(range(len(Y)), len(Y))
    assert halfspace_errors(-Y[order, ::-1], ~labels[order]) == halfspace_errors(Y, labels)


@pytest.mark.parametrize(("d", "n"), [(1, 2000), (2, 200), (3, 40)])
@pytest.mark.parametrize("kind", ["gaussian", "outliers", "far from the origin"])
def test_the_floating_point_bound_is_the_minimum_in_general_position(kind, d, n, monkeypatch):
    monkeypatch.setattr(float_search, "MAX_BATCH_ENTRIES", 500)
    rng = np.random.default_rng(n)
    Y, signed_weights = GENERATORS[kind](rng, n, d), rng.choice([-2, -1, 1, 3], n)
    assert float_search.search_lower_bound(Y, signed_weights)[1] == solve_by_exact_search(
        Y, signed_weights
    )


@pytest.mark.parametrize("d", [1, 2, 3])
@given(st.integers(0, 10**6))
def test_tie_breaking_is_invariant_to_rotation(d, seed):
    rng = np.random.default_rng(seed)
    Y, labels = rng.normal(size=(20, d)), rng.random(20) < 0.5
    rotated = -Y @ np.linalg.qr(rng.normal(size=(d, d))).Q
    first, second = (best_halfspace(points, labels).contains(points) for points in (Y, rotated))
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize(("d", "n"), [(2, 400), (3, 120)])
@pytest.mark.parametrize("seed", range(4))
def test_pruning_keeps_narrow_cones_between_rounded_points(d, n, seed, monkeypatch):
    monkeypatch.setattr(float_search, "MAX_CONES_PER_POINT_PAIR", np.inf)
    rng = np.random.default_rng(seed)
    Y = np.unique(rng.normal(0, 0.25, (n, d)).round(1), axis=0)
    labels = Y.sum(axis=1) > rng.normal(0, 0.2, len(Y))
    assert_optimal(Y, labels, solve_by_exact_search(Y, np.where(labels, 1, -1)))


def test_lower_bound_is_attained_on_small_samples():
    rng = np.random.default_rng(0)
    for _ in range(100):
        Y, labels = rng.normal(size=(10, 3)), rng.random(10) < 0.5
        plane, bound = float_search.search_lower_bound(Y, np.where(labels, 1, -1))
        assert np.sum(classify_points(Y, plane) != labels) == bound


def test_exceeding_max_depth_falls_back_to_exact_search(monkeypatch):
    monkeypatch.setattr(float_search, "MAX_DEPTH", 1)
    rng = np.random.default_rng(0)
    Y, labels = rng.normal(size=(25, 2)), rng.random(25) < 0.5
    assert_optimal(Y, labels, solve_by_brute_force(Y, labels))


def test_alternating_labels_on_a_parabola():
    # A line meets the parabola twice, so at most one minority point is classified correctly.
    t = np.arange(101.0)
    assert_optimal(np.column_stack([t, t**2]), t % 2 == 1, 49)


@pytest.mark.parametrize("label", [False, True])
def test_one_class_has_no_errors(label):
    halfspace = assert_optimal(np.eye(3), np.full(3, label), 0)
    assert np.isfinite(halfspace.offset)


def test_equal_points_with_different_labels():
    assert_optimal(np.zeros((5, 2)), np.arange(5) < 2, 2)
    assert_optimal(np.repeat(np.eye(2), 2, axis=0), np.arange(4) % 2 == 0, 2)


@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_boundary_is_that_of_a_hard_margin_svm(d):
    from sklearn.svm import SVC

    labels = np.arange(80) < 30
    Y = np.random.default_rng(d).normal(size=(80, d)) + 6 * labels[:, None]
    halfspace, svm = (
        assert_optimal(Y, labels, 0),
        SVC(kernel="linear", C=1e6, tol=1e-9).fit(Y, labels),
    )
    expected = np.append(svm.coef_, -svm.intercept_) / np.linalg.norm(svm.coef_)
    assert [*halfspace.normal, halfspace.offset] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("Y", "labels", "message"),
    [
        (np.zeros((2, 4)), [0, 1], "1 to 3 columns"),
        ([[0, 1], [np.nan, 1]], [0, 1], "row 1"),
        ([0, np.inf], [0, 1], "finite"),
        ([0, 1j], [0, 1], "real"),
        ([0, 1], [0, 1, 1], "each of the 2 points"),
        ([0, 1], [1, 2], "True or False"),
        ([0, 1], ["a", "b"], "True or False"),
        ([], [], "not 0"),
        (
            np.zeros((MAX_POINTS_BY_DIMENSION[3] + 1, 3)),
            np.zeros(MAX_POINTS_BY_DIMENSION[3] + 1),
            "1 to 5,000 points in 3D",
        ),
    ],
)
def test_invalid_input_raises(Y, labels, message):
    with pytest.raises(ValueError, match=message):
        best_halfspace(Y, labels)


def test_contains_needs_the_same_dimension():
    with pytest.raises(ValueError, match="2 columns"):
        best_halfspace(np.eye(2), [True, False]).contains([0.0, 1.0])
