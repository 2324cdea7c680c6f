import re

import pandas as pd
import pytest

from replication.common.files import save_result
from replication.pages import rendering
from replication.pages.html import render_study
from replication.pages.rendering import render_page


def test_span_is_replaced_by_its_named_value(tmp_path):
    save_result([{"k": 1, "error": 0.1}, {"k": 2, "error": None}], tmp_path / "multi_dataset.csv")
    page = "x <!--= multi_dataset.pair_count -->old<!--/--> y"
    assert render_page(page, tmp_path, tmp_path) == page.replace("old", "2")


def test_data_frame_becomes_an_escaped_markdown_table(tmp_path, monkeypatch):
    table = pd.DataFrame({"k": [1.0, None], "note": ["a|b", "c"]})
    monkeypatch.setattr(rendering, "compute_group_values", lambda *arguments: {"table": table})
    page = render_page("<!--= any.table --><!--/-->", tmp_path, tmp_path)
    assert "\n\n| k | note |\n|---|---|\n| 1 | a\\|b |\n|  | c |\n\n" in page


@pytest.mark.parametrize("name", ["multi_dataset.misspelled", "misspelled.pair_count"])
def test_unknown_name_is_reported(name, tmp_path):
    save_result([{"k": 1}], tmp_path / "multi_dataset.csv")
    with pytest.raises(ValueError, match=re.escape(f"no value named {name!r}")):
        render_page(f"<!--= {name} --><!--/-->", tmp_path, tmp_path)


def test_study_page_escapes_user_text(tmp_path):
    save_result([{"positive_class": "<script>"}], tmp_path / "t.csv")
    page = render_study("s", {str(tmp_path / "t.csv"): "<script>"}, "label: <script>", "")
    assert (page.count("<script>"), page.count("&lt;script&gt;")) == (0, 3)
