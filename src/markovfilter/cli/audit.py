"""Audit and filter a graph, and summarize the result."""

import logging

import numpy as np
from scipy import sparse

from markovfilter.audit import MIN_EDGE_COUNT, Audit, audit_edges
from markovfilter.base.types import IntArray
from markovfilter.base.weights import get_row_indices, replace_values
from markovfilter.cli.arguments import Arguments
from markovfilter.cli.summary import format_count, print_summary_line
from markovfilter.filtering.reweighting import (
    compute_weight_factors,
    measure_reweighting,
    reweight_edges,
)
from markovfilter.filtering.rules import filter_kernel
from markovfilter.io.graphs import Graph
from markovfilter.io.strings import format_list

MAX_LISTED_SUSPECTS = 5

logger = logging.getLogger(__name__)


def audit_and_filter(graph: Graph, arguments: Arguments) -> tuple[Audit, sparse.csr_array]:
    """Return the audit and the filtered weights. rule="auto" reuses the audit."""
    logger.info("Auditing and filtering the edges")
    audit = audit_edges(graph.weights)
    if arguments.rule == "auto" and arguments.k > 1:
        M = reweight_edges(graph.weights, audit)
    else:
        M = filter_kernel(graph.weights, arguments.k, arguments.rule)
    return audit, sparse.csr_array(M)


def find_suspect_rows(graph: Graph, audit: Audit, fdr: float) -> IntArray:
    """Return the first index in `graph.edges` of each suspect edge, by decreasing p_false."""
    sources, targets = audit.suspects(fdr)
    rank_matrix = sparse.csr_array(
        (np.arange(1, len(sources) + 1), (sources, targets)), shape=graph.weights.shape
    )
    ranks = graph.get_edge_values(rank_matrix + rank_matrix.T)
    rows = np.flatnonzero((ranks > 0) & (graph.get_edge_values(graph.weights) > 0))
    return graph.drop_repeated_edges(rows[np.argsort(ranks[rows], kind="stable")])


def _print_false_share(audit: Audit) -> None:
    low, high = audit.false_share_interval
    text = (
        f"about {audit.false_share:.1%} of the edges look false (interval {low:.1%} to {high:.1%})"
    )
    print_summary_line("Audit", text)


def _print_reweighting(W: sparse.csr_array, M: sparse.csr_array, *, directed: bool = False) -> None:
    weakened_count, removed_fraction = measure_reweighting(W, M, directed=directed)
    text = "no weight was changed"
    if weakened_count:
        percentage = f"{removed_fraction:.1%}" if removed_fraction >= 0.001 else "under 0.1%"
        edge_count = format_count(weakened_count, "edge")
        text = f"weakened {edge_count}, and removed {percentage} of the weight"
    print_summary_line("Filter", text)


def print_table_audit(audit: Audit, M: sparse.csr_array) -> None:
    """Print the audit of a table's neighbour graph, from which rule="auto" computed M."""
    _print_false_share(audit)
    # The estimators expose only M, so the original weights are recovered from the factors.
    p_false = sparse.csr_array(audit.probability)[get_row_indices(M), M.indices]
    _print_reweighting(replace_values(M, M.data / compute_weight_factors(p_false)), M)


def print_graph_audit(graph: Graph, audit: Audit, M: sparse.csr_array, fdr: float) -> None:
    """Print the estimated false share, the weight that M lacks, and the first suspect edges."""
    is_too_small = len(graph.edges) < MIN_EDGE_COUNT
    if is_too_small:
        print_summary_line("Audit", f"under {MIN_EDGE_COUNT} edges are too few to audit")
    else:
        _print_false_share(audit)
    _print_reweighting(graph.weights, M, directed=graph.directed)
    if is_too_small:
        return

    rows = find_suspect_rows(graph, audit, fdr)
    detail = f", of which at most {fdr:.0%} are expected to be true"
    if not len(rows):
        detail = f" at --fdr {fdr:g}; the highest p_false is {audit.probability.max():.2f}"
    print_summary_line("Suspect", format_count(len(rows), "edge") + detail)
    for row in rows[:MAX_LISTED_SUSPECTS]:
        source, target = graph.sources[row], graph.targets[row]
        endpoints = format_list(graph.vertex_names[[source, target]])
        print_summary_line("", f"{endpoints}: p_false {audit.probability[source, target]:.3f}")
    if len(rows) > MAX_LISTED_SUSPECTS:
        print_summary_line("", "... (`filter --suspect` writes them all)")
