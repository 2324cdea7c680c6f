from replication.common.jobs import Job
from replication.data.uci import fetch_paper_dataset

job = Job(snakemake)
job.keep(fetch_paper_dataset(**job.params.settings))
