"""The return types of the file readers: RawRows, RawTable, RawMatrix and RawGraph."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from scipy import sparse

from markovfilter.base.types import BoolArray, IntArray
from markovfilter.io.raw_table import RawTable

COMMENT_PREFIXES = ("#", "%", "```")


@dataclass
class RawRows:
    """All rows of a text file or spreadsheet, including titles, comments and the header."""

    columns: list[pa.ChunkedArray]  # strings
    row_numbers: IntArray  # 1-based, in the file
    description: str
    separator: str = ""
    ragged_rows: dict[int, list[str]] = field(default_factory=dict)  # other widths, by row number
    typed_columns: list[tuple[object, ...]] | None = None  # a spreadsheet's numbers and dates
    bipartite: bool = False  # sources and targets are numbered independently
    directed: bool = False  # a comment declares it
    unquoted_na: dict[int, IntArray] = field(default_factory=dict)  # row numbers, by column

    def get_rows(self, indices: IntArray, max_columns: int | None = None) -> list[list[str]]:
        """Return the stripped cells of a few rows near the top."""
        stop = indices.max(initial=0) + 1
        columns = [column[:stop].take(indices).to_pylist() for column in self.columns[:max_columns]]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


@dataclass
class RawMatrix:
    """A homogeneous matrix, which may hold features or the weights of a graph."""

    values: np.ndarray | sparse.csr_array | sparse.coo_array
    description: str
    row_attributes: pa.Table | None = None  # the first column has the row names
    connectivities: sparse.csr_array | None = None  # a graph on the rows, as in AnnData
    column_names: list[str] | None = None
    connectivities_description: str = ""
    stores_both_triangles: bool = False  # the file lists (i, j) and (j, i), even if they are equal


@dataclass
class RawGraph:
    """The content of a file in a graph format."""

    vertices: pa.Table  # the first column has the names, the others the attributes
    endpoints: IntArray  # shape (2, n_edges): the indices of the sources, and of the targets
    edge_attributes: dict[str, pa.Array]
    description: str
    is_directed: BoolArray | None  # for each edge; None if the file declares no direction


type FileContent = RawRows | RawTable | RawMatrix | RawGraph
