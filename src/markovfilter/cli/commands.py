"""The subcommands. Each imports its implementation on invocation, so that --help is fast."""

import click

from markovfilter.cli import options
from markovfilter.cli.arguments import Arguments
from markovfilter.cli.runner import Command

# Not derived from the registry of readers, whose import would slow down --help.
FILE_FORMATS_HELP = (
    "Files may be CSV or other delimited text, .xlsx, .xlsm, .xls, .ods, .parquet, .pq, .npy, "
    ".arff, .mtx, .mm, .npz, .h5ad, .gml, .graphml, .gexf, .net, .pajek, .paj, .json, .cyjs "
    "or .sif. Give - for standard input."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="markovfilter")
def main() -> None:
    """Spectral embedding and clustering that survive wrong edges.

    P is the random walk on a graph, or on the neighbours among a table's rows. Q is the walk
    after Steinerberger's filter, which weakens the edges that longer walks do not confirm.
    Results are Q's. They go to -o or standard output, and a summary goes to standard error.
    """


@main.command("embed", cls=Command, epilog=FILE_FORMATS_HELP)
@click.argument("path", metavar="INPUT", type=options.INPUT_PATH)
@options.add_embed_options
def embed_input(arguments: Arguments) -> None:
    """Give each row or vertex the coordinates phi1, phi2, ...

    INPUT is a table or a graph. A COLUMN is a name or a number from 1.

    With --label, the summary has the errors of the best straight line for P and for Q.

    \b
    markovfilter embed wine.csv --label cultivar -o out.csv --plot out.png
    """
    from markovfilter.cli.fit import run_fit
    from markovfilter.estimators import FilteredEmbedding

    run_fit(FilteredEmbedding(), arguments)


@main.command("cluster", cls=Command, epilog=FILE_FORMATS_HELP)
@click.argument("path", metavar="INPUT", type=options.INPUT_PATH)
@options.add_cluster_options
def cluster_input(arguments: Arguments) -> None:
    """Give each row or vertex a cluster, numbered from 0.

    INPUT is a table or a graph. A COLUMN is a name or a number from 1.

    Unless -n is given, the summary ranks the levels: the numbers of clusters that fit the data.
    With --label, the summary has the adjusted Rand index (ARI) for P and for Q.

    \b
    markovfilter cluster wine.csv -n 3 --label cultivar -o out.csv
    """
    from markovfilter.cli.fit import run_fit
    from markovfilter.estimators import FilteredClustering

    run_fit(FilteredClustering("auto"), arguments)


@main.command("filter", cls=Command, epilog=FILE_FORMATS_HELP)
@click.argument("path", metavar="GRAPH", type=options.INPUT_PATH)
@options.add_filter_options
def filter_edges(arguments: Arguments) -> None:
    """Give each edge of a graph its probability of being false, and its filtered weight.

    GRAPH is a table with the rows `source, target` or `source, target, weight`, a square matrix,
    or a file in a format for graphs.

    `p_false` is the probability that an edge is false. The suspects are the edges with the
    highest p_false, as many as --fdr allows.

    \b
    markovfilter filter edges.csv -o out.csv
    """
    from markovfilter.cli.filter import run_filter

    run_filter(arguments)


@main.command("walk", cls=Command, epilog=FILE_FORMATS_HELP)
@click.argument("path", metavar="GRAPH", type=options.INPUT_PATH)
@options.add_walk_options
def measure_walk(arguments: Arguments) -> None:
    """Measure the random walk on a graph, which is read as for `filter`.

    `stationary` is the fraction of its time that the walk spends at each vertex. `hitting_time` is
    the mean number of steps from there to VERTEX, and `commute_time` is that there and back.

    \b
    markovfilter walk edges.csv --to Ann -o out.csv
    """
    from markovfilter.cli.walk import run_walk

    run_walk(arguments)
