from replication.common.files import concatenate_rows
from replication.common.jobs import Job
from replication.common.verdicts import build_choice_rows
from replication.summary.figures import plot_claims

job = Job(snakemake)
claims = sorted(concatenate_rows(job.load("parts")), key=lambda claim: claim.section)
job.table("claims", [claim.to_row() for claim in claims])
job.table("choices", build_choice_rows(claims))
job.figure("claims", plot_claims([claim for claim in claims if claim.section != "notes"] or claims))
