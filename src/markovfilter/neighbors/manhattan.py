"""Pairwise Manhattan distances: no matrix product gives them, and SciPy does not use SIMD."""

import numpy as np

from markovfilter.base.jit import compile_loop

TILE_SIZE = 256  # rows of X per tile: their partial sums stay in the L1 cache


@compile_loop
def compute_manhattan_distances(Y: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return D[i, j] = |Y[i] − X[j]|₁."""
    D = np.zeros((len(Y), len(X)))
    for start in range(0, len(X), TILE_SIZE):
        columns = X[start : start + TILE_SIZE].T.copy()
        for i in range(len(Y)):
            sums = D[i, start : start + TILE_SIZE]
            for feature in range(len(columns)):
                y, column = Y[i, feature], columns[feature]
                for j in range(len(sums)):
                    sums[j] += abs(y - column[j])
    return D
