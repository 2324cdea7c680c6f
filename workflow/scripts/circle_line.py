from replication.circle.experiment import measure_recovery
from replication.common.jobs import Job

job = Job(snakemake)
settings = job.params.settings
job.keep([measure_recovery(**settings | {"edges": edges}) for edges in sorted(settings["edges"])])
