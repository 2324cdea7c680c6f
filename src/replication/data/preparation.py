"""Feature selection, missing values and standardization."""

import logging
from typing import Literal, NamedTuple

import numpy as np

from markovfilter.base.points import standardize
from replication.data.uci import Dataset

MIN_ROWS = 10


class Preprocessing(NamedTuple):
    """The preprocessing choices that the paper leaves open."""

    features: int | None = None  # the number of leading columns to use; None is all
    missing: Literal["dropped", "imputed"] = "dropped"  # "imputed" uses the column's median
    deviation: Literal["sample", "population"] = "sample"


DEFAULT_PREPROCESSING = Preprocessing()


def preprocess_dataset(
    data: Dataset, options: Preprocessing = DEFAULT_PREPROCESSING, *, name: str | None = None
) -> Dataset:
    """Return the standardized, complete rows. A constant feature becomes 0.

    If `name` is given, dropped rows are logged under it.
    """
    X, labels = data["features"], data["labels"]
    if (options.features or 0) > X.shape[1]:
        raise ValueError(f"features={options.features}, but the data set has only {X.shape[1]}.")
    X = X[:, : options.features]
    if options.missing == "imputed":
        X = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    is_complete = ~np.isnan(X).any(axis=1) & (True if labels is None else labels != "")
    if (row_count := is_complete.sum()) < MIN_ROWS:
        raise ValueError(f"{row_count} of {len(X)} rows are complete; {MIN_ROWS} are needed.")
    if name and row_count < len(X):
        message = f"{name}: dropping {len(X) - row_count} of {len(X)} rows with a missing value."
        logging.getLogger("markovfilter").warning(message)
    return {
        "features": standardize(X[is_complete], ddof=1 if options.deviation == "sample" else 0),
        "labels": None if labels is None else labels[is_complete],
    }
