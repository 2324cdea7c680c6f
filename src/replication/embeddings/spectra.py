"""Why an embedding changes with ε: eigenvalues, localization and eigenvalue crossings."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import subspace_angles

from replication.common.files import Row
from replication.common.settings import ChainEmbedding, ChainSettings
from replication.embeddings.chains import embed_readings

PROBE_FACTOR = 1.02  # a crossing is detected between ε / PROBE_FACTOR and ε · PROBE_FACTOR
MIN_CROSSING_ANGLE = np.pi / 4  # beyond it, a direction is more outside the span than inside


def compute_participation_ratios(F: np.ndarray) -> np.ndarray:
    """Return (Σ f²)² / (n Σ f⁴) for each column f: the fraction of the points that carry it.

    >>> compute_participation_ratios(np.array([[1, 1, -1, -1], [0, 0, 0, 5]]).T).tolist()
    [1.0, 0.25]
    """
    squares = np.square(F / np.abs(F).max(axis=0))
    return np.asarray(squares.sum(axis=0) ** 2 / (len(F) * np.square(squares).sum(axis=0)))


def build_spectrum_rows(embedding: ChainEmbedding) -> list[Row]:
    """Return a row for each eigenpair, rounded to the digits that every platform agrees on."""
    if embedding["coordinates"] is None:
        return []
    ratios = compute_participation_ratios(embedding["eigenvectors"])
    return [
        {"index": index, "eigenvalue": round(float(eigenvalue), 9)}
        | {"participation_ratio": float(f"{ratio:.3g}")}
        for index, (eigenvalue, ratio) in enumerate(
            zip(embedding["eigenvalues"], ratios, strict=True), start=1
        )
    ]


def detect_crossings(
    X: np.ndarray, setting: ChainSettings, readings: Sequence[str]
) -> dict[str, bool | None]:
    """Return for each reading whether a 2% change of ε swaps an eigenvector of the embedding.

    When the last eigenvalue in use crosses the next one, the span of the coordinates turns by
    about 90°. A crossing among those in use changes neither the span nor the error. The result is
    None if the embedding on either side is degenerate.
    """
    lower, upper = (
        embed_readings(X, setting._replace(epsilon=setting.epsilon * factor), readings)
        for factor in (1 / PROBE_FACTOR, PROBE_FACTOR)
    )
    crossings: dict[str, bool | None] = dict.fromkeys(readings)
    for below, above in zip(lower, upper, strict=True):
        Y, Z = below["coordinates"], above["coordinates"]
        if Y is not None and Z is not None:
            angle = subspace_angles(Y - Y.mean(axis=0), Z - Z.mean(axis=0)).max()
            crossings[below["reading"]] = bool(angle > MIN_CROSSING_ANGLE)
    return crossings
