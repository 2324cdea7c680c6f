"""Paired differences in error, with the data set as the unit of analysis."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from statistics import mean
from typing import Literal, NamedTuple

from replication.common.files import Row
from replication.common.intervals import compute_student_interval
from replication.multi_dataset.experiment import Measurement

type Baseline = Literal["P", "min"]
type Verdict = Literal["better", "worse", "equivalent", "inconclusive"]

EQUIVALENCE_MARGIN_POINTS = 1
SUMMARY_COLUMNS = ("reading", "epsilon_factor", "rule", "k", "false_edges_per_point")
VERDICT_COLUMNS = ("reading", "rule", "k", "false_edges_per_point")


class Pair(NamedTuple):
    """A filtered chain and its baseline, on the same kernel and under the same reading."""

    filtered: Measurement
    baseline: Measurement


class Estimate(NamedTuple):
    """The mean effect over data sets in percentage points, and its 95% interval."""

    dataset_count: int
    mean_difference: float | None
    ci_low: float | None
    ci_high: float | None
    better_count: int
    worse_count: int

    @property
    def verdict(self) -> Verdict:
        if self.ci_low is None or self.ci_high is None:
            return "inconclusive"
        if self.ci_high < 0:
            return "better"
        if self.ci_low > 0:
            return "worse"
        is_within_margin = max(-self.ci_low, self.ci_high) < EQUIVALENCE_MARGIN_POINTS
        return "equivalent" if is_within_margin else "inconclusive"


def pair_measurements(measurements: Sequence[Measurement], baseline: Baseline) -> list[Pair]:
    """Pair each filtered chain with P, or each other rule with `min` at the same k."""
    by_settings = {each._replace(errors=None): each for each in measurements}
    return [
        Pair(each, by_settings[key._replace(rule="min", k=1 if baseline == "P" else each.k)])
        for key, each in by_settings.items()
        if each.k > 1 and (baseline == "P" or each.rule != "min")
    ]


def compute_differences(pairs: Iterable[Pair]) -> dict[str, list[Fraction]]:
    """Compute filtered − baseline in percentage points, by data set, skipping degenerate pairs.

    Fractions keep a tie exactly 0, so that it counts as neither better nor worse.
    """
    differences = defaultdict(list)
    for filtered, baseline in pairs:
        if filtered.errors is not None and baseline.errors is not None:
            difference = Fraction(100 * (filtered.errors - baseline.errors), filtered.n)
            differences[filtered.dataset].append(difference)
    return dict(differences)


def estimate_effect(pairs: Iterable[Pair]) -> Estimate:
    """Average within each data set, then over the data sets with equal weights."""
    effects = [mean(differences) for differences in compute_differences(pairs).values()]
    low, high = compute_student_interval([*map(float, effects)]) if effects[1:] else (None, None)
    return Estimate(
        dataset_count=len(effects),
        mean_difference=float(mean(effects)) if effects else None,
        ci_low=low,
        ci_high=high,
        better_count=sum(effect < 0 for effect in effects),
        worse_count=sum(effect > 0 for effect in effects),
    )


def build_pair_rows(measurements: Sequence[Measurement]) -> list[Row]:
    """Build multi_dataset.csv: the errors of P and Q on each kernel."""
    return [
        {column: getattr(Q, column) for column in ("dataset", *SUMMARY_COLUMNS, "seed")}
        | {"errors_p": P.errors, "errors_q": Q.errors, "n": Q.n}
        for Q, P in pair_measurements(measurements, "P")
    ]


def build_summary_rows(measurements: Sequence[Measurement]) -> list[Row]:
    """Build multi_dataset_summary.csv: Q − P at each bandwidth."""
    groups = _group_pairs(pair_measurements(measurements, "P"), SUMMARY_COLUMNS)
    return [settings | estimate_effect(pairs)._asdict() for settings, pairs in groups]


def build_verdict_rows(measurements: Sequence[Measurement]) -> list[Row]:
    """Build multi_dataset_verdicts.csv: each rule against each baseline, over all bandwidths."""
    rows = []
    baselines: tuple[Baseline, ...] = ("P", "min")
    for baseline in baselines:
        groups = _group_pairs(pair_measurements(measurements, baseline), VERDICT_COLUMNS)
        for settings, pairs in groups:
            estimate = estimate_effect(pairs)
            included_count = sum(map(len, compute_differences(pairs).values()))
            rows.append(
                settings
                | {"baseline": baseline, "verdict": estimate.verdict}
                | estimate._asdict()
                | {"pair_count": len(pairs), "excluded_pair_count": len(pairs) - included_count}
            )
    return rows


def _group_pairs(pairs: Iterable[Pair], columns: Sequence[str]) -> list[tuple[Row, list[Pair]]]:
    """Group by the filtered chain's `columns`, in order of first appearance within each reading."""
    groups = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: pair.filtered.reading):
        groups[tuple(getattr(pair.filtered, column) for column in columns)].append(pair)
    return [(dict(zip(columns, key, strict=True)), group) for key, group in groups.items()]
