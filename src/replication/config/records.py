"""The metadata of a results directory: the settings of its run, and a manifest of the outputs."""

from collections.abc import Iterable
from pathlib import Path

from replication.config.files import format_paper_settings

SETTINGS_FILE, MANIFEST_FILE = "settings.yaml", "files.txt"
_HEADER = "# The workflow writes this: the settings of the results in this directory.\n"


def has_paper_settings(results_directory: Path, root: Path) -> bool:
    recorded = (results_directory / SETTINGS_FILE).read_text(encoding="utf-8")
    return recorded == _HEADER + format_paper_settings(root)


def record_run(
    results_directory: Path, figures_directory: Path, settings: str, outputs: Iterable[str]
) -> None:
    """Write the metadata, and delete the previous run's outputs that are not in `outputs`."""
    results_directory.mkdir(parents=True, exist_ok=True)
    manifest, current = results_directory / MANIFEST_FILE, sorted(outputs)
    previous = manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else []
    for file in map(Path, set(previous) - set(current)):
        if file.parent in (results_directory, figures_directory):
            file.unlink(missing_ok=True)
    manifest.write_text("".join(f"{file}\n" for file in current), encoding="utf-8")
    (results_directory / SETTINGS_FILE).write_text(_HEADER + settings, encoding="utf-8")
