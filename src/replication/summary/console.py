"""Console output of a run: progress lines and the final summary."""

import csv
import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from replication.common.files import Row, select_rows
from replication.common.settings import get_dataset_title
from replication.common.verdicts import VERDICTS
from replication.multi_dataset.verdicts import format_verdict_lines

MAX_DATASET_LINES = 8  # of error rates


class ProgressFilter(logging.Filter):
    """Passes Snakemake's warnings and errors, and its progress at each 10% of the jobs."""

    decile = 0

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        if "done" not in fields:
            return record.levelno >= logging.WARNING or "Complete log" in str(record.msg)
        previous, self.decile = self.decile, int(10 * fields["done"] // fields["total"])
        return self.decile > previous


def format_summary(files: Iterable[str]) -> list[str]:
    """Return the verdict counts and main results, from whichever tables are among `files`."""
    tables = {Path(file).name: Path(file) for file in files}

    def read_rows(name: str) -> list[Row]:
        text = tables[name].read_text(encoding="utf-8") if name in tables else ""
        return list(csv.DictReader(text.splitlines(keepends=True)))

    return (
        _format_verdict_counts(read_rows("claims.csv"))
        + _format_error_rates(read_rows("error_rates.csv"))
        + _format_circle_recovery(read_rows("circle.csv"))
        + format_verdict_lines(read_rows("multi_dataset_verdicts.csv"))
    )


def _format_verdict_counts(claims: list[Row]) -> list[str]:
    lines = []
    for name, is_numbered in ("The paper's claims", True), ("Other claims", False):
        selected = (row for row in claims if row["section"][:1].isdigit() == is_numbered)
        if counts := Counter(row["verdict"] for row in selected):
            lines.append(
                f"{name}: {', '.join(f'{counts[verdict]} {verdict}' for verdict in VERDICTS)}."
            )
    return lines


def _format_error_rates(rows: list[Row]) -> list[str]:
    """Format each data set's first setting, averaged over the classes."""

    def format_change(dataset: str, reading: str) -> str:
        selected = select_rows(rows, dataset=dataset, reading=reading)
        class_count = len({row["positive_class"] for row in selected})
        means = []
        for chain in "PQ":
            rates = [row["error_rate"] for row in select_rows(selected, chain=chain)[:class_count]]
            means.append(
                f"{sum(map(float, rates)) / class_count:.1%}" if all(rates) else "degenerate"
            )
        return " → ".join(means)

    readings = list(dict.fromkeys(row["reading"] for row in rows))
    lines = [f"{'Error, P → Q':<14}" + "".join(f"{name:<16}" for name in readings) + "filter"]
    for dataset in list(dict.fromkeys(row["dataset"] for row in rows))[:MAX_DATASET_LINES]:
        changes = "".join(f"{format_change(dataset, reading):<15} " for reading in readings)
        Q = select_rows(rows, dataset=dataset, chain="Q")[0]
        lines.append(f"  {get_dataset_title(dataset):<11} {changes}{_format_filter(Q)}")
    return lines if rows else []


def _format_circle_recovery(rows: list[Row]) -> list[str]:
    if not rows:
        return []
    edges = max((row["edges"] for row in rows), key=int)
    P, Q = (select_rows(rows, edges=edges, reading="walk", chain=chain)[0] for chain in "PQ")
    change = f"{float(P['share']):.0%} → {float(Q['share']):.0%}"
    return [f"Circles in order with {edges} random edges, P → Q ({_format_filter(Q)}): {change}."]


def _format_filter(row: Row) -> str:
    return f"{row['rule']}, k = {row['k']}"
