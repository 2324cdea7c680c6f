from replication.choices.experiment import measure_choices
from replication.common.jobs import Job

job = Job(snakemake)
job.keep(measure_choices(job.load("data"), **job.params.settings))
