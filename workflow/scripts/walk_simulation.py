from replication.common.jobs import Job
from replication.walks.simulation import simulate_walks

job = Job(snakemake)
job.keep(simulate_walks(**job.params.settings))
