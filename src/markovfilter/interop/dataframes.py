"""Conversion of labeled pandas matrices to arrays, with the columns aligned to the vertices."""

from collections.abc import Collection, Hashable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def convert_square_frame(frame: pd.DataFrame) -> tuple[np.ndarray, pd.Index | None]:
    """Return the values with the columns in row order, and the vertex names if there are any.

    If only one axis is labeled, its labels apply to both.
    """
    rows, columns = frame.index, frame.columns
    if _is_default_index(rows) and _is_default_index(columns):
        return _extract_values(frame, None), None
    for labels in rows, columns:
        if labels.has_duplicates:
            raise ValueError(f"Two vertices have the name {labels[labels.duplicated()][0]!r}.")
    column_order = _match_columns(rows, columns)
    if column_order is None and _is_default_index(rows):
        rows = columns
    elif column_order is None and not _is_default_index(columns):
        unmatched = next((name for name in rows if name not in columns), None)
        raise ValueError(
            f"Rows and columns must name the same vertices, but the row {unmatched!r} has no "
            "column. To match them by position, pass .to_numpy()."
        )
    return _extract_values(frame, column_order), rows


def align_columns(frame: pd.DataFrame, vertices: Collection[Hashable]) -> np.ndarray:
    """Return the values with the columns in the order of `vertices`, unless they are unlabeled."""
    column_order = _match_columns(vertices, frame.columns)
    if column_order is None and not _is_default_index(frame.columns):
        raise ValueError(
            f"The columns of X must name the fitted vertices, which start with "
            f"{list(vertices)[:3]}. X has {frame.shape[1]} columns for {len(vertices)} vertices, "
            f"starting with {list(frame.columns[:3])}."
        )
    return _extract_values(frame, column_order)


def _is_default_index(labels: pd.Index) -> bool:
    return labels.dtype.kind == "i" and np.array_equal(labels, np.arange(len(labels)))


def _match_columns(names: Collection[Hashable], columns: pd.Index) -> list[int] | None:
    """Return each name's column index, or None if names and columns do not match one to one."""
    for as_text in False, True:  # a CSV header turns numeric labels into strings
        indices = {str(name) if as_text else name: j for j, name in enumerate(columns)}
        column_order = [indices.get(str(name) if as_text else name, -1) for name in names]
        if sorted(column_order) == list(range(len(columns))):
            return column_order
    return None


def _extract_values(frame: pd.DataFrame, column_order: list[int] | None) -> np.ndarray:
    if column_order is not None and column_order != sorted(column_order):
        frame = frame.iloc[:, column_order]
    if any(dtype.kind == "c" for dtype in frame.dtypes):
        return frame.to_numpy()  # `validate_weights` rejects complex values
    return frame.to_numpy(dtype=float, na_value=np.nan)
