"""Integer label arrays."""

import numpy as np


def compact_labels(labels: np.ndarray) -> np.ndarray:
    """Renumber non-negative labels to 0, 1, … in their order, with no number unused."""
    return np.asarray((np.cumsum(np.bincount(labels) > 0) - 1)[labels])


def sort_labels_by_size(labels: np.ndarray) -> np.ndarray:
    """Renumber the groups from the largest. Ties go to the group that appears first.

    >>> sort_labels_by_size(np.array([7, 2, 2, 5])).tolist()
    [1, 0, 0, 2]
    """
    _, first_indices, labels, sizes = np.unique(labels, True, True, True)
    return np.argsort(np.lexsort((first_indices, -sizes)))[labels]
