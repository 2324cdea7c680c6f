"""A scikit-learn transformer for tables with mixed units, categories and missing values."""

import re
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from markovfilter.base.limits import MAX_MAGNITUDE
from markovfilter.base.points import compute_column_scales
from markovfilter.base.types import BoolArray, MatrixLike, Points
from markovfilter.base.validation import reject_anndata
from markovfilter.base.weights import get_values, is_sparse, to_dense
from markovfilter.interop.columns import Column, extract_columns, is_table

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame
    from sklearn.preprocessing import OneHotEncoder

type TableLike = MatrixLike | IntoDataFrame

MAX_CATEGORIES = 50  # per column; the least frequent ones beyond that are merged
IMPUTATION_SAMPLE_SIZE = 1000  # rows searched for neighbors, so that the time is linear
_COMPONENT_NAME = re.compile(r"\W*(x[\W_]*)?(pca?|principal[\W_]*component)[\W_]*\d+\W*", re.I)
_NUMBER = re.compile(r"\s*[-+]?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?\s*", re.I)


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Standardize numbers, one-hot encode categories and impute missing values.

    The command line applies this transformer to every table. A numeric column becomes
    ``(x - mean) / std``, computed over its non-missing values. A categorical column becomes one
    0/1 column per category, so the squared distance between two categories is 2, which is the mean
    for a standardized column. Beyond 50 categories the least frequent ones are merged, and a
    category that `fit` did not see is all zeros. A missing value becomes the mean of the five
    nearest rows among at most 1,000 of those given to `fit`.

    Parameters
    ----------
    standardize : bool or "auto", default="auto"
        Whether to standardize the numeric columns. "auto" does, except for a sparse matrix and for
        principal components, whose trailing columns are mostly noise. Those are recognized by their
        names (PC1, PC2, ...), or by being centered, uncorrelated and of decreasing variance.
    categorical_features : sequence of str or int, default=None
        The names or indices of numeric columns that hold category codes. Columns of strings and
        columns with a categorical dtype are always categorical.

    Attributes
    ----------
    is_categorical_ : ndarray of bool of shape (n_features,)
        Which input columns are one-hot encoded.
    standardized_ : bool
        Whether the numeric columns are standardized.
    n_features_in_ : int
        The number of input columns.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if all are strings.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, 30, 40, None], "diet": ["fish", "meat", "meat", "fish"]})
    >>> TableEncoder().set_output(transform="pandas").fit_transform(table)
       age  diet = fish  diet = meat
    0 -1.0          1.0          0.0
    1  0.0          0.0          1.0
    2  1.0          0.0          1.0
    3  0.0          1.0          0.0
    """

    def __init__(
        self,
        *,
        standardize: bool | Literal["auto"] = "auto",
        categorical_features: Sequence[str | int] | None = None,
    ) -> None:
        self.standardize = standardize
        self.categorical_features = categorical_features

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Compute the scales and the categories, and sample the rows used for imputation.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_samples, n_features)
            The table, from pandas, polars or pyarrow. NaN, None, `pandas.NA` and empty strings are
            missing values. A sparse matrix must be numeric and complete.
        y : None
            Ignored.

        Returns
        -------
        TableEncoder
            The fitted transformer.

        Raises
        ------
        ValueError
            If a parameter is invalid, or if a column holds dates or infinite values.

        Examples
        --------
        >>> TableEncoder().fit([[1.5, "red"], [2.5, None]]).is_categorical_.tolist()
        [False, True]
        """
        if not isinstance(self.standardize, bool | np.bool_) and self.standardize != "auto":
            raise ValueError(
                f"standardize must be True, False or 'auto', not {self.standardize!r}."
            )
        numbers, categories = self._split_table(X, reset=True)
        self.standardized_ = bool(self.standardize)
        if self.standardize == "auto":
            names = self._get_input_names()[~self.is_categorical_]
            self.standardized_ = not (is_sparse(numbers) or _are_components(numbers, names))
        if self.standardized_:
            self._mean, self._std = _compute_scales_ignoring_nan(to_dense(numbers))
        self._one_hot_encoders = [_fit_one_hot_encoder(column) for column in categories]
        rows = np.random.default_rng(0).permutation(numbers.shape[0])[:IMPUTATION_SAMPLE_SIZE]
        self._imputation_sample = self._encode(numbers[rows], [c[rows] for c in categories])
        return self

    def transform(self, X: TableLike) -> Points:
        """Encode a table with the columns that `fit` saw.

        Parameters
        ----------
        X : DataFrame, array-like or sparse matrix of shape (n_samples, n_features)
            The table.

        Returns
        -------
        ndarray or sparse matrix of shape (n_samples, n_features_out)
            The numeric columns in their order, then the one-hot columns, with no missing value.
            Sparse input stays sparse unless it is standardized.

        Raises
        ------
        ValueError
            If the columns differ from those in `fit`, or a numeric one holds text.

        Examples
        --------
        >>> TableEncoder().fit([[1, "a"], [2, "a"], [3, "b"]]).transform([[4, "b"]]).tolist()
        [[2.0, 0.0, 1.0]]
        """
        check_is_fitted(self)
        encoded = self._encode(*self._split_table(X, reset=False))
        if is_sparse(encoded) or not np.isnan(encoded).any():
            return encoded
        from sklearn.impute import KNNImputer

        imputer = KNNImputer(keep_empty_features=True).set_output(transform="default")
        return np.asarray(imputer.fit(to_dense(self._imputation_sample)).transform(encoded))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The names of the input columns, by default `feature_names_in_`, or x0, x1, ...

        Returns
        -------
        ndarray of str of shape (n_features_out,)
            A numeric column's own name, and "column = category" for a one-hot column.

        Examples
        --------
        >>> TableEncoder().fit([["a", 1], ["b", 2]]).get_feature_names_out().tolist()
        ['x1', 'x0 = a', 'x0 = b']
        """
        check_is_fitted(self)
        names = self._get_input_names(input_features)
        output_names = list(names[~self.is_categorical_])
        for name, encoder in zip(names[self.is_categorical_], self._one_hot_encoders, strict=True):
            output_names += [] if encoder is None else list(encoder.get_feature_names_out([name]))
        return np.array(output_names, dtype=object)

    def _get_input_names(self, input_features: ArrayLike | None = None) -> np.ndarray:
        return np.asarray(OneToOneFeatureMixin.get_feature_names_out(self, input_features))

    def _split_table(self, X: TableLike, *, reset: bool) -> tuple[Points, list[np.ndarray]]:
        """Return the numeric columns as a matrix, and the others as strings with "" if missing."""
        table = self._validate_table(X, reset=reset)
        if reset:
            self.is_categorical_ = self._find_categorical(table if isinstance(table, list) else [])
        numeric_names = self._get_input_names()[~self.is_categorical_]
        if not isinstance(table, list) and not self.is_categorical_.any():  # avoids a copy
            matrix = table if table.dtype == np.float32 else table.astype(float, copy=False)
            _check_values(matrix, numeric_names)
            return matrix, []
        columns = table if isinstance(table, list) else extract_columns(to_dense(table))
        numeric = [columns[j].to_numbers() for j in np.flatnonzero(~self.is_categorical_)]
        numbers = np.array(numeric, dtype=float).reshape(-1, len(columns[0].values)).T
        _check_values(numbers, numeric_names)
        return numbers, [columns[j].to_strings() for j in np.flatnonzero(self.is_categorical_)]

    def _validate_table(self, X: TableLike, *, reset: bool) -> Points | list[Column]:
        """Return X as it is if it is a numeric matrix, and otherwise as a list of columns."""
        reject_anndata(X, "X")
        if is_table(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return extract_columns(X)
        # Without dtype=object, NumPy would convert a list's numbers and NaN to strings.
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
        matrix: Points = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=None, ensure_all_finite=False
        )
        return matrix if matrix.dtype.kind in "biuf" else extract_columns(to_dense(matrix))

    def _find_categorical(self, columns: list[Column]) -> BoolArray:
        names = list(self._get_input_names())
        is_categorical = np.zeros(len(names), bool)
        features = () if self.categorical_features is None else self.categorical_features
        for feature in [features] if isinstance(features, str) else features:
            if isinstance(feature, str) and feature in names:
                is_categorical[names.index(feature)] = True
            elif np.issubdtype(type(feature), np.integer) and 0 <= int(feature) < len(names):
                is_categorical[int(feature)] = True
            else:
                raise ValueError(
                    f"categorical_features has {feature!r}, which is neither the name nor the "
                    f"index of one of the {len(names)} columns of X."
                )
        for j, column in enumerate(columns):
            if column.kind == "text" and not is_categorical[j]:
                _warn_if_mostly_numbers(column)
            is_categorical[j] |= column.kind != "number"
        return is_categorical

    def _encode(self, numbers: Points, categories: list[np.ndarray]) -> Points:
        """Return the standardized and the one-hot columns, with NaN for missing values."""
        if self.standardized_:
            numbers = (to_dense(numbers) - self._mean) / self._std
        if not categories:
            return numbers
        blocks = [to_dense(numbers)]
        for column, encoder in zip(categories, self._one_hot_encoders, strict=True):
            if encoder is not None:
                blocks.append(encoder.transform(column[:, None]))
                blocks[-1][column == ""] = np.nan
        return np.hstack(blocks)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


def _check_values(numbers: Points, names: np.ndarray) -> None:
    """Reject infinite and huge values, and NaN in a sparse matrix, which cannot be imputed."""
    values = get_values(numbers)
    is_invalid = (values >= MAX_MAGNITUDE) | (values <= -MAX_MAGNITUDE)
    if is_sparse(numbers):
        is_invalid |= np.isnan(values)
    if is_invalid.any():
        index = np.argmax(is_invalid)
        column = numbers.indices[index] if is_sparse(numbers) else index % len(names)
        raise ValueError(
            f"Column {names[column]!r} of X holds {values.flat[index]}, but values must be finite "
            f"and below {MAX_MAGNITUDE:g} in magnitude."
        )


def _warn_if_mostly_numbers(column: Column) -> None:
    values = sorted(set(column.to_strings()) - {""})
    others = [value for value in values if not _NUMBER.fullmatch(value)]
    if 2 * len(others) < len(values):
        warnings.warn(
            f"Column {column.name!r} of X is one-hot encoded because it holds strings, such as "
            f"{(others or values)[0]!r}, but most of them are numbers. Convert it, for example "
            "with pandas.to_numeric(errors='coerce'), or list it in categorical_features.",
            stacklevel=5,
        )


def _fit_one_hot_encoder(column: np.ndarray) -> OneHotEncoder | None:
    """Return None if every value is missing."""
    from sklearn.preprocessing import OneHotEncoder

    if not len(present := column[column != ""]):
        return None
    encoder = OneHotEncoder(
        sparse_output=False,
        handle_unknown="ignore",
        max_categories=MAX_CATEGORIES,
        feature_name_combiner=_format_one_hot_name,
    )
    return encoder.set_output(transform="default").fit(present[:, None])


def _format_one_hot_name(column_name: str, category: str) -> str:
    return f"{column_name} = {'(other)' if category == 'infrequent_sklearn' else category}"


def _compute_scales_ignoring_nan(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `compute_column_scales` of each column's non-missing values."""
    X = np.ascontiguousarray(X, dtype=float)
    is_missing = np.isnan(X)
    mean, std = compute_column_scales(X)
    for j in np.flatnonzero(is_missing.any(axis=0)):
        present = np.zeros((1, 1)) if is_missing[:, j].all() else X[~is_missing[:, j], j, None]
        (mean[j],), (std[j],) = compute_column_scales(present)
    return mean, std


def _are_components(X: np.ndarray, names: np.ndarray) -> bool:
    """Return whether the columns of X are principal components, by name or by their statistics."""
    if X.shape[1] < 2:
        return False
    if all(map(_COMPONENT_NAME.fullmatch, names)):
        return True
    mean, std = X.mean(axis=0), X.std(axis=0)
    # Principal components have means far below their standard error, and decreasing variances.
    is_centered = (np.abs(mean) < 0.1 * std / np.sqrt(len(X))).all()
    is_decreasing = (std[1:] < 1.02 * std[:-1]).all() and std[-1] < 0.98 * std[0]
    return bool(
        is_centered and is_decreasing and np.abs(np.corrcoef(X.T) - np.eye(X.shape[1])).max() < 0.1
    )
