from replication.common.files import concatenate_rows, drop_duplicate_rows, select_rows
from replication.common.jobs import Job
from replication.sweep.figures import plot_mechanisms, plot_spectra

job = Job(snakemake)
sweeps = job.load("sweeps")
rows = concatenate_rows(sweep.rows for sweep in sweeps)
parts = sweeps + [result.measurements for result in job.load("embeddings")]
spectra = drop_duplicate_rows(concatenate_rows(part.spectra for part in parts))
job.table("spectra", spectra)
for dataset in {row["dataset"] for row in rows}:
    tables = (select_rows(table, dataset=dataset) for table in (rows, spectra))
    job.figure(f"spectra_{dataset}", plot_spectra(dataset, *tables))
if job.params.has_mechanisms:
    job.figure("mechanisms", plot_mechanisms(rows, spectra))
