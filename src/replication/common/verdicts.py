"""Claims, their findings and the verdicts that follow. docs/replication.md states the rules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import combinations
from typing import Literal, get_args

import numpy as np

from replication.common.files import Row

Verdict = Literal["replicated", "partly", "undetermined", "not"]
type Choices = Mapping[str, object]

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
UNSPECIFIED_CHOICES = ("epsilon", "t")  # the paper gives no value for these
# Where the paper's text differs from our defaults: "10 aspects" of WDBC, "303 samples" of Heart.
TEXT_CHOICES: Choices = {"features": 10, "missing": "imputed"}
_CHOICE_FORMATS = {
    "reading": "{} reading",
    "features": "{} features",
    "deviation": "{} deviation",
    "missing": "incomplete rows {}",
    "epsilon": "ε = {}",
    "t": "t = {}",
    "pairs": "{} pairs",
    "dimensions": "{}D",
}


@dataclass
class Finding:
    """The outcome of a claim's test under one combination of open choices.

    Parameters
    ----------
    value : str
        The measurement, formatted for a table.
    holds : bool
        Whether the claim holds.
    choices : mapping, default={}
        The value of each open choice, such as ``{"reading": "walk"}``.
    """

    value: str
    holds: bool | np.bool_
    choices: Choices = field(default_factory=dict)


@dataclass
class Claim:
    """A testable statement with its findings.

    Parameters
    ----------
    id : str
        The key in claims.csv and choices.csv.
    section : str
        The paper's section number, or another label for a claim that is not the paper's.
    claim : str
        The statement.
    paper : str
        What the source reports.
    measure : str
        What is measured, and the criterion.
    findings : sequence of Finding
        One for each combination of open choices. The first value of each choice is its default.
    is_number : bool, default=False
        Whether the claim is a reported number, which only the default choices must reproduce.
    ours : sequence of Finding, default=()
        Findings by a second measure, which do not affect the verdict.
    caveat : str, default=""
        A prefix of `measured` that lists deviations from the paper's settings.
    is_existential : bool, default=False
        Whether the claim only says that some case exists.
    limitation : str, default=""
        Why the experiment could not have refuted the claim. It rules out "replicated".

    Examples
    --------
    >>> Claim("id", "ours", "x < 1", "not said", "x", [Finding("0.5", True)]).verdict
    'replicated'
    """

    id: str
    section: str
    claim: str
    paper: str
    measure: str
    findings: Sequence[Finding]
    is_number: bool = False
    ours: Sequence[Finding] = ()
    caveat: str = ""
    _: KW_ONLY
    is_existential: bool = False
    limitation: str = ""

    @property
    def holds(self) -> int:
        """The number of findings that hold."""
        return _count_holding(self.findings)

    @property
    def verdict(self) -> Verdict:
        """The verdict with the default choices as the reference."""
        return self._decide_verdict({})

    @property
    def decided_by(self) -> str | None:
        """The choice whose change most often flips the outcome."""
        flips = defaultdict(list)
        for first, second in combinations(self.findings, 2):
            if len(changed := _list_differences(first, second)) == 1:
                flips[changed[0]].append(bool(first.holds) != bool(second.holds))
        rates = {choice: sum(flips[choice]) / len(flips[choice]) for choice in flips}
        return max(filter(rates.get, rates), key=rates.__getitem__, default=None)

    @property
    def measured(self) -> str:
        """The default value or, for a mixed verdict, the nearest values for and against."""
        first, deciding_choice = self.findings[0], self.decided_by
        contrary = [other for other in self.findings if bool(other.holds) != bool(first.holds)]
        is_uniform = self.verdict in ("replicated", "not") and not self.is_existential
        if is_uniform or not contrary:
            return self.caveat + first.value + (f"; {self.limitation}" if self.limitation else "")

        def compute_distance(finding: Finding) -> tuple[int, bool]:
            changed = _list_differences(first, finding)
            return len(changed), deciding_choice not in changed

        nearest = min(contrary, key=compute_distance)
        changed, parts = _list_differences(first, nearest), []
        for finding in sorted([first, nearest], key=lambda finding: not finding.holds):
            keys = dict.fromkeys(changed)
            if "dataset" in changed:  # an unspecified choice may apply to only one of the two
                keys |= dict.fromkeys(key for key in UNSPECIFIED_CHOICES if key in finding.choices)
            choices = ", ".join(format_choice(key, finding.choices[key]) for key in keys)
            parts.append(f"{finding.value} ({choices})")
        return self.caveat + ", but ".join(parts)

    def to_row(self) -> Row:
        """Return the claim's row of claims.csv."""
        text_findings = self._select_reference(TEXT_CHOICES)
        return {
            "id": self.id,
            "section": self.section,
            "claim": self.claim,
            "paper": self.paper,
            "measured": self.measured,
            "verdict": self.verdict,
            "holds": self.holds,
            "tried": len(self.findings),
            "decided_by": self.decided_by,
            "measure": self.measure,
            "ours": self.ours[0].value if self.ours else None,
            "ours_holds": _count_holding(self.ours) if self.ours else None,
            "ours_tried": len(self.ours) or None,
            "text_verdict": self._decide_verdict(TEXT_CHOICES),
            "text_measured": text_findings[0].value if text_findings else None,
        }

    def _decide_verdict(self, overrides: Choices) -> Verdict:
        if not self.holds:
            return "not"
        outcomes = defaultdict(set)  # by data set, over the unspecified choices
        for finding in self._select_reference(overrides):
            outcomes[finding.choices.get("dataset")].add(bool(finding.holds))
        if self.is_existential:
            return "replicated" if any(map(any, outcomes.values())) else "partly"
        if not outcomes or any(len(values) > 1 for values in outcomes.values()):
            return "undetermined"
        holds_in_reference = all(map(all, outcomes.values()))
        if holds_in_reference and (self.is_number or self.holds > len(self.findings) / 2):
            return "undetermined" if self.limitation else "replicated"
        return "undetermined" if self.is_number else "partly"

    def _select_reference(self, overrides: Choices) -> list[Finding]:
        """Return the findings in which each choice has its default or overridden value."""
        reference, selected = dict(overrides), []
        for finding in self.findings:
            free_keys = (*UNSPECIFIED_CHOICES, "dataset")
            choices = {key: value for key, value in finding.choices.items() if key not in free_keys}
            reference = choices | reference
            if choices.items() <= reference.items():
                selected.append(finding)
        return selected


def build_choice_rows(claims: list[Claim]) -> list[Row]:
    """Return the rows of choices.csv."""
    pairs = [(claim, finding) for claim in claims for finding in claim.findings]
    empty_choices = dict.fromkeys(key for _, finding in pairs for key in finding.choices)
    return [
        {"id": claim.id, **empty_choices, **finding.choices}
        | {"value": finding.value, "holds": bool(finding.holds)}
        for claim, finding in pairs
    ]


def format_choice(choice: str, value: object) -> str:
    """Return the label of a choice's value.

    >>> format_choice("features", 10), format_choice("epsilon", 3)
    ('10 features', 'ε = 3')
    """
    return _CHOICE_FORMATS.get(choice, "{}").format(value)


def format_caveat(actual: Choices, paper: Choices) -> str:
    """List the settings that differ from the paper's.

    >>> format_caveat({"k": 3, "rule": "min"}, {"k": 2, "rule": "min"})
    "NOT AT THE PAPER'S SETTINGS (k = 3 for 2). "
    """
    changes = [
        f"{key} = {actual[key]} for {paper[key]}" for key in paper if actual[key] != paper[key]
    ]
    return f"NOT AT THE PAPER'S SETTINGS ({', '.join(changes)}). " if changes else ""


def _count_holding(findings: Sequence[Finding]) -> int:
    return sum(bool(finding.holds) for finding in findings)


def _list_differences(first: Finding, second: Finding) -> list[str]:
    return [key for key, value in first.choices.items() if second.choices.get(key, value) != value]
