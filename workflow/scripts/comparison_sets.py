from replication.common.jobs import Job
from replication.comparison.experiment import run_bundled_trials

job = Job(snakemake)
job.keep(run_bundled_trials(**job.params.settings))
