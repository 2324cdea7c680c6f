from replication.common.files import concatenate_rows
from replication.common.jobs import Job
from replication.theorem.claims import build_claims
from replication.theorem.figures import plot_theorem

job = Job(snakemake)
parts = job.load("parts")
job.table("theorem", concatenate_rows(parts))
job.figure("theorem", plot_theorem(parts[0]))
job.claims(build_claims(concatenate_rows(parts)))
