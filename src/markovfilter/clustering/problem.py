"""The input of the clustering stage."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import sparse

from markovfilter.base.labels import sort_labels_by_size
from markovfilter.base.types import Points, Weights
from markovfilter.base.weights import extract_subgraph, find_components, to_canonical_csr

type LabelMethod = Literal["kmeans", "block_model"]


@dataclass(frozen=True)
class ClusteringProblem:
    """A filtered graph, the samples behind it if it comes from a table, and how to cluster it."""

    M: Weights
    method: LabelMethod
    rng: np.random.Generator
    X: Points | None = None
    dimension: float = 1.0  # the intrinsic dimension of X
    trim: bool = True  # as in `embed_graph`

    @cached_property
    def components(self) -> np.ndarray:
        """Each vertex's connected component, numbered from the largest."""
        return sort_labels_by_size(find_components(self.M, symmetric=True)[1])

    @cached_property
    def csr(self) -> sparse.csr_array:
        """M as the compiled loops need it."""
        return to_canonical_csr(self.M)

    def restrict(self, mask: np.ndarray) -> Self:
        """Return the problem on the vertices in `mask`."""
        if mask.all():
            return self
        X = None if self.X is None else self.X[mask]
        return replace(self, M=extract_subgraph(self.M, mask), X=X)
