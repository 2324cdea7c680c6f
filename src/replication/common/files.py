"""Tables as lists of rows, and atomic, reproducible writing of results."""

import csv
import io
import pickle
import re
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markovfilter.io.atomic import open_atomic

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]  # column name to cell value

_USER_TEXT_COLUMNS = ("dataset", "positive_class", "rule", "method")
_SPREADSHEET_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")
_TABLE_CSS = """<style>
table { font: 13px sans-serif; border-collapse: collapse }
td, th { padding: 4px 8px; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
th { position: sticky; top: 0; background: #eee }
</style>"""


def save_result(value: object, path: str | Path) -> None:
    """Write any object as .pkl, a list of rows as .csv or .html, or a string as it is."""
    with open_atomic(path) as temporary:
        match temporary.suffix, value:
            case ".pkl", _:
                temporary.write_bytes(pickle.dumps(value))
            case _, str(text):
                temporary.write_text(text, encoding="utf-8")
            case ".csv", list(rows):
                temporary.write_text(format_csv(rows), encoding="utf-8")
            case ".html", list(rows):
                head = f"<!doctype html><meta charset=utf-8>{_TABLE_CSS}"
                temporary.write_text(head + format_html_table(format_csv(rows)), encoding="utf-8")
            case _:
                raise ValueError(f"Cannot write a {type(value).__name__} to path={str(path)!r}.")


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write a .png or .pdf without the metadata that changes from run to run."""
    is_pdf = Path(path).suffix == ".pdf"
    omitted_keys = ["Creator", "Producer", "CreationDate"] if is_pdf else ["Software"]
    with open_atomic(path) as temporary:
        figure.savefig(temporary, metadata=dict.fromkeys(omitted_keys))
    figure.set_layout_engine(None)  # the next format reuses this layout, which halves its cost


def select_rows(rows: Iterable[Row], **conditions: object) -> list[Row]:
    """Return the rows that have the given values.

    >>> select_rows([{"k": 1}, {"k": 2}], k=2)
    [{'k': 2}]
    """
    return [row for row in rows if all(row[key] == value for key, value in conditions.items())]


def concatenate_rows[T](tables: Iterable[list[T]]) -> list[T]:
    return [row for table in tables for row in table]


def drop_duplicate_rows(rows: Iterable[Row]) -> list[Row]:
    """Keep one of each row. The jobs of several filters each return the same rows for P."""
    return list({repr(row): row for row in rows}.values())


def format_csv(rows: list[Row]) -> str:
    # Not pandas: importing it takes 0.4 s, and this writes the largest table in 0.01 s.
    text = io.StringIO()
    columns = dict.fromkeys(key for row in rows for key in row)
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _format_cell(key, row[key]) for key in row} for row in rows)
    return text.getvalue()


def format_html_table(csv_text: str) -> str:
    lines = []
    for index, cells in enumerate(csv.reader(io.StringIO(csv_text))):
        tag = "<td>" if index else "<th>"
        lines.append("<tr>" + "".join(tag + escape(cell) for cell in cells))
    return f"<table>{''.join(lines)}</table>"


def _format_cell(column: str, value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # The trailing digits of a result depend on the platform. Those of epsilon are an input.
        return f"{value + 0.0:.{15 if column == 'epsilon' else 6}g}"
    if column in _USER_TEXT_COLUMNS and _SPREADSHEET_FORMULA.match(str(value)):
        return f"'{value}"  # prevents formula injection
    return value
