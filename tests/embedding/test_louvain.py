import networkx as nx
import numpy as np
import pytest

from markovfilter.base.weights import to_canonical_csr
from markovfilter.embedding.louvain import find_communities


@pytest.mark.parametrize("resolution", [0.5, 1, 3])
def test_it_reaches_the_modularity_of_networkx(resolution):
    G = nx.powerlaw_cluster_graph(500, 4, 0.5, seed=0)
    W = to_canonical_csr(nx.to_scipy_sparse_array(G))
    labels = find_communities(W, resolution, np.random.default_rng(0))
    ours = [set(np.flatnonzero(labels == label)) for label in set(labels)]
    peer = nx.community.louvain_communities(G, resolution=resolution, seed=0)
    actual, expected = (nx.community.modularity(G, c, resolution=resolution) for c in (ours, peer))
    assert actual > 0.95 * expected
