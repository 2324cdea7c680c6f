"""The random-walk experiments: their checks pass on the truth and fail on an error."""

import numpy as np
import pytest

from markovfilter.neighbors.kernels import gaussian_kernel
from replication.common.settings import Circle
from replication.walks import comparison as walk_comparison
from replication.walks import figures as walk_figures
from replication.walks import identities as walk_identities
from replication.walks import simulation as walk_simulation
from replication.walks.claims import build_circle_claims, build_dataset_claims
from replication.walks.measures import compute_separation, measure_walk


def get_verdicts(claims):
    return {claim.id.removeprefix("walk-"): claim.verdict for claim in claims}


def test_simulation_accepts_correct_and_rejects_perturbed_formulas():
    rows = walk_simulation.simulate_walks(2000)
    assert set(get_verdicts(walk_simulation.build_claims(rows)).values()) == {"replicated"}
    wrong = [row | {"formula": 1.2 * row["formula"]} for row in rows]
    assert "replicated" not in get_verdicts(walk_simulation.build_claims(wrong)).values()


def test_only_the_printed_sign_is_false():
    verdicts = get_verdicts(walk_identities.build_claims(walk_identities.compute_embeddings()))
    assert [name for name in verdicts if verdicts[name] == "not"] == ["sign-printed"]
    assert verdicts["components"] == verdicts["sign-corrected"] == "replicated"


def test_distances_that_differ_by_rounding_are_ties():
    D = 1 + 1e-14 * np.random.default_rng(0).random((10, 10))
    assert compute_separation(D, np.arange(10) < 5) == 0.5


def test_measures_of_a_complete_graph():
    row = measure_walk(1 - np.eye(6), np.arange(6) < 3)
    expected = {"ncut": 3 / 5, "gap": 6 / 5, "commute_within": 10, "path_separation": 0.5}
    assert {key: row[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize("epsilon", [1e-9, 0.003, 0.01, 1e6])
def test_comparison_accepts_any_bandwidth(monkeypatch, epsilon):
    monkeypatch.setattr(walk_comparison, "CIRCLE_TRIALS", 1)
    W = gaussian_kernel(np.random.default_rng(0).normal(size=(60, 5)), epsilon)
    measures = measure_walk(W, np.arange(60) % 2)
    circles = walk_comparison.compare_on_circles([20], 5, "min", Circle())
    claims = build_dataset_claims({"wine": [({}, {"P": measures, "Q": measures})]})
    verdicts = get_verdicts(claims + build_circle_claims(circles))
    assert (verdicts["bottleneck-data"], verdicts["bottleneck-circle"]) == ("not", "replicated")
    rows = [{"dataset": "wine", "chain": chain} | measures for chain in "PQ"]
    assert len(walk_figures.plot_comparison(rows + circles).axes) == 6
