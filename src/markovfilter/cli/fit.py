"""The implementation of `markovfilter embed` and `markovfilter cluster`."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from markovfilter.audit import Audit, audit_edges
from markovfilter.cli import inputs, outputs, profiles
from markovfilter.cli.arguments import Arguments, is_option_given, reject_options
from markovfilter.cli.audit import print_graph_audit, print_table_audit
from markovfilter.cli.classes import convert_to_color_values, load_classes, print_class_sizes
from markovfilter.cli.comparison import Chain, fit_both_chains, score_chains
from markovfilter.cli.results import Estimator, build_result_columns, get_cluster_labels
from markovfilter.cli.summary import format_count, format_vertex_count, print_summary_line
from markovfilter.estimators import FilteredClustering, FilteredEmbedding
from markovfilter.io.formats.registry import read_file
from markovfilter.io.graphs import Graph
from markovfilter.io.output import check_output_size
from markovfilter.io.strings import format_list

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE_OPTIONS = (
    "use",
    "ignore",
    "standardize",
    "transpose",
    "new",
    "n_neighbors",
    "epsilon",
    "metric",
)
GRAPH_OPTIONS = ("endpoints", "weight", "repeats", "fdr")
MAX_LISTED_LEVELS = 5  # unless --levels asks for more


def run_fit(model: Estimator, arguments: Arguments) -> None:
    """Configure `model` from the options, fit it to the input, and write all outputs."""
    reject_options(
        ["directed"],
        "for embed and cluster, which take every graph as undirected "
        "(--repeats sum adds up the two directions of an edge)",
    )
    content = read_file(arguments.path, arguments.read_options)
    is_graph = inputs.is_graph_input(content, arguments)
    _validate_options(arguments, is_graph=is_graph)
    given_parameters = filter(is_option_given, model.get_params())
    model.set_params(**{name: getattr(arguments, name) for name in given_parameters})
    graph = new_samples = None
    if is_graph:
        model.set_params(affinity="precomputed")
        graph = inputs.load_graph(content, arguments, directed=False)
        samples = inputs.get_graph_samples(graph)
    else:
        samples, new_samples = inputs.load_table(content, arguments)
    samples.cells, classes = load_classes(samples.cells, arguments)
    if classes is not None:
        classes = classes[samples.is_included]
        print_class_sizes(classes)
    output_cells = (new_samples or samples).cells
    check_output_size(arguments.output, *output_cells.shape)
    del content
    pa.default_memory_pool().release_unused()  # makes the readers' buffers available to the fit

    model.fit(samples.X)
    _print_fit(model)
    audit = _report_audit(model, graph, arguments)
    if isinstance(model, FilteredClustering):
        _print_levels(model, arguments.level_count)
        profiler = _make_profiler(model, samples)
        profiles.print_cluster_profiles(get_cluster_labels(model), profiler, classes)
    results = build_result_columns(model, samples, new_samples, arguments.level_count)
    outputs.save_row_results(arguments, output_cells, results, graph, audit)

    if classes is not None or arguments.plot:
        models = fit_both_chains(model, samples.X)
        captions = {} if classes is None else score_chains(models, classes)
        if arguments.plot:
            figure = _draw_figure(models, captions, classes, graph, audit, arguments.fdr)
            outputs.save_figure(arguments.plot, figure)


def _validate_options(arguments: Arguments, *, is_graph: bool) -> None:
    if is_graph:
        reject_options(TABLE_OPTIONS, "for a graph (--table reads the input as a table)")
    else:
        reject_options(GRAPH_OPTIONS, "without --graph")
    if arguments.epsilon is not None:
        reject_options(["n_neighbors"], "with --epsilon")
    if arguments.level_count > 1:
        if arguments.n_clusters != "auto":
            reject_options(
                ["level_count"], f"with -n {arguments.n_clusters}, which gives one level"
            )
        reject_options(["new"], "with --levels, as new rows are assigned to the best level only")
    if arguments.transpose:
        reject_options(["new"], "with --transpose")
    if arguments.metric == "precomputed":
        reject_options(["new", "standardize"], "with --metric precomputed")
    if not is_graph and arguments.output and outputs.is_graphml(arguments.output):
        raise ValueError(
            f"cannot write --output {arguments.output}: GraphML needs a graph; this is a table."
        )


def _print_fit(model: Estimator) -> None:
    component_count = model.n_connected_components_
    is_unreachable = np.asarray(model.component_labels_) < 0
    if component_count > 1:
        print_summary_line("Components", f"the graph has {component_count:,} separate ones")
    if isinstance(model, FilteredEmbedding):  # clustering a graph computes no eigenvectors
        text = format_list([f"{value:.5g}" for value in model.eigenvalues_], 8)
        if component_count > 1:
            text += " (a coordinate with 1 only tells components apart)"
        print_summary_line("Eigenvalues", text)
        if interpolated_count := int(np.sum(np.asarray(model.placed_) & ~is_unreachable)):
            text = f"{interpolated_count:,} weakly connected, and interpolated from neighbours"
            print_summary_line("", text)
    if unreachable_count := int(is_unreachable.sum()):
        text = f"{format_vertex_count(unreachable_count)} with no path to the others"
        print_summary_line("No result", text)


def _report_audit(model: Estimator, graph: Graph | None, arguments: Arguments) -> Audit | None:
    """Print the audit, and return it if the input is a graph.

    If the fit ran no audit, a graph is audited only for --plot or --fdr.
    """
    audit = model.audit_
    if graph is None:
        if audit:
            print_table_audit(audit, model.affinity_matrix_)
        return None
    if audit is None and (arguments.plot or is_option_given("fdr")):
        audit = audit_edges(graph.weights)
    if audit:
        print_graph_audit(graph, audit, model.affinity_matrix_, arguments.fdr)
    return audit


def _print_levels(model: FilteredClustering, level_count: int) -> None:
    print_summary_line("Method", model.assign_labels_)
    if model.n_clusters != "auto":
        return
    entries = []
    for index, level in enumerate(model.levels_[: max(MAX_LISTED_LEVELS, level_count)]):
        n_clusters = int(get_cluster_labels(model, index).max()) + 1
        entries.append(f"{format_count(n_clusters, 'cluster')} (score {level.score:.3g})")
    text = ", ".join(entries)
    if len(entries) < level_count:
        text += (
            f"; there are no more, so the columns from cluster_level{len(entries) + 1} are empty"
        )
    elif level_count == 1 and len(entries) > 1:
        text += f"; --levels {len(entries)} writes these"
    print_summary_line("Levels", text)


def _make_profiler(model: FilteredClustering, samples: inputs.Samples) -> profiles.Profiler:
    if encoder := samples.encoder:
        return profiles.make_feature_profiler(
            samples.X, encoder.feature_names, encoder.numeric_feature_count
        )
    assert samples.names is not None
    W = samples.X if model.affinity == "precomputed" else model.affinity_matrix_
    return profiles.make_vertex_profiler(W, samples.names)


def _draw_figure(
    models: dict[Chain, Estimator],
    captions: dict[Chain, str],
    classes: np.ndarray | None,
    graph: Graph | None,
    audit: Audit | None,
    fdr: float,
) -> Figure:
    """Draw P beside Q: a graph's clusters as discs, and anything else by its coordinates."""
    from markovfilter.plots import figures

    filtered = models["Q"]
    titles: dict[Chain, str] = {"P": "P, no filter", "Q": "Q, filtered"}
    if models.get("P") is filtered:
        models, titles = {"Q": filtered}, {"Q": "P = Q, no weight changed"}
    if captions:
        titles = {chain: f"{titles[chain]}: {captions[chain]}" for chain in models}
    class_colors = convert_to_color_values(classes)
    filtered_graph = None
    if graph and audit:
        filtered_graph = figures.FilteredGraph(
            graph.weights, filtered.affinity_matrix_, graph.vertex_names, audit.suspects(fdr)
        )
    labels = {
        chain: figures.match_labels(get_cluster_labels(model), get_cluster_labels(filtered))
        for chain, model in models.items()
        if isinstance(model, FilteredClustering) and isinstance(filtered, FilteredClustering)
    }
    if labels and filtered_graph:
        labels_by_title = {titles[chain]: labels[chain] for chain in models}
        return figures.draw_cluster_figure(filtered_graph, labels_by_title, class_colors)
    panels = [
        figures.Panel(titles[chain], np.asarray(model.embedding_), labels.get(chain, class_colors))
        for chain, model in models.items()
    ]
    return figures.draw_panels(panels, "cluster" if labels else "class", filtered_graph)
