"""Time the command line against a pandas and scikit-learn script, and its readers and writers."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from benchmarks import data
from benchmarks.harness import Case, Row, measure_case, save_table

type Reader = Literal["markovfilter", "pandas", "pandas to matrix", "format library"]

TIMEOUT_SECONDS = 120

BASELINE_SCRIPT = """
import sys
import pandas as pd
from sklearn.manifold import SpectralEmbedding
from sklearn.preprocessing import StandardScaler

rows = pd.read_csv(sys.argv[1])
model = SpectralEmbedding(n_neighbors=15, eigen_solver=sys.argv[3], n_jobs=-1, random_state=0)
rows[["phi1", "phi2"]] = model.fit_transform(StandardScaler().fit_transform(rows))
rows.to_csv(sys.argv[2], index=False)
"""

# A minimal parent process, because a child's ru_maxrss starts at its parent's size.
TIMER_SCRIPT = """
import resource, subprocess, sys, time

start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 976.6)
"""

FORMAT_LIBRARIES = {
    ".gml": ("igraph", lambda igraph, path: igraph.Graph.Read_GML(path)),
    ".graphml": ("igraph", lambda igraph, path: igraph.Graph.Read_GraphML(path)),
    ".net": ("igraph", lambda igraph, path: igraph.Graph.Read_Pajek(path)),
    ".gexf": ("networkx", lambda networkx, path: networkx.read_gexf(path)),
    ".npz": ("scipy.sparse", lambda sparse, path: sparse.load_npz(path)),
    ".arff": ("arff", lambda arff, path: arff.loads(Path(path).read_text())),
    ".h5ad": ("anndata", lambda anndata, path: anndata.read_h5ad(path)),
}


def create_table_file(
    content: Literal["components", "pixels", "edges"], row_count: int, suffix: str = ".csv"
) -> str:
    """Write Fashion-MNIST or an edge list unless it is cached, and return the path."""
    import pyarrow as pa

    from markovfilter.io.output import write_table

    path = data.CACHE_DIRECTORY / f"{content}-{row_count}{suffix}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if content == "edges":
            sources = np.arange(row_count) // 10
            endpoints = {"source": sources, "target": sources + np.arange(row_count) % 10 + 1}
            columns = {name: np.char.add("n", ids.astype(str)) for name, ids in endpoints.items()}
        else:
            name = "fashion" if content == "components" else "fashion_pixels"
            X = data.POINT_LOADERS[name](row_count)
            columns = {f"x{j}": column for j, column in enumerate(X.T)}
        write_table(pa.table(columns), path)
    return str(path)


def create_network_file(n_vertices: int, suffix: str) -> str:
    """Write a weighted, labelled graph with 10 edges per vertex, and return the path."""
    import networkx as nx
    from scipy import sparse

    path = data.CACHE_DIRECTORY / f"network-{n_vertices}{suffix}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        G = nx.connected_watts_strogatz_graph(n_vertices, 20, 0.1, seed=0)
        nx.set_node_attributes(G, {v: f"group {10 * v // n_vertices}" for v in G}, "group")
        nx.set_edge_attributes(G, {edge: 1.5 + sum(edge) % 3 for edge in G.edges}, "weight")
        if suffix == ".npz":
            sparse.save_npz(path, nx.to_scipy_sparse_array(G))
        else:
            format_name = {".net": "pajek"}.get(suffix, suffix[1:])
            getattr(nx, f"write_{format_name}")(nx.relabel_nodes(G, "v{}".format), path)
    return str(path)


def create_noise_file(row_count: int, suffix: Literal[".arff", ".h5ad"]) -> str:
    """Write a table of 50 random columns, and return the path."""
    path, X = data.CACHE_DIRECTORY / f"noise-{row_count}{suffix}", data.make_noise(row_count, 50)
    path.parent.mkdir(parents=True, exist_ok=True)
    if suffix == ".arff":
        header = "".join(f"@attribute x{j} numeric\n" for j in range(50))
        np.savetxt(path, X, "%.5f", ",", header=f"@relation noise\n{header}@data", comments="")
    else:
        from anndata import AnnData

        AnnData(X).write_h5ad(path)
    return str(path)


def time_process(
    arguments: list[str], environment: dict[str, str] | None = None
) -> tuple[float, ...]:
    """Run Python with `arguments`, and return its seconds and peak megabytes."""
    command = [sys.executable, "-c", TIMER_SCRIPT, *arguments]
    output = subprocess.check_output(command, env=environment)
    return tuple(map(float, output.split()))


def _time_interleaved(title: str, commands: dict[str, list[str]], repeats: int) -> Iterator[Row]:
    time_process(list(commands.values())[-1])  # fills numba's cache
    rounds = [[time_process(command) for command in commands.values()] for _ in range(repeats)]
    for name, timings in zip(commands, zip(*rounds, strict=True), strict=True):
        yield [title, name, *map(median, zip(*timings, strict=True))]


def _measure_processes(output_directory: str) -> Iterator[Row]:
    output_path, plot_path = (str(Path(output_directory, name)) for name in ("out.csv", "out.png"))
    for n, solver, repeats in [(200, "arpack", 3), (70_000, "amg", 1)]:
        path = create_table_file("components", n)
        commands = {
            f"script, {solver}": ["-c", BASELINE_SCRIPT, path, output_path, solver],
            "embed": ["-m", "markovfilter", "embed", path, "--standardize", "-o", output_path],
        }
        yield from _time_interleaved(f"{n:,} x 50", commands, repeats)
    subcommands = {
        "filter": ["filter"],
        "filter --plot": ["filter", "--plot", plot_path],
        "walk --to": ["walk", "--to", "v0"],
        "cluster": ["cluster"],
    }
    for n in (500, 5000):
        path = create_network_file(n, ".gml")
        commands = {
            name: ["-m", "markovfilter", *arguments, path, "-o", output_path]
            for name, arguments in subcommands.items()
        }
        yield from _time_interleaved(f"GML, {10 * n:,} edges", commands, 1)


def prepare_reading(path: str, reader: Reader) -> Case:
    suffix = Path(path).suffix
    if reader == "markovfilter":
        from markovfilter.io.graphs import read_graph
        from markovfilter.io.tables import read_table

        is_graph = Path(path).name.startswith(("edges-", "network-"))
        return Case(lambda: (read_graph if is_graph else read_table)(path))
    if reader == "format library":
        module_name, read_file = FORMAT_LIBRARIES[suffix]
        module = import_module(module_name)
        return Case(lambda: read_file(module, path))
    import pandas as pd
    from scipy import sparse

    def read_adjacency() -> sparse.csr_array:
        edges = pd.read_csv(path)
        endpoints, names = pd.concat([edges.source, edges.target]).factorize()
        shape = len(names), len(names)
        W = sparse.csr_array((np.ones(len(edges)), endpoints.reshape(2, -1)), shape=shape)
        return W + W.T

    if reader == "pandas to matrix":
        return Case(read_adjacency)
    read_frame = {".csv": pd.read_csv, ".parquet": pd.read_parquet}.get(suffix)
    return Case(lambda: read_frame(path) if read_frame else pd.read_excel(path, engine="calamine"))


def prepare_writing(
    path: str, writer: Literal["markovfilter", "pandas"], output_directory: str
) -> Case:
    from markovfilter.io.output import write_table

    content = prepare_reading(path, writer).run()
    output_path = Path(output_directory, Path(path).name)
    if writer == "pandas":
        methods = {".csv": "to_csv", ".parquet": "to_parquet", ".xlsx": "to_excel"}
        return Case(lambda: getattr(content, methods[output_path.suffix])(output_path, index=False))
    table = content.edges if "edges-" in path else content.to_arrow(typed=False)
    return Case(lambda: write_table(table, output_path))


def prepare_plotting(n_points: int, output_directory: str) -> Case:
    from markovfilter.plots.figures import Panel, draw_panels

    panels = [
        Panel(chain, data.make_noise(n_points, 2), np.arange(n_points) % 10) for chain in "PQ"
    ]
    return Case(lambda: draw_panels(panels, "cluster").savefig(Path(output_directory, "plot.png")))


def _measure_seconds(
    prepare_case: Callable[..., Case], *args: object, repeats: int = 1
) -> float | str:
    """Return the warm time, which excludes imports if `repeats` is positive, or "stopped"."""
    try:
        return measure_case(
            prepare_case, *args, repeats=repeats, timeout=TIMEOUT_SECONDS
        ).warm_seconds
    except subprocess.TimeoutExpired:
        return "stopped"


def _measure_table_files(output_directory: str) -> Iterator[Row]:
    libraries = "markovfilter", "pandas"
    for content, n, suffix in [
        ("components", 7_000, ".csv"),
        ("components", 70_000, ".csv"),
        ("pixels", 70_000, ".csv"),
        ("components", 70_000, ".parquet"),
        ("components", 7_000, ".xlsx"),
        ("edges", 2_000_000, ".csv"),
    ]:
        path = create_table_file(content, n, suffix)
        seconds = [_measure_seconds(prepare_reading, path, library) for library in libraries]
        seconds += [
            _measure_seconds(prepare_writing, path, library, output_directory, repeats=0)
            for library in libraries
        ]
        yield [f"{n:,} rows of {content}, {suffix}", *seconds]
    matrix_seconds = _measure_seconds(prepare_reading, path, "pandas to matrix")
    yield ["the same, if pandas also builds the matrix", seconds[0], matrix_seconds, None, None]


def _measure_plots(output_directory: str) -> Iterator[Row]:
    for n in 70_000, 700_000:
        yield [f"{n:,}", _measure_seconds(prepare_plotting, n, output_directory, repeats=0)]


def _measure_formats() -> Iterator[Row]:
    readers = "markovfilter", "format library"
    for suffix, (module_name, _) in FORMAT_LIBRARIES.items():
        for n in (1000, 20_000):
            if suffix in (".arff", ".h5ad"):
                path, size = create_noise_file(n, suffix), f"{n:,} x 50"
            else:
                path, size = create_network_file(n // 2, suffix), f"{5 * n:,} edges"
            seconds = [_measure_seconds(prepare_reading, path, reader) for reader in readers]
            yield [f"{suffix}, {size}", module_name, *seconds]


def benchmark_formats() -> None:
    header = ["File", "Library", "Read (s)", "The library alone (s)"]
    save_table("formats", header, _measure_formats())


def _save_with_outputs(
    name: str, header: list[str], measure_rows: Callable[[str], Iterator[Row]]
) -> None:
    with TemporaryDirectory() as output_directory:
        save_table(name, header, measure_rows(output_directory))


SUBCOMMANDS = {
    "processes": lambda: _save_with_outputs(
        "command_line", ["Input", "Process", "Seconds", "Peak MB"], _measure_processes
    ),
    "files": lambda: _save_with_outputs(
        "files",
        ["File", "Read (s)", "pandas reads (s)", "Write (s)", "pandas writes (s)"],
        _measure_table_files,
    ),
    "plots": lambda: _save_with_outputs("plots", ["Points", "Seconds"], _measure_plots),
    "formats": benchmark_formats,
}


def run_benchmarks() -> None:
    for run_benchmark in SUBCOMMANDS.values():
        run_benchmark()
