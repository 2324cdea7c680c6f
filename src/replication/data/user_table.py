"""Load a user's table, or any UCI data set, as a data set of the workflow."""

import json
import logging
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from textwrap import shorten
from urllib.request import urlopen

import numpy as np

from markovfilter.base.weights import to_dense
from markovfilter.io.tables import read_table
from replication.common.files import save_result
from replication.data.client import Response, download_dataset
from replication.data.uci import Dataset

logger = logging.getLogger("markovfilter")

# The workflow builds n × n kernels, and the exact half-space takes n² steps in 2D and n³ in 3D.
MAX_ROWS, MAX_ROWS_IN_3D = 3000, 600
MAX_CLASSES = 20
MAX_MISSING_FRACTION = 0.5  # of a column; with more, dropping incomplete rows would drop most rows
DOWNLOAD_DIRECTORY = Path("resources/uci")

type Column = str | int


def read_user_table(
    path: str | Path,
    dimensions: Sequence[int],
    label: Column | None = None,
    use: Sequence[Column] = (),
    ignore: Sequence[Column] = (),
) -> Dataset:
    """Read the numeric columns. `dimensions` are those of the embeddings, and limit the rows."""
    table = read_table(path, label=label, use=use, ignore=ignore)
    row_count = table.features.shape[0]
    max_rows = MAX_ROWS_IN_3D if 3 in dimensions else MAX_ROWS
    if dimensions and row_count > max_rows:  # without dimensions, only samples are embedded
        raise ValueError(
            f"{path} has {row_count:,} rows, and the workflow takes {max_rows:,} with "
            f"dimensions={list(dimensions)}. Use `markovfilter embed`."
        )
    X = to_dense(table.features)
    is_used = np.isnan(X).mean(axis=0) <= MAX_MISSING_FRACTION
    names = ", ".join(compress(table.feature_names, is_used))
    logger.warning(f"{path}: using {shorten(names, 400)}.")
    if table.labels is None:
        return {"features": X[:, is_used], "labels": None}
    labels = table.labels.astype(str)
    if not 2 <= (class_count := len(set(labels) - {""})) <= MAX_CLASSES:
        raise ValueError(
            f"{path}: error rates need 2 to {MAX_CLASSES} classes, "
            f"but label={label!r} has {class_count}."
        )
    return {"features": X[:, is_used], "labels": labels}


def read_uci_table(
    uci: int,
    source: str,
    api: str | None,
    dimensions: Sequence[int],
    label: Column | None = None,
    use: Sequence[Column] = (),
    ignore: Sequence[Column] = (),
) -> Dataset:
    """Read the UCI data set with the id `uci`, downloading it on first use.

    `label` defaults to its first target. Unless `use` names the features, the other targets and
    the columns that UCI types as categorical are ignored.
    """
    table_path, roles_path = (DOWNLOAD_DIRECTORY / f"{uci}{end}" for end in (".csv", ".roles.json"))
    if not (table_path.exists() and roles_path.exists()):
        if source == "bundled" and not api:
            raise ValueError(f"uci={uci} is not in {DOWNLOAD_DIRECTORY}/: use source=auto once.")
        try:
            text, roles = download_dataset(uci, _parse_response, api, timeout=60)
        except ConnectionError as error:
            raise ConnectionError(f"uci={uci}: {error}") from None
        DOWNLOAD_DIRECTORY.mkdir(parents=True, exist_ok=True)
        save_result(text, table_path)
        save_result(json.dumps(roles), roles_path)
    roles = json.loads(roles_path.read_bytes())
    if label is None and not roles["targets"]:
        raise ValueError(f"uci={uci} has no target: set label to a column of {table_path}.")
    label = roles["targets"][0] if label is None else label
    ignored = [] if use else [*roles["targets"], *roles["categorical"]]
    ignored = [name for name in dict.fromkeys([*ignore, *ignored]) if name != label]
    return read_user_table(table_path, dimensions, label, use, ignored)


def _parse_response(response: Response) -> tuple[str, dict[str, list[str]]]:
    """Return the features and targets as CSV, and the names of targets and categorical features."""
    import pandas as pd

    data, variables = response.data, response.variables
    table, features = data.original, list(data.features.columns)
    targets = [] if data.targets is None else list(data.targets.columns)
    if table[targets].isna().any(axis=None):
        # ucimlrepo parses a class named "None" or "NA" as missing, so read the cells again.
        with urlopen(response.metadata.data_url) as file:
            table = pd.read_csv(file, dtype=str, keep_default_na=False, na_values=["NaN"])
    # ucimlrepo accepts a truncated table.
    if len(table) < (expected_count := response.metadata.num_instances or 0):
        raise ValueError(f"{len(table):,} of its {expected_count:,} rows arrived")
    types = dict(zip(variables["name"], variables.get("type", ()), strict=False))
    categorical = [name for name in features if types.get(name) == "Categorical"]
    text = table[[*features, *targets]].to_csv(index=False)
    return text, {"targets": targets, "categorical": categorical}
