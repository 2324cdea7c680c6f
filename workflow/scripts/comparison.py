from replication.common.jobs import Job
from replication.comparison.figures import plot_comparison
from replication.comparison.summary import summarize_trials

job = Job(snakemake)
rows = summarize_trials(job.load("parts"))
job.table("comparison", rows)
job.figure("comparison", plot_comparison(rows))
