from replication.common.jobs import Job
from replication.theorem.experiment import simulate_theorem

job = Job(snakemake)
job.keep(simulate_theorem(**job.params.settings))
