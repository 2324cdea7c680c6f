"""The claims of section 4.6."""

from replication.circle.experiment import add_interval, measure_recovery_by_reading
from replication.common.files import Row, select_rows
from replication.common.settings import CIRCLE_FIGURES, CIRCLE_FILTER, READINGS, Circle
from replication.common.verdicts import Claim, Finding, format_caveat

_PAPER_SETTINGS = {key: Circle._field_defaults[key] for key in ("points", "epsilon", "weight")}


def build_claims(rows: list[Row]) -> list[Claim]:
    """`rows` are those of one circle and one filter."""
    circle = Circle(*(rows[0][key] for key in Circle._fields))
    claims = [
        _check_perturbed(selected)
        for edges in CIRCLE_FIGURES
        if (selected := select_rows(rows, edges=edges))
    ]
    return [_check_unperturbed(circle), *claims]


def _check_unperturbed(circle: Circle) -> Claim:
    findings = [
        Finding("yes" if row["recovered"] else "no", row["recovered"], {"reading": row["reading"]})
        for row in measure_recovery_by_reading(0, 1, "min", 1, READINGS, circle)
    ]
    statement = "P reproduces the circle without random edges"
    measure, caveat = (
        "Whether all points are in cyclic order",
        format_caveat(circle._asdict(), _PAPER_SETTINGS),
    )
    return Claim("circle-0", "4.6", statement, "very well", measure, findings, caveat=caveat)


def _check_perturbed(rows: list[Row]) -> Claim:
    findings, winding_findings = [], []
    for reading in READINGS:
        P, Q = map(add_interval, select_rows(rows, reading=reading))
        holds = Q["low"] > max(0.5, P["high"])
        choices = {"reading": reading}
        findings.append(Finding(f"{P['share']:.0%} → {Q['share']:.0%}", holds, choices))
        before, after = P["winds_once"], Q["winds_once"]
        value = f"{before:.0%} → {after:.0%}"
        winding_findings.append(Finding(value, after > max(0.5, before), choices))
    return Claim(
        f"circle-{Q['edges']}",
        "4.6",
        f"Q keeps the circle's shape with {Q['edges']} random edges",
        "rather well",
        f"Share of {Q['trials']} trials in cyclic order, P → Q; "
        "Q's 95% interval must lie above P's and above one half. The second measure is the "
        "share with winding number 1",
        findings,
        ours=winding_findings,
        caveat=format_caveat(Q, _PAPER_SETTINGS | CIRCLE_FILTER),
    )
