"""The rules for verdicts, as docs/replication.md states them."""

import pytest

from replication.common.settings import expand_grid
from replication.common.verdicts import Claim, Finding, build_choice_rows


def build_claim(holds, is_number=False, **options):
    combinations = expand_grid(reading=["printed", "symmetrized", "walk"], epsilon=[10, 30])
    findings = [
        Finding(f"v{i}", holds(**combination), combination)
        for i, combination in enumerate(combinations)
    ]
    return Claim("id", "4", "claim", "paper", "measure", findings, is_number, **options)


@pytest.mark.parametrize(
    ("holds", "as_statement", "as_number", "decided_by"),
    [
        (lambda reading, epsilon: True, "replicated", "replicated", None),
        (lambda reading, epsilon: False, "not", "not", None),
        (lambda reading, epsilon: epsilon == 30, "undetermined", "undetermined", "epsilon"),
        (lambda reading, epsilon: reading != "walk", "replicated", "replicated", "reading"),
        (lambda reading, epsilon: reading == "printed", "partly", "replicated", "reading"),
        (lambda reading, epsilon: reading != "printed", "partly", "undetermined", "reading"),
    ],
)
def test_verdict_follows_documented_rules(holds, as_statement, as_number, decided_by):
    assert (build_claim(holds).verdict, build_claim(holds, True).verdict) == (
        as_statement,
        as_number,
    )
    assert build_claim(holds).decided_by == decided_by


def test_mixed_verdict_reports_both_outcomes():
    mixed = build_claim(lambda reading, epsilon: reading == "walk")
    row, choices = mixed.to_row(), build_choice_rows([mixed])
    assert row["measured"] == "v4 (walk reading), but v0 (printed reading)"
    assert (
        (row["holds"], row["tried"]) == (sum(r["holds"] for r in choices), len(choices)) == (2, 6)
    )


def test_text_verdict_uses_the_papers_own_choices():
    findings = [Finding(f"v{count}", count == 10, {"features": count}) for count in (30, 10)]
    row = Claim("id", "4", "claim", "paper", "measure", findings, is_number=True).to_row()
    assert (row["verdict"], row["text_verdict"]) == ("undetermined", "replicated")
    assert row["text_measured"] == "v10"


def test_limitation_rules_out_replicated():
    claim = build_claim(lambda reading, epsilon: True, limitation="too few trials")
    assert (claim.verdict, claim.measured) == ("undetermined", "v0; too few trials")


@pytest.mark.parametrize(
    ("case", "expected"), [(("b", "printed"), "replicated"), (("b", "walk"), "partly"), ((), "not")]
)
def test_existential_claim_needs_one_data_set(case, expected):
    grid = expand_grid(dataset=["a", "b"], reading=["printed", "walk"])
    findings = [Finding("", tuple(choices.values()) == case, choices) for choices in grid]
    assert Claim("id", "2", "", "", "", findings, is_existential=True).verdict == expected
