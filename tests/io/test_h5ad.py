from io import StringIO

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf
from markovfilter.cli import main
from markovfilter.io.h5ad import write_h5ad
from markovfilter.io.tables import read_table

TYPES = np.arange(80) % 2
COUNTS = np.random.default_rng(0).poisson(np.repeat(np.eye(2), 15, axis=1)[TYPES] * 3 + 0.2)


@pytest.mark.parametrize("source", ["X", "obsm['X_pca']", "obsm['pca']", "obsp['connectivities']"])
def test_cells_are_clustered_with_their_annotations(tmp_path, source):
    data = anndata.AnnData(sparse.csr_matrix(COUNTS * (source == "X")))
    data.obs["type"] = pd.Categorical(np.array(["B", "T"])[TYPES])
    data.obs_names = [f"cell{i}" for i in range(80)]
    if "obsm" in source:
        data.obsm[source.split("'")[1]] = COUNTS[:, ::3].astype("float32")
    data.obsp["connectivities"] = sparse.csr_matrix(mf.knn_kernel(COUNTS))
    data.write_h5ad(path := tmp_path / "cells.h5ad")
    options = ["-n", "2", "--label", "type"] + ["--graph"] * ("obsp" in source)
    result = CliRunner().invoke(main, ["cluster", str(path), *options], catch_exceptions=False)
    assert f"AnnData, {source}" in result.stderr
    written = pd.read_csv(StringIO(result.stdout))
    assert written.obs_name.tolist() == list(data.obs_names)
    assert adjusted_rand_score(written.type, written.cluster) == 1


def test_hdf5_file_that_is_not_anndata_is_rejected(tmp_path):
    with h5py.File(tmp_path / "counts.h5ad", "w") as file:
        file["matrix"] = COUNTS
    with pytest.raises(ValueError, match=r"not AnnData: it has \['matrix'\]"):
        read_table(tmp_path / "counts.h5ad")


def test_output_keeps_all_that_the_input_held(tmp_path):
    original = anndata.AnnData(sparse.csr_matrix(COUNTS[:3]), uns={"run": {"seed": 7}})
    original.obs["cluster"] = pd.Categorical(["x", "y", "x"])
    original.var["symbol"] = "gene"
    original.raw = original.copy()
    original.layers["dense"] = COUNTS[:3]
    original.obsm["X_filtered"] = original.obsp["distances"] = np.eye(3)
    original.varm["loadings"] = COUNTS[:2].T
    original.write_h5ad(tmp_path / "in.h5ad", convert_strings_to_categoricals=False)
    results = {"cluster": pa.array([10, None, 2]), "stationary": np.array([0.5, 0.25, 0.25])}
    results |= {"phi1": pa.array([1.0, None, 3.0]), "phi2": pa.array([4.0, None, 6.0])}

    notes = write_h5ad(tmp_path / "out.h5ad", tmp_path / "in.h5ad", results)
    written = anndata.read_h5ad(tmp_path / "out.h5ad")
    assert list(written.obs["cluster"].cat.categories) == ["2", "10"]
    assert list(written.obs["cluster"].cat.codes) == [1, -1, 0]
    assert list(written.obs["stationary"]) == [0.5, 0.25, 0.25]
    assert_array_equal(written.obsm["X_filtered"], [[1, 4], [np.nan, np.nan], [3, 6]])
    assert (list(written.obs["input_cluster"]), len(notes)) == (["x", "y", "x"], 2)
    for matrix in (written.X.toarray(), written.raw.X.toarray(), written.layers["dense"]):
        assert_array_equal(matrix, COUNTS[:3])
    assert_array_equal(written.obsm["input_X_filtered"], written.obsp["distances"])
    assert_array_equal(written.varm["loadings"], COUNTS[:2].T)
    assert written.uns == {"run": {"seed": 7}}
    assert written.var["symbol"].dtype != "category"
