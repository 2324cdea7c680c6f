"""Random-walk measures of P and Q, on the data sets and on the perturbed circle."""

import numpy as np

from markovfilter.filtering.rules import filter_kernel
from replication.circle.experiment import build_perturbed_kernel
from replication.common.files import Row
from replication.common.rules import format_rule_name, load_rule
from replication.common.settings import Circle
from replication.embeddings.chains import compute_chain_weights, pair_with_unfiltered
from replication.embeddings.experiment import EmbeddingResult
from replication.walks.measures import measure_walk

CIRCLE_TRIALS = 21


def compare_on_dataset(result: EmbeddingResult) -> list[Row]:
    """Return a row for each chain."""
    X, labels = result.points["features"], np.asarray(result.points["labels"])
    return [
        {"dataset": result.dataset, "chain": setting.chain}
        | {"epsilon": setting.epsilon, "k": setting.k, "rule": format_rule_name(setting.rule)}
        | measure_walk(compute_chain_weights(X, setting), labels)
        for setting in pair_with_unfiltered(result.setting)
    ]


def compare_on_circles(edges: list[int], k: int, rule: str, circle: Circle) -> list[Row]:
    """Return a row for each number of random edges and chain. The classes are two semicircles."""
    halves, rows = np.arange(circle.points) < circle.points // 2, []
    for edge_count in sorted({0, *edges}):
        kernels = [
            build_perturbed_kernel(edge_count, i, circle)
            for i in range(CIRCLE_TRIALS if edge_count else 1)
        ]
        for chain, depth in ("P", 1), ("Q", k):
            filtered = (filter_kernel(W, depth, load_rule(rule)) for W in kernels)
            trials = [measure_walk(M, halves) for M in filtered]
            medians = {key: np.median([trial[key] for trial in trials]) for key in trials[0]}
            setting = {"epsilon": circle.epsilon, "k": depth, "rule": format_rule_name(rule)}
            rows.append({"dataset": f"circle + {edge_count}", "chain": chain} | setting | medians)
    return rows
