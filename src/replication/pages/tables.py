"""Lookups and benchmark tables for the pages' generated spans."""

import pandas as pd

from replication.comparison.sets import DATASETS_BY_SIZE

CASE_TITLES = {"clean": "Clean", "noisy": "Noisy", "auto": "K unknown"}


def filter_rows(table: pd.DataFrame, **conditions: object) -> pd.DataFrame:
    for column, value in conditions.items():
        table = table[table[column] == value]
    if table.empty:
        raise LookupError(f"no row has {conditions}")
    return table


def get_cell(table: pd.DataFrame, column: str, **conditions: object) -> object:
    """Return `column` of the one row that matches."""
    return filter_rows(table, **conditions)[column].item()


def format_speedup(timings: pd.DataFrame, work: str) -> str:
    """Return the speedup over the fastest other library, from a table of benchmarks/results/."""
    peers = timings[timings["Work"].str.startswith(work) & (timings["Library"] != "markovfilter")]
    return f"{peers['Against ours'].min():.1f}×"


def tabulate_dataset_scores(summary: pd.DataFrame) -> pd.DataFrame:
    """Return the ARI on each table, clean and with three false edges per point."""
    scores = summary.pivot(index="dataset", columns=["edges", "method"], values="score")
    clean = ["scikit-learn", "no filter", "auto", "quorum", "Jaccard", "Network Enhancement"]
    selected = [(0, method) for method in clean] + [(3, method) for method in clean[1:]]
    table = scores.reindex(index=DATASETS_BY_SIZE, columns=selected)
    table.columns = [f"{method}, noisy" if edges else method for edges, method in selected]
    return _append_mean(table, "Table")


def tabulate_network_means(scores: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    """Return each method's mean ARI over the networks, in each case."""
    means = scores.pivot_table("ari", "method", "case").loc[methods, list(CASE_TITLES)]
    return _format_decimals(means.rename(columns=CASE_TITLES)).reset_index(names="Method")


def tabulate_case_scores(scores: pd.DataFrame, key: str, case: str, *methods: str) -> pd.DataFrame:
    """Return the ARI of `methods` on each data set. `key` is the column that names those."""
    selected = filter_rows(scores, case=case)
    table = selected.pivot_table("ari", key, "method", sort=False)[list(methods)]
    table = _append_mean(table, key.capitalize())
    if case == "auto":
        default = filter_rows(selected, method="default")
        table.insert(1, "Classes", [*default.n_classes.astype(int), ""])
        table.insert(2, "Our clusters", [*default.n_clusters.astype(int), ""])
    return table


def _append_mean(table: pd.DataFrame, title: str) -> pd.DataFrame:
    """Append the mean of each column that has no missing value, and format the numbers."""
    mean = table.mean(skipna=False).to_frame("mean").T
    return _format_decimals(pd.concat([table, mean])).reset_index(names=title)


def _format_decimals(table: pd.DataFrame) -> pd.DataFrame:
    return table.map("{:z.3f}".format, na_action="ignore").fillna("")
