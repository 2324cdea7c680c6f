from replication.circle.claims import build_claims
from replication.circle.experiment import add_interval
from replication.circle.figures import plot_chain, plot_chain_pair
from replication.common.files import concatenate_rows, drop_duplicate_rows
from replication.common.jobs import Job
from replication.common.settings import format_circle_figure_name

job = Job(snakemake)
parts = job.load("parts")
rows = drop_duplicate_rows(concatenate_rows([result.rows for result in parts]))
job.table("circle", [add_interval(row) for row in rows])

plotted = parts[
    : job.params.plotted_count
]  # the first circle and filter, with each number of edges
for result in plotted:
    for chain in "PQ":
        job.figure(format_circle_figure_name(len(result.edges), chain), plot_chain(result, chain))
job.figure("circle", plot_chain_pair(max(plotted, key=lambda result: len(result.edges))))
job.claims(build_claims(concatenate_rows([result.rows for result in plotted])))
