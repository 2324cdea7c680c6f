"""Compare the filters on the 19 tables, with and without false edges."""

from benchmarks.harness import RESULTS
from benchmarks.table_data import MAX_ROWS, load_table
from replication.common.files import save_result
from replication.comparison.experiment import run_dataset_trials
from replication.comparison.sets import DATASETS_BY_SIZE
from replication.comparison.summary import summarize_trials

FALSE_EDGES_PER_POINT = [0, 3]
TRIAL_COUNT = 5
SKIPPED_METHODS = ("product", "min × 4", "min × 4, rescaled", "mutual")  # the workflow has these


def run_benchmarks() -> None:
    settings = FALSE_EDGES_PER_POINT, TRIAL_COUNT, MAX_ROWS
    trials = [
        run_dataset_trials(name, *load_table(name), *settings, without=SKIPPED_METHODS)
        for name in DATASETS_BY_SIZE
    ]
    save_result(summarize_trials(trials), RESULTS / "robustness.csv")
