"""A table of unparsed cells, with column lookup by name, number or range."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from markovfilter.base.types import BoolArray, FloatArray, IntArray
from markovfilter.io.cells import convert_to_text, detect_decimal_mark
from markovfilter.io.strings import format_list, normalize_name


@dataclass
class RawTable:
    """The data rows of a file, with every cell as the file stores it."""

    cells: pa.Table  # column names are unique; an unnamed third column is `column3`
    header: list[str]  # the names in the file, "" for an unnamed column
    notes: list[str]  # how the file was read, for the summary
    row_numbers: IntArray  # 1-based, in the file
    index_columns: list[int] = field(default_factory=list)  # pandas' index, or R's row names
    semicolon_separated: bool = False
    row_noun: str = "row"  # in error messages

    @classmethod
    def from_columns(cls, columns: list[pa.Array], header: list[str], notes: list[str]) -> Self:
        if not columns or not len(columns[0]):
            raise ValueError("there are no rows of data")
        header = [name.strip() for name in header]
        unique_names: dict[str, None] = {}
        for number, name in enumerate(header, 1):
            name = name or f"column{number}"
            while name in unique_names:
                name += f"_{number}"
            unique_names[name] = None
        cells = pa.table(columns, names=list(unique_names))
        return cls(cells, header, notes, np.arange(1, len(cells) + 1))

    @cached_property
    def _index_by_name(self) -> dict[str, int]:
        """Column indices by exact name, and by normalized name where that is unique."""
        exact = {name: j for j, name in enumerate(self.cells.column_names)}
        normalized = list(map(normalize_name, exact))
        counts = Counter(normalized)
        return {name: j for j, name in enumerate(normalized) if counts[name] == 1} | exact

    def look_up_name(self, name: str) -> int | None:
        return self._index_by_name.get(name.strip(), self._index_by_name.get(normalize_name(name)))

    def find_column(self, column: str | int) -> int:
        """Return the index of a column, given its case-insensitive name or 1-based number."""
        if isinstance(column, str) and (j := self.look_up_name(column)) is not None:
            return j
        if str(column).strip().isdecimal() and 1 <= int(column) <= self.cells.num_columns:
            return int(column) - 1
        names = self.cells.column_names
        hint = "" if any(self.header) else "; if the first row has the names, give --header"
        raise ValueError(
            f"no column {column!r} among the {len(names)}: {format_list(names, 40)}{hint}"
        )

    def find_columns(self, columns: Iterable[str | int]) -> list[int]:
        """Apply `find_column` to entries that may also be lists or ranges: `a,b`, `3-12`."""
        indices = []
        for entry in columns:
            if isinstance(entry, int) or self.look_up_name(entry) is not None:
                indices.append(self.find_column(entry))
            elif "," in entry:
                indices += self.find_columns(entry.split(","))
            elif bounds := re.fullmatch(r" *(\d+)-(\d+) *", entry):
                first, last = sorted(self.find_column(int(bound)) for bound in bounds.groups())
                indices += range(first, last + 1)
            else:
                indices.append(self.find_column(entry))
        return list(dict.fromkeys(indices))

    def detect_decimal_mark(self, column_indices: Iterable[int]) -> str:
        columns = [self.cells[j] for j in column_indices]
        return detect_decimal_mark(columns, semicolon_separated=self.semicolon_separated)

    def get_row(self, i: int) -> list[str]:
        return [
            convert_to_text(column[i : i + 1])[0].as_py().strip() for column in self.cells.columns
        ]

    def take_rows(self, indices: IntArray) -> Self:
        return replace(self, cells=self.cells.take(indices), row_numbers=self.row_numbers[indices])

    def check_weights(self, weights: FloatArray, j: int) -> None:
        """Raise ValueError unless `weights`, the values of column j, are finite and at least 0."""
        if (invalid := ~(np.isfinite(weights) & (weights >= 0))).any():
            problem = "is not a weight of 0 or more. Correct it, or see --weight"
            raise self.make_cell_error(invalid, j, problem)

    def make_cell_error(self, mask: BoolArray, j: int, problem: str) -> ValueError:
        """Build an error that names the first cell of column j for which `mask` is true."""
        i = int(mask.argmax())
        cell = convert_to_text(self.cells[j][i : i + 1])[0].as_py()
        hint = " If this row is the header, give --header." * (i == 0 and not any(self.header))
        location = f"{self.row_noun} {self.row_numbers[i]}, column {self.cells.column_names[j]!r}"
        return ValueError(f"{location}: {cell[:60]!r} {problem}.{hint}")
