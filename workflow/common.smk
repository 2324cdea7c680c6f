# Helpers for all rule files. docs/workflow.md shows how to add an experiment.

import hashlib
import json
import platform
import shlex
from importlib.metadata import version

import markovfilter
import replication
from replication.common.rules import get_rule_file
from replication.common.settings import PAPER_DATASETS, expand_grid, get_dataset_title
from replication.config.plan import find_rules

# Snakemake 9.27 hands the interpreter's path to the shell unquoted, so a space in it would fail.
sys.executable = shlex.quote(sys.executable)

ENVIRONMENT = str(ROOT / "environment.yml")  # recorded with each result; you activate it
LIBRARY, REPLICATION = Path(markovfilter.__file__).parent, Path(replication.__file__).parent
# The subpackages of `replication` on which any experiment may build.
SHARED_CODE = ["circle", "common", "data", "embeddings"]
LIBRARIES = ["markovfilter", "matplotlib", "numba", "numpy", "pandas", "scikit-learn", "scipy"]
VERSIONS = f"python {platform.python_version()}\n"
VERSIONS += "".join(f"{name} {version(name)}\n" for name in [*LIBRARIES, "snakemake"])

JOBS = {}  # the settings of each shared job, by its name
CAPTIONS = {}  # by the path of a table or figure


report: "report/workflow.rst"


wildcard_constraints:
    job=r"[\w-]+",


def compute_digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def write_stamp(name, text):
    """Return the path of a file with this text, rewritten only when the text changes."""
    path = Path(".snakemake/stamps", name)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return str(path)


def code(*experiments, drawing=False):
    """Return an input that changes with the library versions, the shared code and these
    subpackages of `replication`. Their figures.py and claims.py count only with `drawing=True`.

    The file is not committed, so a fresh clone recomputes every result.
    """
    excluded = ["cli"] if drawing else ["cli", "plots"]
    files = sorted(file for file in LIBRARY.rglob("*.py") if file.parent.name not in excluded)
    for package in [*SHARED_CODE, *experiments]:
        files += sorted((REPLICATION / package).rglob("*.py"))
    sources = [f.read_bytes() for f in files if drawing or f.stem not in ("figures", "claims")]
    name = "-".join(["code", *experiments] + ["drawing"] * drawing)
    return write_stamp(name, VERSIONS + compute_digest(*sources))


def shared(step, name, /, **settings):
    """Return the output of a job of the rule `step`. Its path is a hash of the settings, so all
    runs and studies share it. A setting called `needs` is the path of the job's input.
    """
    rule_sources = [
        file.read_bytes() for _, r in find_rules(settings) if (file := get_rule_file(r))
    ]
    job = f"{name}-{compute_digest(json.dumps(settings, sort_keys=True), rule_sources)}"
    JOBS[job] = settings
    return step.output[0].format(job=job)


def get_job_input(wildcards):
    return JOBS[wildcards.job]["needs"]


def get_job_settings(wildcards):
    return {key: value for key, value in JOBS[wildcards.job].items() if key != "needs"}


def add_to_report(path, section, kind, caption):
    text = write_stamp(f"{compute_digest(caption)}.rst", caption)
    labels = {"name": Path(path).stem, "kind": kind}
    return report(path, caption=str(Path(text).resolve()), category=section, labels=labels)


def figure(name, section, caption):
    """The outputs NAME.png and NAME.pdf. `section` and `caption` place it in the report."""
    path = f"{FIGURES}/{name}.png"
    CAPTIONS[path] = caption
    return [add_to_report(path, section, "figure", caption), f"{FIGURES}/{name}.pdf"]


def table(name, section, caption):
    """The output NAME.csv, and a copy that the report can show."""
    path = f"{RESULTS}/{name}.csv"
    CAPTIONS[path] = caption
    return [path, add_to_report(f"{BUILD}/tables/{name}.html", section, "table", caption)]


def list_outputs(experiments):
    """Return the outputs of those of `experiments` that are part of the run."""
    return [
        path for name in experiments if EXPERIMENTS[name] for path in getattr(rules, name).output
    ]
