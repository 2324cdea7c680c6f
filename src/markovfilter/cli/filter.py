"""The implementation of `markovfilter filter`."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from markovfilter.audit import Audit
from markovfilter.cli import outputs
from markovfilter.cli.arguments import Arguments, reject_options
from markovfilter.cli.audit import audit_and_filter, find_suspect_rows, print_graph_audit
from markovfilter.cli.classes import convert_to_color_values, load_classes
from markovfilter.cli.inputs import load_graph
from markovfilter.io.formats.registry import read_file
from markovfilter.io.graphs import Graph
from markovfilter.io.output import check_output_size

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def run_filter(arguments: Arguments) -> None:
    writes_graphml = arguments.output is not None and outputs.is_graphml(arguments.output)
    if arguments.plot is None:
        reject_options(["label"], "without --plot")
        if not writes_graphml:
            reject_options(["classes"], "without --plot or GraphML output")
    content = read_file(arguments.path, arguments.read_options)
    graph = load_graph(content, arguments, directed=arguments.directed)
    vertices, classes = load_classes(graph.vertices, arguments)
    if not arguments.suspects_only:
        column_count = 5 + graph.edge_attributes.num_columns
        check_output_size(arguments.output, len(graph.edges), column_count)
    audit, M = audit_and_filter(graph, arguments)
    print_graph_audit(graph, audit, M, arguments.fdr)

    weights, filtered_weights = outputs.get_combined_weights(graph), graph.get_edge_values(M)
    if not (writes_graphml or arguments.suspects_only):
        # Every row of a repeated edge is written. With its own fraction of the weight, the output
        # can be read again as the same graph.
        combined, weights = weights, graph.edges["weight"].to_numpy()
        filtered_weights = filtered_weights * (weights / np.where(combined > 0, combined, 1))
    p_false = graph.get_edge_values(audit.probability)
    results = {"filtered_weight": filtered_weights, "p_false": p_false}
    edges, notes = outputs.build_edge_table(graph, weights, results)
    rows = find_suspect_rows(graph, audit, arguments.fdr) if arguments.suspects_only else None
    if arguments.output and writes_graphml:
        outputs.save_graph(arguments.output, graph, vertices, edges, rows)
    else:
        outputs.save_table(arguments.output, edges if rows is None else edges.take(rows), notes)
    if arguments.plot:
        outputs.save_figure(arguments.plot, _draw_figure(graph, audit, M, classes, arguments.fdr))


def _draw_figure(
    graph: Graph, audit: Audit, M: sparse.csr_array, classes: np.ndarray | None, fdr: float
) -> Figure:
    from markovfilter.cli.results import get_cluster_labels
    from markovfilter.estimators import FilteredClustering
    from markovfilter.plots.figures import FilteredGraph, draw_audit_figure

    W = M + M.T + (graph.weights + graph.weights.T) / 50  # so that no vertex is isolated
    labels = get_cluster_labels(FilteredClustering("auto", k=1, affinity="precomputed").fit(W))
    filtered_graph = FilteredGraph(graph.weights, M, graph.vertex_names, audit.suspects(fdr))
    return draw_audit_figure(filtered_graph, labels, convert_to_color_values(classes), audit, fdr)
