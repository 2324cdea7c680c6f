"""Measure one of the paper's data sets, at its settings, under each combination of open choices."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from markovfilter import transition_matrix
from markovfilter.base.points import SquaredDistances
from replication.common.files import Row
from replication.common.settings import PAPER_DATASETS, READINGS, ChainSettings, expand_grid
from replication.data.preparation import Preprocessing, preprocess_dataset
from replication.data.uci import Dataset
from replication.embeddings.chains import compute_chain_weights, embed_chain
from replication.embeddings.scores import compute_error_rates
from replication.walks.measures import (
    measure_bottleneck,
    measure_commute_times,
    measure_shortest_paths,
)

# The first value of each choice is the default.
DEVIATIONS = ("sample", "population")
OPEN_CHOICES: dict[str, dict[str, Sequence[object]]] = {
    "wine": {},
    "heart": {"missing": ["dropped", "imputed"]},
    "wdbc": {"features": [30, 10]},  # the first 10 are the means of the paper's "10 aspects"
    "ionosphere": {"epsilon": [10, 3, 30, 100, 300]},
}
DIFFUSION_TIMES = (1, 2, 4)
DEPTHS = (2, 5)  # the two values of k that the paper uses

type Case = tuple[Row, Row]  # a combination of choices, and the measures under it


@dataclass
class ChoiceMeasurements:
    dataset: str
    embeddings: list[Case] = field(default_factory=list)  # also by reading
    distances: list[Case] = field(default_factory=list)  # also by t
    walks: list[Case] = field(default_factory=list)


def measure_choices(data: Dataset, dataset: str) -> ChoiceMeasurements:
    measurements, setting = ChoiceMeasurements(dataset), PAPER_DATASETS[dataset].setting
    for choices in expand_grid(**OPEN_CHOICES[dataset], deviation=DEVIATIONS):
        options = {key: choices[key] for key in Preprocessing._fields if key in choices}
        points = preprocess_dataset(data, Preprocessing(**options))
        setting = setting._replace(epsilon=choices.get("epsilon", setting.epsilon))
        _add_cases(measurements, choices, points["features"], np.asarray(points["labels"]), setting)
    return measurements


def _add_cases(
    output: ChoiceMeasurements,
    choices: Row,
    X: np.ndarray,
    labels: np.ndarray,
    setting: ChainSettings,
) -> None:
    weights = {k: compute_chain_weights(X, setting._replace(k=k)) for k in (1, *DEPTHS)}
    for reading in READINGS:
        embeddings = {
            k: embed_chain(X, M, setting._replace(k=k), reading) for k, M in weights.items()
        }
        Y_p, Y_q = embeddings[1]["coordinates"], embeddings[setting.k]["coordinates"]
        if Y_p is None or Y_q is None:
            continue
        rates = {k: compute_error_rates(embeddings[k], labels) for k in embeddings}
        measures = {
            "P": rates[1],
            "Q": rates[setting.k],
            "by_depth": {k: rates[k].mean() for k in DEPTHS},
            "contraction": compute_contraction(
                _compute_distances(Y_p), _compute_distances(Y_q), labels
            ),
            "outliers": {
                name: [count_outliers(Y, labels == name) for Y in (Y_p, Y_q)]
                for name in set(labels)
            },
        }
        output.embeddings.append(({"reading": reading} | choices, measures))
    W, M = weights[1], weights[setting.k]
    for t in DIFFUSION_TIMES:
        before, after = compute_diffusion_distances(W, t), compute_diffusion_distances(M, t)
        ratios = compute_contraction(before, after, labels)
        output.distances.append((choices | {"t": t}, {"contraction": ratios}))
    P, Q = (measure_bottleneck(A, labels) | measure_commute_times(A, labels) for A in (W, M))
    output.walks.append((choices, {"P": P | measure_shortest_paths(W, labels), "Q": Q}))


def compute_diffusion_distances(M: np.ndarray, t: int) -> np.ndarray:
    """Return D with D(i, j)² = Σₘ (Pᵗᵢₘ − Pᵗⱼₘ)² / πₘ, for the walk P on symmetric weights M."""
    stationary = M.sum(axis=1) / M.sum()
    P = np.asarray(transition_matrix(M))
    return _compute_distances(np.linalg.matrix_power(P, t) / np.sqrt(stationary))


def _compute_distances(Y: np.ndarray) -> np.ndarray:
    return np.sqrt(SquaredDistances(Y)(Y))


def compute_contraction(
    before: np.ndarray, after: np.ndarray, labels: np.ndarray
) -> dict[str, float]:
    """Return each class's spread in the distances `after`, divided by that in `before`."""
    return {
        name: compute_spread(after, labels == name) / compute_spread(before, labels == name)
        for name in sorted(set(labels.tolist()))
    }


def compute_spread(D: np.ndarray, is_member: np.ndarray) -> float:
    """Return the median distance within a class, divided by that from it to the other points."""
    within = D[is_member][:, is_member][np.triu_indices(is_member.sum(), 1)]
    return float(np.median(within) / np.median(D[is_member][:, ~is_member]))


def count_outliers(Y: np.ndarray, is_member: np.ndarray) -> int:
    """Count the members over three times as far from their median as the others' median is."""
    center = np.median(Y[is_member], axis=0)
    radius = 3 * np.linalg.norm(center - np.median(Y[~is_member], axis=0))
    return int((np.linalg.norm(Y[is_member] - center, axis=1) > radius).sum())
