"""The result columns of a fitted estimator."""

import numpy as np
import pyarrow as pa

from markovfilter.base.types import IntArray
from markovfilter.cli.inputs import Samples
from markovfilter.cli.outputs import expand_column
from markovfilter.estimators import FilteredClustering, FilteredEmbedding

type Estimator = FilteredEmbedding | FilteredClustering


def get_cluster_labels(model: FilteredClustering, level_index: int = 0) -> IntArray:
    """Return a level's labels, consecutive, with -1 for a vertex with no path to the others."""
    labels = np.asarray(model.levels_[level_index].labels)
    is_reachable = np.asarray(model.component_labels_) >= 0
    return np.where(is_reachable, np.searchsorted(np.unique(labels[is_reachable]), labels), -1)


def build_result_columns(
    model: Estimator, samples: Samples, new_samples: Samples | None, level_count: int
) -> dict[str, pa.Array]:
    """Return the columns for `new_samples` or else `samples`, with null for no result.

    There are `level_count` columns of cluster labels. Those beyond the model's levels are null.
    """
    if isinstance(model, FilteredClustering):
        labels = model.predict(new_samples.X) if new_samples else get_cluster_labels(model)
        columns = {"cluster": labels}
        for index in range(1, level_count):
            columns[f"cluster_level{index + 1}"] = (
                get_cluster_labels(model, index)
                if index < len(model.levels_)
                else np.full_like(labels, -1)
            )
        columns = {name: pa.array(labels, mask=labels < 0) for name, labels in columns.items()}
    else:
        Y = np.asarray(model.transform(new_samples.X) if new_samples else model.embedding_)
        is_unreachable = None if new_samples else np.asarray(model.component_labels_) < 0
        columns = {
            f"phi{j}": pa.array(values, mask=is_unreachable) for j, values in enumerate(Y.T, 1)
        }
    is_included = (new_samples or samples).is_included
    return {name: expand_column(values, is_included) for name, values in columns.items()}
