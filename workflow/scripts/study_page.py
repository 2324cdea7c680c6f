from replication.common.jobs import Job
from replication.pages.html import render_study

job = Job(snakemake)
job.keep(
    render_study(job.params.study, job.params.captions, job.params.settings, job.params.versions)
)
