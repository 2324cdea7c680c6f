"""The walk with restart, against networkx and its explicit dense transition matrix."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from markovfilter.walk import (
    commute_times,
    distance_to_stationarity,
    hitting,
    hitting_times,
    ncut,
    stationary_distribution,
    step_probability,
)
from markovfilter.walk.elimination import compute_times_to_root, compute_visit_counts
from markovfilter.walk.fallback import MAX_DIRECT_STATES
from markovfilter.walk.pagerank import MIN_POWER_ITERATION_RESTART

LARGE_SIZE = MAX_DIRECT_STATES + 50


def build_reducible_graph(n, seed=0):
    """Return random weights with sinks, self-loops, a hub and closed classes of period 2."""
    rng = np.random.default_rng(seed)
    W = rng.lognormal(0, 2, (n, n)) * (rng.random((n, n)) < 4 / n)
    W[::3, 1] = 1
    W[rng.random(n) < 0.1] = 0
    cycle_states = np.arange(n - n // 20 * 2, n)
    W[cycle_states] = 0
    W[cycle_states, cycle_states[::-1]] = 1
    return W


def build_restart_matrix(W, restart):
    n = len(W)
    return np.array(
        [(1 - restart) * row / row.sum() + restart / n if row.any() else [1 / n] * n for row in W]
    )


def solve_hitting_times(P, target):
    is_unknown = ~np.isin(np.arange(len(P)), target)
    M = (np.eye(len(P)) - P)[np.ix_(is_unknown, is_unknown)]
    times = np.zeros(len(P))
    times[is_unknown] = np.linalg.solve(M, np.ones(len(M)))
    return times


@pytest.mark.parametrize("graph_class", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("n", [30, LARGE_SIZE])
def test_stationary_distribution_matches_networkx_pagerank(graph_class, n):
    edges = sparse.coo_array(build_reducible_graph(n))
    G = graph_class()
    G.add_nodes_from(f"v{i}" for i in range(n + 1))  # the last vertex is isolated
    G.add_weighted_edges_from(
        (f"v{i}", f"v{j}", weight) for i, j, weight in zip(*edges.coords, edges.data, strict=True)
    )
    G.add_edges_from(list(G.edges())[::3])  # parallel edges without weights, in a multigraph
    G.add_edge(f"v{n}", "v0", weight=0)
    expected = nx.pagerank(G, alpha=0.85, tol=1e-15, max_iter=1000)
    assert stationary_distribution(G, restart=0.15) == pytest.approx(expected, rel=1e-8, abs=0)


@given(st.integers(0, 2**32 - 1), st.integers(2, 25), st.sampled_from([1e-3, 0.15, 0.5, 1]))
def test_times_match_dense_solve(seed, n, restart):
    W = build_reducible_graph(n, seed)
    P = build_restart_matrix(W, restart)
    H = np.column_stack([solve_hitting_times(P, target) for target in range(n)])
    for weights in W, sparse.csr_array(W):
        assert_allclose(hitting_times(weights, restart=restart), H, rtol=1e-9)
        expected = solve_hitting_times(P, [0, n - 1])
        assert_allclose(hitting_times(weights, [0, n - 1], restart=restart), expected, rtol=1e-9)
        assert_allclose(commute_times(weights, restart=restart), H + H.T, rtol=1e-9)
        pairs = np.indices((n, n)).T
        assert_allclose(commute_times(weights, pairs, restart=restart), H + H.T, rtol=1e-9)
        pi = stationary_distribution(weights, restart=restart)
        assert_allclose(pi @ P, pi, rtol=1e-12)


@pytest.mark.parametrize("restart", [0.9, 0.15, MIN_POWER_ITERATION_RESTART, 1e-4])
def test_iteration_matches_dense_solve(monkeypatch, restart):
    monkeypatch.delattr(hitting, "_solve_by_elimination")
    W = build_reducible_graph(LARGE_SIZE)
    P, W = build_restart_matrix(W, restart), sparse.csr_array(W)
    to_first, to_second = solve_hitting_times(P, 0), solve_hitting_times(P, 1)
    assert_allclose(hitting_times(W, 0, restart=restart), to_first, rtol=1e-8)
    expected = to_first[1] + to_second[0]
    assert_allclose(commute_times(W, (0, 1), restart=restart), expected, rtol=1e-8)


@pytest.mark.parametrize("restart", [1, MIN_POWER_ITERATION_RESTART, 1e-4, 1e-13, 1e-60])
def test_pagerank_by_blocks_matches_elimination_of_dense_chain(restart):
    cycle = sparse.csr_array(np.roll(np.eye(150), 1, 1))
    large_class = cycle + sparse.random_array((150, 150), density=0.03, rng=0)
    W = sparse.block_diag([large_class, large_class.T, build_reducible_graph(1200)]).toarray()
    W[300:310, 140:170] = 1
    counts = compute_visit_counts(build_restart_matrix(W, restart))
    pi = stationary_distribution(sparse.csr_array(W), restart=restart)
    assert_allclose(pi, counts / counts.sum(), rtol=1e-8)


@pytest.mark.parametrize("restart", [1e-13, 1e-60])
def test_tiny_restart_needs_no_elimination_of_large_classes(request, restart):
    n = LARGE_SIZE
    cycle = sparse.csr_array(np.roll(np.eye(n), 1, 1))
    W = cycle + sparse.random_array((n, n), density=5 / n, rng=0)
    expected = np.tile(stationary_distribution(W), 2) / 2  # the limit for restart → 0
    request.getfixturevalue("disable_elimination")
    pi = stationary_distribution(sparse.block_diag([W, W]), restart=restart)
    assert_allclose(pi, expected, rtol=1e-8)


def test_iteration_matches_elimination_for_tiny_restart(monkeypatch):
    W = build_reducible_graph(LARGE_SIZE)
    expected = compute_times_to_root(build_restart_matrix(W, 1e-10), np.ones(len(W)))
    W = sparse.csr_array(W)
    monkeypatch.delattr(hitting, "_solve_by_elimination")
    assert_allclose(hitting_times(W, 0, restart=1e-10), expected, rtol=1e-8)


@pytest.mark.parametrize("estimate", [np.nan, np.inf, -1.0])
def test_power_iteration_recovers_from_krylov_breakdown(monkeypatch, estimate):
    W = sparse.csr_array(build_reducible_graph(LARGE_SIZE))
    expected = stationary_distribution(W, restart=0.15)
    monkeypatch.setattr("scipy.sparse.linalg.bicgstab", lambda M, b, **_: (b * estimate, -10))
    assert_allclose(stationary_distribution(W, restart=0.15), expected, rtol=1e-8)


def test_large_dense_input_matches_sparse_input():
    W = build_reducible_graph(LARGE_SIZE)
    for compute in stationary_distribution, lambda W, restart: hitting_times(W, 0, restart=restart):
        expected = compute(sparse.csr_array(W), restart=0.15)
        assert_allclose(compute(W, restart=0.15), expected, rtol=2e-8)


@pytest.mark.parametrize("restart", [1e-9, 1e-17, 1e-200])
@pytest.mark.parametrize("n_pairs", [2, LARGE_SIZE // 2])
def test_tiny_restart_matches_closed_form(restart, n_pairs):
    # In each pair, the first state steps to the second, which has only a self-loop.
    W = sparse.kron(sparse.eye_array(n_pairs), np.array([[0, 1], [0, 1]]), format="csr")
    n = 2 * n_pairs
    expected = np.tile([restart, 2 - restart], n_pairs) / n
    assert_allclose(stationary_distribution(W, restart=restart), expected, rtol=1e-8)
    # Only a jump enters state 0.
    assert_allclose(hitting_times(W, 0, restart=restart)[1:], n / restart, rtol=1e-8)
    assert_allclose(commute_times(W, (0, 2), restart=restart), 2 * n / restart, rtol=1e-8)


def test_symmetric_auxiliary_chain_uses_step_times(disable_elimination):
    # On a regular graph with restart = 1/n, the chain with the restart state is symmetric.
    n = LARGE_SIZE
    W = nx.to_numpy_array(nx.cycle_graph(n))
    expected = 2 * solve_hitting_times(build_restart_matrix(W, 1 / n), 0)[9]
    assert_allclose(commute_times(sparse.csr_array(W), (0, 9), restart=1 / n), expected, rtol=1e-8)


def test_graph_without_edges_jumps_uniformly(convert_storage):
    W = convert_storage(np.zeros((4, 4)))
    assert_allclose(stationary_distribution(W, restart=0.15), 1 / 4)
    assert_allclose(hitting_times(W, restart=0.15), 4 * (1 - np.eye(4)))
    W = convert_storage(np.zeros((1, 1)))
    assert stationary_distribution(W, restart=0.15) == 1
    assert hitting_times(W, 0, restart=0.15) == commute_times(W, restart=0.15) == 0


def test_sparse_input_stays_sparse():
    n = 10_000
    W = sparse.random_array((n, n), density=3 / n, rng=0, format="csr")
    hitting_times(W, 0, restart=0.15)  # loads the lazy imports before memory is traced
    tracemalloc.start()
    try:
        stationary_distribution(W, restart=0.15)
        commute_times(W, (0, 1), restart=0.15)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 8 * n**2 / 20


@pytest.mark.parametrize("compute", [stationary_distribution, hitting_times, commute_times])
@pytest.mark.parametrize("restart", [-0.1, 15, np.nan, True, "0.15", None])
def test_invalid_restart_raises(compute, restart):
    with pytest.raises(ValueError, match=f"restart must be a probability.*{restart}"):
        compute(np.ones((2, 2)), restart=restart)


def test_corrected_commute_time_rejects_restart():
    with pytest.raises(ValueError, match=r"corrected=True.*restart=0\.15"):
        commute_times(np.ones((2, 2)), corrected=True, restart=0.15)


@pytest.mark.parametrize(
    "call",
    [
        stationary_distribution,
        lambda W: ncut(W, [0, 1, 1]),
        lambda W: distance_to_stationarity(W, 1),
        lambda W: step_probability(W[:2, :2], 0, 1),
    ],
)
def test_errors_from_sinks_name_both_remedies(call):
    with pytest.raises(ValueError, match=r"extract_largest_component.*restart="):
        call(np.array([[0, 1, 1], [0, 0, 0], [0, 0, 0]]))
