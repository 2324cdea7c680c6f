from replication.common.jobs import Job
from replication.sweep.experiment import run_sweep

job = Job(snakemake)
job.keep(run_sweep(job.load("data"), **job.params.settings))
