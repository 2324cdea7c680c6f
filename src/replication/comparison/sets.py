"""The data on which filters are compared: real sets, split in two halves, and noisy manifolds."""

import numpy as np

from markovfilter.base.points import standardize
from replication.data.uci import load_snapshot

DATASETS_BY_SIZE = [
    *("zoo", "iris", "wine", "sonar", "glass", "heart", "ionosphere", "votes", "wdbc", "soybean"),
    *("cytology", "vehicle", "vowel", "digits", "dna", "satellite", "letter", "shuttle", "fashion"),
]
# These need no download. benchmarks/robustness.py reads the others.
BUNDLED_DATASETS = ("iris", "wine", "heart", "ionosphere", "wdbc", "digits")
IMAGE_DATASETS = ("digits", "fashion")  # their columns share a unit already

LabelledData = tuple[np.ndarray, np.ndarray]


def clean_dataset(name: str, X: np.ndarray, labels: np.ndarray) -> LabelledData:
    """Return the complete, unique rows, standardized unless images, and classes 0, 1, …"""
    rows = np.flatnonzero(~np.isnan(X).any(axis=1))
    rows = rows[np.sort(np.unique(X[rows], axis=0, return_index=True)[1])]
    classes = np.unique(labels[rows], return_inverse=True)[1]
    return X[rows] if name in IMAGE_DATASETS else standardize(X[rows]), classes


def load_dataset(name: str) -> LabelledData:
    """Load one of `BUNDLED_DATASETS`."""
    if name in ("iris", "digits"):
        from sklearn import datasets

        return clean_dataset(name, *getattr(datasets, f"load_{name}")(return_X_y=True))
    data = load_snapshot(name)
    return clean_dataset(name, data["features"], np.asarray(data["labels"]))


def make_manifold(name: str, seed: int) -> LabelledData:
    """Return points whose noise creates shortcut edges, and their class or Swiss roll angle."""
    from sklearn import datasets

    if name == "roll":
        X, target = datasets.make_swiss_roll(1000, noise=0.8, random_state=seed)
    elif name == "moons":
        X, target = datasets.make_moons(600, noise=0.13, random_state=seed)
    else:
        X, target = datasets.make_circles(600, noise=0.1, factor=0.5, random_state=seed)
    return X, target
