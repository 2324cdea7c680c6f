"""Matrices: Matrix Market, SciPy's .npz and AnnData's .h5ad."""

from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from markovfilter.interop.anndata_objects import find_pca_key
from markovfilter.io.contents import RawMatrix
from markovfilter.io.source import MAX_ROWS, ReadOptions, import_optional, read_utf8

# SciPy reads a number up to its first invalid character, and raises no error.
_INVALID_REAL = r"[^-+\d\s.eE]|\.\d*\.|[\d.][-+]"
_INVALID_INTEGER = r"[^-+\d\s.]|\.0*[1-9]|\d[-+]"


def read_matrix_market(path: Path, options: ReadOptions) -> RawMatrix:
    from scipy.io import mminfo, mmread

    text = read_utf8(path, options.encoding)[0]
    row_count, column_count, entry_count, _, field, symmetry = mminfo(BytesIO(text))
    if field == "complex" or symmetry == "skew-symmetric":
        raise ValueError(f"a {field} {symmetry} matrix is neither a table nor a graph")
    if max(row_count, column_count) > MAX_ROWS:
        raise ValueError(
            f"{row_count:,} x {column_count:,} is over the limit of {MAX_ROWS:,} on a side"
        )
    if entry_count > len(text):
        raise ValueError(f"the file is too short for its {entry_count:,} entries")
    _check_numbers(text, _INVALID_INTEGER if field == "integer" else _INVALID_REAL, field)
    values = mmread(BytesIO(text), spmatrix=False)
    return RawMatrix(
        values, f"{symmetry} Matrix Market", stores_both_triangles=symmetry == "general"
    )


def _check_numbers(text: bytes, invalid_pattern: str, field: str) -> None:
    body_start = text.find(b"\n", text.rfind(b"\n%") + 1)
    offset = pc.find_substring_regex(
        pa.scalar(text[body_start:], pa.large_binary()), invalid_pattern
    ).as_py()
    if offset >= 0:
        index = text.count(b"\n", 0, body_start + offset)
        line = text.split(b"\n", index + 1)[index].decode().strip()
        raise ValueError(f"line {index + 1}, {line[:60]!r}, has no plain {field} number")


def read_npz(path: Path, _options: ReadOptions) -> RawMatrix:
    values = sparse.csr_array(sparse.load_npz(path))
    values.check_format()  # an index out of range would crash compiled code
    return RawMatrix(values, "SciPy sparse matrix")


def read_h5ad(path: Path, _options: ReadOptions) -> RawMatrix:
    """Read the principal components if there are any, as scanpy does, and otherwise X."""
    anndata = import_optional("anndata")
    with import_optional("h5py").File(path) as file:
        if "obs" not in file or "var" not in file:
            raise ValueError(f"this HDF5 file is not AnnData: it has {list(file)}, not obs and var")
    adata = anndata.read_h5ad(path)
    key = find_pca_key(adata)
    values = adata.obsm[key] if key else adata.X
    if values is None:
        raise ValueError("there is none of X, obsm['X_pca'] and obsm['pca']")
    obs = pa.Table.from_pandas(adata.obs, preserve_index=False).replace_schema_metadata()
    return RawMatrix(
        values,
        f"AnnData, obsm[{key!r}]" if key else "AnnData, X",
        pa.table([adata.obs_names.tolist(), *obs.columns], ["obs_name", *obs.column_names]),
        adata.obsp.get("connectivities"),
        None if key else adata.var_names.tolist(),
        "AnnData, obsp['connectivities']",
    )
