"""The scikit-learn estimators."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Literal, Self, get_args

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, ClusterMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from markovfilter import pipeline
from markovfilter.audit import Audit
from markovfilter.base.labels import sort_labels_by_size
from markovfilter.base.points import hash_rows
from markovfilter.base.threads import limit_threads, use_thread_pool
from markovfilter.base.types import MatrixLike, Points, RandomState
from markovfilter.base.validation import check_choice, check_positive_integer, reject_anndata
from markovfilter.base.weights import (
    build_membership_matrix,
    check_weight_entries,
    compute_transitions,
    to_dense,
)
from markovfilter.clustering.levels import ClusterLevel
from markovfilter.clustering.problem import LabelMethod
from markovfilter.clustering.search import MAX_EIGENVECTOR_CLUSTERS
from markovfilter.clustering.spectral import count_eigenvectors
from markovfilter.embedding.components import label_active_components
from markovfilter.embedding.coordinates import Embedding
from markovfilter.filtering.rules import Rule, check_rule
from markovfilter.interop.detection import is_networkx_graph
from markovfilter.interop.estimator_inputs import convert_estimator_input
from markovfilter.interop.names import EstimatorInput, InputDependent, VertexNames
from markovfilter.neighbors.input_graph import GraphKind, compute_transition_rows
from markovfilter.neighbors.metrics import Metric, validate_samples

type Affinity = Literal["auto"] | GraphKind


class _FilteredEstimator(BaseEstimator):  # type: ignore[misc]  # scikit-learn has no types
    k: int
    rule: Rule
    affinity: Affinity
    epsilon: float | None
    n_neighbors: int
    metric: Metric
    n_jobs: int | None

    def _resolve_options(self, X: EstimatorInput) -> pipeline.GraphOptions:
        check_choice("affinity", self.affinity, ("auto", *get_args(GraphKind.__value__)))
        check_positive_integer("k", self.k)
        check_rule(self.rule)
        affinity: GraphKind
        if self.affinity != "auto":
            affinity = self.affinity
        elif is_networkx_graph(X) and self.metric != "precomputed":
            affinity = "precomputed"
        else:
            affinity = "nearest_neighbors" if self.epsilon is None else "gaussian"
        rule = "min" if self.rule == "auto" and affinity == "gaussian" else self.rule
        return pipeline.GraphOptions(
            affinity, self.k, rule, self.epsilon, self.n_neighbors, self.metric
        )

    @contextmanager
    def _use_threads(self, options: pipeline.GraphOptions, X: Points) -> Iterator[None]:
        """Give the threads to BLAS for dense weights. Otherwise its idle threads would spin."""
        is_dense_graph = options.affinity == "precomputed" and isinstance(X, np.ndarray)
        uses_blas = is_dense_graph or options.affinity == "gaussian"
        with limit_threads(self.n_jobs), nullcontext() if uses_blas else use_thread_pool():
            yield

    def _validate_input(
        self,
        X: MatrixLike,
        options: pipeline.GraphOptions,
        *,
        reset: bool,
        vertex_names: Iterable[Hashable] | None = None,
    ) -> Points:
        reject_anndata(X, "X")
        try:
            validated: Points = check_array(
                X,
                estimator=self,
                input_name="X",
                accept_sparse="csr",
                dtype=[np.float64, np.float32],
                ensure_all_finite=False,  # the later checks name the entry
                ensure_min_samples=2 if reset else 1,
            )
        except ValueError as error:
            if "could not convert string" in str(error):
                error.add_note("To encode the categories in X, use markovfilter.TableEncoder.")
            raise
        if options.affinity == "precomputed":  # as in scikit-learn, before the shape is checked
            check_weight_entries(validated, vertex_names)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return validated

    def _fit_graph(
        self, X: EstimatorInput, n_groups: int, *, canonical_order: bool = False
    ) -> pipeline.FilteredGraph:
        """Validate X, build and filter its graph, and set the attributes of both estimators."""
        options = self._resolve_options(X)
        X, names = convert_estimator_input(X, options.affinity, options.metric)
        X = self._validate_input(X, options, reset=True, vertex_names=names.get_labels())
        with self._use_threads(options, X):
            graph = pipeline.build_filtered_graph(
                X, options, n_groups, canonical_order=canonical_order
            )
        self._graph, self._names, source = graph, names, graph.input
        self.false_share_ = graph.audit.false_share if graph.audit else None
        self.bandwidth_ = source.bandwidth
        if isinstance(source.bandwidth, np.ndarray):
            self.bandwidth_ = source.bandwidth[source.vertex_of_row]
        self.recall_ = source.search.recall if source.search else 1.0
        return graph

    def _wrap_rows(self, values: np.ndarray) -> InputDependent:
        """Return values of the vertices in the order of the input's rows, and under their names."""
        return self._names.wrap_vertex_values(values[self._graph.input.vertex_of_row])

    def _set_components(self, components: np.ndarray) -> None:
        self.component_labels_ = self._wrap_rows(components)
        self.n_connected_components_ = int(components.max()) + 1

    @property
    def affinity_matrix_(self) -> InputDependent:
        """The filtered graph, in the order of the input's rows."""
        return self._names.wrap_edge_values(self._graph.input.restore_row_order(self._graph.M))

    @property
    def audit_(self) -> Audit | None:
        """The audit that the default rule followed, in the order of the input's rows."""
        audit, source = self._graph.audit, self._graph.input
        if audit is None:
            return None
        matrix = source.restore_row_order(audit.probability_matrix)
        return replace(audit, probability_matrix=matrix, names=self._names)

    def _map_rows(
        self,
        X: EstimatorInput,
        map_fitted: Callable[[np.ndarray], np.ndarray],
        map_new: Callable[[Points], np.ndarray],
    ) -> tuple[np.ndarray, VertexNames]:
        """Apply `map_fitted` to the vertices of rows that `fit` saw, and `map_new` to others."""
        check_is_fitted(self)
        source = self._graph.input
        rows, names = self._names.convert_new_rows(X)
        Y = self._validate_input(rows, self._graph.options, reset=False)
        Y = validate_samples(Y, source.metric)
        with self._use_threads(self._graph.options, Y):
            vertices = source.find_vertices(hash_rows(Y))
            values, new_rows = map_fitted(vertices), np.flatnonzero(vertices < 0)
            batch_size = 2**12 if source.kind == "gaussian" else 2**16  # dense rows are long
            for start in range(0, len(new_rows), batch_size):
                batch = new_rows[start : start + batch_size]
                values[batch] = map_new(Y[batch])
        return values, names

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_pairwise = "precomputed" in (self.affinity, self.metric)
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_pairwise
        return tags


class FilteredEmbedding(TransformerMixin, _FilteredEstimator):  # type: ignore[misc]
    """Spectral embedding by the filtered random walk on a table or a graph.

    The coordinates solve ``Q f = λ f``, where Q is the transition matrix of the filtered graph.
    The constant eigenvector is left out, and each other has ``Σ π f² = 1``.

    Parameters
    ----------
    n_components : int, default=2
        The number of coordinates.
    k : int, default=2
        The filter's depth, as in `filter_kernel`. ``k=1`` turns the filter off.
    rule : {"auto", "min", "product", "quorum"} or callable, default="auto"
        As in `filter_kernel`. On a Gaussian kernel, "auto" is the paper's "min".
    affinity : {"auto", "nearest_neighbors", "gaussian", "precomputed"}, default="auto"
        The kind of graph. With "precomputed", X holds weights. "auto" is "precomputed" for a
        networkx graph, "gaussian" if `epsilon` is given, and "nearest_neighbors" otherwise.
    epsilon : float, default=None
        The ε of the Gaussian kernel exp(−d² / ε). None chooses it from the data.
    n_neighbors : int, default=15
        The number of neighbours per sample in the neighbour graph.
    metric : {"euclidean", "manhattan", "cosine", "correlation", "precomputed"}, default="euclidean"
        As in `knn_kernel`. With "precomputed", X holds distances. Columns are not standardized.
    random_state : int, Generator or RandomState, default=0
        Unused, as the embedding is deterministic. Both estimators take the same options.
    n_jobs : int, default=None
        The number of threads. None is OMP_NUM_THREADS if that is set, or else every core.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The coordinates. Input with vertex names gives a dict or a DataFrame.
    eigenvalues_ : ndarray of shape (n_components,)
        The eigenvalues λ, in descending order.
    affinity_matrix_ : {ndarray, csr_array} of shape (n_samples, n_samples)
        The filtered graph, of the input's type if that is a graph.
    audit_ : Audit or None
        The result of `audit_edges`, if ``rule="auto"`` ran it.
    false_share_ : float or None
        The audit's estimate of the fraction of false edges.
    bandwidth_ : float or ndarray of shape (n_samples,)
        The Gaussian kernel's ε, or that of each sample in a neighbour graph.
    n_connected_components_ : int
        The number of components of the filtered graph, small ones not counted.
    component_labels_ : ndarray of shape (n_samples,)
        Each sample's component, numbered from the largest.
    placed_ : ndarray of shape (n_samples,)
        True for the samples whose coordinates were interpolated from their neighbours.
    recall_ : float
        The fraction of the true nearest neighbours that the search found, on a sample.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    >>> Y = FilteredEmbedding(n_neighbors=6).fit_transform(np.c_[np.cos(angles), np.sin(angles)])
    >>> np.allclose(np.hypot(*Y.T), np.sqrt(2))
    True
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        k: int = 2,
        rule: Rule = "auto",
        affinity: Affinity = "auto",
        epsilon: float | None = None,
        n_neighbors: int = 15,
        metric: Metric = "euclidean",
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.k, self.rule, self.affinity, self.epsilon = k, rule, affinity, epsilon
        self.n_neighbors, self.metric = n_neighbors, metric
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: EstimatorInput, y: object = None) -> Self:
        """Compute the embedding of X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features), networkx graph or AnnData
            The samples, or their weights or distances, of shape (n_samples, n_samples). An AnnData
            gives its principal components, or its neighbour graph with "precomputed".
        y : None
            Ignored.

        Returns
        -------
        FilteredEmbedding
            The fitted estimator.

        Raises
        ------
        ValueError
            If X or a parameter is invalid, or the filter leaves too few edges.

        Examples
        --------
        >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
        >>> FilteredEmbedding(1, affinity="precomputed").fit(path).eigenvalues_.round(6).tolist()
        [0.5]
        """
        check_positive_integer("n_components", self.n_components)
        graph = self._fit_graph(X, self.n_components)
        with self._use_threads(graph.options, graph.M):
            self._embedding = embedding = pipeline.compute_embedding(graph, self.n_components)
        self.embedding_ = self._wrap_rows(embedding.coordinates)
        self.eigenvalues_ = embedding.eigenvalues
        self.placed_ = self._wrap_rows(embedding.is_interpolated)
        self._set_components(embedding.components)
        if (component_count := self.n_connected_components_) > 1:
            warnings.warn(
                f"The graph has {component_count} components, so up to {component_count - 1} "
                "coordinates only tell them apart; see component_labels_.",
                stacklevel=2,
            )
        return self

    def fit_transform(self, X: EstimatorInput, y: object = None) -> InputDependent:
        """Compute the embedding of X, and return it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features), networkx graph or AnnData
            As in `fit`.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The coordinates, in the form of ``embedding_``.

        Examples
        --------
        >>> FilteredEmbedding(3).fit_transform(np.random.default_rng(0).random((50, 4))).shape
        (50, 3)
        """
        self.fit(X)
        coordinates = self._embedding.coordinates[self._graph.input.vertex_of_row]
        return self._wrap_output(coordinates, self._names)

    def transform(self, X: EstimatorInput) -> InputDependent:
        """Extend the embedding by one step of the walk. Fitted rows keep their coordinates.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), networkx graph or AnnData
            Samples, or their weights or distances to the fitted samples.

        Returns
        -------
        ndarray of shape (n_queries, n_components)
            The coordinates. Input with vertex names gives a dict or a DataFrame.

        Raises
        ------
        ValueError
            If X does not match the fitted input, or a row has no edge to a fitted vertex.

        Examples
        --------
        >>> X = np.random.default_rng(0).random((50, 4))
        >>> FilteredEmbedding().fit(X[:45]).transform(X[45:]).shape
        (5, 2)
        """
        coordinates, names = self._map_rows(
            X,
            lambda vertices: self._embedding.coordinates[vertices],
            lambda Y: pipeline.extend_embedding(Y, self._graph, self._embedding),
        )
        return self._wrap_output(coordinates, names)

    def _wrap_output(self, coordinates: np.ndarray, names: VertexNames) -> InputDependent:
        """Label the rows in a form that `set_output` can convert: it would transpose a dict."""
        own_config = getattr(self, "_sklearn_output_config", {})
        container = own_config.get("transform", get_config()["transform_output"])
        if container == "default":
            return names.wrap_vertex_values(coordinates)
        return names.wrap_as_frame(coordinates) if container == "pandas" else coordinates

    def get_feature_names_out(self, input_features: MatrixLike | None = None) -> np.ndarray:
        """Return the names of the coordinates.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Only validated against the names seen in `fit`.

        Returns
        -------
        ndarray of shape (n_components,)
            The names phi1, phi2 and so on.

        Examples
        --------
        >>> FilteredEmbedding().fit(np.eye(9) * range(9)).get_feature_names_out().tolist()
        ['phi1', 'phi2']
        """
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # for its validation
        return np.array([f"phi{j + 1}" for j in range(len(self.eigenvalues_))], dtype=object)


class FilteredClustering(ClusterMixin, _FilteredEstimator):  # type: ignore[misc]
    """Spectral clustering by the filtered random walk on a table or a graph.

    With ``n_clusters="auto"``, partitions of many sizes are scored by one criterion, and its local
    optima are the levels. A network's criterion is modularity × (likelihood gain / entropy) ×
    stability across resolutions, with a bonus if finer partitions are less likely. A table's is
    entropy × (1 − cut / cut without clusters).

    Parameters
    ----------
    n_clusters : int or "auto", default=8
        The number of clusters. "auto" chooses it from the data, from 1 to about a thousand.
    assign_labels : {"auto", "kmeans", "block_model"}, default="auto"
        With "kmeans", the labels come from k-means on the leading eigenvectors. "block_model"
        refines several such starts under a planted partition model, and keeps the best. "auto" is
        "block_model" for a precomputed affinity, and "kmeans" otherwise.
    k : int, default=2
        As in `FilteredEmbedding`.
    rule : {"auto", "min", "product", "quorum"} or callable, default="auto"
        As in `FilteredEmbedding`.
    affinity : {"auto", "nearest_neighbors", "gaussian", "precomputed"}, default="auto"
        As in `FilteredEmbedding`.
    epsilon : float, default=None
        As in `FilteredEmbedding`.
    n_neighbors : int, default=15
        As in `FilteredEmbedding`.
    metric : {"euclidean", "manhattan", "cosine", "correlation", "precomputed"}, default="euclidean"
        As in `FilteredEmbedding`.
    random_state : int, Generator or RandomState, default=0
        Seeds the search for clusters.
    n_jobs : int, default=None
        As in `FilteredEmbedding`.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each sample's cluster, numbered from the largest. Vertex names give a dict or a Series.
    n_clusters_ : int
        The number of clusters in ``labels_``.
    levels_ : list of ClusterLevel
        The levels, best first. The first has ``labels_``, and is the only one for a given count.
    level_scores_ : dict of int to float
        The score of each number of clusters that was evaluated.
    assign_labels_ : {"kmeans", "block_model"}
        The method that ran.

    Notes
    -----
    It also has the attributes of `FilteredEmbedding`. ``embedding_``, ``eigenvalues_`` and
    ``placed_`` are computed when one of them is first read.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([0, 10, 20], 30)[:, None]
    >>> np.bincount(FilteredClustering("auto").fit_predict(X)).tolist()
    [30, 30, 30]
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = 8,
        *,
        assign_labels: Literal["auto"] | LabelMethod = "auto",
        k: int = 2,
        rule: Rule = "auto",
        affinity: Affinity = "auto",
        epsilon: float | None = None,
        n_neighbors: int = 15,
        metric: Metric = "euclidean",
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.assign_labels = n_clusters, assign_labels
        self.k, self.rule, self.affinity, self.epsilon = k, rule, affinity, epsilon
        self.n_neighbors, self.metric = n_neighbors, metric
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: EstimatorInput, y: object = None) -> Self:
        """Cluster X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features), networkx graph or AnnData
            The samples, or their weights or distances, of shape (n_samples, n_samples). An AnnData
            gives its principal components, or its neighbour graph with "precomputed".
        y : None
            Ignored.

        Returns
        -------
        FilteredClustering
            The fitted estimator.

        Raises
        ------
        ValueError
            If X or a parameter is invalid, or `n_clusters` exceeds the distinct samples.

        Examples
        --------
        >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
        >>> FilteredClustering(2, affinity="precomputed").fit(triangles).labels_.tolist()
        [0, 0, 0, 1, 1, 1]
        """
        n_clusters = None
        if self.n_clusters != "auto":
            check_positive_integer("n_clusters", self.n_clusters)
            n_clusters = int(self.n_clusters)
        check_choice(
            "assign_labels", self.assign_labels, ("auto", *get_args(LabelMethod.__value__))
        )
        is_network = self._resolve_options(X).affinity == "precomputed"
        method: LabelMethod = "block_model" if is_network else "kmeans"
        method = method if self.assign_labels == "auto" else self.assign_labels
        graph = self._fit_graph(X, n_clusters or 1, canonical_order=True)
        with self._use_threads(graph.options, graph.M):
            clustering = pipeline.compute_clustering(graph, n_clusters, method, self.random_state)
        source = graph.input
        row_labels = [
            sort_labels_by_size(e.labels[source.vertex_of_row]) for e in clustering.levels
        ]
        self.levels_: list[ClusterLevel[InputDependent]] = [
            replace(level, labels=self._names.wrap_vertex_values(labels))
            for level, labels in zip(clustering.levels, row_labels, strict=True)
        ]
        self.labels_, self.n_clusters_ = self.levels_[0].labels, self.levels_[0].n_clusters
        self.level_scores_, self.assign_labels_ = clustering.scores, method
        self._vertex_labels = row_labels[0][source.row_of_vertex]
        self._embedding: Embedding | None = None
        self._set_components(clustering.components)
        return self

    def _get_embedding(self) -> Embedding:
        if self._embedding is None:
            active_count = int(
                np.sum(label_active_components(self._graph.input.W, self._graph.M, 1) >= 0)
            )
            n_clusters = min(self.n_clusters_, MAX_EIGENVECTOR_CLUSTERS, active_count)
            n_components = count_eigenvectors(n_clusters, active_count)
            with self._use_threads(self._graph.options, self._graph.M):
                self._embedding = pipeline.compute_embedding(self._graph, n_components)
        return self._embedding

    @property
    def embedding_(self) -> InputDependent:
        """The coordinates that `FilteredEmbedding` gives."""
        return self._wrap_rows(self._get_embedding().coordinates)

    @property
    def eigenvalues_(self) -> np.ndarray:
        """The eigenvalue of each coordinate."""
        return self._get_embedding().eigenvalues

    @property
    def placed_(self) -> InputDependent:
        """True for the samples whose coordinates were interpolated from their neighbours."""
        return self._wrap_rows(self._get_embedding().is_interpolated)

    def predict(self, X: EstimatorInput) -> InputDependent:
        """Return the cluster with the highest `predict_proba`. A fitted row gets its label.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), networkx graph or AnnData
            Samples, or their weights or distances to the fitted samples.

        Returns
        -------
        ndarray of shape (n_queries,)
            The labels. Input with vertex names gives a dict or a Series.

        Examples
        --------
        >>> model = FilteredClustering(2, n_neighbors=2).fit([[0], [1], [2], [7], [8], [9]])
        >>> model.predict([[1.5], [6]]).tolist()
        [0, 1]
        """
        labels, names = self._map_rows(
            X,
            lambda vertices: self._vertex_labels[vertices],
            lambda Y: self._compute_new_probabilities(Y).argmax(axis=1),
        )
        return names.wrap_vertex_values(labels)

    def predict_proba(self, X: EstimatorInput) -> InputDependent:
        """Return the probability that a short random walk from each row ends in each cluster.

        A new row is no vertex, so its walk takes one step into the graph. The walk from a fitted
        row takes 0, 1 or 2 steps with the probabilities 4/7, 2/7 and 1/7.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_queries, n_features), networkx graph or AnnData
            Samples, or their weights or distances to the fitted samples.

        Returns
        -------
        ndarray of shape (n_queries, n_clusters_)
            Rows that sum to 1. Input with vertex names gives a dict or a DataFrame.

        Examples
        --------
        >>> triangles = np.kron(np.eye(2), np.ones((3, 3)))
        >>> model = FilteredClustering(2, affinity="precomputed").fit(triangles)
        >>> model.predict_proba([[3, 0, 0, 0, 0, 1]]).tolist()
        [[0.75, 0.25]]
        """
        probabilities, names = self._map_rows(
            X, self._compute_fitted_probabilities, self._compute_new_probabilities
        )
        return names.wrap_vertex_values(probabilities)

    def _compute_new_probabilities(self, Y: Points) -> np.ndarray:
        return to_dense(compute_transition_rows(Y, self._graph.input) @ self._get_membership())

    def _compute_fitted_probabilities(self, vertices: np.ndarray) -> np.ndarray:
        P, membership = compute_transitions(self._graph.M), self._get_membership()
        moved = to_dense(P[vertices] @ (2 * membership + P @ membership)) / 7
        # A walk from a vertex with no edge stays there.
        return np.asarray(
            moved + (1 - moved.sum(axis=1, keepdims=True)) * membership[vertices].toarray()
        )

    def _get_membership(self) -> sparse.csr_array:
        return build_membership_matrix(self._vertex_labels, self.n_clusters_).T.tocsr()
