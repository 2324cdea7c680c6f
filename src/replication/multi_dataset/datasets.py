"""The study's data sets, and the samples that are drawn from them."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from markovfilter.base.points import standardize
from markovfilter.base.types import FloatArray
from replication.data.preparation import preprocess_dataset
from replication.data.uci import Dataset

SNAPSHOT_DIRECTORY = Path(__file__).parent / "snapshot"
SNAPSHOT_UCI_IDS = {
    "contraceptive": 30,
    "cytology": 15,
    "dermatology": 33,
    "digits": 80,
    "dna": 69,
    "ecoli": 39,
    "german": 144,
    "glass": 42,
    "haberman": 43,
    "iris": 53,
    "magic": 159,
    "mammographic": 161,
    "maternal": 863,
    "pen_digits": 81,
    "red_wine": 186,
    "satellite": 146,
    "shuttle": 148,
    "sonar": 151,
    "spambase": 94,
    "spectf": 96,
    "thyroid": 102,
    "vehicle": 149,
    "votes": 105,
    "yeast": 110,
}
MIN_DISTINCT_ROWS = 20


class Sample(NamedTuple):
    """Standardized rows of one data set, and the candidates for its false edges."""

    X: FloatArray
    is_positive: NDArray[np.bool_]
    shuffled_pairs: NDArray[np.intp]  # every pair i < j, one per row, in random order


def check_dataset_selection(names: Sequence[str], uci_ids: Sequence[int]) -> None:
    """Raise ValueError unless the selection is at least two data sets, each listed once."""
    for name in names:
        if name not in SNAPSHOT_UCI_IDS:
            known_names = ", ".join(SNAPSHOT_UCI_IDS)
            raise ValueError(f"multi_dataset.datasets: {name!r} is not one of {known_names}")
        if (uci_id := SNAPSHOT_UCI_IDS[name]) in uci_ids:
            raise ValueError(f"multi_dataset.uci: {uci_id} is already in the study, as {name!r}")
    if (dataset_count := len(names) + len(uci_ids)) < 2:
        raise ValueError(
            f"multi_dataset: 2 data sets are needed, but datasets and uci list {dataset_count}"
        )


def load_study_dataset(name: str) -> Dataset:
    """Read one data set of the snapshot.

    >>> load_study_dataset("sonar")["features"].shape
    (208, 60)
    """
    cells = np.loadtxt(SNAPSHOT_DIRECTORY / f"{name}.csv", str, delimiter=",", skiprows=1)
    return {"features": cells[:, :-1].astype(float), "labels": cells[:, -1]}


def draw_sample(name: str, dataset: Dataset, max_rows: int, seed: int) -> Sample:
    """Draw up to `max_rows` distinct complete rows. The set's commonest class is positive."""
    complete = preprocess_dataset(dataset)
    X, labels = complete["features"], np.asarray(complete["labels"])
    # Duplicates coincide in an embedding only up to rounding, which would then decide the count.
    distinct_indices = np.sort(np.unique(X, axis=0, return_index=True)[1])
    if len(distinct_indices) < MIN_DISTINCT_ROWS:
        raise ValueError(
            f"{name} has {len(distinct_indices)} distinct complete rows, and multi_dataset needs "
            f"{MIN_DISTINCT_ROWS}."
        )
    classes, class_sizes = np.unique(labels[distinct_indices], return_counts=True)
    # Seeding by name keeps the sets independent, and a set's sample independent of the selection.
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    indices = np.sort(rng.permutation(distinct_indices)[:max_rows])
    return Sample(
        X=standardize(X[indices], ddof=1),
        is_positive=labels[indices] == classes[class_sizes.argmax()],
        shuffled_pairs=rng.permutation(np.transpose(np.triu_indices(len(indices), 1))),
    )
