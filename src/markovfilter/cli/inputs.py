"""Convert a file's content to an estimator's input, and report it in the summary."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from markovfilter.base.types import BoolArray, Points
from markovfilter.cli.arguments import Arguments
from markovfilter.cli.features import FeatureEncoder
from markovfilter.cli.summary import (
    format_count,
    format_vertex_count,
    print_similar_names,
    print_summary_line,
)
from markovfilter.io.cells import convert_to_text
from markovfilter.io.contents import FileContent, RawGraph
from markovfilter.io.edge_lists import has_shared_endpoints
from markovfilter.io.graphs import Graph, build_graph, is_graph
from markovfilter.io.output import TYPED_SUFFIXES
from markovfilter.io.source import wrap_read_errors
from markovfilter.io.strings import format_list
from markovfilter.io.tables import Table, build_table, read_matching_table


@dataclass
class Samples:
    """An estimator's input, and the table to which its results are appended."""

    X: Points  # features, distances or edge weights
    cells: pa.Table
    is_included: BoolArray  # for each row of `cells`, whether it is a row of X
    names: np.ndarray | None = None  # of the rows of X, if X holds distances or weights
    encoder: FeatureEncoder | None = None  # if X holds features


def is_graph_input(content: FileContent, arguments: Arguments) -> bool:
    """Decide between a graph and a table: by the options, or else by the file's content."""
    if arguments.is_graph is not None:
        return arguments.is_graph
    if isinstance(content, RawGraph) or arguments.read_options.endpoints:
        return True
    if arguments.use or arguments.transpose or arguments.metric == "precomputed":
        return False
    with wrap_read_errors(arguments.path):
        return is_graph(content)


def load_graph(
    content: FileContent, arguments: Arguments, *, directed: bool | None, keep_loops: bool = False
) -> Graph:
    with wrap_read_errors(arguments.path):
        graph = build_graph(
            content,
            arguments.read_options,
            weight=arguments.weight,
            directed=directed,
            repeats=arguments.repeats,
            keep_loops=keep_loops,
        )
    print_summary_line("Read", f"{arguments.path}: {'; '.join(graph.notes)}")
    entry_count = graph.weights.nnz - int(np.count_nonzero(graph.weights.diagonal()))
    edge_count = entry_count if graph.directed else entry_count // 2
    text = f"{format_vertex_count(len(graph.vertices))} and "
    text += format_count(edge_count, "directed edge" if graph.directed else "undirected edge")
    if edge_count != graph.row_count:
        text += f", from {format_count(graph.row_count, 'row')}"
    if loop_count := int(np.sum(graph.sources == graph.targets)):
        text += f"; {format_count(loop_count, 'loop')} {'kept' if keep_loops else 'left out'}"
    print_summary_line("Graph", text)
    print_similar_names(_find_similar_names(convert_to_text(graph.vertices[0])))
    return graph


def _find_similar_names(names: pa.ChunkedArray) -> list[str]:
    """Return up to three groups of names that are equal after normalization."""
    normalized = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(names, "NFKC")), ".")
    counts = pc.value_counts(normalized)
    repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    return list(names.filter(pc.is_in(normalized, repeated[:3])).to_pylist())


def get_graph_samples(graph: Graph) -> Samples:
    is_included = np.full(len(graph.vertices), True)
    return Samples(graph.weights, graph.vertices, is_included, graph.vertex_names)


def load_table(content: FileContent, arguments: Arguments) -> tuple[Samples, Samples | None]:
    """Return the samples to fit, and those of --new."""
    path, is_distance_matrix = arguments.path, arguments.metric == "precomputed"
    typed = arguments.output is not None and arguments.output.suffix.lower() in TYPED_SUFFIXES
    with wrap_read_errors(path):
        table = build_table(
            content,
            arguments.read_options,
            label=None if arguments.classes else arguments.label,
            use=arguments.use,
            ignore=arguments.ignore,
            square=is_distance_matrix,
            transpose=arguments.transpose,
        )
        if is_distance_matrix:
            return _get_distance_samples(path, table, typed=typed), None
        if arguments.is_graph is None and not arguments.use:
            _reject_possible_edge_list(table)
    encoder = FeatureEncoder(table, arguments.standardize)
    _print_columns(path, table, encoder)
    samples = _encode_samples(path, table, encoder, typed=typed)
    if arguments.new is None:
        return samples, None
    new_table = read_matching_table(arguments.new, table, arguments.read_options)
    print_summary_line("New rows", f"{arguments.new}: {'; '.join(new_table.raw.notes)}")
    return samples, _encode_samples(arguments.new, new_table, encoder, typed=typed)


def _reject_possible_edge_list(table: Table) -> None:
    """An edge list read as a table would be clustered by its weights or its vertex numbers."""
    indices = table.feature_indices
    has_text_endpoints = len(indices) == 1 and indices[0] > 1
    has_integer_endpoints = (
        indices in ([0, 1], [0, 1, 2])
        and not any(table.raw.header)
        and not (np.asarray(table.features)[:, :2] % 1).any()
    )
    if (has_text_endpoints or has_integer_endpoints) and has_shared_endpoints(table.raw):
        raise ValueError(
            "is this a list of edges? Its first two columns share values. Give --graph or --table."
        )


def _get_distance_samples(path: Path, table: Table, *, typed: bool) -> Samples:
    distances, row_count = table.features, len(table.raw.row_numbers)
    if distances.shape != (row_count, row_count):
        raise ValueError(
            "with --metric precomputed the distances must be square, "
            f"got {row_count:,} rows of {distances.shape[1]:,} numbers"
        )
    notes = [f"distances among {row_count:,} points", *table.raw.notes]
    print_summary_line("Read", f"{path}: {'; '.join(notes)}")
    names = [f"row {row_number}" for row_number in table.raw.row_numbers]
    if 0 not in table.feature_indices:
        names = convert_to_text(table.raw.cells[0]).to_pylist()
    elif any(table.raw.header):
        names = table.feature_names
    cells = table.to_arrow(typed=typed)
    return Samples(distances, cells, np.full(row_count, True), np.array(names, dtype=object))


def _encode_samples(path: Path, table: Table, encoder: FeatureEncoder, *, typed: bool) -> Samples:
    with wrap_read_errors(path):
        X, is_included, missing_counts = encoder.transform(table)
    for topic, mask, description in [
        ("Imputed", is_included & (missing_counts > 0), "with missing values, from similar rows"),
        ("No result", ~is_included, "with over half of the values missing"),
    ]:
        if len(row_numbers := table.raw.row_numbers[mask]):
            row_count = format_count(len(row_numbers), "row")
            print_summary_line(topic, f"{row_count} {description}: row {format_list(row_numbers)}")
    return Samples(X, table.to_arrow(typed=typed), is_included, encoder=encoder)


def _print_columns(path: Path, table: Table, encoder: FeatureEncoder) -> None:
    notes = [format_count(len(table.raw.row_numbers), "row"), *table.raw.notes]
    print_summary_line("Read", f"{path}: {'; '.join(notes)}")
    names = table.feature_names
    if table.feature_indices and not any(table.raw.header):
        names = _format_column_ranges(table.feature_indices)
    scaling = ", standardized" if encoder.standardize else ""
    if encoder.unscaled_reason:
        scaling = f", not standardized ({encoder.unscaled_reason})"
    if names:
        column_count = format_count(len(table.feature_names), "column")
        listed_names = format_list(names, 40 if table.feature_indices else 4)
        print_summary_line("Used", f"{column_count}{scaling}: {listed_names}")
    if table.categories:
        print_summary_line("Categories", format_list(list(table.categories), 40))
    names_by_reason = defaultdict(list)
    for name, reason in table.excluded.items():
        names_by_reason[reason].append(name)
    if names_by_reason:
        groups = [f"{format_list(names)} ({reason})" for reason, names in names_by_reason.items()]
        print_summary_line("Left out", "; ".join(groups))


def _format_column_ranges(indices: list[int]) -> list[str]:
    """Format 0-based column indices as 1-based ranges.

    >>> _format_column_ranges([0, 2, 3, 4])
    ['1', '3-5']
    """
    runs = np.split(np.add(indices, 1), np.flatnonzero(np.diff(indices) != 1) + 1)
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
