"""The paper's four UCI data sets, from UCI itself or from the bundled snapshot."""

import hashlib
import logging
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from replication.data.client import Response, download_dataset

logger = logging.getLogger("markovfilter")


class Dataset(TypedDict):
    features: np.ndarray  # NaN where a cell is missing
    labels: np.ndarray | None


class _UciEntry(NamedTuple):
    id: int
    classes: dict[str, str]  # UCI's class code to the class name
    fingerprint: str


_UCI_ENTRIES = {
    "wine": _UciEntry(109, {code: f"cultivar {code}" for code in "123"}, "32c9e27c502248cc"),
    "heart": _UciEntry(45, {"0": "healthy"} | dict.fromkeys("1234", "sick"), "94ae80a186ee128c"),
    "wdbc": _UciEntry(17, {"B": "benign", "M": "malignant"}, "34356e55b9e90f2f"),
    "ionosphere": _UciEntry(52, {"b": "bad", "g": "good"}, "cba679826c3d39cb"),
}


def fetch_paper_dataset(
    dataset: str,
    source: Literal["auto", "uci", "bundled"],
    api: str | None = None,
    timeout: float = 6,
) -> Dataset:
    """Load one of the paper's data sets. source="auto" falls back from UCI to the snapshot."""
    if source == "bundled":
        return load_snapshot(dataset)

    def parse_response(response: Response) -> Dataset:
        return _verify_dataset(dataset, response.data.features, response.data.targets.iloc[:, 0])

    try:
        return download_dataset(_UCI_ENTRIES[dataset].id, parse_response, api, timeout)
    except ConnectionError as error:
        if source == "uci":
            hint = "`--config source=bundled` needs no network."
            raise ConnectionError(f"{dataset}: {error}. {hint}") from None
        logger.warning(f"{dataset}: {error}; using the bundled snapshot, with the same values.")
        return load_snapshot(dataset)


def load_snapshot(name: str) -> Dataset:
    """Load a data set from the committed snapshot.

    >>> load_snapshot("wine")["features"].shape
    (178, 13)
    """
    cells = np.loadtxt(Path(__file__).parent / f"{name}.csv", str, delimiter=",", skiprows=1)
    return _verify_dataset(name, cells[:, :-1], cells[:, -1])


def _verify_dataset(name: str, cells: ArrayLike, codes: ArrayLike) -> Dataset:
    # Parsers differ in the last bit; no cell has more than seven decimals.
    features = np.ascontiguousarray(np.asarray(cells, float).round(8) + 0.0)
    labels = np.array(
        [_UCI_ENTRIES[name].classes.get(str(code), "?") for code in np.asarray(codes)]
    )
    fingerprint = hashlib.sha256(repr((features.tolist(), labels.tolist())).encode()).hexdigest()[
        :16
    ]
    if fingerprint != _UCI_ENTRIES[name].fingerprint:
        raise ValueError(f"its {len(labels)} rows have the wrong fingerprint, {fingerprint}")
    return {"features": features, "labels": labels}
