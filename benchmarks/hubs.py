"""Time the estimators on generated graphs with hubs, against Leiden, PLM and scikit-learn."""

from collections.abc import Iterator

from benchmarks import cases, data
from benchmarks.harness import Row, measure_case, save_table
from benchmarks.speed import DEFAULT, HEADER, UNFILTERED, format_timing_rows, measure_once

N_CLUSTERS = 20
VERTEX_COUNTS = 20_000, 200_000, 1_000_000
GRAPH_MODEL_VERTEX_COUNT = 100_000


def _measure_communities() -> Iterator[Row]:
    for n in VERTEX_COUNTS:
        dataset, repeats = ("block_model", n), 3 if n < 100_000 else int(n < 1_000_000)
        n_edges = data.load_dataset(*dataset)[0].nnz // 2
        args = *dataset, N_CLUSTERS
        timings = {
            DEFAULT: measure_case(cases.prepare_clustering, *args, repeats=repeats),
            UNFILTERED: measure_case(cases.prepare_clustering, *args, 1, repeats=repeats),
            "igraph, Leiden": measure_case(
                cases.prepare_leiden, *dataset, repeats=3 * (n < 100_000)
            ),
            "NetworKit, PLM": measure_case(cases.prepare_plm, *dataset, repeats=repeats),
        }
        if n == VERTEX_COUNTS[0]:  # hubs cause fill-in in AMG, so a larger graph takes minutes
            timings["scikit-learn, amg, cluster_qr"] = measure_once(
                cases.prepare_sklearn_clustering, *args, "amg", "cluster_qr"
            )
        yield from format_timing_rows(f"{n:,} vertices, {n_edges:,} edges", timings)


def _measure_graph_models() -> Iterator[Row]:
    """Yield the microseconds per edge on each random graph model."""
    for name, title in data.GRAPH_TITLES.items():
        dataset = name, GRAPH_MODEL_VERTEX_COUNT
        n_edges, args = data.load_dataset(*dataset)[0].nnz // 2, (*dataset, N_CLUSTERS)
        timings = [
            measure_case(cases.prepare_embedding, *dataset, repeats=1, evaluate=False),
            measure_case(cases.prepare_embedding, *dataset, 1, repeats=1),
            measure_case(cases.prepare_clustering, *args, repeats=1, evaluate=False),
            measure_case(cases.prepare_clustering, *args, 1, repeats=1, evaluate=False),
        ]
        microseconds = [1e6 * timing.warm_seconds / n_edges for timing in timings]
        yield [title, *microseconds, timings[1].metrics["eigenvalue_error"]]


def _measure_auto_clustering() -> Iterator[Row]:
    """Time the audit alone, n_clusters="auto" and Leiden."""
    for name in "block_model", "lfr":
        for n in VERTEX_COUNTS[:2]:
            data.load_dataset(name, n)  # fills the cache
            audit = measure_case(cases.prepare_audit, name, n, repeats=1)
            auto = measure_case(cases.prepare_clustering, name, n, "auto", repeats=1)
            leiden = measure_case(cases.prepare_leiden, name, n, repeats=int(n < 100_000))
            yield [
                f"{data.GRAPH_TITLES[name]}, {n:,}",
                audit.warm_seconds,
                auto.warm_seconds,
                auto.metrics["ari"],
                leiden.warm_seconds,
                leiden.metrics["ari"],
            ]


def benchmark_communities() -> None:
    save_table("communities", HEADER, _measure_communities())


def benchmark_auto_clustering() -> None:
    header = ["Graph", "Audit (s)", "Clusters (s)", "Their ARI", "Leiden (s)", "Its ARI"]
    save_table("choosing", header, _measure_auto_clustering())


def benchmark_graph_models() -> None:
    header = ["Graph", "Embedding", "Embedding, k=1", "Clustering", "Clustering, k=1"]
    save_table("shapes", [*header, "Eigenvalue error, k=1"], _measure_graph_models())


SUBCOMMANDS = {
    "communities": benchmark_communities,
    "choosing": benchmark_auto_clustering,
    "shapes": benchmark_graph_models,
}


def run_benchmarks() -> None:
    for run_benchmark in SUBCOMMANDS.values():
        run_benchmark()
