# Handlers that run before the first job and after the last.

from snakemake.logging import logger

from replication.config.records import record_run
from replication.summary.console import ProgressFilter, format_summary


onstart:
    published = [str(path) for path in OUTPUTS if not path.startswith("build/")]
    record_run(Path(RESULTS), Path(FIGURES), SETTINGS_YAML, published)
    Path(RESULTS, "versions.txt").write_text(VERSIONS)
    if not workflow.output_settings.verbose:
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":  # the log file still gets every line
                handler.addFilter(ProgressFilter())


onsuccess:
    is_full_run = any(job.rule.name == "all" for job in workflow.dag.jobs)
    lines = format_summary(OUTPUTS) if is_full_run else []
    lines.append(f"Tables are in {RESULTS}/ and figures in {FIGURES}/.")
    if is_full_run and PAGE:
        lines.append(f"Open {PAGE[0]} to read the results.")
    if not STUDY and not AT_PAPER_SETTINGS:
        lines.append(
            "These are not the paper's settings, so no page was changed: the README and"
        )
        lines.append(
            "docs/ describe the paper's. With `study: NAME`, a run gets its own directories."
        )
    print("", *lines, "", sep="\n", file=sys.stderr)
