"""The theorem of section 3.2, its corollary, and the remark in section 4.7."""

from replication.common.files import Row, select_rows
from replication.common.verdicts import Claim, Finding

_TERMS = {"case2": "cnp", "case3": "cn²p²", "case1": "n³p³/2"}
_PAPER_CLAIMS = {  # by k and rule: id, section and statement
    (2, "min"): ("theorem", "3.2", "Few random edges survive the filter"),
    (2, "product"): ("theorem-product", "4.7", "The theorem holds for the product rule too"),
}


def build_claims(rows: list[Row]) -> list[Claim]:
    """Return a claim about the bound for each filter, and the corollary for the paper's."""
    claims = []
    for k, rule in dict.fromkeys((row["k"], row["rule"]) for row in rows):
        claims.append(_check_bound(k, rule, select_rows(rows, k=k, rule=rule)))
    if small := [row for row in select_rows(rows, k=2, rule="min") if row["clean_bound"] > 0]:
        claims.append(_check_all_removed(small))
    return claims


def _check_bound(k: int, rule: str, rows: list[Row]) -> Claim:
    findings = []
    for pairs in "ordered", "unordered":  # as N is defined, and as the proof counts
        is_exceeded = any(row[f"{pairs}_low"] > row["bound"] for row in rows)
        max_ratio = max(row[pairs] / row["bound"] for row in rows)
        findings.append(Finding(f"{max_ratio:.2f} of the bound", not is_exceeded, {"pairs": pairs}))
    measure = (
        f"Largest mean number of survivors in {len(rows)} settings of graph and p; "
        "no 95% interval may lie above the bound, and each of its terms must be tested"
    )
    other_claim = f"theorem-{rule}-k{k}", "ours", f"The bound holds for {rule} at k = {k}"
    claim_id, section, statement = _PAPER_CLAIMS.get((k, rule), other_claim)
    untested = ", ".join(_TERMS[case] for case in _list_untested_cases(rows))
    limitation = f"no conclusive setting is dominated by {untested}" if untested else ""
    paper = "E N ≤ cnp + cn²p² + n³p³/2"
    return Claim(claim_id, section, statement, paper, measure, findings, limitation=limitation)


def _list_untested_cases(rows: list[Row]) -> list[str]:
    """A term is tested by a setting where it is over half the bound, and the interval decides."""
    conclusive = [
        row for row in rows if not row["ordered_low"] <= row["bound"] <= row["ordered_high"]
    ]
    return [
        case
        for case in _TERMS
        if not any(row[f"{case}_bound"] > row["bound"] / 2 for row in conclusive)
    ]


def _check_all_removed(rows: list[Row]) -> Claim:
    above_count = sum(row["clean_low"] >= row["clean_bound"] for row in rows)
    is_refuted = any(row["clean_high"] < row["clean_bound"] for row in rows)
    return Claim(
        "theorem-clean",
        "3.2",
        "With p = ε/n, every random edge is removed",
        "probability ≥ 1 − cε",
        "Settings with cε < 1 in which the 95% interval for the share of trials with no survivor "
        "lies above 1 − cε; in none may it lie below",
        [Finding(f"{above_count} of {len(rows)} settings", not is_refuted)],
        limitation="" if above_count or is_refuted else "too few trials to tell",
    )
