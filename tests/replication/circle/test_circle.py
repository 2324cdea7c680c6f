import numpy as np
import pytest

from replication.circle import experiment as circle
from replication.circle.claims import build_claims
from replication.circle.figures import plot_chain, plot_recovery_curves
from replication.common.settings import Circle


def test_kernel_has_exactly_the_requested_random_edges():
    W, unperturbed = circle.build_perturbed_kernel(20, 3), circle.build_perturbed_kernel(0, 3)
    assert np.array_equal(W, W.T)
    assert W[unperturbed != W].tolist() == [1] * 40
    assert unperturbed[0, 1] == pytest.approx(np.exp(-50 * (2 * np.sin(np.pi / 100)) ** 2))


def test_size_bandwidth_weight_and_seed_can_be_set():
    settings = Circle(points=30, epsilon=0.5, weight=7, seed=1)
    W = circle.build_perturbed_kernel(4, 0, settings)
    assert (W.shape, np.sum(W == 7)) == ((30, 30), 8)
    assert np.sort(W[W < 7])[-1] == pytest.approx(np.exp(-2 * (2 * np.sin(np.pi / 30)) ** 2))
    assert not np.array_equal(W, circle.build_perturbed_kernel(4, 0, settings._replace(seed=2)))


def test_doubly_wound_or_collapsed_circle_is_not_recovered():
    angles = 4 * np.pi * np.arange(100) / 100 + np.linspace(0, 0.01, 100)
    assert not circle.is_recovered(np.column_stack([np.cos(angles), np.sin(angles)]))
    assert not circle.is_recovered(np.zeros((100, 2)))


def test_recovery_curves_fall_from_one_to_zero():
    rows = [circle.measure_recovery(edges, k, "min", 3) for k in (1, 5) for edges in (0, 1000)]
    axes = plot_recovery_curves([circle.add_interval(row) for row in rows]).axes[0]
    curves = {line.get_label(): list(line.get_ydata()) for line in axes.lines}
    assert curves == {"P": [1, 0], "Q, k = 5, min": [1, 0]}


def test_underflowing_kernel_fails_claims_with_a_caveat():
    result = circle.run_trials(5, 5, "min", 2, Circle(epsilon=1e-9))
    plot_chain(result, "Q").draw_without_rendering()
    for claim in build_claims(result.rows):
        assert claim.verdict == "not"
        assert claim.measured.startswith("NOT AT THE PAPER'S SETTINGS (epsilon = 1e-09 for 0.02)")


@pytest.mark.parametrize("turns", [-2, -1, 1, 3])
def test_winding_number_counts_turns_about_the_centroid(turns):
    angles = turns * 2 * np.pi * np.arange(100) / 100
    assert circle.compute_winding_number(np.c_[np.cos(angles), np.sin(angles)] + 5) == abs(turns)
    arc = np.sin(angles)  # traversed back and forth, which encloses nothing
    assert circle.compute_winding_number(np.c_[np.cos(arc), np.sin(arc)]) == 0


def test_order_score_grades_local_swaps():
    points, order = circle.make_circle_points(Circle()), np.arange(100)
    for swap_count in range(1, 6):
        order[[10 * swap_count, 10 * swap_count + 1]] = 10 * swap_count + 1, 10 * swap_count
        assert circle.compute_order_score(points[order]) == pytest.approx(1 - 0.02 * swap_count)
        assert circle.compute_winding_number(points[order]) == 1
    assert circle.compute_order_score(np.random.default_rng(0).permutation(points)) < 0.1
