from replication.circle.experiment import add_interval
from replication.circle.figures import plot_recovery_curves
from replication.common.files import concatenate_rows, drop_duplicate_rows
from replication.common.jobs import Job

job = Job(snakemake)
rows = [add_interval(row) for row in drop_duplicate_rows(concatenate_rows(job.load("parts")))]
job.table("circle_curve", rows)
job.figure("circle_curve", plot_recovery_curves(rows))
