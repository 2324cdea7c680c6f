"""The verdicts in words, from the rows of multi_dataset_verdicts.csv."""

from replication.common.files import Row, select_rows


def choose_primary_reading(verdicts: list[Row]) -> str:
    """Return the protocol's primary reading, `walk`, or the first one if it was not measured."""
    return "walk" if select_rows(verdicts, reading="walk") else str(verdicts[0]["reading"])


def format_edge_rate(false_edges_per_point: float) -> str:
    """Name a rate of false edges.

    >>> format_edge_rate(0), format_edge_rate(0.5)
    ('clean', '0.5 false edges per point')
    """
    if not false_edges_per_point:
        return "clean"
    return f"{false_edges_per_point:g} false edge{'s' * (false_edges_per_point != 1)} per point"


def format_verdict_lines(verdicts: list[Row]) -> list[str]:
    """Format the primary reading's verdicts for the console. The cells may be CSV strings."""
    if not verdicts:
        return []
    reading = choose_primary_reading(verdicts)
    rows = select_rows(verdicts, reading=reading)
    lines = [f"Change in error over data sets, in points with a 95% interval ({reading} reading):"]
    for rule, k in dict.fromkeys((row["rule"], row["k"]) for row in rows):
        lines.append(f"  {rule}, k = {k}")
        lines += [f"    {_format_verdict(row)}" for row in select_rows(rows, rule=rule, k=k)]
    return lines


def format_estimate(row: Row) -> str:
    """Format a row's mean difference and interval, in percentage points."""
    if int(row["dataset_count"]) < 2:
        return "fewer than 2 sets"
    difference, low, high = (float(row[key]) for key in ("mean_difference", "ci_low", "ci_high"))
    return f"{difference:+.2f} [{low:+.2f}, {high:+.2f}] on {row['dataset_count']} sets"


def _format_verdict(row: Row) -> str:
    edge_rate = format_edge_rate(float(row["false_edges_per_point"]))
    comparison = f"against {row['baseline']}, {edge_rate}:"
    text = f"{comparison:<40} {row['verdict']}, {format_estimate(row)}"
    if int(row["excluded_pair_count"]):
        text += f" ({row['excluded_pair_count']} of {row['pair_count']} pairs degenerate)"
    return text
