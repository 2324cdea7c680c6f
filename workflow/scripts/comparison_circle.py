from replication.common.jobs import Job
from replication.comparison.experiment import run_circle_trials

job = Job(snakemake)
job.keep(run_circle_trials(**job.params.settings))
