from replication.choices.claims import build_claims
from replication.choices.figures import plot_contraction
from replication.common.jobs import Job

job = Job(snakemake)
measurements = job.load("parts")
job.figure("diffusion_distance", plot_contraction(measurements))
job.claims(build_claims(measurements))
