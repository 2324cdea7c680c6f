"""One-vs-rest error rates of the best half-space in an embedding."""

import numpy as np

from replication.common.settings import ChainEmbedding
from replication.embeddings.classifier import count_errors


def list_positive_classes(labels: np.ndarray | None) -> list[str]:
    """Return the positive class of each one-vs-rest task. Two classes give one task.

    >>> list_positive_classes(np.array(["sick", "healthy"]))
    ['sick']
    """
    classes = [] if labels is None else sorted(set(labels.tolist()))
    return classes[1:] if len(classes) == 2 else classes


def compute_error_rates(embedding: ChainEmbedding, labels: np.ndarray) -> np.ndarray:
    """Return the error rate of each task, or NaN if the embedding is degenerate."""
    Y, classes = embedding["coordinates"], list_positive_classes(labels)
    if Y is None:
        return np.full(len(classes), np.nan)
    return np.array([count_errors(Y, labels == name) / len(labels) for name in classes])
