# Rebuild every figure and number. docs/workflow.md describes the settings and the outputs.

import sys
from pathlib import Path

ROOT = Path(workflow.basedir)
# The wheel omits the package `replication`. Snakemake passes sys.path on to the scripts.
sys.path.append(str(ROOT / "src"))


include: "workflow/settings.smk"  # reads config.yaml
include: "workflow/common.smk"
include: "workflow/jobs.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/examples.smk"
include: "workflow/rules/theorem.smk"
include: "workflow/rules/embeddings.smk"
include: "workflow/rules/sweep.smk"
include: "workflow/rules/choices.smk"
include: "workflow/rules/multi_dataset.smk"
include: "workflow/rules/circle.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/walks.smk"


# The rule that writes each experiment's tables, figures and claims, and when it runs.
EXPERIMENTS = {
    "examples": not STUDY,
    "theorem": runs("theorem"),
    "embeddings": runs("datasets") and DATASETS,
    "sweep": runs("datasets") and SWEPT_DATASETS,
    "spectra": runs("datasets") and DATASETS,
    "choices": not STUDY and CONFIGURED_PAPER_DATASETS,
    "multi_dataset": runs("multi_dataset"),
    "circle": runs("circle"),
    "circle_curve": runs("circle_curve"),
    "comparison": runs("comparison"),
    "walks": runs("walks"),
}


include: "workflow/rules/summary.smk"
include: "workflow/handlers.smk"


rule all:
    default_target: True
    input:
        OUTPUTS,


rule paper:
    """The paper's own 19 figures and its error rates."""
    input:
        list_outputs(["examples", "embeddings", "circle"]),
