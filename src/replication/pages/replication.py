"""The generated tables and phrases of the article and the README."""

import re

import pandas as pd

from replication.common.files import Row
from replication.common.settings import READINGS, get_dataset_title
from replication.multi_dataset.verdicts import format_edge_rate
from replication.pages.tables import filter_rows

_HEADLINE_MEASURES = {  # the README's claims, with a short name for each one's measure
    "circle-20": "circles in order",
    "wine-contracts": "spread",
    "heart-contracts": "spread",
    "heart-error": "error",
    "wdbc-q": "error",
    "wdbc-error": "error",
    "wdbc-both": "error",
    "ionosphere-separates": "error",
}


def tabulate_verdicts(
    claims: pd.DataFrame, *sections_or_ids: str, text_column: str = ""
) -> pd.DataFrame:
    """`text_column` is the header of a column with the verdicts under the text's own choices."""
    selected = claims[claims.section.isin(sections_or_ids) | claims.id.isin(sections_or_ids)]
    columns = {
        "Claim": selected.claim,
        "Verdict": selected.verdict,
        "Holds in": selected.holds.astype(str) + " of " + selected.tried.astype(str),
        "Measured": selected.measured,
    }
    if text_column:
        columns[text_column] = selected.text_verdict + ": " + selected.text_measured
    return pd.DataFrame(columns)


def tabulate_headline_claims(claims: pd.DataFrame) -> pd.DataFrame:
    selected = claims.set_index("id", drop=False).loc[list(_HEADLINE_MEASURES)]
    table = tabulate_verdicts(selected, *_HEADLINE_MEASURES)
    table.insert(3, "Measure", list(_HEADLINE_MEASURES.values()))
    return table


def count_claims(claims: pd.DataFrame, verdict: str | None = None) -> int:
    """Count the paper's claims, or those of them with this verdict."""
    verdicts = claims.verdict[claims.section.str[0].str.isdigit()]
    return int((verdicts == verdict).sum()) if verdict else len(verdicts)


def format_hold_count(claims: pd.DataFrame, claim_id: str, prefix: str = "") -> str:
    """Format how many findings hold. `prefix="ours_"` selects the second measure."""
    row = claims.set_index("id").loc[claim_id]
    return f"{row[f'{prefix}holds']:g} of {row[f'{prefix}tried']:g}"


def format_errors(table: pd.DataFrame, dataset: str, reading: str, k: int, epsilon: float) -> str:
    """Format the error count of each class."""
    rows = filter_rows(table, dataset=dataset, reading=reading, k=k, epsilon=epsilon)
    return ", ".join(f"{count:g}" for count in rows.errors)


def format_participation(spectra: pd.DataFrame, **conditions: object) -> str:
    """Format the number of points that carry an eigenvector."""
    row = filter_rows(spectra, **conditions)
    return f"{(row.participation_ratio * row.n).item():.0f}"


def tabulate_error_counts(error_rates: pd.DataFrame) -> pd.DataFrame:
    """Tabulate P → Q by data set and reading. A dagger marks an eigenvalue crossing."""

    def format_change(rows: pd.DataFrame) -> str:
        counts = (", ".join(map(str, rows.errors[rows.chain == chain])) for chain in "PQ")
        return " → ".join(counts) + " †" * bool(rows.at_crossing.any())

    return pd.DataFrame(
        {"Data set": get_dataset_title(str(dataset)), "Rows": rows.n.max()}
        | {reading: format_change(filter_rows(rows, reading=reading)) for reading in READINGS}
        for dataset, rows in error_rates.groupby("dataset", sort=False)
    )


def tabulate_circle_scores(circle: pd.DataFrame) -> pd.DataFrame:
    """Tabulate P → Q in the walk reading."""
    headers = {"share": "All in order", "order_score": "Order score", "winds_once": "Winds once"}
    return pd.DataFrame(
        {"Random edges": edges}
        | {header: " → ".join(map("{:.1%}".format, rows[key])) for key, header in headers.items()}
        for edges, rows in filter_rows(circle, reading="walk").groupby("edges")
    )


def format_effect(
    verdicts: pd.DataFrame, edge_rate: float, reading: str = "walk", k: int = 2
) -> str:
    """Format the paper's rule against P in the multi-dataset study, with its interval."""
    conditions = {"reading": reading, "k": k, "false_edges_per_point": edge_rate}
    row = filter_rows(verdicts, rule="min", baseline="P", **conditions).iloc[0]
    return f"{row.mean_difference:+.2f} ({row.ci_low:+.2f} to {row.ci_high:+.2f})".replace("-", "−")


def tabulate_effects(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the verdict and the effect, by reading and k against the rate of false edges."""
    table: dict[tuple[str, int], Row] = {}
    for row in verdicts.to_dict("records"):
        reading, k, rate = row["reading"], row["k"], row["false_edges_per_point"]
        cells = table.setdefault((reading, k), {"Reading": reading, "k": k})
        effect = format_effect(verdicts, rate, reading, k)
        cells[format_edge_rate(rate).capitalize()] = f"{row['verdict']}: {effect}"
    return pd.DataFrame(table.values())


def format_pinned_versions(requirements: str, *packages: str) -> str:
    """Format the versions of `packages` in the text of requirements.txt."""
    versions = dict(re.findall(r"^([\w-]+)==(\S+)", requirements, re.MULTILINE))
    return ", ".join(f"{name} {versions[name.lower()]}" for name in packages)
