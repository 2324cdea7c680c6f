"""Write a subcommand's results, and report each file in the summary."""

import errno
import logging
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click
import numpy as np
import pyarrow as pa

from markovfilter.audit import Audit
from markovfilter.base.types import BoolArray, FloatArray, IntArray
from markovfilter.cli.arguments import Arguments, is_h5ad
from markovfilter.cli.signals import override_signal_handlers
from markovfilter.cli.summary import format_count, format_vertex_count, print_summary_line
from markovfilter.io.atomic import open_atomic
from markovfilter.io.graphml import write_graphml
from markovfilter.io.graphs import Graph
from markovfilter.io.h5ad import write_h5ad
from markovfilter.io.output import add_columns, write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Columns = Mapping[str, np.ndarray | pa.Array]

logger = logging.getLogger(__name__)


def is_graphml(output: Path) -> bool:
    return output.suffix.lower() == ".graphml"


def expand_column(values: pa.Array, has_value: BoolArray) -> pa.Array:
    """Put `values` in the rows where `has_value` is True, and null in the others."""
    return values.take(pa.array(np.cumsum(has_value) - 1, mask=~has_value))


def save_row_results(
    arguments: Arguments,
    cells: pa.Table,
    results: Columns,
    graph: Graph | None = None,
    audit: Audit | None = None,
) -> None:
    """Write `cells`, the rows of a table or the vertices of `graph`, with the result columns.

    GraphML output also has the edges, with their p_false if `audit` is given.
    """
    output = arguments.output
    if output and is_h5ad(output):
        with wrap_write_errors(output):
            notes = write_h5ad(output, arguments.path, results)
        destination = f"a copy of {arguments.path} with the results to {output}"
        print_summary_line("Wrote", "; ".join([destination, *notes]))
        return
    table, notes = add_columns(cells, dict(results))
    if graph and output and is_graphml(output):
        edge_results = {"p_false": graph.get_edge_values(audit.probability)} if audit else {}
        edges = build_edge_table(graph, get_combined_weights(graph), edge_results)[0]
        save_graph(output, graph, table, edges)
    else:
        save_table(output, table, notes)


def get_combined_weights(graph: Graph) -> FloatArray:
    """Return each row's entry of the matrix. A self-loop, which may be absent, keeps its weight."""
    is_loop = graph.sources == graph.targets
    return np.where(is_loop, graph.edges["weight"], graph.get_edge_values(graph.weights))


def build_edge_table(
    graph: Graph, weights: FloatArray, results: Columns
) -> tuple[pa.Table, list[str]]:
    """Return source, target, `weights`, `results` and the attributes of each edge, and notes."""
    leading = {"source": graph.edges[0], "target": graph.edges[1], "weight": weights, **results}
    table, notes = add_columns(graph.edge_attributes, leading)
    return table.select([*leading, *table.column_names[: -len(leading)]]), notes


def save_table(output: Path | None, table: pa.Table, notes: list[str]) -> None:
    with wrap_write_errors(output):
        notes = notes + write_table(table, output)
    destination = f"{format_count(len(table), 'row')} to {output or 'standard output'}"
    print_summary_line("Wrote", "; ".join([destination, *notes]))


def save_graph(
    output: Path, graph: Graph, vertices: pa.Table, edges: pa.Table, rows: IntArray | None = None
) -> None:
    """Write GraphML with these `rows` of `edges`, by default all. A repeated edge appears once."""
    rows = graph.drop_repeated_edges(np.arange(len(edges)) if rows is None else rows)
    endpoints = np.column_stack([graph.sources, graph.targets])[rows]
    attributes = edges.drop_columns(["source", "target"]).take(rows)
    with wrap_write_errors(output):
        write_graphml(output, vertices, endpoints, attributes, directed=graph.directed)
    size = f"{format_vertex_count(len(vertices))} and {format_count(len(rows), 'edge')}"
    print_summary_line("Wrote", f"{size} to {output}")


def save_figure(path: Path, figure: Figure) -> None:
    with wrap_write_errors(path), open_atomic(path) as temporary_path:
        figure.savefig(temporary_path)
    print_summary_line("Plotted", str(path))


@contextmanager
def wrap_write_errors(path: Path | None) -> Iterator[None]:
    """Add `path` to an OSError, and turn signals into exceptions so that clean-up code runs."""
    logger.info("Writing %s", path or "to standard output")
    try:
        with override_signal_handlers(signal.default_int_handler):
            yield
    except OSError as error:
        if error.errno == errno.EPIPE:
            raise
        if path is None:
            sys.stdout = None  # otherwise the flush at interpreter exit fails again
        reason = error.strerror or error
        raise click.ClickException(f"cannot write {path or 'the output'}: {reason}") from error
