from replication.common.files import concatenate_rows
from replication.common.jobs import Job
from replication.walks import figures, identities, simulation
from replication.walks.claims import build_circle_claims
from replication.walks.comparison import compare_on_dataset

job = Job(snakemake)
simulated, circles, embeddings = (
    job.load("simulation"),
    job.load("circles"),
    identities.compute_embeddings(),
)
compared = (
    concatenate_rows([compare_on_dataset(result) for result in job.load("embedded")]) + circles
)
job.table("walk_simulation", simulated)
job.table("walk_comparison", compared)
job.figure("walk_simulation", figures.plot_simulation(simulated))
job.figure("walk_embeddings", figures.plot_embeddings(embeddings))
job.figure("walk_comparison", figures.plot_comparison(compared))
job.claims(
    simulation.build_claims(simulated)
    + identities.build_claims(embeddings)
    + build_circle_claims(circles)
)
