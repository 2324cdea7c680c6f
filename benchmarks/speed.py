"""Time the estimators on tables, and the filter, against scikit-learn, faiss, scanpy and SciPy.

scikit-learn gets its fastest solver for each case: amg on large neighbour graphs, arpack on small
ones, and lobpcg on noise and on dense kernels.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version

from benchmarks import cases, data
from benchmarks.harness import Row, Timing, measure_case, save_table

METRIC_TITLES = {"recall": "Recall", "eigenvalue_error": "Eigenvalue error", "ari": "ARI"}
HEADER = ["Work", "Library", "First call (s)", "Warm (s)", "Peak MB"]
HEADER += ["Against ours", "Against k=1", *METRIC_TITLES.values()]
DEFAULT, UNFILTERED = "markovfilter", "markovfilter, k=1"

# For a baseline that takes many seconds, whose first call is no slower than later ones.
measure_once = partial(measure_case, repeats=0)


def warm_compilation_cache() -> None:
    """Compile the numba functions, so that no first call includes this one-time cost."""
    for dataset in ("fashion", 5000), ("fashion_pixels", 1200), ("chung_lu", 2000), ("lfr", 20_000):
        cases.prepare_embedding(*dataset).run()
        cases.prepare_clustering(*dataset, 10).run()
    cases.prepare_filter("fashion", 5000, 3).run()


def measure_interleaved(
    round_count: int, measurements: dict[str, Callable[[], Timing]]
) -> dict[str, Timing]:
    """Return each measurement's median over rounds, so that transient load affects all alike."""
    rounds = [
        {name: measure() for name, measure in measurements.items()} for _ in range(round_count)
    ]
    medians = {}
    for name in measurements:
        timings = sorted((results[name] for results in rounds), key=lambda t: t.warm_seconds)
        medians[name] = timings[round_count // 2]
    return medians


def format_timing_rows(workload: str, timings: dict[str, Timing]) -> Iterator[Row]:
    """Yield a row under HEADER for each library."""
    references = [timings.get(DEFAULT), timings.get(UNFILTERED)]
    for library, timing in timings.items():
        is_baseline = library not in (DEFAULT, UNFILTERED)
        ratios = [
            timing.warm_seconds / reference.warm_seconds if reference and is_baseline else None
            for reference in references
        ]
        metrics = map(timing.metrics.get, METRIC_TITLES)
        yield [workload, library, *_list_costs(timing), *ratios, *metrics]


def _list_costs(timing: Timing) -> list[float]:
    return [timing.first_seconds, timing.warm_seconds, timing.peak_megabytes]


def _format_title(name: str, n: int) -> str:
    return f"{data.POINT_TITLES[name]}, {n:,} × {data.load_dataset(name, n)[0].shape[1]}"


def _measure_embeddings() -> Iterator[Row]:
    from markovfilter.neighbors.kernels import choose_epsilon

    dataset = "fashion_40", 70_000
    timings = {
        DEFAULT: measure_case(cases.prepare_embedding, *dataset),
        UNFILTERED: measure_case(cases.prepare_embedding, *dataset, 1),
        "faiss and eigsh": measure_case(cases.prepare_faiss_embedding, *dataset),
        "scikit-learn, amg": measure_once(cases.prepare_sklearn_embedding, *dataset, "amg"),
    }
    yield from format_timing_rows(_format_title(*dataset), timings)
    for name, n, solver in [
        ("noise", 70_000, "lobpcg"),
        ("fashion_pixels", 20_000, "amg"),
        ("swiss_roll", 1_000_000, "amg"),
    ]:
        timing = measure_case(cases.prepare_embedding, name, n, repeats=int(n < 1_000_000))
        baseline = measure_once(cases.prepare_sklearn_embedding, name, n, solver)
        timings = {DEFAULT: timing, f"scikit-learn, {solver}": baseline}
        yield from format_timing_rows(_format_title(name, n), timings)
    dataset = "fashion", 10_000
    epsilon = choose_epsilon(data.load_dataset(*dataset)[0])
    timing = measure_case(cases.prepare_embedding, *dataset, 2, epsilon, repeats=1)
    baseline = measure_once(cases.prepare_sklearn_embedding, *dataset, "lobpcg", epsilon)
    timings = {DEFAULT: timing, "scikit-learn, lobpcg": baseline}
    yield from format_timing_rows("Dense kernel, 10,000 × 50", timings)


def _measure_scanpy() -> Iterator[Row]:
    """Separate from the other embeddings, as scanpy compiles for minutes in every process."""
    dataset = "fashion_40", 70_000
    timings = {
        DEFAULT: measure_case(cases.prepare_embedding, *dataset),
        UNFILTERED: measure_case(cases.prepare_embedding, *dataset, 1),
        "scanpy": measure_case(cases.prepare_scanpy_embedding, *dataset, repeats=1),
    }
    return format_timing_rows(_format_title(*dataset), timings)


def _measure_small_embeddings() -> Iterator[Row]:
    measure = partial(measure_case, repeats=15)
    for dataset in ("fashion", 600), ("fashion", 1000):
        measurements = {
            DEFAULT: partial(measure, cases.prepare_embedding, *dataset),
            UNFILTERED: partial(measure, cases.prepare_embedding, *dataset, 1),
            "scikit-learn, arpack": partial(
                measure, cases.prepare_sklearn_embedding, *dataset, "arpack"
            ),
        }
        yield from format_timing_rows(_format_title(*dataset), measure_interleaved(3, measurements))


def _measure_clusterings() -> Iterator[Row]:
    for name, n, n_clusters, solver, assign_labels in [
        ("fashion", 2_000, 10, "lobpcg", "kmeans"),
        ("fashion", 70_000, 10, "amg", "kmeans"),
        ("blobs", 25_000, data.BLOB_COUNT, "amg", "cluster_qr"),
    ]:
        args, repeats = (name, n, n_clusters), 15 if n < 5000 else 0
        timings = {
            DEFAULT: measure_case(cases.prepare_clustering, *args, repeats=repeats or 1),
            UNFILTERED: measure_case(cases.prepare_clustering, *args, 1, repeats=repeats or 1),
            f"scikit-learn, {solver}, {assign_labels}": measure_case(
                cases.prepare_sklearn_clustering, *args, solver, assign_labels, repeats=repeats
            ),
        }
        yield from format_timing_rows(f"{_format_title(name, n)}, {n_clusters} clusters", timings)


def _measure_filters() -> Iterator[Row]:
    # At k = 5 SciPy's products on all of Fashion-MNIST do not fit in memory.
    for name, n, k in [
        ("fashion", 70_000, 2),
        ("fashion", 70_000, 3),
        ("fashion", 10_000, 5),
        ("swiss_roll", 100_000, 2),
    ]:
        data.load_neighbor_graph(name, n)  # fills the cache
        timing = measure_case(cases.prepare_filter, name, n, k)
        baseline = measure_case(cases.prepare_scipy_filter, name, n, k, repeats=int(k == 2))
        yield [
            f"{data.POINT_TITLES[name]}, {n:,}",
            k,
            *_list_costs(timing),
            baseline.warm_seconds,
            baseline.peak_megabytes,
            baseline.warm_seconds / timing.warm_seconds,
            abs(timing.metrics["total_weight"] / baseline.metrics["total_weight"] - 1),
        ]


def _measure_out_of_sample() -> Iterator[Row]:
    for dataset in ("fashion", 7_000), ("fashion", 70_000):
        timings = [
            measure_case(cases.prepare_out_of_sample, method_name, *dataset)
            for method_name in ("transform", "predict")
        ]
        yield [_format_title(*dataset), *(timing.warm_seconds for timing in timings)]


def benchmark_filters() -> None:
    header = ["Graph", "k", "First call (s)", "Warm (s)", "Peak MB", "SciPy (s)", "SciPy MB"]
    save_table("filtering", [*header, "Speed-up", "Difference"], _measure_filters())


def save_versions() -> None:
    packages = "scikit-learn", "faiss-cpu", "igraph", "networkit", "scanpy"
    save_table("versions", ["Peer"], ([f"{package} {version(package)}"] for package in packages))


SUBCOMMANDS = {
    "versions": save_versions,
    "embedding": lambda: save_table("embedding", HEADER, _measure_embeddings()),
    "scanpy": lambda: save_table("scanpy", HEADER, _measure_scanpy()),
    "small": lambda: save_table("small", HEADER, _measure_small_embeddings()),
    "clustering": lambda: save_table("clustering", HEADER, _measure_clusterings()),
    "filtering": benchmark_filters,
    "new_rows": lambda: save_table(
        "new_rows", ["Data", "transform (s)", "predict (s)"], _measure_out_of_sample()
    ),
}


def run_benchmarks() -> None:
    for run_benchmark in SUBCOMMANDS.values():
        run_benchmark()
