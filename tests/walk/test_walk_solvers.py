"""Accuracy on badly conditioned chains, and agreement across each solver threshold."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import KDTree

from markovfilter.walk import (
    commute_embedding,
    commute_times,
    distance_to_stationarity,
    elimination,
    hitting_times,
    stationary_distribution,
)
from markovfilter.walk.fallback import MAX_DIRECT_STATES
from markovfilter.walk.log_elimination import compute_log_stationary
from markovfilter.walk.transitions import transition_matrix


def build_knn_graph(n, n_dimensions=2, directed=False, log10_range=1):
    X = np.random.default_rng(n).random((n, n_dimensions))
    distances, indices = KDTree(X).query(X, range(2, 10))
    weights = 10 ** (-log10_range * distances / distances.max())
    W = sparse.csr_array((weights.ravel(), indices.ravel(), 8 * np.arange(n + 1)), shape=(n, n))
    return W + (0.01 if directed else 1) * W.T


def join_copies(W, bridge_weight):
    n = W.shape[0]
    bridge = sparse.csr_array(
        ([bridge_weight, bridge_weight], ([n - 1, n], [n, n - 1])), shape=(2 * n, 2 * n)
    )
    return sparse.block_diag([W, W], format="csr") + bridge


def build_birth_death_chain(n, p_up):
    loop_weights = np.r_[1 - p_up, np.zeros(n - 2), p_up]
    return sparse.diags_array(
        [p_up, loop_weights, 1 - p_up], offsets=[1, 0, -1], shape=(n, n), format="csr"
    )


def compute_exact_hitting_times(W, target):
    n = len(W)
    edges = (W > 0) & (np.arange(n) != target)[:, None]
    is_reachable = np.linalg.matrix_power(edges | np.eye(n, dtype=bool), n)
    finite_states = [
        i for i in range(n) if i != target and is_reachable[is_reachable[i], target].all()
    ]
    W = np.vectorize(Fraction, otypes=[object])(W)
    A = np.column_stack(
        [
            (np.diag(W.sum(axis=1)) - W)[np.ix_(finite_states, finite_states)],
            W.sum(axis=1)[finite_states],
        ]
    )
    for k in range(len(finite_states)):
        pivot = A[k] / A[k, k]
        A -= np.outer(A[:, k], pivot)
        A[k] = pivot
    times = np.full(n, np.inf)
    times[finite_states], times[target] = A[:, -1], 0
    return times


@pytest.mark.parametrize("density", [0.15, 0.3, 0.8])
@given(st.integers(0, 2**32 - 1), st.integers(2, 9))
def test_any_small_chain_against_rational_arithmetic(density, seed, n):
    rng = np.random.default_rng(seed)
    W = 10 ** rng.uniform(-25, 0, (n, n)) * (rng.random((n, n)) < density)
    H = np.column_stack([compute_exact_hitting_times(W, j) for j in range(n)])
    for weights in W, sparse.csr_array(W):
        assert_allclose(hitting_times(weights), H, rtol=1e-13)
        assert_allclose(hitting_times(weights, 1), H[:, 1], rtol=1e-13)
        pairs = np.indices((n, n)).T
        assert_allclose(commute_times(weights, pairs), H + H.T, rtol=1e-13)


@pytest.mark.parametrize("n", [30, 1200])
@pytest.mark.parametrize("p_up", [0.1, 0.9])
def test_tiny_stationary_probabilities(convert_storage, n, p_up):
    pi = stationary_distribution(convert_storage(build_birth_death_chain(n, p_up).toarray()))
    expected = 8 / 9 * 9.0 ** -np.arange(n)
    assert_allclose(pi if p_up < 0.5 else pi[::-1], expected, rtol=1e-11, atol=1e-300)


@pytest.mark.parametrize("p_up", [0.1, 0.45, 0.9])
def test_drift_with_steps_of_two(p_up):
    n, ratio = 3000, min(p_up / (1 - p_up), (1 - p_up) / p_up)
    P = build_birth_death_chain(n, p_up)
    pi, expected = stationary_distribution(P @ P + P), (1 - ratio) * ratio ** np.arange(n)
    assert_allclose(pi if p_up < 0.5 else pi[::-1], expected, rtol=1e-8, atol=1e-300)


def test_long_chains():
    n = 50_000
    assert_allclose(stationary_distribution(build_birth_death_chain(n, 0.9))[-1], 8 / 9)
    assert_allclose(
        hitting_times(build_birth_death_chain(n, 0.5), n - 1)[0], n * (n - 1), rtol=1e-11
    )
    with pytest.raises(ValueError, match="1e308"):
        hitting_times(build_birth_death_chain(n, 0.1), n - 1)


def test_underflowing_absorption_probability_gives_infinite_time():
    W = np.eye(4, k=1) * 1e-200
    W[:3, 0], W[0, 1] = 1, 0
    assert np.isinf(hitting_times(W, 0)[1:]).all()
    assert np.isinf(hitting_times(W)[1:, 0]).all()


def compute_stationary_from_hitting_times(W, H):
    """Apply Kac's formula: the expected return time to i is 1 / π[i]."""
    return 1 / (1 + (transition_matrix(W).toarray() * H.T).sum(axis=1))


@pytest.mark.parametrize(
    ("n", "n_dimensions"),
    [(MAX_DIRECT_STATES, 2), (MAX_DIRECT_STATES + 2, 2), (MAX_DIRECT_STATES + 2, 20)],
)
@pytest.mark.parametrize("directed", [False, True])
def test_every_method_agrees_with_all_pairs(n, directed, n_dimensions):
    W = build_knn_graph(n, n_dimensions, directed, log10_range=12) + sparse.eye_array(n) / 1e9
    H = hitting_times(W)
    pi, pairs = compute_stationary_from_hitting_times(W, H), np.arange(240).reshape(-1, 2)
    expected_by_corrected = {False: H + H.T} | (
        {} if directed else {True: commute_times(W, corrected=True)}
    )
    for A in W, W.toarray():
        assert_allclose(hitting_times(A, 3), H[:, 3], rtol=1e-8)
        assert_allclose(stationary_distribution(A), pi, rtol=1e-8)
        for corrected, C in expected_by_corrected.items():
            for selected_pairs in pairs[:1], pairs:
                assert_allclose(
                    commute_times(A, selected_pairs, corrected=corrected),
                    C[*selected_pairs.T],
                    rtol=1e-8,
                )


@pytest.mark.parametrize("bridge_weight", [1, 1e-14])
def test_large_dense_barbell(bridge_weight):
    m = 600
    W = join_copies(sparse.csr_array(1 - np.eye(m)), bridge_weight).toarray()
    assert_allclose(
        hitting_times(W, m)[m - 1], (m * (m - 1) + bridge_weight) / bridge_weight, rtol=1e-8
    )
    times = commute_times(W, [(m - 1, m), (m + 1, m + 2)])
    assert_allclose(times / W.sum(), [1 / bridge_weight, 2 / m], rtol=1e-8)


@pytest.mark.parametrize("n_dimensions", [2, 20])
def test_iteration_is_accurate_across_low_weight_bridge(disable_elimination, n_dimensions):
    n, bridge_weight = 1500, 1e-14
    W_half = build_knn_graph(n, n_dimensions)
    W = join_copies(W_half, bridge_weight)
    assert_allclose(hitting_times(W, n)[n - 1], W_half.sum() / bridge_weight, rtol=1e-8)
    across, left, right = commute_times(W, [(n - 1, n), (0, 1), (n, n + 1)])
    assert_allclose([across, left], [W.sum() / bridge_weight, right], rtol=1e-8)


def test_iteration_on_a_directed_chain(disable_elimination):
    W = build_knn_graph(1100, 5, directed=True)
    H = hitting_times(W)
    assert_allclose(
        stationary_distribution(W), compute_stationary_from_hitting_times(W, H), rtol=1e-8
    )
    assert_allclose(hitting_times(W, 7), H[:, 7], rtol=1e-8)
    assert_allclose(commute_times(W, (1, 7)), H[1, 7] + H[7, 1], rtol=1e-8)


def test_failed_iteration_falls_back_to_elimination_or_raises(request):
    W_half = build_knn_graph(700)
    W = join_copies(W_half, 1e-60)
    assert_allclose(hitting_times(W, 700)[699], W_half.sum() * 1e60, rtol=1e-12)
    request.getfixturevalue("disable_elimination")
    with pytest.raises(ValueError, match="Cannot certify"):
        hitting_times(W, 700)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_times_are_invariant_to_weight_scale(disable_elimination, scale):
    W = build_knn_graph(1200)
    assert_allclose(hitting_times(W * scale, 0), hitting_times(W, 0), rtol=1e-8)
    assert_allclose(commute_times(W * scale, (0, 1)), commute_times(W, (0, 1)), rtol=1e-8)


def test_truncated_embedding_of_a_large_path():
    n, j = 3000, np.arange(1, 3)
    Z = commute_embedding(build_birth_death_chain(n, 0.5), 2)
    eigenvectors = np.cos(np.pi * j * (np.arange(n)[:, None] + 0.5) / n) * np.sqrt(2 / n)
    expected = eigenvectors / np.sqrt(1 - np.cos(np.pi * j / n))
    assert_allclose(Z * np.sign(Z[0]), expected, atol=0.01 * expected.max())


def test_results_are_deterministic_and_input_is_unchanged():
    W = build_knn_graph(1200)
    original = W.copy()
    assert_array_equal(hitting_times(W, 0), hitting_times(W, 0))
    assert (original != W).nnz == 0


@pytest.mark.parametrize(
    ("call", "alternative"),
    [
        (hitting_times, "target="),
        (commute_times, "pairs="),
        (commute_embedding, "n_components"),
        (lambda W: distance_to_stationarity(W, 1), "start="),
    ],
)
def test_all_pairs_on_large_graph_raise(call, alternative):
    with pytest.raises(ValueError, match=f"200,000.*{alternative}"):
        call(build_birth_death_chain(200_000, 0.5))


@pytest.mark.parametrize("n", [1001, 20_001])
@pytest.mark.parametrize("mass_ratio", [1, 3])
def test_metastable_sets_with_underflowing_transition_probability(n, mass_ratio):
    middle = n // 2
    p_up = np.where(np.arange(n - 1) < middle, 0.05, 0.45)
    p_down = p_up[::-1].copy()
    p_up[middle] *= mass_ratio / 3
    p_down[middle - 1] /= 3
    P = sparse.diags_array([p_up, p_down], offsets=[1, -1], format="csr")
    P += sparse.diags_array(1 - P.sum(axis=1))
    for chain in [P, P.toarray()] if n < 2000 else [P]:
        pi = stationary_distribution(chain)
        assert_allclose(
            pi[[0, 300, -1]], np.array([1, 9.0**-300, mass_ratio]) * 8 / 9 / (1 + mass_ratio), 1e-9
        )


@given(st.integers(0, 2**32 - 1), st.integers(2, 30))
def test_log_space_elimination_matches_linear_space(seed, n):
    rng = np.random.default_rng(seed)
    W = 10 ** rng.uniform(-9, 0, (n, n)) * (rng.random((n, n)) < 0.2) + np.roll(np.eye(n), 1, 1)
    log_mass, pi = compute_log_stationary(transition_matrix(W)), stationary_distribution(W)
    assert_allclose(np.exp(log_mass - log_mass[0]), pi / pi[0], rtol=1e-11)


@pytest.mark.parametrize(
    ("n_blocks", "bridge_weight", "reverse_factor"),
    [(2, 1e-3, 1e-8), (3, 1e-12, 30), (40, 1e-7, 0.5)],
)
def test_iteration_solves_nearly_reducible_chain(request, n_blocks, bridge_weight, reverse_factor):
    size, rng = 1200 // n_blocks, np.random.default_rng(n_blocks)
    cycle = sparse.csr_array(np.roll(np.eye(size), 1, 1))
    blocks = [
        cycle + sparse.random_array((size, size), density=6 / size, rng=rng)
        for _ in range(n_blocks)
    ]
    W = sparse.block_diag(blocks, format="lil")
    for start in range(size, 1200, size):
        W[start - 1, start], W[start + 1, start - 5] = bridge_weight, bridge_weight * reverse_factor
    visit_counts = elimination.compute_visit_counts(transition_matrix(W))
    request.getfixturevalue("disable_elimination")
    assert_allclose(stationary_distribution(W), visit_counts / visit_counts.sum(), rtol=1e-8)
