"""The snapshot meets the protocol, and samples are drawn as the protocol says."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.datasets import load_digits

from replication.multi_dataset.datasets import (
    SNAPSHOT_DIRECTORY,
    SNAPSHOT_UCI_IDS,
    check_dataset_selection,
    draw_sample,
    load_study_dataset,
)

SCHEMA = Path(__file__).parents[3] / "workflow/config.schema.yaml"


def test_files_and_default_config_list_the_same_datasets():
    settings = yaml.safe_load(SCHEMA.read_bytes())["properties"]["multi_dataset"]["properties"]
    files = sorted(path.stem for path in SNAPSHOT_DIRECTORY.glob("*.csv"))
    assert files == settings["datasets"]["default"] == list(SNAPSHOT_UCI_IDS)


@pytest.mark.parametrize("name", SNAPSHOT_UCI_IDS)
def test_dataset_is_credited_and_meets_the_inclusion_criteria(name):
    dataset = load_study_dataset(name)
    X, labels = dataset["features"], dataset["labels"]
    assert np.isfinite(X).all()
    assert 100 <= len(np.unique(X, axis=0)) == len(X) <= 400
    assert 0.1 <= max(Counter(labels).values()) / len(X) <= 0.9
    lines = (SNAPSHOT_DIRECTORY / "README.md").read_text(encoding="utf-8").splitlines()
    (credit,) = (line for line in lines if line.startswith(f"| `{name}`"))
    assert f"({SNAPSHOT_UCI_IDS[name]})" in credit


def test_documented_subsampling_reproduces_the_digits_file():
    X, labels = load_digits(return_X_y=True)
    indices = np.sort(np.random.default_rng(0).permutation(len(X))[:400])
    dataset = load_study_dataset("digits")
    np.testing.assert_array_equal(dataset["features"], X[indices])
    np.testing.assert_array_equal(dataset["labels"].astype(int), labels[indices])


def test_sample_has_distinct_complete_standardized_rows():
    X = np.random.default_rng(0).normal(size=(60, 3))
    labels = np.array(["a"] * 20 + ["b"] * 40)
    X[:40, 0] += 100 * (labels[:40] == "a")
    X[-5:, 1] = np.nan
    # With its duplicates, class "a" would be the commonest.
    dataset = {"features": np.vstack([X, X[:20], X[:20]]), "labels": np.r_[labels, ["a"] * 40]}
    sample = draw_sample("table", dataset, max_rows=200, seed=0)
    assert len(sample.X) == 55
    np.testing.assert_array_equal(sample.is_positive, sample.X[:, 0] < 0)
    subsample = draw_sample("table", dataset, max_rows=30, seed=0)
    assert len(np.unique(subsample.X, axis=0)) == 30
    np.testing.assert_allclose(subsample.X.std(axis=0, ddof=1), 1)


def test_sample_depends_on_the_seed_and_the_name():
    dataset = load_study_dataset("yeast")
    first, repeated, other_seed, other_name = (
        draw_sample(name, dataset, 50, seed).X
        for name, seed in [("a", 0), ("a", 0), ("a", 1), ("b", 0)]
    )
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other_seed)
    assert not np.array_equal(first, other_name)


def test_too_few_distinct_rows_are_rejected():
    dataset = {"features": np.tile(np.eye(4), (10, 1)), "labels": np.array(["a", "b"] * 20)}
    with pytest.raises(ValueError, match="uci_7 has 4 distinct complete rows"):
        draw_sample("uci_7", dataset, 200, 0)


@pytest.mark.parametrize(
    ("names", "uci_ids", "message"),
    [
        (["iris", "sonnar"], [], "datasets: 'sonnar' is not one of"),
        (["iris", "sonar"], [53], "uci: 53 is already in the study, as 'iris'"),
        ([], [53], "2 data sets are needed, but datasets and uci list 1"),
    ],
)
def test_invalid_selection_is_rejected(names, uci_ids, message):
    with pytest.raises(ValueError, match=message):
        check_dataset_selection(names, uci_ids)
