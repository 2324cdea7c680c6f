from replication.common.jobs import Job
from replication.data.user_table import read_user_table

job = Job(snakemake)
job.keep(read_user_table(**job.params.settings))
