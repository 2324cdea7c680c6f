from replication.common.jobs import Job
from replication.multi_dataset.experiment import measure_errors

job = Job(snakemake)
settings = dict(job.params.settings)
datasets = {settings.pop("name"): job.load("table")}
job.keep(list(measure_errors(datasets, **settings)))
