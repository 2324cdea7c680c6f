"""The leading eigenvectors of the random walk on a graph with one or more components."""

import numpy as np

from markovfilter.base.types import Weights
from markovfilter.base.weights import extract_subgraph
from markovfilter.eigen import (
    Eigenpairs,
    IterationCallback,
    compute_laplacian_eigenpairs,
    fix_signs,
)


def compute_walk_eigenpairs(
    M: Weights, components: np.ndarray, n_components: int, callback: IterationCallback | None = None
) -> Eigenpairs:
    """Return the walk's leading eigenpairs but the constant, with zeros where components is -1.

    With c components, the first c − 1 vectors have eigenvalue 1 and are constant on each.
    `callback` receives the intermediate Laplacian eigenpairs of the largest component.
    """
    is_active, component_count = components >= 0, components.max() + 1
    if n_components >= (active_count := is_active.sum()):
        raise ValueError(
            f"n_components={n_components} is too large: {active_count} of {len(components)} "
            f"vertices keep edges, which gives at most {max(0, active_count - 1)} coordinates."
        )
    degrees = (M @ is_active.astype(M.dtype)).astype(float)
    volumes = np.bincount(components[is_active], degrees[is_active])
    contrast_count = min(component_count - 1, n_components)
    eigenvalues, eigenvectors = np.ones(n_components), np.zeros((len(components), n_components))
    if contrast_count:
        contrasts = _compute_contrasts(volumes / volumes.sum(), contrast_count)
        eigenvectors[is_active, :contrast_count] = contrasts[components[is_active]]
    remaining_count = n_components - contrast_count
    candidates = []
    for label in range(component_count if remaining_count else 0):
        members = components == label
        values, vectors = compute_laplacian_eigenpairs(
            extract_subgraph(M, members),
            min(remaining_count, members.sum() - 1),
            callback=None if label else callback,
        )
        vectors *= np.sqrt(volumes.sum())
        if component_count == 1:
            eigenvectors[members] = vectors
            return 1 - values, eigenvectors
        candidates += [(value, members, v) for value, v in zip(values, vectors.T, strict=True)]
    candidates.sort(key=lambda candidate: candidate[0])
    for j, (value, members, vector) in enumerate(candidates[:remaining_count], contrast_count):
        eigenvalues[j], eigenvectors[members, j] = 1 - value, vector
    return eigenvalues, eigenvectors


def _compute_contrasts(volume_fractions: np.ndarray, contrast_count: int) -> np.ndarray:
    """Return π-orthonormal functions of the component. The first has a distinct value on each."""
    angles = np.pi * (np.arange(len(volume_fractions)) + 0.5) / len(volume_fractions)
    cosines = np.cos(np.outer(angles, np.arange(contrast_count + 1)))
    scale = np.sqrt(volume_fractions.clip(1e-12))[:, None]
    return fix_signs(np.linalg.qr(scale * cosines).Q[:, 1:] / scale)
