"""Apply `TableEncoder` to the tables that the command line reads."""

from typing import Literal

import numpy as np
import pyarrow as pa

from markovfilter.base.types import BoolArray, IntArray, Points
from markovfilter.io.tables import Table


class FeatureEncoder:
    """A `TableEncoder` fitted on one table, with what the summary reports about it."""

    def __init__(self, table: Table, standardize: bool | None) -> None:
        from markovfilter.preprocessing import TableEncoder  # graph commands need no scikit-learn

        # The columns of a matrix have one unit, and standardizing would amplify rare counts.
        default: Literal["auto", False] = False if table.is_matrix else "auto"
        self.numeric_feature_count = len(table.feature_names)  # the one-hot features follow
        column_names = [*table.feature_names, *table.categories]
        self._encoder = TableEncoder(
            standardize=default if standardize is None else standardize,
            categorical_features=range(self.numeric_feature_count, len(column_names)),
        ).fit(_convert_table(table))
        self.feature_names = list(self._encoder.get_feature_names_out(column_names))
        self.standardize = self._encoder.standardized_
        self.unscaled_reason = ""
        if standardize is None and not self.standardize:
            self.unscaled_reason = "a matrix" if table.is_matrix else "principal components"

    def transform(self, table: Table) -> tuple[Points, BoolArray, IntArray]:
        """Return the rows with at most half of their values missing, imputed, and their mask.

        The third result is the number of missing values in each row of `table`.
        """
        missing_counts = np.zeros(table.features.shape[0], int)
        if isinstance(table.features, np.ndarray):
            missing_counts += np.isnan(table.features).sum(axis=1)
        missing_counts += sum(column == "" for column in table.categories.values())
        is_included = missing_counts <= (table.features.shape[1] + len(table.categories)) / 2
        if not is_included.any():
            raise ValueError("every row lacks more than half of its values; see --ignore")
        X = self._encoder.transform(_convert_table(table))
        return X if is_included.all() else X[is_included], is_included, missing_counts


def _convert_table(table: Table) -> Points | pa.Table:
    """Return the features and categories, with their names if those are unique."""
    names = [*table.feature_names, *table.categories]
    if table.is_matrix or len(set(names)) < len(names):  # --transpose can repeat a name
        return table.features
    return pa.table([*np.asarray(table.features).T, *table.categories.values()], names=names)
