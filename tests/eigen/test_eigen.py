from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh
from shapes import (
    convert_to_dense,
    make_banded_graph,
    make_cliques,
    make_cycle,
    make_hub_graph,
    make_lattice,
    make_path,
)

import markovfilter as mf
from markovfilter.base.limits import MAX_UNCOMPILED_VERTICES
from markovfilter.eigen import compute_laplacian_eigenpairs, fix_signs, multilevel
from markovfilter.eigen.eigenpairs import MAX_DIRECT_VERTICES, MAX_FALLBACK_VERTICES
from markovfilter.eigen.lanczos import solve_lanczos
from markovfilter.eigen.multigrid import MultigridLevel
from markovfilter.neighbors.input_graph import MAX_DOUBLE_PRECISION_SAMPLES


def assert_eigenpairs(W, expected, rtol, mass=None):
    eigenvalues, V = compute_laplacian_eigenpairs(W, len(expected), mass=mass)
    degrees = W.sum(axis=1)
    mass = degrees if mass is None else mass
    assert_allclose(eigenvalues, expected, rtol=rtol, atol=1e-14)
    assert_allclose(V.T @ (mass[:, None] * V), np.eye(len(eigenvalues)), atol=1e-4)
    assert_allclose(
        np.einsum("ij,ij->j", V, degrees[:, None] * V - W @ V), eigenvalues, rtol=rtol, atol=1e-14
    )
    assert_allclose(mass @ V / np.sqrt(mass.sum()), 0, atol=1e-4)


@pytest.mark.parametrize("unit_mass", [False, True])
@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize("threshold", [MAX_DIRECT_VERTICES, MAX_UNCOMPILED_VERTICES])
def test_solvers_agree_with_lapack_at_each_size_threshold(
    threshold, offset, unit_mass, convert_storage
):
    n = threshold + offset
    W = convert_to_dense(make_banded_graph(n, 5))
    degrees = W.sum(axis=1)
    mass = np.ones(n) if unit_mass else degrees
    expected = linalg.eigvalsh(np.diag(degrees) - W, np.diag(mass))[1:7]
    assert_eigenpairs(convert_storage(W), expected, 1e-5, mass)


def compute_arpack_eigenvalues(W, n_eigenpairs):
    scale = sparse.diags_array(W.sum(axis=1) ** -0.5)
    transition_eigenvalues = eigsh(
        scale @ W @ scale, n_eigenpairs + 1, which="LA", v0=np.arange(W.shape[0]) + 1.0
    )[0]
    return 1 - transition_eigenvalues[-2::-1]


@pytest.mark.parametrize("dimensions", [2, 30])  # with and without a narrow band
def test_lanczos_is_as_exact_as_lapack(dimensions):
    W = mf.knn_kernel(np.random.default_rng(0).random((700, dimensions)))
    degrees = W.sum(axis=1)
    expected, U = linalg.eigh(np.diag(degrees) - W, np.diag(degrees), subset_by_index=(1, 8))
    eigenvalues, V = solve_lanczos(W, degrees, 8)
    assert_allclose(eigenvalues, expected, rtol=1e-10)
    assert_allclose(fix_signs(V), fix_signs(U), atol=1e-6)


@pytest.mark.parametrize("n_eigenpairs", [2, 3, 6, 12])
@pytest.mark.parametrize("shape", ["cycle", "lattice", "cube", "arms"])
def test_repeated_eigenvalues_keep_their_multiplicity(shape, n_eigenpairs):
    arms = sparse.block_diag([[[0]], *[make_hub_graph(150, seed=1)] * 5], format="lil")
    arms[0, 1::150] = arms[1::150, 0] = 1
    cube = reduce(sparse.kronsum, [make_path(2)] * 9)
    W = sparse.csr_array(
        {"cycle": make_cycle(500), "lattice": make_lattice(25), "cube": cube, "arms": arms}[shape]
    )
    D = np.diag(W.sum(axis=1))
    assert_eigenpairs(W, linalg.eigvalsh(D - W, D)[1 : n_eigenpairs + 1], 1e-8)


@pytest.mark.parametrize("n_eigenpairs", [1, 10])
@pytest.mark.parametrize("tail_length", [0, 2, 100])
def test_graph_with_hubs_and_a_tail(tail_length, n_eigenpairs):
    W = sparse.block_diag([make_hub_graph(6000), make_path(tail_length + 1)], format="lil")
    W[0, 6000] = W[6000, 0] = 1
    W = sparse.csr_array(W)
    assert_eigenpairs(W, compute_arpack_eigenvalues(W, n_eigenpairs), 1e-2)


def test_long_path_falls_back_to_float64():
    assert_eigenpairs(make_path(30_000), 1 - np.cos(np.pi * np.arange(1, 4) / 29_999), 1e-3)


def test_long_cycle_has_double_eigenvalues():
    assert_eigenpairs(
        make_cycle(3000), 1 - np.cos(2 * np.pi * np.repeat([1, 2, 3], 2) / 3000), 1e-5
    )


def test_large_lattice_in_single_precision():
    path_eigenvalues = 2 - 2 * np.cos(np.pi * np.arange(6) / 150)
    expected = np.sort(np.add.outer(path_eigenvalues, path_eigenvalues), axis=None)[1:11]
    assert_eigenpairs(make_lattice(150), expected, 1e-2, np.ones(150**2))


def test_star_has_a_repeated_eigenvalue():
    spokes = sparse.csr_array(
        (np.ones(5999), (np.zeros(5999, int), np.arange(1, 6000))), (6000,) * 2
    )
    assert_eigenpairs(spokes + spokes.T, np.ones(5), 1e-4)


@pytest.mark.parametrize("n", [7, 40, MAX_UNCOMPILED_VERTICES + 1])
def test_clique_has_a_repeated_eigenvalue(n, convert_storage):
    assert_eigenpairs(convert_storage(make_cliques(n)), np.full(5, n / (n - 1)), 1e-4)


@pytest.mark.parametrize("bridge_weight", [1e-6, 1e-12, 1e-40])
def test_tiny_bridge_weights_omit_no_eigenvalue(bridge_weight):
    components = [make_banded_graph(n, 5, seed=n) for n in (3000, 2500, 6)]
    W = sparse.block_diag(components, format="lil")
    W[0, 3000] = W[3000, 0] = W[7, 5500] = W[5500, 7] = bridge_weight
    W = sparse.csr_array(W)
    D = sparse.diags_array(W.sum(axis=1))
    expected = np.sort(eigsh((D - W).tocsc(), 7, D.tocsc(), sigma=-1e-6, v0=np.arange(5506.0))[0])
    assert_eigenpairs(W, expected[1:], 2e-3)


@pytest.mark.parametrize("bridge_weight", [1e-6, 1e-5, 1e-4])
def test_localized_eigenvector_has_an_accurate_eigenvalue(bridge_weight):
    W = sparse.block_diag([make_hub_graph(6000), 0.37 * make_cliques(3)], format="lil")
    W[0, 6000] = W[6000, 0] = bridge_weight
    W = sparse.csr_array(W)
    volumes = np.array([W[:6000].sum(), W[6000:].sum()])
    assert_allclose(
        compute_laplacian_eigenpairs(W, 2)[0][0], bridge_weight * np.sum(1 / volumes), rtol=5e-3
    )


def test_bridge_weight_below_float32_range_keeps_the_graph_connected():
    W = sparse.csr_array(make_cliques(600, 600))
    W += sparse.csr_array(([1e-60] * 2, ([0, 600], [600, 0])), W.shape)
    assert_eigenpairs(W, [0, 600 / 599], 1e-4)


def test_clustered_eigenvalues_of_noise_are_all_found():
    W = mf.knn_kernel(np.random.default_rng(1).normal(size=(6000, 30)), 10)
    assert_eigenpairs(W, compute_arpack_eigenvalues(W, 10), 5e-3)


def test_coarsest_pseudoinverse_annihilates_the_constant():
    for W in sparse.csr_array((1, 1)), make_path(2), make_path(50):
        mass = np.ones(W.shape[0])
        assert_allclose(MultigridLevel(W, mass).pseudoinverse @ mass, 0, atol=1e-9)


def test_nonconvergence_raises(monkeypatch):
    monkeypatch.setattr(
        MultigridLevel, "apply_v_cycle", lambda self, R, out: np.multiply(R, 1e9, out)
    )
    monkeypatch.setitem(multilevel.STALL_ITERATIONS, np.float64, 3)
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        compute_laplacian_eigenpairs(make_path(MAX_FALLBACK_VERTICES + 1), 2)


def test_single_precision_agrees_with_the_reference_formula():
    X = np.random.default_rng(0).normal(size=(MAX_DOUBLE_PRECISION_SAMPLES + 1, 4)) * [3, 2, 1, 1]
    model = mf.FilteredEmbedding(epsilon=30).fit(X)
    M = mf.filter_kernel(mf.gaussian_kernel(X, 30))
    assert model.affinity_matrix_.dtype == np.float32
    assert np.abs(model.affinity_matrix_ / np.where(M > 0, M, 1) - (M > 0)).max() < 1e-5
    propagated = mf.transition_matrix(M) @ model.embedding_
    assert_allclose(propagated, model.embedding_ * model.eigenvalues_, atol=1e-4)


def test_fix_signs_makes_the_largest_entry_positive():
    V = np.array([[1, -1, 0.5], [-2, 0, 1], [0, 1 + 1e-9, 0]])
    assert_allclose(fix_signs(V), V * [-1, -1, 1])
    assert_allclose(fix_signs(-V), fix_signs(V))
