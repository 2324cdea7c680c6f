"""The replication against the paper, transcribed with its column-stochastic matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from replication.common.readings import compute_reading_mass
from replication.common.settings import PAPER_DATASETS, READINGS, ChainSettings
from replication.data.preparation import Preprocessing, preprocess_dataset
from replication.data.uci import load_snapshot
from replication.embeddings.chains import compute_chain_weights, embed_chain, embed_readings
from replication.embeddings.experiment import embed_dataset
from replication.embeddings.scores import compute_error_rates
from replication.embeddings.spectra import detect_crossings
from replication.sweep.experiment import run_sweep


def build_operator(X, setting, reading):
    P = np.exp(-cdist(X, X, "sqeuclidean") / setting.epsilon)
    np.fill_diagonal(P, 0)
    P /= P.sum(axis=0)
    powers = [np.linalg.matrix_power(P, j + 1) for j in range(setting.k)]
    S = np.min(powers, axis=0) if setting.rule == "min" else np.prod(powers, axis=0)
    S /= S.sum(axis=0)
    S = {"printed": S, "symmetrized": (S + S.T) / 2, "walk": S.T}[reading]
    return S - np.diag(S.sum(axis=1))


def compute_leading_eigenvectors(T, n_components):
    values, vectors = np.linalg.eig(T)
    return vectors[:, np.argsort(-values.real)[1 : n_components + 1]].real


def assert_same_axes(Y, Z):
    Y, Z = Y / np.linalg.norm(Y, axis=0), Z / np.linalg.norm(Z, axis=0)
    np.testing.assert_allclose(Y, Z * np.sign((Y * Z).sum(axis=0)), atol=1e-8)


@pytest.mark.parametrize("name", PAPER_DATASETS)
@pytest.mark.parametrize("filtered", [False, True])
def test_embeddings_match_transcription(name, filtered):
    X, setting = preprocess_dataset(load_snapshot(name))["features"], PAPER_DATASETS[name].setting
    setting = setting if filtered else setting._replace(k=1)
    for embedding in embed_readings(X, setting):
        expected = compute_leading_eigenvectors(
            build_operator(X, setting, embedding["reading"]), setting.dimensions
        )
        assert_same_axes(embedding["coordinates"], expected)


@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from(["min", "product"]))
def test_right_and_left_eigenvectors_match_on_random_points(seed, k, rule):
    X, setting = np.random.default_rng(seed).normal(size=(25, 4)), ChainSettings(8, k, rule)
    M = compute_chain_weights(X, setting)
    for reading in READINGS:
        Y, T = (
            embed_chain(X, M, setting, reading)["coordinates"],
            build_operator(X, setting, reading),
        )
        assert_same_axes(Y, compute_leading_eigenvectors(T, 2))
        assert_same_axes(
            Y * compute_reading_mass(M, reading)[:, None], compute_leading_eigenvectors(T.T, 2)
        )


@pytest.mark.parametrize("epsilon", [1e-300, 0.01, 1e15, 1e300])
@pytest.mark.parametrize("k", [1, 2])
def test_degenerate_kernel_has_no_error_count(epsilon, k):
    rows = run_sweep(load_snapshot("wine"), "wine", [epsilon], [k]).rows
    assert len(rows) == 9
    assert all(row["errors"] is None and row["status"].startswith("degenerate: ") for row in rows)


@pytest.mark.parametrize(("epsilon", "k"), [(3, 1), (3, 5), (5, 1), (10, 2)])
def test_error_count_near_degeneracy_is_independent_of_row_order(epsilon, k):
    X, labels = preprocess_dataset(load_snapshot("wdbc")).values()
    forwards, backwards = (
        [
            compute_error_rates(embedding, labels[::step])
            for embedding in embed_readings(X[::step], ChainSettings(epsilon, k))
        ]
        for step in (1, -1)
    )
    np.testing.assert_array_equal(forwards, backwards)


def test_heart_drops_or_imputes_six_rows():
    assert len(preprocess_dataset(load_snapshot("heart"))["labels"]) == 297
    imputed = preprocess_dataset(load_snapshot("heart"), Preprocessing(missing="imputed"))[
        "features"
    ]
    assert imputed.shape == (303, 13)
    np.testing.assert_allclose(imputed.std(axis=0, ddof=1), 1)


@pytest.mark.parametrize("reading", READINGS)
def test_spectra_match_transcription(reading):
    result = embed_dataset(load_snapshot("wine"), "wine", 10, 2, readings=[reading])
    T = build_operator(result.points["features"], result.setting, reading)
    eigenvalues = np.sort(np.linalg.eigvals(T).real)[::-1][1:4] + (reading == "walk")
    F = compute_leading_eigenvectors(T, 3)
    rows = [row for row in result.measurements.spectra if row["chain"] == "Q"]
    assert [row["index"] for row in rows] == [1, 2, 3]
    assert [row["eigenvalue"] for row in rows] == pytest.approx(eigenvalues, abs=1e-8)
    expected_ratios = np.sum(F**2, axis=0) ** 2 / np.sum(F**4, axis=0) / len(F)
    assert [row["participation_ratio"] for row in rows] == pytest.approx(expected_ratios, rel=0.005)


def test_crossing_is_detected_only_where_the_eigenvalues_meet():
    X = preprocess_dataset(load_snapshot("wine"))["features"]
    for epsilon, expected in (9, False), (10, True), (11, False):
        setting = ChainSettings(epsilon, 2)
        eigenvalues = np.sort(np.linalg.eigvalsh(build_operator(X, setting, "symmetrized")))[::-1]
        assert (eigenvalues[2] - eigenvalues[3] < 0.002) == expected
        assert detect_crossings(X, setting, ["symmetrized"]) == {"symmetrized": expected}


def test_third_eigenvector_removes_wdbcs_jump_in_error():
    """The article's explanation: the class information moves between the first three."""
    X, labels = preprocess_dataset(load_snapshot("wdbc")).values()
    jumps = []
    for dimensions in 2, 3:
        settings = (ChainSettings(epsilon, 2, dimensions=dimensions) for epsilon in (85, 100))
        below, at = (
            compute_error_rates(embed_readings(X, s, ["printed"])[0], labels) for s in settings
        )
        jumps.append(abs(below - at).item())
    assert jumps[0] > 0.05 and jumps[1] < 0.005


def test_preprocessing_reaches_the_rows():
    options = Preprocessing(features=5, missing="imputed", deviation="population")
    result = embed_dataset(load_snapshot("heart"), "heart", 10, 2, preprocessing=options)
    np.testing.assert_allclose(result.points["features"].std(axis=0), np.ones(5))
    assert options._asdict().items() | {("n", 303)} <= result.measurements.rows[0].items()
    with pytest.raises(ValueError, match="features=14, but the data set has only 13"):
        preprocess_dataset(load_snapshot("heart"), Preprocessing(features=14))
