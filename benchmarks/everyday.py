"""Time the clustering of everyday inputs against igraph's Leiden and scikit-learn.

All methods run interleaved in one process, so that transient load affects them alike.
"""

import os
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import SpectralClustering
from sklearn.datasets import load_digits

import markovfilter as mf
from benchmarks.command_line import time_process
from benchmarks.harness import Row, save_table
from benchmarks.leiden import Leiden
from benchmarks.network_data import NETWORKS, load_network
from benchmarks.table_data import MLBENCH_TABLES, load_table

type Seconds = dict[str, float]  # by method

MIN_EDGES, MAX_EDGES = 1000, 300_000
MIN_ROWS, MAX_ROWS = 150, 1800
DIGITS_ROW_COUNTS = MIN_ROWS, 300, 600, 1000, MAX_ROWS
RESOLUTIONS = np.geomspace(0.1, 10, 10)
MAX_ROUNDS, MAX_SECONDS_PER_INPUT = 5, 2
PEER = "peer"
METHOD_TITLES = {"default": "K given", "k=1": "K given, k=1", "auto": '"auto"'}

SKLEARN_SCRIPT = """
import sys
import pandas as pd
from sklearn.cluster import SpectralClustering
from sklearn.preprocessing import scale

rows = pd.read_csv(sys.argv[1])
rows["cluster"] = SpectralClustering(
    int(sys.argv[3]), affinity="nearest_neighbors", n_neighbors=15, assign_labels="cluster_qr"
).fit_predict(scale(rows))
rows.to_csv(sys.argv[2], index=False)
"""

LEIDEN_SCRIPT = """
import sys
import igraph, numpy as np, pandas as pd

graph = igraph.Graph.DataFrame(pd.read_csv(sys.argv[1]), directed=False, use_vids=False)
scan = [graph.community_leiden("modularity", resolution=r) for r in np.geomspace(0.1, 10, 10)]
labels = min(scan, key=lambda partition: abs(len(partition) - int(sys.argv[3]))).membership
pd.DataFrame({"vertex": graph.vs["name"], "cluster": labels}).to_csv(sys.argv[2], index=False)
"""


def time_methods(methods: dict[str, Callable[[], object]]) -> Seconds:
    """Return each method's median seconds over up to MAX_ROUNDS rounds."""
    timings: dict[str, list[float]] = {name: [] for name in methods}
    deadline = time.perf_counter() + MAX_SECONDS_PER_INPUT
    for _ in range(MAX_ROUNDS):
        for name, run_method in methods.items():
            start = time.perf_counter()
            run_method()
            timings[name].append(time.perf_counter() - start)
        if time.perf_counter() > deadline:
            break
    return {name: median(seconds) for name, seconds in timings.items()}


def time_network(W: sparse.csr_array, n_clusters: int) -> Seconds:
    leiden, estimator = Leiden(W), partial(mf.FilteredClustering, affinity="precomputed")
    return time_methods(
        {
            PEER: lambda: [leiden.find_communities(resolution=value) for value in RESOLUTIONS],
            "default": lambda: estimator(n_clusters).fit(W),
            "k=1": lambda: estimator(n_clusters, k=1).fit(W),
            "auto": lambda: estimator("auto").fit(W).levels_,
        }
    )


def time_table(X: np.ndarray, n_clusters: int) -> Seconds:
    peer = SpectralClustering(
        n_clusters, affinity="nearest_neighbors", n_neighbors=15, assign_labels="cluster_qr"
    )
    return time_methods(
        {
            PEER: lambda: peer.set_params(random_state=0).fit(X),
            "default": lambda: mf.FilteredClustering(n_clusters).fit(X),
            "k=1": lambda: mf.FilteredClustering(n_clusters, k=1).fit(X),
        }
    )


def _time_inputs() -> Iterator[tuple[str, str, int, Seconds]]:
    """Yield the group, name, size (edges or rows) and timings of each input."""
    digits = load_digits().data
    for estimator, X in [  # loads the compiled code, in both precisions
        (mf.FilteredClustering(10), digits),
        (mf.FilteredClustering("auto", affinity="precomputed"), load_network("Cora")[0]),
    ]:
        estimator.fit(X)
    for name in NETWORKS:
        W, classes = load_network(name)
        if MIN_EDGES <= W.nnz // 2 <= MAX_EDGES:
            yield "Networks", name, W.nnz // 2, time_network(W, len(set(classes)))
    for row_count in DIGITS_ROW_COUNTS:
        X = digits[:row_count]
        yield "Digits", "digits", len(X), time_table(X, 10)
    for name in MLBENCH_TABLES:
        X, classes = load_table(name)
        rows = np.random.default_rng(0).permutation(len(X))[:MAX_ROWS]
        if len(rows) >= MIN_ROWS:
            yield "Other tables", name, len(rows), time_table(X[rows], len(set(classes[rows])))


def benchmark_fits() -> None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # disconnected graphs
        timings = list(_time_inputs())
    methods = [PEER, *METHOD_TITLES]
    rows = ([*description, *map(seconds.get, methods)] for *description, seconds in timings)
    save_table("everyday_inputs", ["group", "input", "size", *methods], rows)
    speedups: dict[tuple[str, str], list[float]] = {}
    for group, _, _, seconds in timings:
        for method, title in METHOD_TITLES.items():
            if method in seconds:
                speedups.setdefault((group, title), []).append(seconds[PEER] / seconds[method])
    save_table(
        "everyday",
        ["Inputs", "Fit", "Count", "Speed-up", "Lowest", "Highest"],
        ([*key, len(r), geometric_mean(r), min(r), max(r)] for key, r in speedups.items()),
    )


def _measure_processes(directory: Path) -> Iterator[Row]:
    digits, edges = pd.DataFrame(load_digits().data), sparse.triu(load_network("Cora")[0]).tocoo()
    inputs = {
        "Digits, 600 rows": (digits[:600].add_prefix("x"), SKLEARN_SCRIPT, "10"),
        f"Digits, {len(digits):,} rows": (digits.add_prefix("x"), SKLEARN_SCRIPT, "10"),
        f"Cora, {edges.nnz:,} edges": (
            pd.DataFrame({"source": edges.row, "target": edges.col}),
            LEIDEN_SCRIPT,
            "7",
        ),
    }
    input_path, output_path = str(directory / "input.csv"), str(directory / "output.csv")
    for title, (table, script, n_clusters) in inputs.items():
        table.to_csv(input_path, index=False)
        commands = [
            ["-m", "markovfilter", "cluster", input_path, "-n", n_clusters, "-o", output_path],
            ["-c", script, input_path, output_path, n_clusters],
        ]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(directory / title)}  # an empty cache
        first_seconds = time_process(commands[0], environment)[0]
        rounds = [[time_process(command, environment)[0] for command in commands] for _ in range(3)]
        seconds, peer_seconds = map(median, zip(*rounds, strict=True))
        yield [title, first_seconds, seconds, peer_seconds, peer_seconds / seconds]


def benchmark_processes() -> None:
    header = ["Input", "First run (s)", "Later runs (s)", "Peer's script (s)", "Speed-up"]
    with TemporaryDirectory() as directory:
        save_table("startup", header, _measure_processes(Path(directory)))


SUBCOMMANDS = {"fits": benchmark_fits, "startup": benchmark_processes}


def run_benchmarks() -> None:
    for run_benchmark in SUBCOMMANDS.values():
        run_benchmark()
