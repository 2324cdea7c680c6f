"""Small low-conductance sets take no coordinate, and inactive vertices are interpolated."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from shapes import convert_to_dense, make_cliques, make_hub_graph, make_path

import markovfilter as mf
from markovfilter.embedding import trimming
from markovfilter.embedding.coordinates import embed_graph


def attach_triangles(body, count):
    """Attach triangle t to vertex t of `body`, each by a light edge of a different weight."""
    W = sparse.block_diag([sparse.coo_array(body), *[make_cliques(3)] * count], format="lil")
    ends, weights = body.shape[0] + 3 * np.arange(count), np.geomspace(1e-6, 1e-3, count)
    W[np.arange(count), ends] = W[ends, np.arange(count)] = weights
    return sparse.csr_array(W)


@pytest.mark.parametrize("count", [1, 5])
def test_hundreds_of_small_sets_are_trimmed_in_a_few_rounds(count, monkeypatch):
    body = mf.knn_kernel(np.random.default_rng(0).normal(size=(5000, 5)))
    expected, W = embed_graph(body, body, count), attach_triangles(body, 300)
    monkeypatch.setattr(trimming, "MAX_TRIM_ROUNDS", 7)
    embedding = embed_graph(W, W, count)
    assert not embedding.is_interpolated[:5000].any()
    assert (embedding.is_interpolated[5000:].reshape(-1, 3).sum(axis=1) >= 2).all()
    assert_allclose(embedding.eigenvalues, expected.eigenvalues, atol=1e-3)


def test_coordinates_are_eigenvectors_of_the_walk_on_the_active_vertices():
    W = attach_triangles(make_hub_graph(3000), 40)
    embedding = embed_graph(W, W, 4)
    F, active_graph = (
        embedding.coordinates[~embedding.is_interpolated],
        W[~embedding.is_interpolated][:, ~embedding.is_interpolated],
    )
    assert embedding.is_interpolated[3000:].all()
    assert_allclose(mf.transition_matrix(active_graph) @ F, F * embedding.eigenvalues, atol=0.02)


def test_a_small_component_is_active_only_if_separate_before_the_filter_and_large_enough():
    W = sparse.block_diag(
        [make_hub_graph(1500), sparse.csr_array(make_cliques(14, 12, 4))], format="csr"
    )
    joined = W + sparse.csr_array(([1.0, 1.0], ([0, 1500], [1500, 0])), W.shape)
    embedding = embed_graph(joined, W, 2)
    assert_array_equal(embedding.components, np.repeat([0, 0, 1, -1], [1500, 14, 12, 4]))
    assert_array_equal(
        embedding.is_interpolated, np.repeat([False, True, False, True], [1500, 14, 12, 4])
    )


def test_inactive_vertices_are_interpolated_in_order_of_depth(convert_storage):
    M = linalg.block_diag(make_cliques(6, 5), np.zeros((40, 40)))
    W = M + linalg.block_diag(np.zeros((11, 11)), convert_to_dense(make_path(40)))
    W[11, [0, 6]] = W[[0, 6], 11] = 1, 3
    embedding = embed_graph(convert_storage(W), convert_storage(M), 1)
    assert_allclose(
        embedding.coordinates[11:, 0], embedding.coordinates[[0, 6], 0] @ [1 / 4, 3 / 4]
    )
    assert_array_equal(embedding.components, [0] * 6 + [1] * 45)
