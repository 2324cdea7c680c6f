import re
import subprocess
from pathlib import Path

import pytest
import yaml

WORKFLOW = Path(__file__).parents[2] / "workflow"


def test_the_profile_names_only_rules_and_groups_that_exist():
    # Snakemake ignores the others, so a renamed rule would silently leave its group.
    profile = yaml.safe_load((WORKFLOW / "profiles/slurm/config.yaml").read_bytes())
    text = "\n".join(file.read_text(encoding="utf-8") for file in WORKFLOW.rglob("*.smk"))
    rules = set(re.findall(r"^rule (\w+):", text, re.MULTILINE))
    assert set(profile["groups"]) <= rules
    assert set(profile["group-components"]) <= set(profile["groups"].values())


@pytest.mark.parametrize(("args", "sets_cores"), [("paper", True), ("--profile slurm", False)])
def test_make_leaves_the_cores_to_a_profile(args, sets_cores):
    command = ["make", "--dry-run", "all", f"ARGS={args}"]
    printed = subprocess.check_output(command, cwd=WORKFLOW.parent, text=True)
    assert ("--cores 4" in printed) == sets_cores
