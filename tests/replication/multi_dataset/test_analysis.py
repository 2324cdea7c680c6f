"""Pairing, intervals and verdicts, on measurements whose effects are known."""

import numpy as np
import pytest
from scipy import stats

from replication.multi_dataset.analysis import (
    Estimate,
    build_pair_rows,
    build_summary_rows,
    build_verdict_rows,
)
from replication.multi_dataset.experiment import Measurement
from replication.multi_dataset.figures import (
    draw_dataset_forest,
    draw_rule_forest,
    draw_settings_forest,
)
from replication.multi_dataset.verdicts import format_verdict_lines


def build_measurements(errors, *, rule="min", k=2, row_counts=None):
    """Build one chain's measurements from errors[dataset][seed]."""
    row_counts = [100] * len(errors) if row_counts is None else row_counts
    return [
        Measurement(f"set{index}", "walk", 0.5, rule, k, 0, seed, count, int(row_counts[index]))
        for index, counts in enumerate(errors)
        for seed, count in enumerate(counts)
    ]


def test_interval_is_the_paired_t_interval_over_datasets():
    rng = np.random.default_rng(0)
    P, Q = rng.integers(10, 40, size=(2, 8, 3))
    row_counts = rng.integers(50, 200, size=8)
    measurements = build_measurements(P.tolist(), k=1, row_counts=row_counts)
    measurements += build_measurements(Q.tolist(), row_counts=row_counts)
    (row,) = build_summary_rows(measurements)
    rates_p, rates_q = (100 * errors.mean(axis=1) / row_counts for errors in (P, Q))
    expected = stats.ttest_rel(rates_q, rates_p).confidence_interval()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected)
    assert row["mean_difference"] == pytest.approx(np.mean(rates_q - rates_p))
    assert (row["dataset_count"], row["better_count"]) == (8, np.sum(rates_q < rates_p))


def test_degenerate_pairs_are_excluded_and_datasets_keep_equal_weights():
    measurements = build_measurements([[10, 10], [None, 10], [10, 10]], k=1)
    measurements += build_measurements([[12, 14], [50, 9], [None, None]])
    (row,) = build_verdict_rows(measurements)
    assert (row["dataset_count"], row["mean_difference"]) == (2, (3 - 1) / 2)
    assert (row["pair_count"], row["excluded_pair_count"]) == (6, 3)
    assert "(3 of 6 pairs degenerate)" in format_verdict_lines([row])[-1]
    assert [pair["errors_p"] for pair in build_pair_rows(measurements)[2:4]] == [None, 10]


def test_cancelling_differences_are_a_tie():
    measurements = build_measurements([[10, 10, 10]], k=1, row_counts=[149])
    measurements += build_measurements([[11, 14, 5]], row_counts=[149])
    (row,) = build_summary_rows(measurements)
    assert (row["mean_difference"], row["better_count"], row["worse_count"]) == (0, 0, 0)
    assert row["ci_low"] is None


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-0.5, -0.1, "better"),
        (0.1, 3, "worse"),
        (-0.9, 0.9, "equivalent"),
        (0, 0, "equivalent"),
        (-1.1, 0.1, "inconclusive"),
        (-0.1, 1.1, "inconclusive"),
        (None, None, "inconclusive"),
    ],
)
def test_verdict_follows_from_the_interval(low, high, expected):
    assert Estimate(5, 0, low, high, 0, 0).verdict == expected


def test_user_rule_is_paired_with_p_and_with_min_at_the_same_k():
    measurements = build_measurements([[30], [40], [50]], k=1)
    measurements += build_measurements([[10], [20], [31]])
    measurements += build_measurements([[25], [35], [46]], k=5)
    measurements += build_measurements([[20], [31], [40]], rule="mine")
    measurements += build_measurements([[20], [31], [40]], rule="mine", k=5)
    verdicts = build_verdict_rows(measurements)
    assert [(row["k"], row["baseline"], row["verdict"]) for row in verdicts[2:]] == [
        (2, "P", "better"),
        (5, "P", "better"),
        (2, "min", "worse"),
        (5, "min", "better"),
    ]
    axes = draw_rule_forest(verdicts).axes
    labels = [label.get_text() for label in axes[0].get_yticklabels()]
    drawn = {labels[round(line.get_ydata()[1])]: line.get_xdata()[1] for line in axes[1].lines[1:]}
    assert drawn == pytest.approx({"mine, k = 2": 10, "mine, k = 5": -5})


def test_entirely_degenerate_study_is_inconclusive_and_can_be_drawn():
    measurements = build_measurements([[10], [10]], k=1) + build_measurements([[None], [None]])
    summary, verdicts = build_summary_rows(measurements), build_verdict_rows(measurements)
    assert "inconclusive, fewer than 2 sets" in format_verdict_lines(verdicts)[-1]
    draw_dataset_forest(measurements, verdicts).draw_without_rendering()
    draw_settings_forest(summary, verdicts).draw_without_rendering()
