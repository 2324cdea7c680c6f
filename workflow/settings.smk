# The settings of this run, and its output directories.

from snakemake.utils import min_version

from replication.config.files import format_paper_settings, read_settings, format_settings
from replication.config.plan import build_plan

min_version("9.27")

# `configfile:` would lose each path's base directory and each error's line number.
config_settings = workflow.config_settings
base = None if config_settings.replace_workflow_config else ROOT / "config.yaml"
try:
    settings = read_settings(ROOT, base, config_settings.configfiles, config_settings.config)
    config.clear()
    config.update(build_plan(settings))
except ValueError as error:
    sys.exit(f"Error in the configuration: {error}")

if "resamples" in config:
    print("`resamples` has no effect: intervals come from `multi_dataset`.", file=sys.stderr)

SETTINGS_YAML = format_settings(settings)
AT_PAPER_SETTINGS = SETTINGS_YAML == format_paper_settings(ROOT)
STUDY = config.get("study")
RESULTS, FIGURES, BUILD = (
    f"{directory}/studies/{STUDY}" if STUDY else directory
    for directory in ("results", "figures", "build")
)


def runs(key):
    """Whether the experiment under this key of the config is part of the run."""
    return key in config["experiments"]
