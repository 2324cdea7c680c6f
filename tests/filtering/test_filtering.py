import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from shapes import convert_to_dense, make_banded_graph, make_cliques, make_lattice

import markovfilter as mf
from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES
from markovfilter.base.weights import validate_weights
from markovfilter.filtering.sparse_filter import filter_edges

entries = st.just(0.0) | st.floats(1e-3, 1e3)
chains = st.integers(2, 9).flatmap(
    lambda n: arrays(float, (n, n), elements=entries, fill=st.nothing())
)
rules = st.sampled_from(["min", "product"])


def compute_reference_chain(W, k, rule):
    """Transcribe the paper's column-stochastic formula (section 2.2). Zero columns stay zero."""

    def normalize_columns(A):
        total = A.sum(axis=0)
        return A / np.where(total > 0, total, 1)

    P = normalize_columns(convert_to_dense(W).T * (1 - np.eye(W.shape[0])))
    powers = [np.linalg.matrix_power(P, j) for j in range(1, k + 1)]
    return normalize_columns(np.min(powers, axis=0) if rule == "min" else np.prod(powers, axis=0))


def assert_matches_reference_chain(M, W, k, rule):
    M = convert_to_dense(M)
    assert_allclose(
        M, compute_reference_chain(W, k, rule).T * M.sum(axis=1, keepdims=True), rtol=1e-10
    )
    assert_array_equal(M > 0, compute_reference_chain(W, k, rule).T > 0)


@given(chains, st.integers(1, 7), rules, st.booleans())
def test_filter_matches_reference_formula(W, k, rule, symmetric):
    W = W + W.T if symmetric else W
    M = mf.filter_kernel(W, k, rule)
    assert_matches_reference_chain(M, W, k, rule)
    assert_allclose(convert_to_dense(mf.filter_kernel(sparse.coo_array(W), k, rule)), M, rtol=1e-12)
    csr = validate_weights(sparse.csr_array(W), loops=False)
    compiled_result = filter_edges(
        csr, csr.sum(axis=1), max(k, 2), use_min=rule == "min", symmetric=symmetric
    )
    assert_allclose(
        convert_to_dense(compiled_result), mf.filter_kernel(W, max(k, 2), rule), rtol=1e-12
    )


@given(chains, st.integers(1, 5))
def test_min_rule_is_symmetric_homogeneous_and_decreasing_in_k(W, k):
    W = W + W.T
    M = mf.filter_kernel(W, k)
    assert_array_equal(M, M.T)
    assert_allclose(mf.filter_kernel(W * 1e-200, k), M * 1e-200, rtol=1e-12)
    assert (mf.filter_kernel(W, k + 1) <= M * (1 + 1e-12)).all()


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("k", [2, 3, 4, 5, 6])
def test_compiled_sparse_filter_matches_dense_filter(k, symmetric):
    W = make_banded_graph(MAX_UNCOMPILED_VERTICES + 1, 4, symmetric=symmetric).tolil()
    W[0, 1:] = W[1:, 0] = 0.01  # a hub, whose row is searched by bisection
    M = mf.filter_kernel(W, k)
    assert isinstance(M, sparse.csr_array)
    assert_allclose(M.toarray(), mf.filter_kernel(W.toarray(), k), rtol=1e-12)


@pytest.mark.parametrize("side", [5, 40])
def test_min_rule_removes_all_lattice_edges(side):
    assert mf.filter_kernel(make_lattice(side)).nnz == 0


def test_clique_weights_match_closed_form(convert_storage):
    assert_allclose(
        convert_to_dense(mf.filter_kernel(convert_storage(make_cliques(6)))),
        make_cliques(6) * 4 / 5,
    )


def test_k_1_returns_copy(convert_storage):
    W = convert_storage(make_cliques(3))
    mf.filter_kernel(W, k=1)[0, 1] = 7
    assert W[0, 1] == 1


@pytest.mark.parametrize("option", [{"k": 0}, {"k": 2.5}, {"k": True}, {"rule": "max"}])
def test_invalid_option_error_names_parameter(option):
    with pytest.raises(ValueError, match=f"^{next(iter(option))} must be"):
        mf.filter_kernel(make_cliques(3), **option)
