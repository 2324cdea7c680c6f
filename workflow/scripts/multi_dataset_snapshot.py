from replication.common.jobs import Job
from replication.multi_dataset.datasets import load_study_dataset
from replication.multi_dataset.experiment import measure_errors

job = Job(snakemake)
settings = dict(job.params.settings)
datasets = {name: load_study_dataset(name) for name in settings.pop("names")}
job.keep(list(measure_errors(datasets, **settings)))
