"""Compare the unfiltered walk P with the filtered walk Q on known classes."""

import logging
from collections import Counter
from typing import Literal

import numpy as np
from sklearn.base import clone

from markovfilter.base.types import IntArray, Points
from markovfilter.cli.classes import MAX_CLASS_COUNT
from markovfilter.cli.results import Estimator
from markovfilter.cli.summary import format_count, print_summary_line
from markovfilter.estimators import FilteredClustering
from markovfilter.io.strings import format_list

MAX_SCORED_ROWS = 20_000  # for the half-space error

type Chain = Literal["P", "Q"]

logger = logging.getLogger(__name__)


def fit_both_chains(model: Estimator, X: Points) -> dict[Chain, Estimator]:
    """Return the fitted `model` as Q, and as P the same model with k=1.

    P is `model` itself if the filter changed nothing, and is absent if it cannot be fitted.
    """
    is_unchanged = model.affinity == "precomputed" and not (model.affinity_matrix_ != X).sum()
    if model.k == 1 or is_unchanged:
        return {"P": model, "Q": model}
    logger.info("Fitting P, without the filter, to compare")
    try:
        return {"P": clone(model).set_params(k=1).fit(X), "Q": model}
    except ValueError as error:
        print_summary_line("P", f"cannot be compared: {error}")
        return {"Q": model}


def score_chains(models: dict[Chain, Estimator], classes: np.ndarray) -> dict[Chain, str]:
    """Print each chain's scores on the rows with a class, and return a caption for each chain."""
    rows = np.flatnonzero(classes != "")
    class_names = sorted(set(classes[rows]))
    if len(class_names) < 2:
        print_summary_line("Scores", "none: there are fewer than two classes")
        return {}
    if isinstance(models["Q"], FilteredClustering):
        from sklearn.metrics import adjusted_rand_score

        codes = np.searchsorted(class_names, classes[rows].astype(str))
        scores = {
            chain: adjusted_rand_score(codes, np.asarray(model.labels_)[rows])
            for chain, model in models.items()
        }
        text = ", ".join(f"{chain} {score:.3f}" for chain, score in scores.items())
        print_summary_line("ARI", text)
        return {chain: f"ARI {score:.3f}" for chain, score in scores.items()}
    if len(class_names) > MAX_CLASS_COUNT:
        print_summary_line("Errors", f"not counted for more than {MAX_CLASS_COUNT} classes")
        return {}
    return _score_embeddings(models, classes, rows, class_names)


def _score_embeddings(
    models: dict[Chain, Estimator], classes: np.ndarray, rows: IntArray, class_names: list[str]
) -> dict[Chain, str]:
    """Score the first two coordinates by the one-versus-rest errors of the best half-space."""
    from markovfilter.halfspace import halfspace_errors

    logger.info("Finding the best lines")
    population = format_count(len(rows), "row")
    if len(rows) > MAX_SCORED_ROWS:
        rows = np.random.default_rng(0).choice(rows, MAX_SCORED_ROWS, replace=False)
        population = f"a sample of {format_count(MAX_SCORED_ROWS, 'row')}"
    print_summary_line(
        "Errors", f"of the best straight line in the first two coordinates, among {population}"
    )
    is_binary = len(class_names) == 2
    positive_classes = class_names[:1] if is_binary else class_names
    negative_class = format_list(class_names[1:]) if is_binary else "the rest"
    total_errors = Counter[Chain]()
    for name in positive_classes:
        error_counts = {
            chain: halfspace_errors(np.asarray(model.embedding_)[rows, :2], classes[rows] == name)
            for chain, model in models.items()
        }
        total_errors.update(error_counts)
        rates = ", ".join(
            f"{chain} {count:,} ({count / len(rows):.1%})" for chain, count in error_counts.items()
        )
        print_summary_line("", f"{format_list([name])} against {negative_class}: {rates}")
    metric = "error rate" if is_binary else "mean error rate"
    return {
        chain: f"{metric} {total_errors[chain] / len(positive_classes) / len(rows):.1%}"
        for chain in models
    }
