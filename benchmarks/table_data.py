"""The 19 labelled tables. Needs Debian's r-cran-mlbench and dataset-fashion-mnist."""

import os
from pathlib import Path

import numpy as np
import rdata

from benchmarks.data import load_fashion_components, load_fashion_labels
from replication.comparison.sets import BUNDLED_DATASETS, clean_dataset, load_dataset

MAX_ROWS = 10_000  # a larger table is subsampled
MLBENCH_DIRECTORY = Path(os.environ.get("MLBENCH", "/usr/lib/R/site-library/mlbench/data"))
MLBENCH_TABLES = {  # the name in R, the class column, and any identifier columns
    "zoo": ("Zoo", "type"),
    "sonar": ("Sonar", "Class"),
    "glass": ("Glass", "Type"),
    "votes": ("HouseVotes84", "Class"),
    "soybean": ("Soybean", "Class"),
    "cytology": ("BreastCancer", "Class", "Id"),
    "vehicle": ("Vehicle", "Class"),
    "vowel": ("Vowel", "Class", "V1"),
    "dna": ("DNA", "Class"),
    "satellite": ("Satellite", "classes"),
    "letter": ("LetterRecognition", "lettr"),
    "shuttle": ("Shuttle", "Class"),
}


def load_table(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the features and classes of a table, preprocessed by `clean_dataset`."""
    if name in BUNDLED_DATASETS:
        return load_dataset(name)
    if name == "fashion":
        return clean_dataset(name, load_fashion_components(), load_fashion_labels())
    r_name, class_column, *id_columns = MLBENCH_TABLES[name]
    path = MLBENCH_DIRECTORY / f"{r_name}.rda"
    table = rdata.read_rda(path, default_encoding="ascii")[r_name].dropna()
    features = table.drop(columns=[class_column, *id_columns]).astype(object)
    X = features.replace({"n": 0, "y": 1}).to_numpy(float)
    return clean_dataset(name, X, np.array(table[class_column], str))
