from replication.common.jobs import Job
from replication.embeddings.experiment import embed_dataset

job = Job(snakemake)
job.keep(embed_dataset(job.load("data"), **job.params.settings))
