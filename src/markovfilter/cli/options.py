"""The click options of each subcommand. Their names are the fields of `Arguments`."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Literal

import click
from click import Choice, Context, IntRange, Parameter, option

type Callback = Callable[..., None]
type Decorator = Callable[[Callback], Callback]

INPUT_PATH = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT_PATH = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)
METRICS = ["euclidean", "cosine", "manhattan", "correlation", "precomputed"]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "blank": " "}


def _parse_n_clusters(_context: Context, _option: Parameter, value: str) -> int | Literal["auto"]:
    if value.lower() == "auto":
        return "auto"
    if not value.isdecimal() or int(value) < 1:
        raise click.BadParameter(f"{value!r} is neither a count from 1 nor 'auto'.")
    return int(value)


def _parse_rule(context: Context, parameter: Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    from markovfilter.filtering.rules import RULES  # imports SciPy, which would slow down --help

    return str(Choice(RULES, case_sensitive=False).convert(value, parameter, context))


def _parse_separator(context: Context, parameter: Parameter, value: str | None) -> str | None:
    if value is None or value in SEPARATORS.values():
        return value
    return SEPARATORS[Choice(SEPARATORS, case_sensitive=False).convert(value, parameter, context)]


def _parse_output_path(_context: Context, _option: Parameter, path: Path | None) -> Path | None:
    """Return None for standard output."""
    return None if str(path) in ("-", "/dev/stdout") else path


def _combine_options(*decorators: Decorator) -> Decorator:
    return lambda callback: reduce(lambda inner, add: add(inner), reversed(decorators), callback)


_output_option = option(
    "-o",
    "--output",
    type=OUTPUT_PATH,
    callback=_parse_output_path,
    help="A .csv, .tsv, .xlsx, .parquet, .graphml or .h5ad file.  [default: standard output]",
)
_rule_options = _combine_options(
    option("-k", "--k", type=IntRange(1), help="How far to filter; 1 is not at all.  [default: 2]"),
    option(
        "--rule",
        metavar="NAME",
        callback=_parse_rule,
        help="auto, min, product or quorum.  [default: auto]",
    ),
)
_edge_options = _combine_options(
    option("--endpoints", metavar="COLUMNS", help="Source and target: a,b.  [default: detected]"),
    option("--weight", metavar="COLUMN|none", help="The edges' weights.  [default: detected]"),
    option(
        "--repeats",
        type=Choice(["sum", "max", "min"], case_sensitive=False),
        help="Combine the rows that give one edge.  [default: sum]",
    ),
)
_fdr_option = option(
    "--fdr",
    metavar="FRACTION",
    type=click.FloatRange(0, 1, min_open=True),
    help="At most this fraction of the suspect edges is expected to be true.  [default: 0.1]",
)
_directed_option = option(
    "--directed/--undirected",
    default=None,
    help="Are a,b and b,a different edges?  [default: only if the file says so]",
)
_class_options = _combine_options(
    option("--label", metavar="COLUMN", help="Known classes, to score and colour by; no feature."),
    option(
        "--classes", type=INPUT_PATH, help="Take the classes from this table of name and class."
    ),
)
_read_options = _combine_options(
    option("--header/--no-header", default=None, help="Is there a header?  [default: detected]"),
    option(
        "--separator",
        metavar="NAME",
        callback=_parse_separator,
        help=f"One of {', '.join(SEPARATORS)}.  [default: detected]",
    ),
    option("--decimal", type=Choice([".", ","]), help="The decimal mark.  [default: detected]"),
    option("--encoding", metavar="NAME", help="[default: UTF-8, UTF-16 or Windows-1252]"),
    option(
        "--sheet",
        metavar="NAME",
        help="A sheet (by default the largest), or a network of a Pajek project.",
    ),
    option("-q", "--quiet", is_flag=True, help="Print no progress and no summary."),
)

add_filter_options = _combine_options(
    option(
        "--suspect",
        "suspects_only",
        is_flag=True,
        help="Write only the suspect edges, likeliest first.",
    ),
    _output_option,
    _fdr_option,
    option("--plot", type=OUTPUT_PATH, help="Plot the audit in this .png, .pdf or .svg file."),
    _class_options,
    _rule_options,
    _directed_option,
    _edge_options,
    _read_options,
)
add_walk_options = _combine_options(
    option("--to", "target", metavar="VERTEX", help="Measure the times to this vertex."),
    option("--filter", "apply_filter", is_flag=True, help="Measure Q in place of P."),
    option(
        "--restart",
        metavar="PROBABILITY",
        type=click.FloatRange(0, 1),
        help="Jump to a random vertex with this probability; 0.15 gives PageRank.  [default: 0]",
    ),
    option(
        "--largest-component",
        is_flag=True,
        help="Measure only the largest strongly connected component.",
    ),
    _output_option,
    _rule_options,
    _directed_option,
    _edge_options,
    _read_options,
)
_fit_options = _combine_options(
    _output_option,
    option("--plot", type=OUTPUT_PATH, help="Plot P beside Q in this .png, .pdf or .svg file."),
    _class_options,
    option("--use", metavar="COLUMNS", multiple=True, help="Only these are features: a,b or 3-12."),
    option("--ignore", metavar="COLUMNS", multiple=True, help="These are no features."),
    option(
        "--standardize/--no-standardize",
        default=None,
        help="Give the features one scale?  [default: yes, unless they have one already]",
    ),
    option("--transpose", is_flag=True, help="The points are the table's columns."),
    option("--new", type=INPUT_PATH, help="Fit INPUT, then write results for this table's rows."),
    _rule_options,
    option(
        "--neighbors",
        "n_neighbors",
        type=IntRange(1),
        help="Neighbours of each row.  [default: 15]",
    ),
    option(
        "--epsilon",
        type=click.FloatRange(0, min_open=True),
        help="Use the paper's dense kernel exp(-distance^2 / epsilon), and no neighbours.",
    ),
    option(
        "--metric",
        type=Choice(METRICS, case_sensitive=False),
        help="Distance between rows; precomputed if INPUT holds distances.  [default: euclidean]",
    ),
    option("--seed", "random_state", type=IntRange(0, 2**32 - 1), help="[default: 0]"),
    option(
        "--graph/--table",
        "is_graph",
        default=None,
        help="What INPUT holds.  [default: as the file says]",
    ),
    option("--directed", is_flag=True, hidden=True),  # only for a specific error message
    _fdr_option,
    _edge_options,
    _read_options,
)
add_embed_options = _combine_options(
    option(
        "-n",
        "--components",
        "n_components",
        type=IntRange(1),
        help="Number of coordinates.  [default: 2]",
    ),
    _fit_options,
)
add_cluster_options = _combine_options(
    option(
        "-n",
        "--clusters",
        "n_clusters",
        metavar="COUNT|auto",
        default="auto",
        callback=_parse_n_clusters,
        help="Number of clusters.  [default: auto]",
    ),
    option(
        "--levels",
        "level_count",
        metavar="COUNT",
        type=IntRange(1),
        help="Write this many of the best levels: cluster, cluster_level2, ...  [default: 1]",
    ),
    option(
        "--assign-labels",
        type=Choice(["auto", "kmeans", "block_model"], case_sensitive=False),
        help="The method; auto is block_model for a graph, else kmeans.  [default: auto]",
    ),
    _fit_options,
)
