import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

from markovfilter.audit.decoys import plant_decoys
from markovfilter.audit.features import compute_two_step_support


def generate_adjacency(n, density):
    upper = sparse.triu(sparse.random_array((n, n), density=density, rng=0), 1)
    return sparse.csr_array((upper + upper.T).sign())


@pytest.mark.parametrize("n", [30, 1200])
def test_each_copy_keeps_input_edges_in_order_and_decoys_stay_within_copy(n):
    A = generate_adjacency(n, 20 / n)
    graph = plant_decoys(A, np.random.default_rng(0))
    is_input = graph.labels == 0
    expected = np.tile(sparse.triu(A).tocoo().coords, graph.copy_count)
    assert_array_equal([graph.i[is_input] % n, graph.j[is_input] % n], expected)
    assert_array_equal(graph.i // n, graph.j // n)
    assert set(graph.labels) == {0, 1, 2, 3}


def test_uniform_decoys_have_uniform_endpoints():
    graph = plant_decoys(generate_adjacency(2000, 0.02), np.random.default_rng(0))
    endpoints = np.r_[graph.i[graph.labels == 1], graph.j[graph.labels == 1]]
    assert stats.chisquare(np.bincount(endpoints // 100)).pvalue > 0.01


@pytest.mark.parametrize(
    ("n", "density", "compiled"), [(200, 0.7, False), (500, 0.02, False), (500, 0.02, True)]
)
def test_support_matches_matrix_product(n, density, compiled):
    graph = plant_decoys(generate_adjacency(n, density), np.random.default_rng(0))
    A, degrees = graph.adjacency, graph.adjacency.sum(axis=1)
    expected = (A @ sparse.diags_array(1 / degrees.clip(1)) @ A)[graph.i, graph.j]
    assert_allclose(compute_two_step_support(graph, degrees, compiled=compiled), expected)
