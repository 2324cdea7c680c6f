"""`filter_neighbors` on AnnData objects, alone and between scanpy's steps."""

import re
from pathlib import Path

import numpy as np
import pytest
import scanpy as sc
from anndata import AnnData
from anndata.acc import A
from numpy.testing import assert_allclose
from scipy import sparse

import markovfilter as mf


def build_ring_adata(storage=sparse.csr_matrix):
    """Build a ring with the false edge (0, 50) and the pendant vertex 100 attached to 0."""
    W = np.pad(sum(np.roll(np.eye(100), step, axis=1) for step in range(1, 6)), (0, 1))
    W[0, [50, 100]] = 1
    W = storage((W + W.T).astype(np.float32))
    metadata = {"connectivities_key": "c", "distances_key": "d", "params": {"method": "umap"}}
    obsp = {"connectivities": W, "distances": 2 * W, "c": 3 * W, "d": 4 * W}
    uns = {"neighbors": {"params": {"n_neighbors": 11}}, "other": metadata}
    return AnnData(np.zeros((101, 1)), obsp=obsp, uns=uns)


def test_filtered_graph_is_stored_under_scanpy_keys():
    cells = build_ring_adata()
    assert mf.filter_neighbors(cells) is None
    M, W = cells.obsp["filtered_connectivities"], build_ring_adata().obsp["connectivities"]
    assert isinstance(M, sparse.csr_matrix) and M.dtype == np.float32
    assert M[0, 50] < 0.1
    assert_allclose(M.toarray(), mf.filter_kernel(W, rule="auto").toarray(), rtol=1e-6)
    assert (cells.obsp["connectivities"] != W).nnz == 0
    assert (cells.obsp["filtered_distances"] != 2 * W).nnz == 0
    assert cells.uns["filtered"] == {
        "connectivities_key": "filtered_connectivities",
        "distances_key": "filtered_distances",
        "params": {"n_neighbors": 11},
        "filter": {"k": 2, "rule": "auto"},
    }


@pytest.mark.parametrize("storage", [sparse.csr_matrix, np.asarray])
def test_copy_with_custom_key_reconnects_isolated_cell(storage):
    cells = build_ring_adata(storage)
    changed = mf.filter_neighbors(
        cells, rule="min", neighbors_key="other", key_added=None, copy=True
    )
    M = changed.obsp["connectivities"]
    assert (M[0, 50], M[0, 100], M[100, 0]) == (0, 3, 3)
    assert changed.uns["neighbors"]["params"] == {"method": "umap"}
    assert cells.obsp["connectivities"][0, 50] == 1


def test_missing_graph_error_names_scanpy_function():
    with pytest.raises(ValueError, match=r"run scanpy\.pp\.neighbors"):
        mf.filter_neighbors(AnnData(np.zeros((3, 1))))


@pytest.mark.filterwarnings("ignore::anndata.ImplicitModificationWarning")
def test_scanpy_tools_accept_filtered_graph(tmp_path):
    cells = sc.datasets.pbmc68k_reduced()[:400]  # a view
    mf.filter_neighbors(cells)
    assert cells.uns["filtered"]["connectivities_key"] in cells.obsp
    sc.pp.neighbors(cells, out="obsp.own")
    mf.filter_neighbors(cells, rule="min", use="obsp.own")
    cells.write_h5ad(tmp_path / "cells.h5ad")
    cells = sc.io.read_h5ad(tmp_path / "cells.h5ad")
    graph = "obsp.filtered_connectivities"
    connectivities = sc.Neighbors(cells, use=graph).connectivities
    assert 0 < connectivities.sum() < cells.obsp["own"].sum()
    sc.tl.leiden(cells, use=graph, flavor="igraph", n_iterations=2)
    sc.tl.paga(cells, use=graph)
    sc.tl.diffmap(cells, use=graph)
    sc.tl.umap(cells, use=graph, maxiter=20)
    assert np.isfinite(cells.obsm["X_diffmap"]).all() and np.isfinite(cells.obsm["X_umap"]).all()


@pytest.mark.parametrize("use", ["obsp.c", A.obsp["c"]])
def test_use_selects_the_graph_and_its_metadata(use):
    by_key = mf.filter_neighbors(build_ring_adata(), neighbors_key="other", copy=True)
    by_use = mf.filter_neighbors(build_ring_adata(), use=use, copy=True)
    assert by_use.uns["filtered"] == by_key.uns["filtered"]
    assert (
        by_use.obsp["filtered_connectivities"] != by_key.obsp["filtered_connectivities"]
    ).nnz == 0
    assert (by_use.obsp["filtered_distances"] != by_use.obsp["d"]).nnz == 0


def test_use_accepts_a_graph_without_metadata():
    cells = build_ring_adata()
    del cells.uns["other"]
    mf.filter_neighbors(cells, use="obsp.c", k=1)
    assert (cells.obsp["filtered_connectivities"] != cells.obsp["c"]).nnz == 0
    assert set(cells.uns["filtered"]) == {"connectivities_key", "filter"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"use": "c"}, "use must name a graph.*not 'c'"),
        ({"use": "obsm.c"}, "use must name a graph"),
        ({"use": "varp.c"}, "use must name a graph"),
        ({"use": "obsp.missing"}, r"no graph in obsp\['missing'\].*'connectivities'"),
        ({"use": "obsp.c", "neighbors_key": "other"}, "not both"),
    ],
)
def test_invalid_graph_selection_raises(options, message):
    with pytest.raises(ValueError, match=message):
        mf.filter_neighbors(build_ring_adata(), **options)


@pytest.mark.filterwarnings("error")
def test_manual_runs_without_warnings_and_ignores_a_stale_diffusion_map():
    page = (Path(__file__).parents[2] / "docs/scanpy.md").read_text(encoding="utf-8")
    filter_block, *other_blocks = re.findall(r"(?ms)^```python\n(.*?)^```", page)
    namespace = {}
    exec(filter_block, namespace)
    cells = namespace["cells"]
    mf.filter_neighbors(cells, rule="min")  # which changes this graph more than the default does
    cells.uns["iroot"] = 0
    expected = cells.copy()
    sc.tl.diffmap(expected, use="obsp.filtered_connectivities")
    sc.tl.dpt(expected)
    sc.tl.diffmap(cells)
    stale = sc.tl.dpt(cells, out=True).pseudotime
    for block in other_blocks:
        exec(block, namespace)
    assert_allclose(cells.obs["dpt_pseudotime"], expected.obs["dpt_pseudotime"], atol=1e-3)
    assert np.abs(cells.obs["dpt_pseudotime"] - stale).max() > 0.01


@pytest.mark.parametrize(
    "call",
    [
        mf.standardize,
        mf.knn_kernel,
        lambda adata: mf.knn_kernel(adata, metric="precomputed"),
        lambda adata: mf.gaussian_kernel(adata, 1),
        mf.filter_kernel,
        mf.audit_edges,
        mf.stationary_distribution,
        mf.TableEncoder().fit,
    ],
)
def test_matrix_functions_reject_anndata_with_the_slot_to_pass(call):
    with pytest.raises(ValueError, match=r"not AnnData. Pass adata\.obsm"):
        call(build_ring_adata())
