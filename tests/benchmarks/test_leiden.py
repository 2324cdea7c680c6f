import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from benchmarks.leiden import Leiden, compute_effective_count, merge_smallest_communities


def build_weights(graph):
    return sparse.csr_array(nx.to_scipy_sparse_array(graph, range(len(graph)), dtype=float))


def test_effective_count_discounts_tiny_communities():
    assert compute_effective_count(np.repeat([0, 1, 2], 50)) == pytest.approx(3)
    assert compute_effective_count(np.repeat([0, 1, 2], [1000, 1, 1])) < 1.02


def test_smallest_communities_merge_along_their_edges():
    labels = np.repeat([0, 1, 2, 3, 4], [1, 6, 2, 1, 7])
    graph = nx.path_graph(len(labels))
    graph.edges[8, 9]["weight"] = 0.01
    merged = merge_smallest_communities(build_weights(graph), labels, 2)
    assert merged.tolist() == [0] * 9 + [1] * 8


def test_given_count_is_not_spent_on_peripheral_cliques():
    # At low resolution Leiden returns 3 communities: the two cliques and everything else.
    graph = nx.planted_partition_graph(3, 60, 0.4, 0.05, seed=0)
    for start in 180, 184:
        graph.add_edges_from(nx.complete_graph(range(start, start + 4)).edges)
        graph.add_edge(0, start, weight=0.1)
    leiden = Leiden(build_weights(graph))
    assert np.bincount(leiden.find_communities(resolution=0.1)).tolist() == [180, 4, 4]
    for labels in leiden.find_k_communities(3):
        assert labels.max() == 2
        assert adjusted_rand_score(np.arange(180) // 60, labels[:180]) == 1
