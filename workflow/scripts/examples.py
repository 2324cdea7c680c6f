from replication.common.jobs import Job
from replication.examples import figures
from replication.examples.claims import build_claims

job = Job(snakemake)
job.figure("fig01_bottleneck", figures.plot_bottleneck())
job.figure("fig02_five_points", figures.plot_five_points())
job.figure("fig03_probabilities", figures.plot_probabilities())
job.figure("fig04_removed_edge", figures.plot_removed_edge())
job.figure("fig05_two_steps", figures.plot_two_steps())
job.claims(build_claims())
