"""The algebra of the random-walk notes, and their comparison of two embeddings."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist

from markovfilter.eigen import fix_signs
from markovfilter.walk.commute import commute_times
from markovfilter.walk.embedding import commute_embedding
from markovfilter.walk.hitting import hitting_times
from markovfilter.walk.transitions import transition_matrix
from replication.common.verdicts import Claim, Finding
from replication.walks.simulation import make_three_clusters


class ClusterEmbeddings(NamedTuple):
    labels: np.ndarray
    coordinates: dict[str, dict[str, np.ndarray]]  # by graph, then "y" (spectral) or "z" (commute)


def _build_laplacian(W: np.ndarray) -> np.ndarray:
    return np.asarray(np.diag(W.sum(axis=1)) - W)


def compute_embeddings() -> ClusterEmbeddings:
    """Embed three clusters, with and without the edges between them."""
    W, labels = make_three_clusters()
    graphs = {"connected": W, "3 components": W * (labels[:, None] == labels)}
    coordinates = {
        name: {"y": _compute_spectral_embedding(A), "z": commute_embedding(A)}
        for name, A in graphs.items()
    }
    return ClusterEmbeddings(labels, coordinates)


def _compute_spectral_embedding(W: np.ndarray) -> np.ndarray:
    """Return the span of L's first three eigenvectors, orthogonal to the constant vector."""
    values, U = np.linalg.eigh(_build_laplacian(W))
    if values[1] > 1e-9:
        return fix_signs(U[:, 1:3])
    # The basis of a repeated eigenvalue is arbitrary. Two vertices fix it on every platform.
    U = U[:, :3] - U[:, :3].mean(axis=0)
    return fix_signs(U @ np.linalg.qr(U[[0, -1]].T)[0])


def _check_identities() -> list[Claim]:
    """The library never forms L⁺, so each side comes from a different computation."""
    W = make_three_clusters()[0]
    d, volume, eye = W.sum(axis=1), W.sum(), np.eye(len(W))
    P, H, C, Z = transition_matrix(W), hitting_times(W), commute_times(W), commute_embedding(W)
    L_pinv = np.linalg.pinv(_build_laplacian(W), rtol=1e-10)
    unshifted = volume * L_pinv @ (d[:, None] / volume - eye)
    resistance = L_pinv.diagonal() + L_pinv.diagonal()[:, None] - 2 * L_pinv
    identities = {
        "transition": ("P = D⁻¹W = I − D⁻¹L", P, eye - _build_laplacian(W) / d[:, None]),
        "sign-printed": (
            "(I − P)H = 11ᵀ + vol(V) D⁻¹, as printed",
            H - P @ H,
            1 + volume * eye / d,
        ),
        "sign-corrected": (
            "LH = vol(V)(π1ᵀ − I), which needs the sign before vol(V) D⁻¹ to be minus",
            _build_laplacian(W) @ H,
            d[:, None] - volume * eye,
        ),
        "pseudo-inverse": (
            "H_ij = H̃_ij − H̃_jj, where H̃ = vol(V) L⁺(π1ᵀ − I)",
            H,
            unshifted - unshifted.diagonal(),
        ),
        "resistance": ("c_ij = vol(V) (eᵢ − eⱼ)ᵀ L⁺ (eᵢ − eⱼ)", C, volume * resistance),
        "inner-products": ("zᵢᵀzⱼ = L⁺_ij for the rows z of U (Λ⁺)^½", Z @ Z.T, L_pinv),
        "distances": ("c_ij = vol(V) ‖zᵢ − zⱼ‖²", C, volume * cdist(Z, Z, "sqeuclidean")),
    }
    claims = []
    for name, (statement, left, right) in identities.items():
        relative_error = abs(left - right).max() / abs(left).max()
        value = "below 1e-9" if relative_error < 1e-9 else f"{relative_error:.2g}"
        measure = "Largest difference between the two sides, over the largest entry"
        findings = [Finding(value, relative_error < 1e-9)]
        claims.append(Claim(f"walk-{name}", "notes", statement, "derived", measure, findings))
    return claims


def _check_parallel_paths() -> Claim:
    times, volumes = [], []
    for path_count in 1, 2, 4:
        W = np.zeros((2 + path_count, 2 + path_count))
        W[:2, 2:] = W[2:, :2] = 1
        times.append(commute_times(W, (0, 1)))
        volumes.append(W.sum())
    # The paths also raise vol(V). Divided by it, the commute time is the resistance.
    meanings = {"commute time": np.array(times), "resistance": np.divide(times, volumes)}
    findings = [
        Finding(
            ", ".join(f"{v:g}" for v in values), max(np.diff(values)) < -1e-9, {"meaning": name}
        )
        for name, values in meanings.items()
    ]
    statement = "Several shortest paths reduce the commute time"
    measure = "Its value across 1, 2 and 4 paths of two edges; must fall"
    return Claim("walk-paths", "notes", statement, "in words", measure, findings)


def _compute_between_variance(Y: np.ndarray, labels: np.ndarray) -> float:
    """Return the between-cluster fraction of Y's variance."""
    Y = Y - Y.mean(axis=0)
    means = np.array([Y[labels == k].mean(axis=0) for k in np.unique(labels)])
    return float(np.sum(means[labels] ** 2) / np.sum(Y**2))


def build_claims(embeddings: ClusterEmbeddings) -> list[Claim]:
    labels, (connected, disconnected) = embeddings.labels, embeddings.coordinates.values()
    leading, full = (
        np.corrcoef(pdist(connected["y"]), pdist(Z))[0, 1]
        for Z in (connected["z"][:, :2], connected["z"])
    )
    y, z = (_compute_between_variance(disconnected[name], labels) for name in "yz")
    return [
        *_check_identities(),
        _check_parallel_paths(),
        Claim(
            "walk-connected",
            "notes",
            "On a connected graph the spectral and commute embeddings play a like part",
            "in words",
            "Correlation of their pairwise distances on three groups; must exceed 0.9",
            [
                Finding(f"{full:.3f}", full > 0.9, {"meaning": "all commute coordinates"}),
                Finding(f"{leading:.3f}", leading > 0.9, {"meaning": "the first two"}),
            ],
        ),
        Claim(
            "walk-components",
            "notes",
            "With K components, the spectral embedding separates them and the commute one does not",
            "derived",
            "Share of the variance that lies between three components; must be 1 and 0",
            [Finding(f"spectral {y:.3f}, commute {z:.3f}", y > 1 - 1e-9 and z < 1e-9)],
        ),
    ]
