"""Writing results into a copy of an AnnData file."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from markovfilter.io.atomic import open_atomic
from markovfilter.io.source import import_optional

EMBEDDING_KEY = "X_filtered"


def write_h5ad(path: Path, input_path: Path, results: Mapping[str, pa.Array]) -> list[str]:
    """Write all that `input_path` holds, and `results`. Return a note for each renamed entry.

    The columns phi1, phi2, ... become obsm["X_filtered"], and the others go to obs. Cluster labels
    are categorical strings, as scanpy's are.
    """
    adata = import_optional("anndata").read_h5ad(input_path)
    notes, coordinates = [], []
    for name, column in zip(results, pa.table(dict(results)).columns, strict=True):
        if name.startswith("phi"):
            coordinates.append(column.to_numpy())  # NaN for a null
            continue
        if name in adata.obs:
            new_name = _find_free_name(name, adata.obs)
            adata.obs = adata.obs.rename(columns={name: new_name})
            notes.append(f"the input's obs[{name!r}] is now obs[{new_name!r}]")
        values = column.to_pandas().array
        if name.startswith("cluster"):
            values = values.astype("Int64").astype("category").rename_categories(str)
        adata.obs[name] = values
    if coordinates:
        if EMBEDDING_KEY in adata.obsm:
            new_name = _find_free_name(EMBEDDING_KEY, adata.obsm)
            adata.obsm[new_name] = adata.obsm[EMBEDDING_KEY]
            notes.append(f"the input's obsm[{EMBEDDING_KEY!r}] is now obsm[{new_name!r}]")
        adata.obsm[EMBEDDING_KEY] = np.column_stack(coordinates)
    with open_atomic(path) as temporary_path:
        adata.write_h5ad(temporary_path, convert_strings_to_categoricals=False)
    return notes


def _find_free_name(name: str, names: Collection[str]) -> str:
    while name in names:
        name = f"input_{name}"
    return name
