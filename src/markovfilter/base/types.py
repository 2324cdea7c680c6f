"""Type aliases. They are evaluated lazily, so networkx and pandas are not imported at run time."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

type FloatArray = NDArray[np.floating]
type IntArray = NDArray[np.integer]
type BoolArray = NDArray[np.bool_]

# Validated matrices, which the stages exchange.
type Points = np.ndarray | sparse.csr_array  # shape (n_samples, n_features)
type Weights = np.ndarray | sparse.csr_array  # shape (n_vertices, n_vertices)

# Inputs of public functions.
type SparseMatrix = sparse.sparray | sparse.spmatrix
type MatrixLike = ArrayLike | SparseMatrix
type NetworkxGraph = nx.Graph[Hashable]
type GraphLike = MatrixLike | NetworkxGraph | pd.DataFrame
type RandomState = int | np.random.Generator | np.random.RandomState | None
