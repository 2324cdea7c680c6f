"""The named values. tests/workflow/test_reported.py compares each with the text of the pages."""

import re
from pathlib import Path

import pandas as pd
import pytest

from replication.config.records import has_paper_settings
from replication.pages.rendering import GENERATED_SPAN, list_pages
from replication.pages.values import GROUPS, compute_group_values

ROOT = Path(__file__).parents[3]
PAGE_TEXT = "\n".join(page.read_text(encoding="utf-8") for page in list_pages(ROOT))


def compute_values_from_rows(group, rows, columns, directory):
    pd.DataFrame(rows, columns=columns.split()).to_csv(directory / f"{group}.csv", index=False)
    return compute_group_values(group, directory, directory)


@pytest.mark.skipif(
    not has_paper_settings(ROOT / "results", ROOT),
    reason="results/ holds other settings than the paper's",
)
def test_every_value_is_quoted_in_a_page():
    quoted = {match[2].strip() for match in GENERATED_SPAN.finditer(PAGE_TEXT)}
    defined = {
        f"{group}.{key}"
        for group in GROUPS
        for key in compute_group_values(group, ROOT, ROOT / "results")
    }
    assert defined - quoted == set()


def test_no_inline_value_starts_a_line():
    """In CommonMark, a comment at the start of a line ends the paragraph."""
    assert re.findall(r"^\s*(<!--=.*?-->).+", PAGE_TEXT, re.MULTILINE) == []


def test_theorem_values(tmp_path):
    columns = "graph c n rule bound unordered ordered ordered_low clean_bound clean_low"
    rows = [
        ["ring", 4, 100, "min", 2, 1, 2, 2, 0.5, 0.5],
        ["ring", 4, 100, "min", 4, 3, 6, 5, 0.5, 0.4],
        ["grid", 9, 400, "min", 3, 1, 2, 1, 0, 0.9],
        ["grid", 9, 400, "product", 3, 1, 2, 9, 0.5, 0.9],
    ]
    values = compute_values_from_rows("theorem", rows, columns, tmp_path)
    assert values["vertex_count"] == 400
    assert values["ordered_bound_violations"] == "1 of 3"
    assert values["removal_bound_confirmations"] == "1 of 2"
    expected_ratios = [["ring", 4, 0.75, 1.5], ["grid", 9, 0.33, 0.67]]
    assert values["ratio_table"].to_numpy().tolist() == expected_ratios


def test_pair_with_a_missing_error_is_degenerate(tmp_path):
    rows = [[0.1, 0.2], [0.1, None], [0.3, 0.3]]
    values = compute_values_from_rows("multi_dataset", rows, "p_error q_error", tmp_path)
    assert values == {"pair_count": 3, "degenerate_pair_count": 1}


def test_missing_row_is_reported_with_its_conditions(tmp_path):
    with pytest.raises(LookupError, match=r"no row has .*'dataset': 'wdbc'"):
        compute_values_from_rows("error_rates", [["wine", "P"]], "dataset chain", tmp_path)
