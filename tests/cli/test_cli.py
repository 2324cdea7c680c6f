import re
from datetime import date, datetime
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import mmwrite
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

import markovfilter as mf
from markovfilter.audit import edge_audit
from markovfilter.cli import main, runner
from markovfilter.cli.commands import FILE_FORMATS_HELP
from markovfilter.io.formats.registry import READERS

CLASSES = np.arange(60) % 2
X = (np.random.default_rng(0).normal(size=(60, 3)) + 2.5 * CLASSES[:, None]) * [1, 100, 0.01]
Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
FRAME = pd.DataFrame(X, columns=list("xyz")).assign(kind=np.where(CLASSES, "_b $x^$", "a"))
TRIANGLES = "from,to,note\na,b,1st\nb,c,\nc,a,\nc,d,odd\nd,e,\ne,f,\nf,d,\nd,c,\nf,f,\n"


@pytest.fixture(autouse=True)
def write_input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("t.csv", index=False)
    Path("edges.csv").write_text(TRIANGLES)


def run_command(command, *arguments, exit_code=0):
    result = CliRunner().invoke(main, [*command.split(), *arguments], catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def read_output(result, **options):
    return pd.read_csv(StringIO(result.stdout), **options)


@pytest.mark.parametrize(
    ("options", "points", "parameters"),
    [
        ("", Z, {}),
        ("--no-standardize -k 1 --neighbors 9", X, {"k": 1, "n_neighbors": 9}),
        ("-n 3 --epsilon 2", Z, {"n_components": 3, "affinity": "gaussian", "epsilon": 2}),
        ("--metric cosine --rule product", Z, {"metric": "cosine", "rule": "product"}),
        ("--metric manhattan", Z, {"metric": "manhattan"}),
        ("--ignore Y", Z[:, ::2], {}),
    ],
)
def test_embed_matches_estimator(options, points, parameters):
    written = read_output(run_command(f"embed t.csv {options}")).filter(like="phi")
    assert_allclose(written, mf.FilteredEmbedding(**parameters).fit(points).embedding_, atol=1e-5)


def test_summary_scores_match_unfiltered_and_filtered_estimators():
    summary = run_command("embed t.csv --label KIND").stderr
    for chain, k in {"P": 1, "Q": 2}.items():
        errors = mf.halfspace_errors(mf.FilteredEmbedding(k=k).fit(Z).embedding_, CLASSES == 0)
        assert f"{chain} {errors} ({errors / 60:.1%})" in summary
    result = run_command("cluster t.csv -n 3 --label 4")
    P, Q = (mf.FilteredClustering(3, k=k).fit(Z).labels_ for k in (1, 2))
    assert_array_equal(read_output(result).cluster, Q)
    ari = [adjusted_rand_score(CLASSES, labels) for labels in (P, Q)]
    assert f"P {ari[0]:.3f}, Q {ari[1]:.3f}" in result.stderr


def test_p_is_the_same_command_without_the_filter(noisy_ring):
    pd.DataFrame({"vertex": range(1, 201), "arc": np.arange(200) // 50}).to_csv(
        "arcs.csv", index=False
    )
    written = read_output(run_command("cluster ring.mtx -k 1"))
    ari = adjusted_rand_score(np.arange(200) // 50, written.cluster)
    assert f"P {ari:.3f}," in run_command("cluster ring.mtx --classes arcs.csv").stderr


def test_summary_measures_the_filter_on_a_table():
    rng = np.random.default_rng(0)
    # The groups have fewer than n_neighbors points, so some edges must join different groups.
    points = rng.normal(size=(300, 100)) + 2 * rng.normal(size=(30, 100)).repeat(10, axis=0)
    np.save("noisy.npy", points)
    W, M = (mf.FilteredEmbedding(k=k).fit(points).affinity_matrix_.toarray() for k in (1, 2))
    expected = f"weakened {np.triu(M < W).sum():,} edges, and removed {1 - M.sum() / W.sum():.1%}"
    assert expected in run_command("embed noisy.npy --no-standardize").stderr


def test_p_is_fitted_only_when_needed(monkeypatch):
    monkeypatch.setattr(runner, "PROGRESS_DELAY_SECONDS", 0)
    assert "Fitting P" not in run_command("embed t.csv").stderr
    assert "Fitting P" in run_command("embed t.csv --label kind").stderr
    assert run_command("embed t.csv --label kind -q").stderr == ""


def test_text_cells_are_preserved():
    frame = FRAME.astype(str).assign(
        id=[f"{i:03}" for i in range(60)],
        parcel=[str(2**64 + 10**6 * i) for i in range(60)],
        day="01/02/2024",
        cluster=' say "NA", twice ',
        one="1.50",
    )
    frame.loc[7, ["x", "y", "z"]] = "?"
    frame.to_csv("t.csv", index=False)
    result = run_command("cluster t.csv -n 2 --ignore parcel")
    written = read_output(result, dtype=str, keep_default_na=False)
    assert written.iloc[:, :-1].equals(frame.rename(columns={"cluster": "input_cluster"}))
    assert written.cluster.isin(["0", "1"]).tolist() == [i != 7 for i in range(60)]
    summary = result.stderr
    for part in ["x, y, z, one", "id (id)", "missing: row 9", "'input_cluster'"]:
        assert part in summary


@pytest.mark.parametrize("name", ["o.tsv", "o.csv.gz", "o.xlsx", "o.parquet", "é [1]*?.CSV"])
def test_output_formats_can_be_read_again(name):
    first = read_output(run_command("embed t.csv"))
    run_command("embed t.csv -o", name)
    again = read_output(run_command("embed", name))
    assert_allclose(again[["x", "input_phi1", "phi1"]], first[["x", "phi1", "phi1"]], atol=1e-6)
    assert again.kind.equals(first.kind)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_typed_cells_are_preserved(name):
    frame = FRAME.assign(
        id=[float(123456789012345 + i) for i in range(60)],
        code="007",
        day=date(2024, 1, 31),
        ok=True,
    )
    (frame.to_excel if name == "t.xlsx" else frame.to_parquet)(name, index=False)
    assert ",123456789012345,007,2024-01-31,True," in run_command("embed", name).stdout
    run_command("embed -o o.xlsx", name)
    written = pd.read_excel("o.xlsx", dtype=object, engine="openpyxl").loc[0, "id":"ok"]
    assert written.tolist() == [123456789012345, "007", datetime(2024, 1, 31), True]


def test_decimal_commas_are_written_as_numbers():
    FRAME.to_csv("de.csv", sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(
        read_output(run_command("embed de.csv")), read_output(run_command("embed t.csv"))
    )
    run_command("embed t.csv -o o.parquet")
    assert_array_equal(pd.read_parquet("o.parquet").x, X[:, 0])


def test_new_rows_use_fitted_scaling():
    new = FRAME[:6:2][["z", "x", "y"]]  # one class only, so its own mean and variance differ
    pd.concat([new, new[:1].assign(x=np.nan, y=np.nan)]).to_csv("new.csv", index=False)
    for command, column in {"embed": "phi1", "cluster -n 2": "cluster"}.items():
        fitted = read_output(run_command(f"{command} t.csv"))[column]
        predicted = read_output(run_command(f"{command} t.csv --new new.csv"))[column]
        assert_allclose(predicted, [*fitted[:6:2], np.nan], atol=1e-6)


def test_plot_keeps_class_names_as_text():
    run_command("embed t.csv --label kind --plot p.svg")
    texts = re.findall("<!-- +(.*?) -->", Path("p.svg").read_text())
    assert {"a", r"_b \$x^\$", "phi1"} <= {*texts, *(text.replace("$", r"\$") for text in texts)}
    assert [text[0] for text in texts if "error rate" in text] == ["P", "Q"]
    run_command("cluster t.csv -n 2 --plot p.png")
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_twelve_classes_get_distinct_colors():
    FRAME.assign(kind=np.arange(60) % 12).to_csv("t.csv", index=False)
    run_command("embed t.csv --label kind --plot p.svg")
    assert len(set(re.findall(r"fill: (#\w+); fill-opacity", Path("p.svg").read_text()))) == 12


def test_filter_writes_each_row_of_the_file():
    written = read_output(run_command("filter edges.csv --rule min"), keep_default_na=False)
    assert list(written) == ["source", "target", "weight", "filtered_weight", "p_false", "note"]
    assert_allclose(written.filtered_weight, [1 / 4, 1 / 2, 1 / 2, 0, 1 / 2, 1 / 4, 1 / 2, 0, 0])


@pytest.fixture
def noisy_ring():
    """A ring lattice with random edges. ring.mtx lists each edge in both directions."""
    G = nx.circulant_graph(200, [1, 2, 3])
    G.add_edges_from(np.random.default_rng(0).integers(200, size=(100, 2)).tolist())
    W = nx.to_scipy_sparse_array(G)
    mmwrite("ring.mtx", W, symmetry="general")
    return W


def test_filter_matches_audit_edges(noisy_ring):
    result = run_command("filter ring.mtx")
    written, audit = read_output(result), mf.audit_edges(noisy_ring)
    ends = written.source - 1, written.target - 1
    assert_allclose(written.p_false, audit.probability[ends])
    assert_allclose(written.filtered_weight, mf.filter_kernel(noisy_ring, rule="auto")[ends])
    assert f"about {audit.false_share:.1%} of the edges look false" in result.stderr
    assert "(interval {:.1%} to {:.1%})".format(*audit.false_share_interval) in result.stderr
    edges = written[written.source < written.target]
    weakened_count = (edges.filtered_weight < edges.weight).sum()
    removed_fraction = 1 - edges.filtered_weight.sum() / edges.weight.sum()
    assert f"weakened {weakened_count} edges, and removed {removed_fraction:.1%}" in result.stderr
    for fdr in (0.1, 1):
        suspects = read_output(run_command(f"filter ring.mtx --suspect --fdr {fdr}"))
        assert_array_equal([suspects.source - 1, suspects.target - 1], audit.suspects(fdr))
    assert 20 < len(audit.suspects(0.1)[0]) < len(suspects)


@pytest.mark.parametrize(
    "command",
    [
        "filter --plot p.svg",
        "cluster -n 2 --plot p.svg",
        "embed --rule min --plot p.svg",
        "walk --filter",
    ],
)
def test_command_audits_once(noisy_ring, command):
    count = len(mf.audit_edges(noisy_ring).suspects()[0])
    with patch.object(edge_audit, "_audit_graph", wraps=edge_audit._audit_graph) as audits:
        assert f"Suspect     {count} edges" in run_command(command, "ring.mtx").stderr
    assert audits.call_count == 1
    if command.startswith(("filter", "embed")):
        assert f"suspect edge ({count})" in Path("p.svg").read_text()


def test_filter_matches_formula_on_directed_matrix():
    W = np.random.default_rng(0).random((6, 6)) * (1 - np.eye(6))
    mmwrite("w.mtx", sparse.coo_array(W))
    written = read_output(run_command("filter w.mtx --directed -k 3 --rule min"))
    P = W / W.sum(axis=1, keepdims=True)
    M = np.minimum.reduce([W, W @ P, W @ P @ P])
    assert_allclose(written.filtered_weight, M[written.source - 1, written.target - 1])


def test_triangle_free_graph():
    Path("ring.txt").write_text("".join(f"{i} {(i + 1) % 9}\n" for i in range(9)))
    assert "no weight was changed" in run_command("filter ring.txt").stderr
    assert "no triangles" in run_command("embed ring.txt --graph --rule min", exit_code=1).stderr
    ring = read_output(run_command("embed ring.txt --graph"))
    assert np.ptp(np.hypot(ring.phi1, ring.phi2)) < 1e-6


def test_levels_are_written_and_listed_with_scores():
    groups = np.arange(240) // 15
    density = np.select(
        [groups == groups[:, None], groups // 4 == groups[:, None] // 4], [0.9, 0.15], 0.01
    )
    W = np.triu(np.random.default_rng(0).random((240, 240)) < density, 1)
    mmwrite("nested.mtx", W := sparse.coo_array(1.0 * (W + W.T)))
    levels = mf.FilteredClustering("auto", affinity="precomputed").fit(W).levels_
    assert len(levels) > 1
    result = run_command(f"cluster nested.mtx --levels {len(levels) + 1}")
    written = read_output(result, index_col="vertex")
    assert list(written)[:3] == ["cluster", "cluster_level2", "cluster_level3"]
    assert_array_equal(written.iloc[:, :-1].T, [level.labels for level in levels])
    assert written.iloc[:, -1].isna().all()
    for level in levels[:2]:
        assert f"{level.n_clusters} clusters (score {level.score:.3g})" in result.stderr
    assert f"from cluster_level{len(levels) + 1} are empty" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "method"),
    [
        ("t.csv", "kmeans"),
        ("edges.csv", "block_model"),
        ("t.csv --assign-labels block_model", "block_model"),
        ("edges.csv --assign-labels kmeans", "kmeans"),
    ],
)
def test_summary_names_the_label_method(arguments, method):
    assert f"Method      {method}" in run_command(f"cluster -n 2 {arguments}").stderr


def test_clusters_of_a_graph():
    Path("edges.csv").write_text(TRIANGLES + "z,z,\n")
    result = run_command("cluster edges.csv --graph -n 2")
    assert sorted(read_output(result).groupby("cluster").vertex.sum()) == ["abc", "def"]
    assert result.stdout.endswith("z,\n")
    assert "1 vertex with no path" in result.stderr


@pytest.mark.parametrize(
    ("command", "exit_code", "message"),
    [
        ("embed nothing.csv", 2, "does not exist"),
        ("embed t.csv --label colour", 1, "no column 'colour' among the 4: x, y, z, kind"),
        ("embed t.csv -o o.graphml", 1, "this is a table"),
        ("cluster t.csv --metric precomputed", 1, "must be square"),
        ("embed edges.csv --no-standardize", 2, "--no-standardize has no meaning"),
        ("walk edges.csv --to A", 1, "no vertex is named 'A'"),
        ("walk edges.csv --restart 1.5", 2, "--restart"),
        ("cluster edges.csv --directed", 2, "take every graph as undirected"),
        ("filter edges.csv --label note", 2, "--label has no meaning without --plot"),
        ("filter edges.csv --classes t.csv", 2, "--classes has no meaning without --plot"),
        ("walk edges.csv -k 3", 2, "without --filter"),
        ("embed t.csv --rule best", 2, "'min'"),
        ("embed t.csv --encoding klingon", 1, "klingon"),
        ("embed t.csv --epsilon 1 --neighbors 5", 2, "--neighbors has no meaning"),
        ("embed t.csv --weight x", 2, "without --graph"),
        ("embed edges.csv --graph --label note", 1, "--classes FILE"),
        ("embed t.csv -n 60", 1, "60"),
        ("cluster t.csv -n 2 --levels 2", 2, "--levels has no meaning with -n 2"),
        ("cluster t.csv --levels 2 --new t.csv", 2, "--new has no meaning with --levels"),
        ("cluster t.csv --assign-labels leiden", 2, "block_model"),
        ("cluster t.csv -n 0", 2, "count"),
        ("embed t.csv -o no/o.csv", 1, "directory does not exist"),
        ("embed t.csv -o o.h5ad", 1, "only if the input is .h5ad"),
        ("embed t.csv -o o.json", 1, ".parquet"),
        ("embed t.csv --plot p.csv", 1, ".png"),
        ("embed t.csv -o t.csv", 1, "already"),
        ("embed t.csv -o soft.csv", 1, "already"),
        ("embed t.csv -o hard.csv", 1, "already"),
        ("embed soft.csv -o t.csv", 1, "already"),
        ("embed t.csv --new edges.csv -o edges.csv", 1, "already"),
        ("filter edges.csv -o ./edges.csv", 1, "already"),
    ],
)
def test_invalid_arguments_fail_without_changing_files(command, exit_code, message):
    Path("soft.csv").symlink_to("t.csv")
    Path("hard.csv").hardlink_to("t.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run_command(command, exit_code=exit_code)
    assert message in result.stderr
    assert result.stdout == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_h5ad_output_is_the_input_with_the_results():
    import anndata

    cells = anndata.AnnData(Z, obs=FRAME[["kind"]].rename(index=str))
    cells.obsp["connectivities"] = mf.knn_kernel(Z)
    cells.write_h5ad("cells.h5ad")
    run_command("cluster cells.h5ad -n 2 -o clustered.h5ad")
    run_command("walk clustered.h5ad -o walked.h5ad")
    run_command("embed walked.h5ad -o embedded.h5ad")
    written = anndata.read_h5ad("embedded.h5ad")
    assert list(written.obs) == ["kind", "cluster", "stationary"]
    assert_array_equal(written.obs.cluster.astype(int), mf.FilteredClustering(2).fit(Z).labels_)
    assert_allclose(written.obsm["X_filtered"], mf.FilteredEmbedding().fit_transform(Z), atol=1e-6)
    assert_array_equal(written.X, Z)
    assert "--new has" in run_command("embed cells.h5ad --new t.csv -o o.h5ad", exit_code=2).stderr
    assert "only embed" in run_command("filter cells.h5ad -o o.h5ad", exit_code=1).stderr


def test_read_option_must_apply_to_one_of_the_files():
    FRAME.to_parquet("t.parquet")
    for option in ["--no-header", "--separator=tab", "--sheet=1", "--encoding=gbk"]:
        message = f"{option.split('=')[0]} has no meaning for the format of t.parquet"
        assert message in run_command(f"embed t.parquet {option}", exit_code=2).stderr
    run_command("embed t.parquet --new t.csv --separator comma")


def test_standard_input():
    piped = CliRunner().invoke(main, "embed -", input=Path("t.csv").read_bytes())
    assert piped.stdout == run_command("embed t.csv").stdout


def test_header_selects_graph_or_table():
    assert list(read_output(run_command("cluster edges.csv -n 2"))) == ["vertex", "cluster"]
    FRAME.rename(columns={"x": "from", "y": "to"}).to_csv("t.csv", index=False)
    assert_allclose(read_output(run_command("embed t.csv --table")).z, X[:, 2])


def test_similar_vertex_names_are_reported():
    Path("edges.csv").write_text(TRIANGLES + "d,C.,\n")
    assert "different: C., c" in run_command("walk edges.csv").stderr


@pytest.mark.parametrize("header", ["", "person;team\n"])
def test_classes_from_a_second_file(header):
    Path("teams.csv").write_text(header + "f;2\ne;2\nd;2\nzed;3\nc;1\nb;1\n")
    result = run_command("cluster edges.csv -n 2 --classes teams.csv")
    assert_array_equal(read_output(result).iloc[:, 1], [np.nan, 1, 1, 2, 2, 2])
    assert "Q 1.000" in result.stderr
    Path("teams.csv").write_text(header + "f;2\ne;2\nf;1\n")
    assert (
        "another class" in run_command("cluster edges.csv --classes teams.csv", exit_code=1).stderr
    )


@pytest.mark.parametrize("name", ["pcs.npy", "pcs.csv"])
def test_principal_components_keep_their_scales(name):
    points, blobs = make_blobs(500, 200, centers=5, center_box=(-1, 1), random_state=0)
    components = PCA(100, random_state=0).fit_transform(points)
    np.save("pcs.npy", components)
    np.savetxt("pcs.csv", components, "%.3f", ",")
    assert adjusted_rand_score(blobs, read_output(run_command("cluster -n 5", name)).cluster) > 0.97
    assert ", standardized" in run_command("cluster -n 5 --standardize", name).stderr


def test_categories_and_missing_values():
    rng = np.random.default_rng(0)
    groups = np.arange(150) % 3  # the numeric columns separate only group 2
    frame = pd.DataFrame(
        rng.normal(size=(150, 2)) + 12 * (groups == 2)[:, None], columns=["a", "b"]
    )
    frame["colour"] = np.array(["red", "green", "green"])[groups]
    frame.loc[:9, "a"] = frame.loc[[11, 14], "colour"] = None
    frame.to_csv("t.csv", index=False)
    result = run_command("cluster t.csv -n 3 --use a,b,colour")
    assert adjusted_rand_score(groups, read_output(result).cluster) == 1
    for part in ["12 rows with missing values", "colour = red in 100%", "a +1.4 sd"]:
        assert part in result.stderr
    frame[:3].assign(colour=["red", "green", "blue"]).to_csv("new.csv", index=False)
    new = read_output(run_command("cluster t.csv -n 3 --use a,b,colour --new new.csv"))
    assert_array_equal(new.cluster, read_output(result).cluster[:3])


def test_a_sparse_table_with_points_in_columns():
    rates = np.repeat(np.eye(2), 20, axis=1)[CLASSES] * 3 + 0.1
    mmwrite("counts.mtx", sparse.coo_array(np.random.default_rng(0).poisson(rates).T))
    written = read_output(run_command("cluster counts.mtx --transpose -n 2"))
    assert written.row.tolist() == list(range(1, 61))
    assert adjusted_rand_score(CLASSES, written.cluster) == 1


def test_walk_on_a_path():
    Path("path.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    written = read_output(run_command("walk path.csv --to d"))
    assert list(written) == ["vertex", "stationary", "hitting_time", "commute_time"]
    expected = [np.array([1, 2, 2, 1]) / 6, [9, 8, 5, 0], [18, 12, 6, 0]]
    assert_allclose(written.iloc[:, 1:].T, expected)
    Path("path.csv").write_text("source,target\na,b\nb,c\nc,d\ny,z\n")
    assert_allclose(
        read_output(run_command("walk path.csv --to d")).commute_time,
        [18, 12, 6, 0, np.inf, np.inf],
    )


def test_walk_follows_a_directed_file_and_keeps_its_loops():
    mmwrite("chain.mtx", sparse.coo_array([[0.75, 0.25], [0.5, 0.5]]))
    written = read_output(run_command("walk chain.mtx --to 2"))
    assert_allclose(written.iloc[:, 1:], [[2 / 3, 4, 6], [1 / 3, 0, 0]])


@pytest.fixture
def cycle_with_sink():
    """The cycle a → b → c → a, with an edge from the source s and an edge to the sink z."""
    Path("flights.csv").write_text("source,target\ns,a\na,b\nb,c\nc,a\nc,z\n")
    return nx.from_pandas_edgelist(pd.read_csv("flights.csv"), create_using=nx.DiGraph)


def test_walk_with_restart_matches_pagerank_and_dense_solve(cycle_with_sink):
    result = run_command("walk flights.csv --directed --restart 0.15 --to c")
    written = read_output(result, index_col="vertex").loc[list(cycle_with_sink)]
    pagerank = nx.pagerank(cycle_with_sink, tol=1e-13, max_iter=1000)
    assert_allclose(written.stationary, list(pagerank.values()))
    P = nx.google_matrix(cycle_with_sink)
    H = [np.linalg.solve(np.eye(5) - P * mask[:, None], mask) for mask in 1 - np.eye(5)]
    assert_allclose(written.hitting_time, H[3], atol=1e-12)
    assert_allclose(written.commute_time, H[3] + np.array(H)[:, 3], atol=1e-12)
    assert "Sinks" not in result.stderr


def test_walk_on_largest_component_leaves_other_rows_empty(cycle_with_sink):
    result = run_command("walk flights.csv --directed --largest-component --to c")
    written = read_output(result, index_col="vertex")
    assert_allclose(written.loc[list("abc")], [[1 / 3, 2, 3], [1 / 3, 1, 3], [1 / 3, 0, 0]])
    assert written.loc[list("sz")].isna().all(axis=None)
    assert "3 of 5 vertices" in result.stderr
    result = run_command("walk flights.csv --directed --largest-component --to z", exit_code=1)
    assert "--to 'z' is outside the largest strongly connected component" in result.stderr


@pytest.mark.parametrize(
    ("extra_edge", "message", "total"),
    [("", "1 sink with 1 of the 5 vertices", 1), ("b,y\n", "2 sinks with 2 of the 6 vertices", 0)],
)
def test_summary_reports_sinks_and_both_options(cycle_with_sink, extra_edge, message, total):
    Path("flights.csv").write_text(Path("flights.csv").read_text() + extra_edge)
    result = run_command("walk flights.csv --directed --to a")
    assert all(text in result.stderr for text in [message, "--restart", "--largest-component"])
    assert read_output(result).stationary.sum() == total


def test_walk_after_the_filter():
    W = np.triu(np.random.default_rng(0).random((6, 6)), 1)
    mmwrite("w.mtx", sparse.coo_array(W + W.T))
    written = read_output(run_command("walk w.mtx --to 1 --filter --rule min"))
    assert_allclose(written.hitting_time, mf.hitting_times(mf.filter_kernel(W + W.T), 0))


def test_a_matrix_of_distances():
    names = [f"p{i}" for i in range(60)]
    pd.DataFrame(cdist(Z, Z), names, names).to_csv("d.csv")
    np.save("d.npy", cdist(Z, Z))
    expected = mf.FilteredClustering(2).fit(Z).labels_
    for name in ("d.npy", "d.csv"):
        result = run_command("cluster -n 2 --metric precomputed", name)
        assert_array_equal(read_output(result).cluster, expected)
    assert re.search(r"0 \(size \d+\): p\d+, p", result.stderr)


def test_help_and_manual_name_every_format():
    manual = (Path(__file__).parents[2] / "docs" / "file-formats.md").read_text(encoding="utf-8")
    assert set(re.findall(r" (\.\w+)", FILE_FORMATS_HELP)) == set(READERS)
    assert [suffix for suffix in READERS if f"`{suffix}`" not in manual] == []


@pytest.mark.parametrize("header", [False, ["protein_id", "partner_id", "score"]])
def test_an_edge_list_is_not_clustered_by_its_weights(header):
    edges = nx.to_pandas_edgelist(nx.les_miserables_graph())
    edges.to_csv("pairs.csv", index=False, header=header)
    assert "Give --graph or --table" in run_command("cluster pairs.csv", exit_code=1).stderr
    assert len(read_output(run_command("cluster pairs.csv --table"))) == len(edges)
    edges.assign(target=edges.target.str.upper()).to_csv("pairs.csv", index=False, header=header)
    assert len(read_output(run_command("cluster pairs.csv"))) == len(edges)


@pytest.mark.parametrize("data", [False, ["weight"]])
def test_integer_edge_list_requires_graph_or_table_option(data):
    nx.write_edgelist(nx.karate_club_graph(), "pairs.txt", data=data)
    assert "Give --graph or --table" in run_command("embed pairs.txt", exit_code=1).stderr
    np.savetxt("points.txt", Z[:, :2], "%.1f")
    assert len(read_output(run_command("embed points.txt"))) == len(Z)


def test_isolated_vertices_get_no_label_and_a_separate_disc():
    graph = nx.disjoint_union(nx.ring_of_cliques(3, 12), nx.empty_graph(20))
    nx.write_gml(graph, "g.gml")
    with patch("markovfilter.cli.outputs.save_figure") as write:
        result = run_command("cluster g.gml --plot g.png")
    assert read_output(result).cluster.value_counts().to_dict() == {0: 12, 1: 12, 2: 12}
    assert "Clusters    3\n" in result.stderr
    axes = write.call_args.args[1].axes[-1]
    captions = [text.get_text() for text in axes.texts if text.get_fontweight() == "bold"]
    assert captions == ["0", "1", "2", "other"]


def test_an_unchanged_graph_is_drawn_once():
    with patch("markovfilter.cli.outputs.save_figure") as write:
        run_command("cluster edges.csv --plot g.png")
    assert [axes.get_title() for axes in write.call_args.args[1].axes] == [
        "P = Q, no weight changed"
    ]


def test_summary_explains_absence_of_suspects():
    assert "too few to audit" in run_command("filter edges.csv").stderr
    graph = nx.karate_club_graph()
    nx.set_edge_attributes(graph, 2, "weight")
    nx.write_gml(graph, "g.gml")
    result = run_command("filter g.gml --fdr 0.001")
    assert f"the highest p_false is {read_output(result).p_false.max():.2f}" in result.stderr
    assert "weights from 'weight' (all 2)" in result.stderr
