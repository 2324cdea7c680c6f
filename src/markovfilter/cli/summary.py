"""The summary that each subcommand prints to standard error."""

import shutil
import sys
import textwrap

import click

from markovfilter.io.strings import format_list

TOPIC_WIDTH = 12  # characters


def print_summary_line(topic: str, text: str) -> None:
    """Print one entry unless --quiet is given. An empty `topic` continues the previous entry."""
    if click.get_current_context().params["quiet"]:
        return
    lines = [text]
    if sys.stderr and sys.stderr.isatty():
        width = max(40, shutil.get_terminal_size().columns - TOPIC_WIDTH)
        lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    click.echo(topic.ljust(TOPIC_WIDTH) + ("\n" + " " * TOPIC_WIDTH).join(lines), err=True)


def format_count(count: int, singular: str, plural: str = "") -> str:
    """Format a count with its noun.

    >>> format_count(1, "row"), format_count(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def format_vertex_count(count: int) -> str:
    return format_count(count, "vertex", "vertices")


def print_similar_names(names: list[str]) -> None:
    """Warn about names that differ only in case or punctuation, if there are any."""
    if names:
        text = f"these look alike, but count as different: {format_list(sorted(names))}"
        print_summary_line("", text)
