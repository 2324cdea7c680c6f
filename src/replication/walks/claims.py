"""The filter's effects on the walk that the paper and the lecture notes jointly imply."""

from collections.abc import Callable

from replication.common.files import Row, select_rows
from replication.common.settings import CIRCLE_FILTER
from replication.common.verdicts import Claim, Finding, format_caveat


def _test_commute_ratio(P: Row, Q: Row) -> tuple[str, bool]:
    before, after = (row["commute_within"] / row["commute_between"] for row in (P, Q))
    return f"{before:.4f} → {after:.4f}", after < before


def _test_bottleneck(P: Row, Q: Row) -> tuple[str, bool]:
    value = f"Ncut {P['ncut']:.3f} → {Q['ncut']:.3f}, gap {P['gap']:.3f} → {Q['gap']:.3f}"
    return value, Q["ncut"] < P["ncut"] and Q["gap"] < P["gap"]


def _test_separation(P: Row, _: Row) -> tuple[str, bool]:
    commute, path = P["commute_separation"], P["path_separation"]
    return f"{commute:.3f} against {path:.3f}", commute > path


# By id: the claim, the source's wording, the measure, and its test.
_FILTER_CLAIMS: dict[str, tuple[str, str, str, Callable[[Row, Row], tuple[str, bool]]]] = {
    "shortens": (
        "Q shortens distances within classes, relative to those between",
        "in words, in sections 4.2 and 4.3",
        "Median commute time within classes over that between them, P → Q; must fall",
        _test_commute_ratio,
    ),
    "bottleneck": (
        "Q strengthens the bottleneck",
        "implied",
        "Ncut of the classes and spectral gap, P → Q; both must fall",
        _test_bottleneck,
    ),
}


def build_dataset_claims(cases: dict[str, list[tuple[Row, Row]]]) -> list[Claim]:
    """`cases` has for each data set its combinations of choices, with the measures of P and Q."""

    def collect_findings(test: Callable[[Row, Row], tuple[str, bool]]) -> list[Finding]:
        return [
            Finding(*test(row["P"], row["Q"]), {"dataset": dataset} | choices)
            for dataset, dataset_cases in cases.items()
            for choices, row in dataset_cases
        ]

    claims = [
        Claim(
            f"walk-{claim_id}-data",
            "notes",
            f"{claim} (data sets)",
            source_text,
            measure,
            collect_findings(test),
        )
        for claim_id, (claim, source_text, measure, test) in _FILTER_CLAIMS.items()
    ]
    claim = "Commute time suits clustering better than the shortest path"
    measure = (
        "Probability that a pair within a class is closer than one between classes, by commute "
        "time "
        "against shortest path (lengths 1/w)"
    )
    clustering = collect_findings(_test_separation)
    return [*claims, Claim("walk-clustering", "notes", claim, "in words", measure, clustering)]


def build_circle_claims(rows: list[Row]) -> list[Claim]:
    perturbed = [row for row in rows if row["dataset"] != "circle + 0"]
    pairs = list(
        zip(select_rows(perturbed, chain="P"), select_rows(perturbed, chain="Q"), strict=True)
    )
    if not pairs:
        return []
    return [
        Claim(
            f"walk-{claim_id}-circle",
            "notes",
            f"{claim} (perturbed circle)",
            source_text,
            measure,
            [Finding(*test(P, Q), {"dataset": P["dataset"]}) for P, Q in pairs],
            caveat=format_caveat(rows[-1], CIRCLE_FILTER),
        )
        for claim_id, (claim, source_text, measure, test) in _FILTER_CLAIMS.items()
    ]
