from pathlib import Path

from replication.common.jobs import Job
from replication.pages.html import render_article
from replication.pages.rendering import render_page

job = Job(snakemake)
source, results = Path(job.input.text), Path("results")
text = render_page(source.read_text(encoding="utf-8"), source.parents[1], results)
job.keep(render_article(text, source.parent, results, Path("figures"), job.params.versions))
