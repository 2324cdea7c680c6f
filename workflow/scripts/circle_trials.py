from replication.circle.experiment import run_trials
from replication.common.jobs import Job

job = Job(snakemake)
job.keep(run_trials(**job.params.settings))
