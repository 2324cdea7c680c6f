from replication.common.files import concatenate_rows, drop_duplicate_rows
from replication.common.jobs import Job
from replication.common.settings import format_embedding_figure_name
from replication.embeddings.figures import plot_chain, plot_chain_pair

job = Job(snakemake)
results = job.load("parts")
rows = concatenate_rows(result.measurements.rows for result in results)
job.table("error_rates", drop_duplicate_rows(rows))
first_results = {result.dataset: result for result in reversed(results)}
for dataset, result in first_results.items():
    job.figure(f"pair_{dataset}", plot_chain_pair(result))
    for chain in "PQ":
        job.figure(format_embedding_figure_name(dataset, chain), plot_chain(result, chain))
