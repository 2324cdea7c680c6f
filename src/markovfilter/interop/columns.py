"""The typed columns of a DataFrame (pandas, polars or pyarrow) or of a two-dimensional array."""

from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Literal, TypeIs

import narwhals as nw
import numpy as np
from narwhals.typing import IntoDataFrame, IntoSeries

from markovfilter.base.types import BoolArray

type ColumnKind = Literal["number", "text", "category"]  # "category" is a categorical dtype


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind
    values: np.ndarray
    is_missing: BoolArray

    def to_numbers(self) -> np.ndarray:
        """Return the values as floats, with NaN where they are missing."""
        try:
            return np.where(self.is_missing, np.nan, self.values).astype(float, copy=False)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Column {self.name!r} of X must hold numbers: {error}.") from None

    def to_strings(self) -> np.ndarray:
        """Return the values as strings, with "" where they are missing."""
        strings = np.full(len(self.values), "", dtype=object)
        strings[~self.is_missing] = list(map(_format_category, self.values[~self.is_missing]))
        return strings


def is_table(X: object) -> TypeIs[IntoDataFrame]:
    return nw.dependencies.is_into_dataframe(X)


def extract_columns(X: IntoDataFrame | np.ndarray) -> list[Column]:
    if isinstance(X, np.ndarray):
        return [_infer_column(f"x{j}", values) for j, values in enumerate(X.T)]
    frame = nw.from_native(X, eager_only=True)
    if 0 in frame.shape:
        raise ValueError(f"X must have rows and columns, not the shape {frame.shape}.")
    return [_convert_series(series) for series in frame.iter_columns()]


def _convert_series(series: nw.Series[IntoSeries]) -> Column:
    name, dtype = str(series.name), series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        numbers = series.cast(nw.Float64).to_numpy()
        return Column(name, "number", numbers, np.isnan(numbers))
    if dtype.is_temporal() or dtype.is_nested():
        raise ValueError(
            f"Column {name!r} of X has the type {dtype}. Convert it to numbers or to categories, "
            "or drop it."
        )
    values = np.fromiter(series.to_list(), object, len(series))
    values[series.is_null().to_numpy()] = None
    return _infer_column(name, values, is_category=dtype in (nw.Categorical, nw.Enum))


def _infer_column(name: str, values: np.ndarray, *, is_category: bool = False) -> Column:
    is_missing = np.fromiter(map(_is_missing, values), bool, len(values))
    if is_category:
        return Column(name, "category", values, is_missing)
    is_numeric = all(isinstance(x, Real | Decimal | np.bool_) for x in values[~is_missing])
    return Column(name, "number" if is_numeric else "text", values.astype(object), is_missing)


def _is_missing(value: object) -> bool:
    if isinstance(value, str):
        return not value
    # pandas.NA is compared by type name, because pandas is optional.
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return bool(value is None or is_nan or type(value).__name__ == "NAType")


def _format_category(value: object) -> str:
    """Format 1.0 as "1", because a missing value turns a column of integer codes into floats."""
    is_integral = isinstance(value, float | np.floating) and value.is_integer()
    return f"{value:.0f}" if is_integral else str(value)
