"""The generated numbers and tables in README.md and docs/*.md.

A page marks each with `<!--= GROUP.KEY -->text<!--/-->`, and `text` is replaced by the value that
values.py gives that name. A DataFrame becomes a Markdown table.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pandas as pd

from markovfilter.io.atomic import open_atomic
from replication.config.records import has_paper_settings
from replication.pages.values import compute_group_values

GENERATED_SPAN = re.compile(r"(<!--=\s(.+?)-->).*?(<!--/-->)", re.DOTALL)


def render_page(text: str, root: Path, results_directory: Path) -> str:
    """Return the page with each generated span set to its value for `results_directory`."""
    get_group_values = cache(lambda group: compute_group_values(group, root, results_directory))

    def render_span(match: re.Match[str]) -> str:
        name = match[2].strip()
        group, _, key = name.partition(".")
        if (value := get_group_values(group).get(key)) is None:
            raise ValueError(f"replication/pages/values.py defines no value named {name!r}.")
        body = _format_markdown_table(value) if isinstance(value, pd.DataFrame) else value
        return f"{match[1]}{body}{match[3]}"

    return GENERATED_SPAN.sub(render_span, text)


def list_pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted(root.glob("docs/*.md"))]


def refresh_pages(root: Path = Path()) -> None:
    """Write the numbers into the pages, which describe the paper's settings and no others."""
    if not has_paper_settings(root / "results", root):
        raise ValueError("results/ was made with other settings than the paper's; no page changed.")
    for page in list_pages(root):
        old = page.read_text(encoding="utf-8")
        if (new := render_page(old, root, root / "results")) != old:
            with open_atomic(page) as temporary:
                temporary.write_text(new, encoding="utf-8")


def _format_markdown_table(table: pd.DataFrame) -> str:
    def format_row(cells: Iterable[object]) -> str:
        texts = (f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "| " + " | ".join(re.sub(r"([|<\[\\])", r"\\\1", text) for text in texts) + " |"

    body = map(format_row, table.astype(object).where(table.notna(), "").itertuples(index=False))
    return "\n".join(["\n", format_row(table.columns), "|---" * table.shape[1] + "|", *body, "\n"])
