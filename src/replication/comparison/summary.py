"""From the comparison's trials to means with 95% intervals."""

import pandas as pd

from replication.common.files import Row, concatenate_rows
from replication.common.intervals import compute_student_interval, compute_wilson_interval
from replication.comparison.sets import DATASETS_BY_SIZE

KEY_COLUMNS = ["dataset", "edges", "method"]
REMOVAL_COLUMNS = ["false_removed", "true_lost"]


def compute_mean_interval(values: pd.Series) -> Row:
    low, high = compute_student_interval(values)
    return {"score": float(values.mean()), "low": low, "high": high}


def summarize_trials(parts: list[list[Row]]) -> list[Row]:
    """Average each method over the seeds, for each data set and over all real ones."""
    trials = pd.DataFrame(concatenate_rows(parts))
    trials[REMOVAL_COLUMNS] = trials[REMOVAL_COLUMNS].astype(float)
    real_trials = trials[trials.dataset.isin(DATASETS_BY_SIZE)]
    cases = real_trials.groupby(["edges", "method", "seed"], sort=False)
    means = cases[["score", *REMOVAL_COLUMNS]].mean()[cases.size() == cases.size().max()]
    means = means.reset_index().assign(dataset="mean")
    groups = pd.concat([trials, means]).groupby(KEY_COLUMNS, sort=False)
    return [
        dict(zip(KEY_COLUMNS, key, strict=True)) | _summarize_group(group) for key, group in groups
    ]


def _summarize_group(trials: pd.DataFrame) -> Row:
    scores = trials.score.astype(float)
    row = compute_mean_interval(scores)
    if trials.dataset.iloc[0] == "circle":
        row["low"], row["high"] = compute_wilson_interval(int(scores.sum()), len(scores))
    row |= {str(key): mean for key, mean in trials[REMOVAL_COLUMNS].mean().dropna().items()}
    return {"trials": len(scores)} | {key: round(value, 4) for key, value in row.items()}
