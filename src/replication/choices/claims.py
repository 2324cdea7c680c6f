"""The claims about the paper's four data sets.

A test maps the measures of one case to the formatted value and whether the claim holds.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from replication.choices.experiment import DEPTHS, DEVIATIONS, Case, ChoiceMeasurements
from replication.common.files import Row
from replication.common.settings import PAPER_DATASETS, WDBC_ERROR_RATES
from replication.common.verdicts import Claim, Finding
from replication.walks.claims import build_dataset_claims

MAX_NEGLIGIBLE_CHANGE = 0.01  # in error rate; the paper calls 0.017 a reduction
RATE_TOLERANCE = 0.001  # the paper gives its rates to this precision
MAX_PARTIAL_SEPARATION_ERROR = 0.25  # guessing gives Heart an error of 0.46

UNCHANGED_MEASURE = "Error rate P → Q; must move by at most 1 point"
REDUCED_MEASURE = "Error rate P → Q; must fall"

Test = Callable[[Row], tuple[str, bool]]


def build_claims(measurements: list[ChoiceMeasurements]) -> list[Claim]:
    builders = {
        "wine": _build_wine_claims,
        "heart": _build_heart_claims,
        "wdbc": _build_wdbc_claims,
        "ionosphere": _build_ionosphere_claims,
    }
    claims = [claim for measured in measurements for claim in builders[measured.dataset](measured)]
    if len(measurements) == len(PAPER_DATASETS):
        claims += _build_depth_claims(measurements)
    return claims + build_dataset_claims(
        {measured.dataset: measured.walks for measured in measurements}
    )


def _build_wine_claims(measured: ChoiceMeasurements) -> list[Claim]:
    claim = partial(_build_claim, measured)
    measure = "Error rate of P for each class; must be at most 5.9%"
    test = partial(_test_max_error, WDBC_ERROR_RATES["P"])
    return [
        claim("separates", "P separates the wines", "very successful", measure, test),
        claim(
            "error",
            "Q has little effect on Wine's error",
            "little effect",
            UNCHANGED_MEASURE,
            _test_unchanged,
        ),
        _build_contraction_claim(measured, "Q contracts two classes of Wine", "red and green", 2),
    ]


def _build_heart_claims(measured: ChoiceMeasurements) -> list[Claim]:
    claim = partial(_build_claim, measured)
    measure, test = (
        "Error rate of P; must be under 25%",
        partial(_test_max_error, MAX_PARTIAL_SEPARATION_ERROR),
    )
    return [
        claim("separates", "P partly separates Heart", "some separation", measure, test),
        _build_contraction_claim(
            measured, "Q contracts the healthy patients", "smaller distances", 1, "healthy"
        ),
        claim(
            "error", "Heart's error is unaffected", "unaffected", UNCHANGED_MEASURE, _test_unchanged
        ),
    ]


def _build_wdbc_claims(measured: ChoiceMeasurements) -> list[Claim]:
    def build_number_claim(name: str, statement: str, chains: str) -> Claim:
        paper = " → ".join(f"{WDBC_ERROR_RATES[chain]:.1%}" for chain in chains)
        measure = f"Error rate of {' → '.join(chains)}; must be within 0.1 point"
        return _build_claim(
            measured, name, statement, paper, measure, partial(_test_reported_rate, chains), True
        )

    return [
        build_number_claim("p", "P misclassifies 5.9% of WDBC", "P"),
        build_number_claim("q", "Q misclassifies 4.2% of WDBC", "Q"),
        build_number_claim("both", "WDBC's error goes from 5.9% to 4.2%", "PQ"),
        _build_claim(
            measured,
            "error",
            "Q lowers WDBC's error",
            "5.9% → 4.2%",
            REDUCED_MEASURE,
            _test_reduced,
        ),
    ]


def _build_ionosphere_claims(measured: ChoiceMeasurements) -> list[Claim]:
    claim = partial(_build_claim, measured)
    measure = "Far outliers among the bad, P → Q; must fall by three quarters"
    return [
        _build_contraction_claim(
            measured, "Q contracts both classes of Ionosphere", "contracts both", 2
        ),
        claim(
            "separates",
            "Q moves Ionosphere's classes apart",
            "greater distance",
            REDUCED_MEASURE,
            _test_reduced,
        ),
        claim(
            "outliers", "Q draws in Ionosphere's outliers", "almost all", measure, _test_outliers
        ),
    ]


def _build_depth_claims(measurements: list[ChoiceMeasurements]) -> list[Claim]:
    """Each finding compares one pair of embeddings, and no pair counts twice."""
    cases = [
        ({"dataset": measured.dataset} | choices, row["by_depth"])
        for measured in measurements
        for choices, row in measured.embeddings
        # The other deviation rescales ε by under 1%, which would repeat each comparison.
        if choices["deviation"] == DEVIATIONS[0] and np.isfinite([*row["by_depth"].values()]).all()
    ]

    def compare_depths(criterion: Callable[[float], bool]) -> list[Finding]:
        small, large = DEPTHS
        return [
            Finding(
                f"{rates[small]:.1%} against {rates[large]:.1%}",
                criterion(rates[small] - rates[large]),
                choices,
            )
            for choices, rates in cases
        ]

    measure = "Mean error rate at k = 2 against k = 5; "
    return [
        Claim(
            "depth",
            "2.2",
            "k = 2 is the most effective depth",
            "in practice",
            measure + "the first must not be higher",
            compare_depths(lambda excess: excess <= 1e-12),
        ),
        Claim(
            "depth-larger",
            "2.2",
            "In some cases a larger k is better",
            "certainly cases",
            measure + "in some case the second must be lower by over 1 point",
            compare_depths(lambda excess: excess > MAX_NEGLIGIBLE_CHANGE),
            is_existential=True,
        ),
    ]


def _build_claim(
    measured: ChoiceMeasurements,
    name: str,
    statement: str,
    paper: str,
    measure: str,
    test: Test,
    is_number: bool = False,
) -> Claim:
    """Build a claim about the embeddings."""
    section, findings = (
        PAPER_DATASETS[measured.dataset].section,
        _run_test(measured.embeddings, test),
    )
    return Claim(
        f"{measured.dataset}-{name}", section, statement, paper, measure, findings, is_number
    )


def _build_contraction_claim(
    measured: ChoiceMeasurements, statement: str, paper: str, min_count: int, *classes: str
) -> Claim:
    """Test the diffusion distance, as the paper does. The embedding's is the second measure."""

    def test(row: Row) -> tuple[str, bool]:
        ratios = [row["contraction"][name] for name in classes or row["contraction"]]
        return ", ".join(f"{r:.3f}" for r in ratios), sum(r < 1 for r in ratios) >= min_count

    required = " and ".join(classes) or f"{min_count} classes"
    return Claim(
        f"{measured.dataset}-contracts",
        PAPER_DATASETS[measured.dataset].section,
        statement,
        paper,
        f"Spread in the diffusion distance, Q over P; must be under 1 for {required}",
        _run_test(measured.distances, test),
        ours=_run_test(measured.embeddings, test),
    )


def _run_test(cases: list[Case], test: Test) -> list[Finding]:
    return [Finding(*test(row), choices) for choices, row in cases]


def _format_rates(row: Row, chains: str) -> str:
    return " → ".join(", ".join(f"{rate:.1%}" for rate in row[chain]) for chain in chains)


def _test_max_error(rate: float, row: Row) -> tuple[str, bool]:
    return _format_rates(row, "P"), row["P"].max() <= rate


def _test_reported_rate(chains: str, row: Row) -> tuple[str, bool]:
    return _format_rates(row, chains), all(
        abs(row[c][0] - WDBC_ERROR_RATES[c]) < RATE_TOLERANCE for c in chains
    )


def _test_unchanged(row: Row) -> tuple[str, bool]:
    return _format_rates(row, "PQ"), np.abs(row["Q"] - row["P"]).max() <= MAX_NEGLIGIBLE_CHANGE


def _test_reduced(row: Row) -> tuple[str, bool]:
    return _format_rates(row, "PQ"), (row["Q"] < row["P"]).all()


def _test_outliers(row: Row) -> tuple[str, bool]:
    before, after = row["outliers"]["bad"]
    return f"{before} → {after}", before > 0 and after <= before / 4
