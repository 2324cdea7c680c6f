"""Real networks with ground-truth classes, and models of false edges.

Files are read from the directory in the environment variable NETWORKS. Missing ones are downloaded.
"""

import hashlib
import os
import warnings
from pathlib import Path
from typing import Literal
from urllib.request import urlopen

import igraph
import numpy as np
import pandas as pd
from scipy import sparse

from markovfilter.base.types import BoolArray, FloatArray, IntArray
from markovfilter.base.weights import (
    extract_subgraph,
    find_components,
    remove_self_loops,
    to_canonical_csr,
)
from markovfilter.io.atomic import open_atomic

type NoiseModel = Literal["uniform", "degree", "bunches"]

BASE_URL = "https://raw.githubusercontent.com"
DATA_DIRECTORY = Path(os.environ.get("NETWORKS", Path(__file__).parents[1] / "build" / "networks"))
SOURCES = pd.read_csv(
    Path(__file__).with_name("network_sources.csv"), index_col=["name", "content"]
)
NETWORKS = [name for name, content in SOURCES.index if content == "graph"]
PROTEIN_NETWORKS = [name for name, content in SOURCES.index if content == "interactions"]


def fetch_file(url: str, sha256: str, path: Path) -> Path:
    """Download `url` to `path` unless it exists, and verify the checksum in both cases."""
    if path.exists():
        content = path.read_bytes()
    else:
        with urlopen(url, timeout=60) as response:
            content = response.read()
    if (actual := hashlib.sha256(content).hexdigest()) != sha256:
        raise ValueError(f"{path.name} has the SHA-256 checksum {actual}, expected {sha256}.")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_atomic(path) as temporary_path:
            temporary_path.write_bytes(content)
    return path


def _fetch_source(name: str, content: str) -> Path:
    source = SOURCES.loc[name, content]
    return fetch_file(f"{BASE_URL}/{source.path}", source.sha256, DATA_DIRECTORY / source.filename)


def build_undirected_graph(
    i: IntArray, j: IntArray, weights: FloatArray, n_vertices: int
) -> sparse.csr_array:
    """Return symmetric weights without self-loops. A repeated pair keeps its largest weight."""
    edges = pd.DataFrame({"i": np.minimum(i, j), "j": np.maximum(i, j), "weight": weights})
    edges = edges.groupby(["i", "j"], as_index=False).max()
    W = sparse.csr_array((edges.weight, (edges.i, edges.j)), shape=(n_vertices, n_vertices))
    return to_canonical_csr(remove_self_loops(W + W.T))


def _read_gml(path: Path) -> tuple[sparse.csr_array, np.ndarray]:
    # igraph warns about the attributes that it skips.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        graph = igraph.Graph.Read_GML(str(path))
    i, j = np.transpose(graph.get_edgelist())
    attributes = {"weight", "duration"} & set(graph.es.attributes())
    weights = np.array(graph.es[max(attributes)], float) if attributes else np.ones(len(i))
    return build_undirected_graph(i, j, weights, graph.vcount()), np.array(graph.vs["gt"])


def _read_columns(path: Path) -> FloatArray:
    """Read the numeric columns of a CSV file with a header, or of a whitespace-separated file."""
    if path.suffix == ".csv":
        return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2).T
    return np.loadtxt(path, ndmin=2).T


def _read_edge_list(edges_path: Path, classes_path: Path) -> tuple[sparse.csr_array, np.ndarray]:
    i, j, *weight_columns = _read_columns(edges_path)
    *vertex_columns, classes = _read_columns(classes_path)
    weights = weight_columns[0] if weight_columns else np.ones(len(i))
    if vertex_columns:
        classes = classes[np.argsort(vertex_columns[0])]
    return build_undirected_graph(i.astype(int), j.astype(int), weights, len(classes)), classes


def load_network(name: str) -> tuple[sparse.csr_array, IntArray]:
    """Return the weights of the largest connected component, and its classes, numbered from 0."""
    path = _fetch_source(name, "graph")
    if path.suffix == ".gml":
        W, classes = _read_gml(path)
    else:
        W, classes = _read_edge_list(path, _fetch_source(name, "classes"))
    _, components = find_components(W)
    mask = components == np.bincount(components).argmax()
    W = to_canonical_csr(extract_subgraph(W, mask))
    return W, np.unique(classes[mask], return_inverse=True)[1]


def load_protein_network(name: str) -> tuple[sparse.csr_array, IntArray, IntArray, BoolArray]:
    """Return `(W, i, j, is_true)`, where W holds the confidences of the interactions.

    The edges `(i, j)` join two proteins that are each in a curated complex. `is_true` marks those
    whose proteins have a complex in common.
    """
    path = _fetch_source(name, "interactions")
    edges = pd.read_csv(path, sep="\t", names=["source", "target", "confidence"])
    endpoints, proteins = pd.factorize(edges[["source", "target"]].to_numpy().ravel())
    i, j = endpoints.reshape(-1, 2).T
    complexes = {protein: set() for protein in proteins}
    for index, line in enumerate(_fetch_source("CYC2008", "complexes").read_text().splitlines()):
        for protein in complexes.keys() & line.split():
            complexes[protein].add(index)
    memberships = np.array([complexes[protein] for protein in proteins])
    is_labeled = memberships[i].astype(bool) & memberships[j].astype(bool) & (i != j)
    is_true = (memberships[i] & memberships[j]).astype(bool)
    W = build_undirected_graph(i, j, edges.confidence.to_numpy(), len(proteins))
    return W, i[is_labeled], j[is_labeled], is_true[is_labeled]


def add_false_edges(
    W: sparse.csr_array, ratio: float, seed: int, noise_model: NoiseModel = "uniform"
) -> sparse.csr_array:
    """Return W with `ratio` random edges per true edge, their weights sampled from W's.

    The endpoints are "uniform", or sampled in proportion to "degree". With "bunches" the edges are
    correlated: each random pair (i, j) adds three more edges, from i to neighbours of j.
    """
    rng, n_vertices, degrees = np.random.default_rng([12, seed]), W.shape[0], np.diff(W.indptr)
    edge_count = round(ratio * W.nnz / 2)
    if noise_model == "bunches":
        i, j = rng.integers(n_vertices, size=(2, edge_count // 4))
        neighbors = W.indices[W.indptr[j] + rng.integers(degrees[j], size=(3, len(j)))]
        i, j = np.tile(i, 4), np.r_[j, neighbors.ravel()]
    else:
        probabilities = degrees / degrees.sum() if noise_model == "degree" else None
        i, j = rng.choice(n_vertices, (2, edge_count), p=probabilities)
    false_edges = build_undirected_graph(i, j, rng.choice(W.data, len(i)), n_vertices)
    return to_canonical_csr(W.maximum(false_edges))
