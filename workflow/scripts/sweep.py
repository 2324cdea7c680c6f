from replication.common.files import concatenate_rows, select_rows
from replication.common.jobs import Job
from replication.sweep.figures import plot_sweep

job = Job(snakemake)
rows = concatenate_rows(part.rows for part in job.load("parts"))
job.table("sweep", rows)
for dataset in {row["dataset"] for row in rows}:
    job.figure(f"sweep_{dataset}", plot_sweep(dataset, select_rows(rows, dataset=dataset)))
