"""The error counts, against a NumPy transcription of the paper's formulas."""

import numpy as np
import pytest

from markovfilter.halfspace import halfspace_errors
from replication.common.settings import READINGS
from replication.multi_dataset.datasets import draw_sample, load_study_dataset
from replication.multi_dataset.experiment import build_sample_kernel, measure_errors

SETTINGS = {
    "rule": "min",
    "k_values": [1, 2, 5],
    "readings": READINGS,
    "epsilon_factors": [0.5],
    "false_edges_per_point": [0, 2],
    "seeds": [0],
    "max_rows": 60,
}


def count_reference_errors(sample, measurement):
    X, n = sample.X, len(sample.X)
    D = ((X[:, None] - X) ** 2).sum(axis=2)
    W = np.exp(-D / (measurement.epsilon_factor * np.median(D[np.triu_indices(n, 1)]))) - np.eye(n)
    for i, j in sample.shuffled_pairs[: measurement.false_edges_per_point * n]:
        W[i, j] = W[j, i] = 1
    P = W / W.sum(axis=0)
    S = np.min([np.linalg.matrix_power(P, t + 1) for t in range(measurement.k)], axis=0)
    S /= S.sum(axis=0)
    A = {"printed": S, "symmetrized": (S + S.T) / 2, "walk": S.T}[measurement.reading]
    values, vectors = np.linalg.eig(A - np.diag(A.sum(axis=1)))
    return halfspace_errors(vectors.real[:, np.argsort(-values.real)[1:3]], sample.is_positive)


@pytest.mark.parametrize("name", ["sonar", "votes"])
def test_errors_match_the_transcription(name):
    dataset = load_study_dataset(name)
    sample = draw_sample(name, dataset, 60, seed=0)
    measurements = list(measure_errors({name: dataset}, **SETTINGS))
    assert len(measurements) == 18
    expected = [count_reference_errors(sample, each) for each in measurements]
    assert [each.errors for each in measurements] == expected


def test_false_edges_are_distinct_symmetric_pairs_of_weight_one():
    sample = draw_sample("sonar", load_study_dataset("sonar"), 40, seed=0)
    clean, perturbed = (build_sample_kernel(sample, 10, rate) for rate in (0, 1.5))
    assert perturbed[perturbed != clean].tolist() == [1] * 2 * 60
    np.testing.assert_array_equal(perturbed, perturbed.T)
    assert not perturbed.diagonal().any()


def test_disconnected_kernel_has_no_error_count():
    rng = np.random.default_rng(0)
    # The large cluster sets the median distance, so the weights between clusters underflow.
    X = np.repeat(1e4 * np.arange(5), [80, 5, 5, 5, 5])[:, None] + rng.normal(size=(100, 2))
    datasets = {"clusters": {"features": X, "labels": rng.choice(["a", "b"], 100)}}
    settings = SETTINGS | {"false_edges_per_point": [0], "max_rows": 100}
    assert {each.errors for each in measure_errors(datasets, **settings)} == {None}


def test_false_edges_are_kept_when_an_outlier_is_isolated():
    dataset = load_study_dataset("thyroid")
    settings = SETTINGS | {"readings": ["walk"], "k_values": [2], "seeds": [2], "max_rows": 200}
    settings |= {"epsilon_factors": [0.125], "false_edges_per_point": [2]}
    (measurement,) = measure_errors({"thyroid": dataset}, **settings)
    # One row of this sample has degree 4e-18 under Q. Only its own side may differ.
    expected = count_reference_errors(draw_sample("thyroid", dataset, 200, seed=2), measurement)
    assert abs(measurement.errors - expected) <= 1
