"""Snakemake itself, on a copy of the project with a small config."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from itertools import batched
from pathlib import Path

import pytest

from replication.pages.rendering import list_pages
from replication.pages.values import read_result_table

ROOT = Path(__file__).parents[2]
SMALL_CONFIG = """
source: bundled
datasets: {wine: {epsilon: 10, k: 2, sweep: {epsilon: [10], k: [2]}}}
multi_dataset: {datasets: [iris, sonar], readings: walk, epsilon_factors: 1, k: 2, seeds: 1}
circle: {edges: [5], trials: 3}
circle_curve: {edges: [5, 40], filters: [{k: 2, rule: min}]}
"""
ERROR_RATES = "results/error_rates.csv"


class Clone:
    def __init__(self, path):
        self.path = path
        (path / "my env").symlink_to(sys.prefix)
        self.python = path / "my env" / Path(sys.executable).relative_to(sys.prefix)
        for directory in ("src", "workflow", "profiles", "results", "figures", "docs"):
            shutil.copytree(
                ROOT / directory, path / directory, ignore=shutil.ignore_patterns("studies")
            )
        for name in ("Snakefile", "environment.yml", "README.md"):
            shutil.copy(ROOT / name, path)
        self.write("config.yaml", SMALL_CONFIG)

    def run(self, *arguments, overlay="", file="overlay.yaml"):
        self.write(file, overlay or "{}")
        command = ["snakemake", "--configfile", file, "--cores", "2", *arguments]
        environment = os.environ | {"PYTHONPATH": str(self.path / "src"), "no_proxy": "*"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(
            [self.python, "-m", *command], cwd=self.path, env=environment, **pipes
        )

    def count_jobs(self, *arguments, **options):
        """Run to the end, and count each rule's jobs."""
        run = self.run(*arguments, **options)
        self.output = run.stdout
        assert run.returncode == 0, run.stdout
        counts = dict(re.findall(r"^(\w+) +(\d+)$", run.stdout, re.MULTILINE))
        return Counter({rule: int(counts[rule]) for rule in counts.keys() - {"total", "all"}})

    def write(self, name, text, mode="w"):
        (self.path / name).parent.mkdir(exist_ok=True)
        with (self.path / name).open(mode, encoding="utf-8") as file:
            file.write(text)

    def read_table(self, name):
        return read_result_table(self.path / name)

    def read_published_files(self):
        files = [
            *list_pages(self.path),
            *self.path.glob("results/*.*"),
            *self.path.glob("figures/*.*"),
        ]
        return {file: file.read_bytes() for file in files}


@pytest.fixture
def clone_directory(tmp_path):
    (tmp_path / "thèse 1").mkdir()
    return Clone(tmp_path / "thèse 1")


def test_fresh_clone_recomputes_every_output(clone_directory):
    assert clone_directory.count_jobs("--dry-run") == clone_directory.count_jobs(
        "--dry-run", "--forceall"
    )


def test_misspelt_key_gives_one_line_error(clone_directory):
    run = clone_directory.run(overlay="datasets: {wine: {epsilom: 3}}")
    assert run.returncode == 1
    assert run.stdout.endswith("datasets.wine.epsilom: unknown key; did you mean epsilon?\n")


def test_changed_epsilon_updates_results_but_not_pages(clone_directory):
    before = {page: page.read_bytes() for page in list_pages(clone_directory.path)}
    clone_directory.write("figures/my own.png", "")
    overlay = "datasets: {wine: {epsilon: 3e1}}"
    assert "article" not in clone_directory.count_jobs("--dry-run", overlay=overlay)
    assert set(clone_directory.count_jobs(ERROR_RATES, overlay=overlay)) == {
        "download",
        "embed",
        "embeddings",
    }
    assert "no page was changed" in clone_directory.output
    assert set(clone_directory.read_table(ERROR_RATES).epsilon) == {30}
    refresh = [clone_directory.python, "-m", "replication.pages"]
    assert (
        "other settings"
        in subprocess.run(refresh, cwd=clone_directory.path, capture_output=True).stderr.decode()
    )
    assert {page: page.read_bytes() for page in list_pages(clone_directory.path)} == before

    figures = {file.name for file in clone_directory.path.glob("figures/*")}
    assert {"my own.png", "fig06_wine_p.pdf"} <= figures
    assert not {"fig10_wdbc_p.png", "fig18_circle_20_p.png"} & figures

    clone_directory.write("src/replication/theorem/graphs.py", "# edited\n", "a")
    clone_directory.write("src/markovfilter/plots/style.py", "# edited\n", "a")
    assert set(clone_directory.count_jobs("--dry-run", ERROR_RATES, overlay=overlay)) == {
        "embeddings"
    }
    clone_directory.write("src/markovfilter/filtering/rules.py", "# edited\n", "a")
    assert "embed" in clone_directory.count_jobs("--dry-run", ERROR_RATES, overlay=overlay)


def test_studies_have_separate_directories_and_shared_jobs(clone_directory):
    before = clone_directory.read_published_files()
    first = "study: one\ndatasets: {wine: {k: [2, 3]}}\ncircle: {points: [40, 60], k: [2, 5]}"
    jobs = clone_directory.count_jobs(overlay=first)
    assert (jobs["embed"], jobs["circle_trials"], jobs["theorem"], jobs["walks"]) == (2, 4, 0, 0)
    assert clone_directory.read_published_files() == before
    assert len(clone_directory.read_table("results/studies/one/error_rates.csv")) == 3 * 3 * 3
    assert len(clone_directory.read_table("results/studies/one/circle.csv")) == 2 * 3 * 3
    assert (
        "NOT AT THE PAPER'S"
        in clone_directory.read_table("results/studies/one/claims.csv").measured[0]
    )
    assert "scikit-learn" in (clone_directory.path / "results/studies/one/versions.txt").read_text()
    page = (clone_directory.path / "results/studies/one/index.html").read_text(encoding="utf-8")
    assert page.count("<img") == len([*clone_directory.path.glob("figures/studies/one/*.png")])

    second = "study: two\ndatasets: {wine: {sweep: {epsilon: [10, 30]}}}"
    jobs = clone_directory.count_jobs("--dry-run", overlay=second)
    assert (jobs["download"], jobs["embed"], jobs["sweep_part"]) == (0, 0, 1)
    copy = (clone_directory.path / "results/studies/one/settings.yaml").read_text()
    assert not clone_directory.count_jobs(overlay=copy)


def test_user_rule_and_table_resolve_relative_to_config(clone_directory):
    table = (ROOT / "src/replication/data/wine.csv").read_text()
    clone_directory.write("mine/my wines.csv", table.replace(",", ";").replace(".", ","))
    rule = "import markovfilter as mf\ndef same(W, k):\n    return mf.filter_kernel(W, k)\n"
    clone_directory.write("mine/my_rules.py", rule)
    overlay = """
        study: mine
        rule: my_rules.py:same
        datasets: {mine: {path: my wines.csv, label: class, ignore: 1, sweep: {epsilon: 10}}}
        circle_curve:
    """
    options = {"overlay": overlay, "file": "mine/study.yaml"}
    clone_directory.count_jobs("--directory", "out", **options)
    for name, column in ("sweep", "errors"), ("circle_curve", "recovered"):
        rows = clone_directory.read_table(f"out/results/studies/mine/{name}.csv").groupby("rule")[
            column
        ]
        assert [*rows.get_group("my_rules.py:same")] == [*rows.get_group("min")]
    assert set(clone_directory.read_table("out/results/studies/mine/spectra.csv").chain) == {
        "P",
        "Q",
    }

    options["overlay"] += "    comparison:\n"
    assert (
        clone_directory.count_jobs("--directory", "out", "--dry-run", **options)["comparison_sets"]
        == 2 * 2
    )
    clone_directory.write("mine/my_rules.py", "def same(W, k):\n    return -W\n")
    run = clone_directory.run("--directory", "out", "--until", "sweep", **options)
    assert run.returncode == 1
    assert "Error: The rule same must return weights" in run.stdout


def test_uci_data_set_is_downloaded_once(clone_directory, mock_uci):
    overlay = f"uci_api: {mock_uci.api}\ndatasets: {{wine: null, grapes: {{uci: 109}}}}"
    clone_directory.count_jobs(ERROR_RATES, overlay=overlay)
    assert set(clone_directory.read_table(ERROR_RATES).n) == {178}
    shutil.rmtree(clone_directory.path / "build")
    clone_directory.count_jobs("--until", "uci_table", overlay=overlay)
    assert mock_uci.requests == ["api", "data"]


def test_documented_experiments_run(clone_directory):
    manual = (ROOT / "docs/workflow.md").read_text(encoding="utf-8").partition("## Adding")[2]
    for name, code in re.findall(r"```\w+\n# (\S+)\n(.*?)```", manual, re.DOTALL):
        clone_directory.write(name, code)
    lines = re.findall(r"^\|.*\| `(.*)` \|$", manual, re.MULTILINE)
    for include, entry, key in batched(lines, 3, strict=True):
        snakefile = (clone_directory.path / "Snakefile").read_text()
        registration = f"{include}\nEXPERIMENTS = {{{entry}"
        clone_directory.write("Snakefile", snakefile.replace("EXPERIMENTS = {", registration))
        clone_directory.write("workflow/config.schema.yaml", f"  {key}\n", "a")
    assert clone_directory.count_jobs("--dry-run")["cliques"] == 1
    assert set(clone_directory.count_jobs(overlay="study: s\ncliques: [4, 30]")) == {
        "cliques",
        "verdicts",
        "study_page",
    }
    assert [*clone_directory.read_table("results/studies/s/claims.csv").verdict] == ["replicated"]
    assert (clone_directory.path / "figures/studies/s/cliques.png").exists()
    overlay = "study: s\nkept_weight: 30\ndatasets: {wine: {}}"
    clone_directory.count_jobs("kept_weight", overlay=overlay)
    assert (
        clone_directory.read_table("results/studies/s/kept_weight.csv").kept.between(0.5, 1).item()
    )


def test_each_rule_declares_the_code_that_its_script_imports():
    """Otherwise an edit to that code would leave its results stale."""
    package = ROOT / "src/replication"
    shared = set(
        eval(re.search(r"SHARED_CODE = (.*)", (ROOT / "workflow/common.smk").read_text())[1])
    )
    rules = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("workflow/rules/*.smk"))
    for declared, script in re.findall(
        r'code=code\((.*?)\).*?"\.\./(scripts/.*?)"', rules, re.DOTALL
    ):
        files = [ROOT / "workflow" / script]
        for file in files:  # grows as it goes
            imports = re.findall(r"replication\.(\w+)\.(\w+) ", file.read_text("utf-8"))
            files += {package / directory / f"{name}.py" for directory, name in imports} - {*files}
        used = {file.parent.name for file in files[1:]} - {"config"}  # which decides no result
        assert used <= shared | set(re.findall(r'"(\w+)"', declared)), script
