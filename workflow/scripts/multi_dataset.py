from replication.common.files import select_rows
from replication.common.jobs import Job
from replication.multi_dataset.analysis import (
    build_pair_rows,
    build_summary_rows,
    build_verdict_rows,
)
from replication.multi_dataset.figures import (
    draw_dataset_forest,
    draw_rule_forest,
    draw_settings_forest,
)

job = Job(snakemake)
measurements = [measurement for part in job.load("parts") for measurement in part]
summary, verdicts = build_summary_rows(measurements), build_verdict_rows(measurements)
job.table("multi_dataset", build_pair_rows(measurements))
job.table("multi_dataset_summary", summary)
job.table("multi_dataset_verdicts", verdicts)
job.figure("multi_dataset", draw_dataset_forest(measurements, verdicts))
job.figure("multi_dataset_settings", draw_settings_forest(summary, verdicts))
if select_rows(verdicts, baseline="min"):
    job.figure("multi_dataset_rules", draw_rule_forest(verdicts))
