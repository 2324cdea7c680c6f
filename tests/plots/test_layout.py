import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from markovfilter.plots import layout


@pytest.mark.parametrize("seed", range(8))
def test_discs_do_not_overlap(seed):
    rng = np.random.default_rng(seed)
    n_clusters = rng.integers(2, 62)
    radii = layout.compute_disc_radii(np.ceil(rng.lognormal(3, 2, n_clusters)).astype(int))
    weights = rng.lognormal(0, 3, (n_clusters,) * 2) * (rng.random((n_clusters,) * 2) < seed / 8)
    centers = layout.compute_disc_centers(weights + weights.T, radii)
    assert (pdist(centers) > np.add.outer(radii, radii)[np.triu_indices(n_clusters, 1)]).all()


def test_connected_clusters_are_closer_than_others():
    is_connected = np.kron(np.ones((3, 3)), np.eye(4)) - np.eye(12)  # four triples, interleaved
    distances = pdist(layout.compute_disc_centers(is_connected, np.full(12, 5.0)))
    is_connected = squareform(is_connected) > 0
    assert distances[is_connected].max() < np.median(distances[~is_connected])


def test_vertices_fill_their_disc_without_overlap():
    labels = np.random.default_rng(0).permutation(np.repeat(range(4), [200, 30, 2, 1]))
    W = sparse.csr_array(nx.to_scipy_sparse_array(nx.gnm_random_graph(233, 300, seed=0)))
    centers = np.array([[0, 0], [50, 0], [0, 50], [50, 50]], float)
    positions = layout.compute_vertex_positions(W, labels, centers)
    radii = layout.compute_disc_radii(np.bincount(labels))
    assert (np.linalg.norm(positions - centers[labels], axis=1) < radii[labels]).all()
    assert pdist(positions).min() > 1.3  # the diameter of a marker


def test_neighbors_are_drawn_close_together():
    order = np.random.default_rng(0).permutation(400)
    W = nx.to_scipy_sparse_array(nx.grid_2d_graph(20, 20))[order][:, order]
    positions = layout.compute_vertex_positions(W, np.zeros(400, int), np.zeros((1, 2)))
    distances = squareform(pdist(positions))
    assert distances[W.nonzero()].mean() < distances.mean() / 4
