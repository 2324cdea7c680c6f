"""A study of a user's rule through Snakemake, with a data set from a UCI server on loopback."""

import csv
import os
import subprocess
import sys
from pathlib import Path

from uci_server import mock_uci  # noqa: F401

from replication.common.files import select_rows

ROOT = Path(__file__).parents[3]
RULES = """
import numpy as np

def blend(W, k, alpha):
    return (1 - alpha) * W + alpha * np.minimum(W, W @ (W / W.sum(axis=1, keepdims=True)))
"""
STUDY = """
study: blend
source: bundled
uci_api: API
rule: {function: rules.py:blend, alpha: [0, 1]}
multi_dataset:
  {datasets: [sonar], uci: 109, readings: walk, epsilon_factors: 0.5, k: 2, max_rows: 60, seeds: 2}
"""


def test_user_rule_gets_verdicts_against_p_and_min(tmp_path, mock_uci):  # noqa: F811
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "study.yaml").write_text(STUDY.replace("API", mock_uci.api))
    options = ["--cores", "2", "--directory", tmp_path, "--configfile", tmp_path / "study.yaml"]
    command = [sys.executable, "-m", "snakemake", *options]
    # The fixture replaces os.environ, which a child process does not inherit by default.
    run = subprocess.run(command, cwd=ROOT, env=os.environ, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert mock_uci.requests == ["api", "data"]

    def read_rows(name):
        text = (tmp_path / "results/studies/blend" / name).read_text(encoding="utf-8")
        return list(csv.DictReader(text.splitlines()))

    assert {row["dataset"] for row in read_rows("multi_dataset.csv")} == {"sonar", "uci_109"}
    verdicts = read_rows("multi_dataset_verdicts.csv")
    # The rule is P at alpha = 0 and `min` at alpha = 1, so the pairing cancels every difference.
    for rule, baseline in ("rules.py:blend(alpha=0)", "P"), ("rules.py:blend(alpha=1)", "min"):
        rows = select_rows(verdicts, rule=rule, baseline=baseline)
        assert [(row["ci_low"], row["ci_high"]) for row in rows] == [("0", "0")] * 2
    assert any(float(row["mean_difference"]) for row in select_rows(verdicts, rule="min"))
    assert "against min, clean:" in run.stderr
    assert (tmp_path / "figures/studies/blend/multi_dataset_rules.png").exists()
