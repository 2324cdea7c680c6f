"""The cases that `speed`, `hubs` and `scaling` time. Each imports only the library it measures.

The other libraries count a sample among its own neighbours, so they get N_NEIGHBORS + 1.
"""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from benchmarks.accuracy import measure_eigenvalue_error, measure_recall
from benchmarks.data import load_dataset, load_neighbor_graph
from benchmarks.harness import Case, Metrics

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

N_NEIGHBORS = 15


def prepare_embedding(name: str, n: int, k: int = 2, epsilon: float | None = None) -> Case:
    import markovfilter as mf

    X, _ = load_dataset(name, n)
    affinity = "precomputed" if sparse.issparse(X) else "auto"
    model = mf.FilteredEmbedding(2 if epsilon else 10, k=k, epsilon=epsilon, affinity=affinity)

    def evaluate_model(model: mf.FilteredEmbedding) -> Metrics:
        active = np.flatnonzero(~model.placed_)
        M = model.affinity_matrix_[active][:, active]
        neighbor_graph = None if epsilon or sparse.issparse(X) else mf.knn_kernel(X)
        return _evaluate_embedding(M, model.embedding_[active], X, neighbor_graph)

    return Case(lambda: _clone_estimator(model).fit(X), evaluate_model)


def prepare_clustering(name: str, n: int, n_clusters: int | str, k: int = 2) -> Case:
    import markovfilter as mf

    X, classes = load_dataset(name, n)
    affinity = "precomputed" if sparse.issparse(X) else "auto"
    model = mf.FilteredClustering(n_clusters, k=k, affinity=affinity)
    return Case(lambda: _clone_estimator(model).fit_predict(X), partial(_evaluate_labels, classes))


def prepare_sklearn_embedding(name: str, n: int, solver: str, epsilon: float | None = None) -> Case:
    from sklearn.manifold import SpectralEmbedding

    X, _ = load_dataset(name, n)
    model = SpectralEmbedding(10, n_neighbors=N_NEIGHBORS + 1, eigen_solver=solver)
    model.set_params(n_jobs=-1, random_state=0)
    if epsilon:
        model.set_params(n_components=2, affinity="rbf", gamma=1 / epsilon)

    def evaluate_model(model: SpectralEmbedding) -> Metrics:
        W = model.affinity_matrix_ if epsilon else sparse.csr_array(model.affinity_matrix_)
        return _evaluate_embedding(W, model.embedding_, X, None if epsilon else W)

    return Case(lambda: _clone_estimator(model).fit(X), evaluate_model)


def prepare_sklearn_clustering(
    name: str, n: int, n_clusters: int, solver: str, assign_labels: str = "kmeans"
) -> Case:
    from sklearn.cluster import SpectralClustering

    X, classes = load_dataset(name, n)
    model = SpectralClustering(
        n_clusters,
        eigen_solver=solver,
        assign_labels=assign_labels,
        affinity="precomputed" if sparse.issparse(X) else "nearest_neighbors",
        n_neighbors=N_NEIGHBORS + 1,
        n_jobs=-1,
        random_state=0,
    )
    return Case(lambda: _clone_estimator(model).fit_predict(X), partial(_evaluate_labels, classes))


def prepare_faiss_embedding(name: str, n: int) -> Case:
    """An inverted file of 512 lists with 10 probes, then ARPACK in single precision at 1e-4."""
    import faiss
    from scipy.sparse.linalg import eigsh

    X = load_dataset(name, n)[0].astype(np.float32)

    def compute_embedding() -> tuple[sparse.csr_array, np.ndarray]:
        index = faiss.index_factory(X.shape[1], "IVF512,Flat")
        index.train(X)
        index.add(X)
        index.nprobe = 10
        indices = index.search(X, N_NEIGHBORS + 1)[1][:, 1:].astype(np.int32).ravel()
        indptr = np.arange(0, len(indices) + 1, N_NEIGHBORS, dtype=np.int32)
        W = sparse.csr_array((np.ones(len(indices), np.float32), indices, indptr), (n, n))
        W = W + W.T
        scale = sparse.diags_array(W.sum(axis=1) ** -0.5, format="csr")
        initial_vector = np.random.default_rng(0).random(n, np.float32)
        vectors = eigsh(scale @ W @ scale, 11, which="LA", tol=1e-4, v0=initial_vector)[1]
        return W, scale @ vectors[:, -2::-1]

    return Case(compute_embedding, lambda result: _evaluate_embedding(*result, X, result[0]))


def prepare_scanpy_embedding(name: str, n: int) -> Case:
    import scanpy as sc

    X = load_dataset(name, n)[0].astype(np.float32)
    sc.settings.n_jobs = -1

    def compute_embedding() -> sc.AnnData:
        adata = sc.AnnData(X)
        sc.pp.neighbors(adata, n_neighbors=N_NEIGHBORS + 1, use="X")
        sc.tl.diffmap(adata, n_comps=11)
        return adata

    def evaluate_diffmap(adata: sc.AnnData) -> Metrics:
        # scanpy normalizes by the density, and returns the symmetric matrix's eigenvectors.
        W = sparse.csr_array(adata.obsp["connectivities"], dtype=float)
        inverse_density = sparse.diags_array(1 / W.sum(axis=1))
        W = inverse_density @ W @ inverse_density
        Y = adata.obsm["X_diffmap"][:, 1:] / np.sqrt(W.sum(axis=1))[:, None]
        return _evaluate_embedding(W, Y, X, adata.obsp["distances"])

    return Case(compute_embedding, evaluate_diffmap)


def prepare_leiden(name: str, n: int) -> Case:
    import random

    import igraph

    W, classes = load_dataset(name, n)
    graph = igraph.Graph(n, np.column_stack(sparse.triu(W).coords))
    random.seed(0)  # igraph uses Python's generator
    return Case(
        lambda: graph.community_leiden("modularity").membership, partial(_evaluate_labels, classes)
    )


def prepare_plm(name: str, n: int) -> Case:
    """NetworKit's parallel Louvain method."""
    import networkit

    W, classes = load_dataset(name, n)
    endpoints = tuple(indices.astype(np.uint64) for indices in sparse.triu(W).coords)
    graph = networkit.GraphFromCoo(endpoints, n=n)
    networkit.setSeed(0, False)
    return Case(
        lambda: networkit.community.PLM(graph).run().getPartition().getVector(),
        partial(_evaluate_labels, classes),
    )


def prepare_filter(name: str, n: int, k: int) -> Case:
    from markovfilter import filter_kernel

    W = load_neighbor_graph(name, n)
    return Case(lambda: filter_kernel(W, k), _sum_weights)


def prepare_scipy_filter(name: str, n: int, k: int) -> Case:
    """The filter from full sparse matrix products."""
    W = load_neighbor_graph(name, n)

    def apply_filter() -> sparse.csr_array:
        P = sparse.diags_array(1 / W.sum(axis=1)) @ W
        M = term = W
        for _ in range(k - 1):
            term = term @ P
            M = M.minimum(term)
        return M

    return Case(apply_filter, _sum_weights)


def prepare_audit(name: str, n: int) -> Case:
    from markovfilter import audit_edges

    W, _ = load_dataset(name, n)
    return Case(lambda: audit_edges(W).suspects())


def prepare_out_of_sample(method_name: str, name: str, n: int) -> Case:
    """`transform` or `predict` on the last n / 5 rows, after fitting the others."""
    import markovfilter as mf

    X, _ = load_dataset(name, n)
    estimator = mf.FilteredClustering if method_name == "predict" else mf.FilteredEmbedding
    method = getattr(estimator(10).fit(X[: -n // 5]), method_name)
    return Case(lambda: method(X[-n // 5 :]))


def _clone_estimator(model: BaseEstimator) -> BaseEstimator:
    """Return an unfitted copy, so that a call's peak memory excludes the previous result."""
    return type(model)(**model.get_params())


def _evaluate_embedding(
    W: np.ndarray | sparse.csr_array,
    Y: np.ndarray,
    X: np.ndarray,
    neighbor_graph: sparse.csr_array | None,
) -> Metrics:
    metrics = {"eigenvalue_error": measure_eigenvalue_error(W, Y)}
    if neighbor_graph is not None:
        metrics["recall"] = measure_recall(X, neighbor_graph, N_NEIGHBORS)
    return metrics


def _evaluate_labels(classes: np.ndarray, labels: np.ndarray) -> Metrics:
    from sklearn.metrics import adjusted_rand_score

    return {"ari": adjusted_rand_score(classes, labels)}


def _sum_weights(M: sparse.csr_array) -> Metrics:
    return {"total_weight": float(M.sum())}
