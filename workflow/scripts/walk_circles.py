from replication.common.jobs import Job
from replication.walks.comparison import compare_on_circles

job = Job(snakemake)
job.keep(compare_on_circles(**job.params.settings))
