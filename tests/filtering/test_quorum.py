import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import markovfilter as mf
from markovfilter.filtering import rules as filtering
from replication.circle import experiment as circle

seeds = st.integers(0, 10**6)


def generate_random_weights(seed, symmetric, n=25):
    rng = np.random.default_rng(seed)
    W = rng.random((n, n)) * (rng.random((n, n)) < rng.uniform(0.03, 0.6)) * (1 - np.eye(n))
    return W + W.T if symmetric else W


def compute_reference_quorum(W, k):
    passes = [W]
    for _ in range(k + 1):
        M = passes[-1]
        P = M / M.sum(axis=1, keepdims=True).clip(1e-300)
        passes.append(np.minimum(M, 0.4 * (np.sqrt(M) @ np.sqrt(P)) ** 2))
    return (passes[-1] + 0.03 * passes[1]) / 1.03


@pytest.mark.parametrize("max_uncompiled_vertices", [0, 1000], ids=["compiled", "numpy"])
@given(seeds, st.booleans(), st.integers(2, 3))
def test_quorum_matches_reference_formula(max_uncompiled_vertices, seed, symmetric, k):
    W = generate_random_weights(seed, symmetric)
    csr = sparse.csr_array(W)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(filtering, "MAX_UNCOMPILED_VERTICES", max_uncompiled_vertices)
        M = mf.filter_kernel(csr, k, "quorum")
    assert_allclose(M.toarray(), compute_reference_quorum(W, k), rtol=1e-10)
    assert M.data.all()
    assert_array_equal(csr.toarray(), W)


@given(seeds, st.integers(-250, 250))
def test_quorum_is_homogeneous_and_has_sparsity_pattern_of_min_rule(seed, exponent):
    W = generate_random_weights(seed, symmetric=True)
    M = mf.filter_kernel(W * 10.0**exponent, rule="quorum") / 10.0**exponent
    assert_allclose(M, compute_reference_quorum(W, 2), rtol=1e-10, atol=1e-50)
    assert_array_equal(M > 0, mf.filter_kernel(W) > 0)
    assert_array_equal(M, M.T)
    assert (M <= W * (1 + 1e-12)).all()


def test_quorum_preserves_edges_with_many_common_neighbors():
    clique = 1 - np.eye(8)
    assert_allclose(mf.filter_kernel(clique, rule="quorum"), clique)


@pytest.mark.parametrize("rule", ["min", "product", "quorum"])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_filter_rows_matches_filter_kernel_on_existing_rows(k, rule):
    P = mf.transition_matrix(generate_random_weights(0, symmetric=True))
    assert_allclose(filtering.filter_rows(P[:3], P, k, rule), mf.filter_kernel(P, k, rule)[:3])


@pytest.mark.parametrize("rule", ["min", "product", "quorum"])
def test_triangle_free_graph_requires_k_1(convert_storage, rule):
    path = np.eye(9, k=1) + np.eye(9, k=-1)
    assert abs(mf.filter_kernel(convert_storage(path), 1, rule) - path).max() == 0
    with pytest.raises(ValueError, match=r"[Uu]se k=1"):
        mf.FilteredEmbedding(affinity="precomputed", rule=rule).fit(convert_storage(path))


def test_quorum_recovers_most_circles_with_180_random_edges():
    assert circle.measure_recovery(180, 2, "quorum", trials=200)["share"] > 0.5
