"""The code, at the paper's settings, gives the committed tables and every number in the pages."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from replication.config.records import has_paper_settings
from replication.pages.rendering import GENERATED_SPAN, list_pages, render_page

ROOT = Path(__file__).parents[2]
# A researcher may have just filled results/ with other settings. What is pushed must not be those.
IS_COMPARABLE = has_paper_settings(ROOT / "results", ROOT) or bool(os.environ.get("CI"))


def read_lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def assert_is_current(page, results):
    text = page.read_text(encoding="utf-8")
    assert text.count("<!--=") == text.count("<!--/-->") == len(GENERATED_SPAN.findall(text))
    assert read_lines(page) == render_page(text, ROOT, results).splitlines(), (
        f"{page}: run `make pages`"
    )


def test_full_run_reproduces_tables_and_pages(tmp_path):
    options = ["--cores", "4", "--replace-workflow-config", "--config", "source=bundled"]
    command = [sys.executable, "-m", "snakemake", "--directory", tmp_path, *options]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert len((run.stdout + run.stderr).splitlines()) < 120
    assert "The paper's claims: " in run.stderr

    article = (tmp_path / "results/replication.html").read_text(encoding="utf-8")
    assert set(re.findall(r'src="(.{5})', article)) == {"data:"}
    assert set(re.findall(r'href="#(.*?)"', article)) <= set(re.findall(r'id="(.*?)"', article))

    for page in list_pages(ROOT):
        assert_is_current(page, tmp_path / "results")
    if IS_COMPARABLE:
        outputs = [*tmp_path.glob("results/*.csv"), tmp_path / "results/settings.yaml"]
        stale = [
            file.name
            for file in outputs
            if read_lines(file) != read_lines(ROOT / "results" / file.name)
        ]
        assert stale == [], "run `make`, and see `git diff results`"
        for figure in tmp_path.glob("figures/*.png"):
            assert (ROOT / "figures" / figure.name).exists()


@pytest.mark.skipif(not IS_COMPARABLE, reason="results/ holds other settings than the paper's")
@pytest.mark.parametrize("page", list_pages(ROOT), ids=lambda page: page.name)
def test_pages_quote_the_committed_tables(page):
    assert_is_current(page, ROOT / "results")


def test_no_result_is_hard_coded_in_pages():
    """Beside the paper's own two, only the level of the intervals may stand in plain text."""
    text = (ROOT / "docs/replication.md").read_text(encoding="utf-8")
    text += (ROOT / "README.md").read_text(encoding="utf-8").partition("## Your own")[0]
    literals = re.findall(r"[\d.]+ ?%|\d+ of \d+", GENERATED_SPAN.sub("", text))
    assert set(literals) <= {"5.9%", "4.2%", "95%"}
