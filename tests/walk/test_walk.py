"""Closed forms, other libraries, and the identities of the random-walk view."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from markovfilter.walk import (
    commute_embedding,
    commute_times,
    distance_to_stationarity,
    hitting_times,
    ncut,
    stationary_distribution,
    step_probability,
)

seeds, sizes = st.integers(0, 2**32 - 1), st.integers(3, 25)


def build_path(n):
    return np.eye(n, k=1) + np.eye(n, k=-1)


def build_barbell(bridge_weight):
    W = np.kron(np.eye(2), 1 - np.eye(5))
    W[4, 5] = W[5, 4] = bridge_weight
    return W


def build_random_graph(seed, n, directed=False):
    """Return strongly connected weights with self-loops."""
    rng = np.random.default_rng(seed)
    W = rng.random((n, n)) * (rng.random((n, n)) < 0.3) + 0.1 * build_path(n) + 0.1 * np.eye(n)
    return W if directed else W + W.T


def test_path_matches_closed_form(convert_storage):
    n = 37
    W, (i, j) = convert_storage(build_path(n)), np.indices((n, n))
    assert_allclose(
        hitting_times(W), np.where(i < j, j**2 - i**2, (n - 1 - j) ** 2 - (n - 1 - i) ** 2)
    )
    assert_allclose(commute_times(W), 2 * (n - 1) * abs(i - j))
    assert_allclose(hitting_times(W, [0, n - 1]), j[0] * (n - 1 - j[0]))
    assert_allclose(hitting_times(convert_storage(build_path(4)), 3), [9, 8, 5, 0])
    assert commute_times(convert_storage(build_path(4)), (0, 3)) == pytest.approx(18)


def test_cycle_matches_closed_form(convert_storage):
    n = 24
    W, (i, j) = convert_storage(nx.to_numpy_array(nx.cycle_graph(n))), np.indices((n, n))
    assert_allclose(hitting_times(W), abs(i - j) * (n - abs(i - j)))
    assert ncut(W, np.arange(n) // 8) == pytest.approx(3 / 2 / 8)
    assert_allclose(distance_to_stationarity(W, [10**6, 10**12 + 1]), 1)  # periodic


def test_complete_graph_matches_closed_form(convert_storage):
    n, t = 9, np.arange(6)
    W = convert_storage(1 - np.eye(n))
    assert_allclose(hitting_times(W), (n - 1) * (1 - np.eye(n)))
    assert_allclose(stationary_distribution(W), 1 / n)
    assert_allclose(distance_to_stationarity(W, t), 2 * (1 - 1 / n) / (n - 1) ** t)


@pytest.mark.parametrize("bridge_weight", [1, 1e-6, 1e-14, 1e-100])
def test_barbell_matches_closed_form(convert_storage, bridge_weight):
    W, volume = convert_storage(build_barbell(bridge_weight)), 40 + 2 * bridge_weight
    assert_allclose(
        [hitting_times(W, 5)[4], hitting_times(W)[4, 5]],
        (20 + bridge_weight) / bridge_weight,
        rtol=1e-13,
    )
    expected = volume * np.array([1 / bridge_weight, 0.4, 0.4])
    assert_allclose(commute_times(W, [(4, 5), (0, 1), (8, 9)]), expected, rtol=1e-13)
    assert_allclose(commute_times(W)[[4, 0, 8], [5, 1, 9]], expected, rtol=1e-13)
    assert_allclose(ncut(W, np.arange(10) < 5), bridge_weight / (20 + bridge_weight), rtol=1e-13)


def test_embedding_of_nearly_disconnected_graph_is_accurate_or_raises(convert_storage):
    Z = commute_embedding(convert_storage(build_barbell(1e-14)))
    assert_allclose(40 * cdist(Z, Z, "sqeuclidean"), commute_times(build_barbell(1e-14)), rtol=1e-7)
    with pytest.raises(ValueError, match="nearly disconnected"):
        commute_embedding(convert_storage(build_barbell(1e-100)))


def test_absorbing_states(convert_storage):
    W, inf = convert_storage(np.array([[0, 0.5, 0.5], [0, 1, 0], [0, 0, 1]])), np.inf
    assert_array_equal(hitting_times(W, 1), [inf, 0, inf])
    assert_array_equal(hitting_times(W, {1, 2}), [1, 0, 0])
    assert_array_equal(hitting_times(W), np.where(np.eye(3), 0, inf))
    with pytest.raises(ValueError, match="not unique"):
        stationary_distribution(W)


def test_components_and_isolated_vertices(convert_storage):
    W = convert_storage(
        sparse.block_diag([sparse.csr_array(build_path(4)), [[0]], build_path(2)]).toarray()
    )
    assert_allclose(commute_times(W, [(0, 3), (5, 6), (3, 4), (4, 4)]), [18, 2, np.inf, 0])
    assert_allclose(hitting_times(W, 3), [9, 8, 5, 0, np.inf, np.inf, np.inf])
    assert ncut(W, list("aabbcdd")) == pytest.approx(1 / 3)
    Z = commute_embedding(W)
    assert_allclose(Z @ Z.T, np.linalg.pinv(np.diag(W.sum(axis=1)) - W), atol=1e-12)
    assert_allclose(commute_embedding(W, 1), Z[:, :1], atol=1e-12)
    with pytest.raises(ValueError, match=r"not unique.*1 of them vertices with no outgoing edge"):
        stationary_distribution(W)


def test_resistance_and_ncut_match_networkx(convert_storage):
    G = nx.karate_club_graph()
    W, is_in_class = nx.to_numpy_array(G), np.arange(34) < 15
    R = nx.resistance_distance(G, weight="weight", invert_weight=False)
    assert_allclose(commute_times(convert_storage(W)) / W.sum(), [[R[i][j] for j in G] for i in G])
    cut = nx.normalized_cut_size(G, range(15), weight="weight")
    assert ncut(convert_storage(W), is_in_class) == pytest.approx(cut / 2)


def test_stationary_and_hitting_times_match_deeptime(convert_storage):
    from deeptime.markov.tools import analysis

    W = build_random_graph(0, 40, directed=True)
    P = W / W.sum(axis=1, keepdims=True)
    assert_allclose(
        stationary_distribution(convert_storage(W)), analysis.stationary_distribution(P)
    )
    assert_allclose(hitting_times(convert_storage(W), [3, 7]), analysis.mfpt(P, [3, 7]), atol=1e-10)


@given(seeds, sizes, st.booleans())
def test_identities_of_any_chain(seed, n, directed):
    W = build_random_graph(seed, n, directed)
    P, pi, H = W / W.sum(axis=1, keepdims=True), stationary_distribution(W), hitting_times(W)
    assert_allclose(pi @ P, pi)
    assert_allclose(H - P @ H, 1 - np.diag(1 / pi), rtol=1e-6)
    labels = np.arange(n) % 3
    exit_probabilities = [step_probability(W, labels == k, labels != k) for k in range(3)]
    assert ncut(W, labels) == pytest.approx(sum(exit_probabilities) / 2)
    A = labels == 0
    assert exit_probabilities[0] == pytest.approx(pi[A] @ P[A] @ ~A / pi[A].sum())
    t = [40, 0, 1, 7]
    distances = np.array([abs(np.linalg.matrix_power(P, s) - pi).sum(axis=1) for s in t])
    assert_allclose(
        distance_to_stationarity(sparse.csr_array(W), t), distances.max(axis=1), atol=1e-12
    )
    assert_allclose(distance_to_stationarity(W, t, start=2), distances[:, 2], atol=1e-12)
    assert (distance_to_stationarity(W, t, start=W[0]) <= distances @ P[0] + 1e-12).all()
    assert distance_to_stationarity(W, 10**15) < 1e-12


@given(seeds, sizes)
def test_identities_of_the_laplacian(seed, n):
    W = build_random_graph(seed, n)
    d, volume, C, Z = W.sum(axis=1), W.sum(), commute_times(W), commute_embedding(W)
    L_pinv = np.linalg.pinv(np.diag(d) - W, rtol=1e-10)
    H = volume * L_pinv @ (d[:, None] / volume - np.eye(n))
    assert_allclose(stationary_distribution(W), d / volume)
    assert_allclose(hitting_times(W), H - H.diagonal())
    assert_allclose(Z @ Z.T, L_pinv, atol=1e-9)
    assert_allclose(volume * cdist(Z, Z, "sqeuclidean"), C)
    assert_allclose(commute_embedding(W, 2), Z[:, :2], atol=1e-8)
    degree_terms = 1 / d + W.diagonal() / d**2
    expected = (C - volume * (degree_terms + degree_terms[:, None] - 2 * W / np.outer(d, d))) * (
        1 - np.eye(n)
    )
    assert_allclose(commute_times(W, corrected=True), expected, atol=1e-8)
    assert_allclose(commute_times(W, [(0, 2)], corrected=True), expected[0, 2], atol=1e-8)


def test_corrected_commute_time_is_accurate_for_tiny_degree(convert_storage):
    W = np.pad(1 - np.eye(4), (0, 1))
    W[0, 4] = W[4, 0] = 1e-40
    # A step takes vertex 4 to 0, and vertex 1 to 0, 2 or 3: a current of (2, -1, -1) / 3.
    expected = 12 * (6 / 9) / 4
    assert commute_times(convert_storage(W), corrected=True)[4, 1] == pytest.approx(expected)
    assert commute_times(convert_storage(W), (4, 1), corrected=True) == pytest.approx(expected)


def test_one_state_and_no_pairs(convert_storage):
    W = convert_storage(np.zeros((1, 1)))
    assert stationary_distribution(W) == 1
    assert hitting_times(W) == commute_times(W) == distance_to_stationarity(W, 3) == 0
    assert commute_times(W, []).shape == (0,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda W: hitting_times(W, 4), "target contains state 4"),
        (lambda W: hitting_times(W, -1), "state -1"),
        (lambda W: hitting_times(W, 1.5), "target must contain integer.*1.5"),
        (lambda W: hitting_times(W, []), "at least one"),
        (lambda W: hitting_times(W, [True, False]), "4 entries"),
        (lambda W: hitting_times(-W), r"W\[0, 1\]"),
        (lambda W: commute_times(W, [0, 1, 2]), r"pairs.*\(3,\)"),
        (lambda W: commute_times(np.triu(W), corrected=True), "symmetric"),
        (lambda W: commute_embedding(np.triu(W)), "symmetric"),
        (lambda W: commute_embedding(W, 4), "n_components=4 exceeds the 3"),
        (lambda W: ncut(W, [0, 1]), "4 labels"),
        (lambda W: ncut(W, [0, 1, np.nan, 1]), "missing"),
        (lambda W: step_probability(np.triu(W), 0, 1), "transient"),
        (lambda W: distance_to_stationarity(W, -1), "t must be a nonnegative integer.*-1"),
        (lambda W: distance_to_stationarity(W, 1, start=[1, 2]), "4 nonnegative"),
    ],
)
def test_invalid_input_raises(call, message):
    with pytest.raises(ValueError, match=message):
        call(build_path(4))
