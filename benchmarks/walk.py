"""Time commute times and PageRank against networkx, and hitting times against deeptime.

Converting the graph to each library's input type is not timed.
"""

from subprocess import TimeoutExpired

import numpy as np
from scipy import sparse

from benchmarks.data import load_neighbor_graph, make_directed_network
from benchmarks.harness import Case, Metrics, Row, measure_case, save_table

TARGETS = list(range(100))
TIMEOUT_SECONDS = 60


def _sample_values(values: np.ndarray) -> Metrics:
    return {"sample": np.asarray(values)[100::100].tolist()}


def _sample_dictionary(values: dict[int, float]) -> Metrics:
    return _sample_values(np.array(list(values.values())))


def prepare_commute_times(name: str, n: int) -> Case:
    from markovfilter import commute_times

    W = load_neighbor_graph(name, n)
    return Case(lambda: commute_times(W), lambda C: _sample_values(C[0]))


def prepare_networkx_resistances(name: str, n: int) -> Case:
    import networkx as nx

    W = load_neighbor_graph(name, n)
    G = nx.from_scipy_sparse_array(W)
    return Case(
        lambda: nx.resistance_distance(G, weight="weight", invert_weight=False),
        lambda R: _sample_values(W.sum() * np.array([R[0][j] for j in range(n)])),
    )


def prepare_hitting_times(name: str, n: int) -> Case:
    from markovfilter import hitting_times

    W = load_neighbor_graph(name, n)
    return Case(lambda: hitting_times(W, TARGETS), _sample_values)


def prepare_deeptime_mfpt(name: str, n: int) -> Case:
    from deeptime.markov.tools.analysis import mfpt

    from markovfilter import transition_matrix

    P = sparse.csr_matrix(transition_matrix(load_neighbor_graph(name, n)))
    return Case(lambda: mfpt(P, TARGETS), _sample_values)


def prepare_pagerank(input_type: str, n: int) -> Case:
    from markovfilter import stationary_distribution

    W = make_directed_network(n)
    if input_type == "matrix":
        return Case(lambda: stationary_distribution(W, restart=0.15), _sample_values)
    import networkx as nx

    G = nx.from_scipy_sparse_array(W, create_using=nx.DiGraph)
    return Case(lambda: stationary_distribution(G, restart=0.15), _sample_dictionary)


def prepare_networkx_pagerank(_input_type: str, n: int) -> Case:
    import networkx as nx

    G = nx.from_scipy_sparse_array(make_directed_network(n), create_using=nx.DiGraph)
    # networkx stops at an L1 change of n · tol. This value gives a relative error below 1e-8.
    return Case(lambda: nx.pagerank(G, 0.85, tol=1e-10 / n, max_iter=1000), _sample_dictionary)


# The case of this library, the baseline's name, and the baseline's case.
COMMUTE = prepare_commute_times, "networkx", prepare_networkx_resistances
HITTING = prepare_hitting_times, "deeptime", prepare_deeptime_mfpt
PAGERANK = prepare_pagerank, "networkx", prepare_networkx_pagerank
WORKLOADS = {
    "All commute times, Swiss roll of 2,000": (*COMMUTE, "swiss_roll", 2_000),
    "Hitting times, Swiss roll of 100,000": (*HITTING, "swiss_roll", 100_000),
    "Hitting times, 100,000 in 20 dimensions": (*HITTING, "noise_20", 100_000),
    "PageRank, a million edges as a matrix": (*PAGERANK, "matrix", 200_000),
    "PageRank, a million edges as a DiGraph": (*PAGERANK, "graph", 200_000),
}


def measure_workload(title: str) -> Row:
    prepare_case, baseline_name, prepare_baseline, *dataset = WORKLOADS[title]
    if prepare_case is not prepare_pagerank:
        load_neighbor_graph(*dataset)  # fills the cache
    timing = measure_case(prepare_case, *dataset)
    row = [title, timing.first_seconds, timing.warm_seconds, timing.peak_megabytes, baseline_name]
    try:  # 5 seconds more for the baseline's imports and input
        baseline = measure_case(prepare_baseline, *dataset, repeats=0, timeout=TIMEOUT_SECONDS + 5)
    except TimeoutExpired:
        min_speedup = TIMEOUT_SECONDS / timing.first_seconds
        return [*row, f"stopped at {TIMEOUT_SECONDS}", "", f"over {min_speedup:.0f}", ""]
    speedup = baseline.first_seconds / timing.first_seconds
    difference = abs(np.divide(timing.metrics["sample"], baseline.metrics["sample"]) - 1).max()
    return [*row, baseline.first_seconds, baseline.peak_megabytes, speedup, f"{difference:.0e}"]


def run_benchmarks() -> None:
    header = ["Job", "First call (s)", "Warm (s)", "Peak MB", "Peer", "Peer (s)", "Peer MB"]
    header += ["Speed-up of first call", "Difference"]
    save_table("walk", header, map(measure_workload, WORKLOADS))
