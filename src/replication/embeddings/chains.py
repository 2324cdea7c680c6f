"""Embed the chain P or Q of standardized points, under each reading."""

import warnings
from collections.abc import Sequence

import numpy as np

import markovfilter as mf
from markovfilter.base.weights import compute_degrees
from markovfilter.embedding.coordinates import embed_graph
from markovfilter.neighbors.kernels import choose_epsilon
from replication.common.readings import compute_reading_eigenpairs, compute_reading_mass
from replication.common.rules import load_rule
from replication.common.settings import READINGS, ChainEmbedding, ChainSettings

# The error of a unit eigenvector is about this divided by its eigengap.
_ROUNDING_ERROR = 100 * np.finfo(float).eps
MAX_ISOLATED_FRACTION = 0.05  # with more isolated points, an embedding counts as degenerate


def compute_chain_weights(X: np.ndarray, setting: ChainSettings) -> np.ndarray:
    """Return the symmetric weights M whose random walk is P (k = 1) or Q."""
    W = mf.gaussian_kernel(X, setting.epsilon)
    return np.asarray(mf.filter_kernel(W, setting.k, load_rule(setting.rule)))


def embed_chain(
    X: np.ndarray | None, M: np.ndarray, setting: ChainSettings, reading: str
) -> ChainEmbedding:
    """Embed the points X, whose chain has the weights M. Each coordinate has variance 1.

    X is None if M does not follow from X and `setting` alone, as with false edges.
    """
    n_components = setting.dimensions + 1  # the extra eigenpair gives the eigengap
    try:
        if reading == "walk":
            eigenvalues, eigenvectors = _compute_diffusion_map(X, M, setting, n_components)
        else:
            eigenvalues, eigenvectors = compute_reading_eigenpairs(M, n_components, reading)
        Y = eigenvectors[:, :-1]
        _check_resolution(Y, compute_reading_mass(M, reading), eigenvalues[-1] - eigenvalues[-2])
    except ValueError as error:
        status = f"degenerate: {error}"
        return ChainEmbedding(reading=reading, setting=setting, coordinates=None, status=status)
    return ChainEmbedding(
        reading=reading,
        setting=setting,
        coordinates=Y / Y.std(axis=0),
        status="ok",
        eigenvalues=1 - eigenvalues if reading == "walk" else -eigenvalues,
        eigenvectors=eigenvectors,
    )


def embed_readings(
    X: np.ndarray, setting: ChainSettings, readings: Sequence[str] = READINGS
) -> list[ChainEmbedding]:
    M = compute_chain_weights(X, setting)
    return [embed_chain(X, M, setting, reading) for reading in readings]


def pair_with_unfiltered(setting: ChainSettings) -> list[ChainSettings]:
    """Return the settings of P and of Q."""
    return [setting._replace(k=1), setting]


def choose_rounded_epsilon(X: np.ndarray, factor: float = 1) -> float:
    """Return `factor` times the library's default ε, to two digits, for use in config.yaml."""
    return float(f"{factor * choose_epsilon(X):.2g}")


def _compute_diffusion_map(
    X: np.ndarray | None, M: np.ndarray, setting: ChainSettings, n_components: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Laplacian eigenvalues and the coordinates of the library's embedding."""
    if np.mean(compute_degrees(M) == 0) > MAX_ISOLATED_FRACTION:
        raise ValueError("the weights vanish")
    embedding = embed_graph(M, M, n_components, trim=False)
    if embedding.is_interpolated.mean() > MAX_ISOLATED_FRACTION:
        raise ValueError("the weights vanish")
    if X is None or not embedding.is_interpolated.any():
        return 1 - embedding.eigenvalues, embedding.coordinates
    # The weights of some outliers underflow in M. The estimator extends to them from X.
    model = mf.FilteredEmbedding(
        n_components, k=setting.k, rule=load_rule(setting.rule), epsilon=setting.epsilon
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a disconnected graph
        coordinates = np.asarray(model.fit_transform(X))
    return 1 - model.eigenvalues_, coordinates


def _check_resolution(Y: np.ndarray, mass: np.ndarray, eigengap: float) -> None:
    """Raise a ValueError if rounding error could determine the coordinates Y."""
    if eigengap < _ROUNDING_ERROR:
        raise ValueError("the eigenvalues coincide")
    if _compute_min_spread(Y, mass) < _ROUNDING_ERROR / eigengap:
        raise ValueError("most points lie too close together to resolve")


def _compute_min_spread(Y: np.ndarray, mass: np.ndarray) -> float:
    """Return the least directional deviation of the inner half of Y, scaled to unit vectors."""
    V = Y * np.sqrt(np.median(mass) / (mass @ Y**2))
    distances = np.linalg.norm(V - np.median(V, axis=0), axis=1)
    inner = V[np.argsort(distances)[: len(V) // 2]]
    singular_values = np.linalg.svd(inner - inner.mean(axis=0), compute_uv=False)
    return float(singular_values[-1] / len(inner) ** 0.5)
