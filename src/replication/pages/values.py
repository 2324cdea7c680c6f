"""Every value that the pages quote, by name.

A name has the form GROUP.KEY. The group is a table of results/, or `benchmarks` or `versions`, and
one function here computes all of its values. A group is computed only if a page refers to it.
"""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from replication.pages import replication, tables
from replication.pages.tables import filter_rows, get_cell

type Values = Mapping[str, object]


def read_result_table(path: Path) -> pd.DataFrame:
    text_columns = dict.fromkeys(["dataset", "positive_class", "section"], str)
    return pd.read_csv(path, dtype=text_columns, keep_default_na=False, na_values=[""])


def compute_group_values(group: str, root: Path, results_directory: Path) -> Values:
    """Return the values of `group` by key. An unknown group has none."""
    if group in _RESULT_GROUPS:
        return _RESULT_GROUPS[group](read_result_table(results_directory / f"{group}.csv"))
    return _REPOSITORY_GROUPS[group](root) if group in _REPOSITORY_GROUPS else {}


def _compute_claim_values(claims: pd.DataFrame) -> Values:
    count_claims = partial(replication.count_claims, claims)
    tabulate_verdicts = partial(replication.tabulate_verdicts, claims)
    format_hold_count = partial(replication.format_hold_count, claims, prefix="ours_")
    notes = filter_rows(claims, section="notes")
    failed_notes = notes.id[notes.verdict != "replicated"]
    return {
        "count": count_claims(),
        "replicated_count": count_claims("replicated"),
        "partly_replicated_count": count_claims("partly"),
        "undetermined_count": count_claims("undetermined"),
        "not_replicated_count": count_claims("not"),
        "headline_table": replication.tabulate_headline_claims(claims),
        "filter_table": tabulate_verdicts("2.1", "2.2", "3", "3.1", "3.2"),
        "wine_table": tabulate_verdicts("4.2"),
        "heart_table": tabulate_verdicts("4.3", text_column="With 303 rows"),
        "wdbc_table": tabulate_verdicts("4.4", text_column="With 10 features"),
        "ionosphere_table": tabulate_verdicts("4.5"),
        "circle_table": tabulate_verdicts("4.6"),
        "product_rule_table": tabulate_verdicts("4.7"),
        "wine_embedding_contraction": format_hold_count("wine-contracts"),
        "heart_embedding_contraction": format_hold_count("heart-contracts"),
        "ionosphere_embedding_contraction": format_hold_count("ionosphere-contracts"),
        "notes_count": len(notes),
        "notes_replicated_count": len(notes) - len(failed_notes),
        "notes_table": tabulate_verdicts(
            *failed_notes, "walk-shortens-circle", "walk-bottleneck-circle"
        ),
    }


def _compute_error_rate_values(error_rates: pd.DataFrame) -> Values:
    wdbc = filter_rows(error_rates, dataset="wdbc", chain="P")
    return {
        "table": replication.tabulate_error_counts(error_rates),
        "wdbc_p_printed": f"{get_cell(wdbc, 'error_rate', reading='printed'):.1%}",
        "wdbc_p_walk": f"{get_cell(wdbc, 'error_rate', reading='walk'):.1%}",
        "wdbc_33_errors": f"{33 / wdbc.n.max():.2%}",
        "wdbc_34_errors": f"{34 / wdbc.n.max():.2%}",
    }


def _compute_sweep_values(sweep: pd.DataFrame) -> Values:
    format_wdbc_errors = partial(replication.format_errors, sweep, "wdbc", "printed")
    format_wine_errors = partial(replication.format_errors, sweep, "wine", "symmetrized")
    return {
        "wdbc_p_errors_at_85": format_wdbc_errors(k=1, epsilon=85),
        "wdbc_p_errors_at_200": format_wdbc_errors(k=1, epsilon=200),
        "wdbc_p_errors_at_300": format_wdbc_errors(k=1, epsilon=300),
        "wdbc_q_errors_at_85": format_wdbc_errors(k=2, epsilon=85),
        "wdbc_q_errors_at_95": format_wdbc_errors(k=2, epsilon=95),
        "wdbc_q_errors_at_100": format_wdbc_errors(k=2, epsilon=100),
        "wine_q_errors_at_9_95": format_wine_errors(k=2, epsilon=9.95),
        "wine_q_errors_at_10": format_wine_errors(k=2, epsilon=10),
    }


def _compute_spectrum_values(spectra: pd.DataFrame) -> Values:
    format_participation = replication.format_participation
    wdbc = filter_rows(spectra, dataset="wdbc", reading="printed")
    wine = filter_rows(spectra, dataset="wine", reading="symmetrized", k=2, epsilon=10)
    magnitudes = wine.set_index("index").eigenvalue.abs()
    return {
        "wdbc_p_phi2_participation_at_85": format_participation(wdbc, k=1, epsilon=85, index=2),
        "wdbc_q_phi1_participation_at_85": format_participation(wdbc, k=2, epsilon=85, index=1),
        "wdbc_q_phi2_participation_at_85": format_participation(wdbc, k=2, epsilon=85, index=2),
        "wdbc_q_phi3_participation_at_85": format_participation(wdbc, k=2, epsilon=85, index=3),
        "wdbc_q_phi3_participation_at_100": format_participation(wdbc, k=2, epsilon=100, index=3),
        "wdbc_q_phi3_participation_at_120": format_participation(wdbc, k=2, epsilon=120, index=3),
        "wine_q_phi2_participation_at_10": format_participation(wine, index=2),
        "wine_q_lambda2_magnitude_at_10": f"{magnitudes[2]:.4f}",
        "wine_q_lambda3_magnitude_at_10": f"{magnitudes[3]:.4f}",
    }


def _compute_circle_values(circle: pd.DataFrame) -> Values:
    return {"trial_count": circle.trials.max(), "table": replication.tabulate_circle_scores(circle)}


def _compute_circle_curve_values(curve: pd.DataFrame) -> Values:
    get_share = partial(get_cell, curve, "share")
    return {
        "p_share_1_edge": f"{get_share(edges=1, k=1):.0%}",
        "p_order_score_160_edges": f"{get_cell(curve, 'order_score', edges=160, k=1):.0%}",
        "p_winds_once_160_edges": f"{get_cell(curve, 'winds_once', edges=160, k=1):.0%}",
        "min_k2_share_40_edges": f"{get_share(edges=40, k=2, rule='min'):.1%}",
        "min_k5_share_40_edges": f"{get_share(edges=40, k=5, rule='min'):.1%}",
        "product_k2_share_40_edges": f"{get_share(edges=40, k=2, rule='product'):.1%}",
    }


def _compute_comparison_values(comparison: pd.DataFrame) -> Values:
    get_roll_score = partial(get_cell, comparison, "score", dataset="roll")
    get_circle_score = partial(get_cell, comparison, "score", dataset="circle")
    return {
        "circle_auto_180_edges": f"{get_circle_score(edges=180, method='auto'):.0%}",
        "circle_quorum_180_edges": f"{get_circle_score(edges=180, method='quorum'):.0%}",
        "circle_min_40_edges": f"{get_circle_score(edges=40, method='min'):.0%}",
        "roll_unfiltered": f"{get_roll_score(method='no filter'):.2f}",
        "roll_min": f"{get_roll_score(method='min'):.2f}",
        "roll_product": f"{get_roll_score(method='product'):.2f}",
    }


def _compute_theorem_values(theorem: pd.DataFrame) -> Values:
    ratios = theorem[["unordered", "ordered"]].div(theorem.bound, axis=0)
    max_ratios = ratios.groupby([theorem.graph, theorem.c], sort=False).max()
    min_rule = filter_rows(theorem, rule="min")
    positive_bound = min_rule[min_rule.clean_bound > 0]
    return {
        "vertex_count": theorem.n.max(),
        "ratio_table": max_ratios.round(2).reset_index(),
        "ordered_bound_violations": _format_true_count(min_rule.ordered_low > min_rule.bound),
        "removal_bound_confirmations": _format_true_count(
            positive_bound.clean_low >= positive_bound.clean_bound
        ),
    }


def _compute_multi_dataset_values(pairs: pd.DataFrame) -> Values:
    return {"pair_count": len(pairs), "degenerate_pair_count": len(pairs) - len(pairs.dropna())}


def _compute_multi_dataset_verdict_values(verdicts: pd.DataFrame) -> Values:
    return {
        "dataset_count": verdicts.dataset_count.max(),
        "clean_effect": replication.format_effect(verdicts, 0),
        "noisy_effect": replication.format_effect(verdicts, 2),
        "noisy_better_count": get_cell(
            verdicts, "better_count", reading="walk", k=2, false_edges_per_point=2
        ),
        "table": replication.tabulate_effects(verdicts),
    }


def _compute_walk_comparison_values(comparison: pd.DataFrame) -> Values:
    return {
        f"{dataset}_{column}": f"{get_cell(comparison, column, dataset=dataset, chain='P'):.2f}"
        for dataset in ("wine", "ionosphere")
        for column in ("commute_separation", "corrected_separation")
    }


def _compute_benchmark_values(root: Path) -> Values:
    def read_benchmark(name: str) -> pd.DataFrame:
        table = read_result_table(root / f"benchmarks/results/{name}.csv")
        return table.dropna(axis=1, how="all")

    embedding = read_benchmark("embedding")
    networks, datasets = read_benchmark("networks"), read_benchmark("tables")
    tabulate_networks = partial(tables.tabulate_case_scores, networks, "network")
    methods = ["default", "no filter", "Jaccard", "Leiden"]
    auto_methods = ["default", "best of 3 levels", "Leiden"]
    return {f"{name}_table": read_benchmark(name) for name in _VERBATIM_BENCHMARKS} | {
        "fashion_mnist_speedup": tables.format_speedup(embedding, "Fashion"),
        "swiss_roll_speedup": tables.format_speedup(embedding, "Swiss"),
        "network_headline_table": tables.tabulate_network_means(networks, methods),
        "network_clean_table": tabulate_networks("clean", *methods, *_MORE_METHODS),
        "network_noisy_table": tabulate_networks("noisy", *methods, *_MORE_METHODS),
        "network_auto_table": tabulate_networks("auto", *auto_methods),
        "dataset_auto_table": tables.tabulate_case_scores(
            datasets, "dataset", "auto", *auto_methods, "HDBSCAN", "HDBSCAN, noise assigned"
        ),
        "dataset_filter_table": tables.tabulate_dataset_scores(read_benchmark("robustness")),
    }


def _compute_version_values(root: Path) -> Values:
    libraries = ["NumPy", "SciPy", "scikit-learn", "Numba", "pandas", "Matplotlib", "Snakemake"]
    requirements = (root / "requirements.txt").read_text(encoding="utf-8")
    return {
        "python": (root / ".python-version").read_text(encoding="utf-8").strip(),
        "libraries": replication.format_pinned_versions(requirements, *libraries),
    }


def _format_true_count(mask: pd.Series) -> str:
    return f"{mask.sum()} of {len(mask)}"


_MORE_METHODS = ["Leiden, max modularity", "quorum", "Network Enhancement"]
_VERBATIM_BENCHMARKS = [
    "audit_generated_summary",
    "audit_summary",
    "choosing",
    "clustering",
    "command_line",
    "communities",
    "embedding",
    "everyday",
    "files",
    "filtering",
    "formats",
    "halfspace",
    "new_rows",
    "plots",
    "proteins",
    "scanpy",
    "shapes",
    "small",
    "startup",
    "versions",
    "walk",
]
_RESULT_GROUPS: dict[str, Callable[[pd.DataFrame], Values]] = {
    "circle": _compute_circle_values,
    "circle_curve": _compute_circle_curve_values,
    "claims": _compute_claim_values,
    "comparison": _compute_comparison_values,
    "error_rates": _compute_error_rate_values,
    "multi_dataset": _compute_multi_dataset_values,
    "multi_dataset_verdicts": _compute_multi_dataset_verdict_values,
    "spectra": _compute_spectrum_values,
    "sweep": _compute_sweep_values,
    "theorem": _compute_theorem_values,
    "walk_comparison": _compute_walk_comparison_values,
}
_REPOSITORY_GROUPS = {"benchmarks": _compute_benchmark_values, "versions": _compute_version_values}
GROUPS = (*_RESULT_GROUPS, *_REPOSITORY_GROUPS)
