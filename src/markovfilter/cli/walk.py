"""The implementation of `markovfilter walk`."""

import difflib
import logging
import unicodedata

import numpy as np
import pyarrow as pa
from scipy import sparse

from markovfilter.base.types import FloatArray, IntArray
from markovfilter.base.weights import compute_degrees
from markovfilter.cli.arguments import Arguments, reject_options
from markovfilter.cli.audit import audit_and_filter, print_graph_audit
from markovfilter.cli.inputs import load_graph
from markovfilter.cli.outputs import expand_column, save_row_results
from markovfilter.cli.summary import format_count, format_vertex_count, print_summary_line
from markovfilter.io.formats.registry import read_file
from markovfilter.io.output import check_output_size
from markovfilter.io.strings import format_list
from markovfilter.walk import (
    commute_times,
    extract_largest_component,
    hitting_times,
    stationary_distribution,
)
from markovfilter.walk.reachability import find_communicating_classes

MAX_COMMUTE_VERTICES = 10_000  # the hitting times from the target need a dense n × n matrix
MAX_SPELLING_CANDIDATES = 20_000  # vertex names compared with an unknown --to

logger = logging.getLogger(__name__)


def run_walk(arguments: Arguments) -> None:
    if not arguments.apply_filter:
        reject_options(["k", "rule"], "without --filter")
    content = read_file(arguments.path, arguments.read_options)
    graph = load_graph(
        content, arguments, directed=arguments.directed, keep_loops=not arguments.apply_filter
    )
    check_output_size(arguments.output, *graph.vertices.shape)
    target = (
        None if arguments.target is None else _find_vertex(arguments.target, graph.vertex_names)
    )
    W = graph.weights
    if arguments.apply_filter:
        audit, W = audit_and_filter(graph, arguments)
        print_graph_audit(graph, audit, W, arguments.fdr)

    vertex_count = W.shape[0]
    indices: IntArray = np.arange(vertex_count)
    if arguments.largest_component:
        component, indices = extract_largest_component(W, return_indices=True)
        W = sparse.csr_array(component)
        size = f"{len(indices):,} of {format_vertex_count(vertex_count)}"
        remark = "; the results of the others are empty" if len(indices) < vertex_count else ""
        kind = "strongly connected" if graph.directed else "connected"
        print_summary_line("Component", f"the largest {kind} one has {size}{remark}")
        if target is not None and target not in indices:
            raise ValueError(
                f"--to {arguments.target!r} is outside the largest {kind} component. "
                "Give --restart 0.15 in place of --largest-component."
            )

    logger.info("Measuring the walk")
    results = {"stationary": _compute_stationary(W, arguments.restart, directed=graph.directed)}
    if target is not None:
        target = int(np.searchsorted(indices, target))
        times = results["hitting_time"] = hitting_times(W, target, restart=arguments.restart)
        results["commute_time"] = _compute_commute_times(W, target, times, arguments.restart)
        _print_hitting_times(times, target, graph.vertex_names[indices])
    is_measured = np.isin(np.arange(vertex_count), indices)
    columns = {
        name: expand_column(pa.array(values), is_measured) for name, values in results.items()
    }
    save_row_results(arguments, graph.vertices, columns, graph)


def _find_vertex(name: str, names: np.ndarray) -> int:
    normalized_forms = [unicodedata.normalize(form, name.strip()) for form in ("NFC", "NFD")]
    indices = np.flatnonzero(np.isin(names, [name, *normalized_forms]))
    if not len(indices):
        hint = f"there are {format_list(names, 5)}."
        if close_matches := difflib.get_close_matches(name, names[:MAX_SPELLING_CANDIDATES]):
            hint = f"did you mean {format_list(close_matches)}?"
        raise ValueError(f"--to: no vertex is named {name!r}; {hint}")
    return int(indices[0])


def _compute_stationary(
    W: sparse.csr_array, restart: float, *, directed: bool
) -> FloatArray | pa.Array:
    """Return the stationary distribution, and report if W's reducibility determines it."""
    components, is_closed = find_communicating_classes(W)
    if restart or len(is_closed) == 1:
        return stationary_distribution(W, restart=restart)
    degrees = compute_degrees(W)
    advice = (
        "Give --restart 0.15 for PageRank, or --largest-component for a component of "
        f"{format_vertex_count(int(np.bincount(components).max()))}."
    )
    if not directed:
        text = f"the graph has {len(is_closed):,} components; each gets its fraction of the weight"
        print_summary_line("Stationary", f"{text}. {advice}")
        return degrees / degrees.sum()
    sink_count = int(is_closed.sum())
    print_summary_line(
        "Sinks",
        f"the graph is not strongly connected. The walk ends in {format_count(sink_count, 'sink')} "
        f"with {is_closed[components].sum():,} of the {W.shape[0]:,} vertices "
        f"({np.sum(degrees == 0):,} without an outgoing edge), and never leaves.",
    )
    effect = "is 0 everywhere else" if sink_count == 1 else "is not unique, and is left empty"
    print_summary_line("", f"The stationary distribution {effect}. {advice}")
    return stationary_distribution(W) if sink_count == 1 else pa.nulls(W.shape[0], pa.float64())


def _compute_commute_times(
    W: sparse.csr_array, target: int, times_to_target: FloatArray, restart: float
) -> FloatArray | pa.Array:
    sources = np.flatnonzero(np.isfinite(times_to_target))
    if len(sources) > MAX_COMMUTE_VERTICES:
        text = f"times are left empty, as over {MAX_COMMUTE_VERTICES:,} vertices reach the target"
        print_summary_line("Commute", text)
        return pa.nulls(W.shape[0], pa.float64())
    if len(sources) == W.shape[0]:  # one elimination, where pairs may need a solve for each
        return commute_times(W, restart=restart)[target]
    times = np.full(W.shape[0], np.inf)
    times[sources] = commute_times(W, np.column_stack([sources, np.full_like(sources, target)]))
    return times


def _print_hitting_times(times: FloatArray, target: int, names: np.ndarray) -> None:
    nearest = [i for i in np.argsort(times)[:6] if i != target and np.isfinite(times[i])]
    text = format_list([f"{names[i]} ({times[i]:.4g})" for i in nearest])
    print_summary_line("Nearest", f"{text}, by hitting time" if text else "none")
    if infinite_count := int(np.isinf(times).sum()):
        text = f"from {format_vertex_count(infinite_count)} the walk may never arrive (inf)"
        print_summary_line("", text)
