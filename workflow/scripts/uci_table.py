from replication.common.jobs import Job
from replication.data.user_table import read_uci_table

job = Job(snakemake)
job.keep(read_uci_table(**job.params.settings))
