"""Conversion between networkx graphs and sparse matrices."""

from collections.abc import Hashable, Mapping
from itertools import chain, repeat

import numpy as np
from scipy import sparse

from markovfilter.base.types import NetworkxGraph, Weights


def build_adjacency(G: NetworkxGraph, column_indices: Mapping[Hashable, int]) -> sparse.csr_array:
    """Return a row for each vertex of G, with its edges to the vertices in `column_indices`.

    An edge's weight is its attribute "weight", or else 1, and parallel edges are summed. networkx's
    `to_scipy_sparse_array` does the same, but is three times slower and only builds square arrays.
    """
    adjacency = dict(G.adjacency())
    rows = [adjacency[vertex] for vertex in G]
    indptr = np.cumsum([0, *map(len, rows)])
    neighbors = chain.from_iterable(rows)
    indices = np.fromiter(map(column_indices.get, neighbors, repeat(-1)), int, indptr[-1])
    edges = chain.from_iterable(row.values() for row in rows)
    if G.is_multigraph():
        weights = (sum(float(e.get("weight", 1)) for e in keyed.values()) for keyed in edges)
    else:
        weights = (edge.get("weight", 1) for edge in edges)
    try:
        data = np.fromiter(weights, float, len(indices))
    except (TypeError, ValueError) as error:
        raise ValueError(f"The edge attribute 'weight' must hold numbers: {error}.") from None
    kept = np.flatnonzero(indices >= 0)
    arrays = data[kept], indices[kept], np.searchsorted(kept, indptr)
    return sparse.csr_array(arrays, shape=(len(rows), len(column_indices)))


def build_graph(
    M: Weights, vertices: list[Hashable], template: NetworkxGraph, attribute: str, *, directed: bool
) -> NetworkxGraph:
    """Return a graph with M's stored entries as `attribute`, and `template`'s other attributes."""
    import networkx as nx

    directed = directed or template.is_directed()
    graph: NetworkxGraph = nx.DiGraph() if directed else nx.Graph()
    graph.graph.update(template.graph)
    graph.add_nodes_from(template.nodes(data=True))
    edges = sparse.coo_array(M if directed else sparse.triu(M))
    sources, targets = ([vertices[i] for i in indices.tolist()] for indices in edges.coords)
    adjacency = {} if template.is_multigraph() else dict(template.adjacency())
    graph.add_edges_from(
        (u, v, {**adjacency.get(u, {}).get(v, {}), attribute: value})
        for u, v, value in zip(sources, targets, edges.data.tolist(), strict=True)
    )
    return graph
