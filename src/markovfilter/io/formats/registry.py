"""The reader of each file suffix.

To add a format, write a function that returns a `FileContent` (see contents.py), and list it here.
A test requires its suffix in `cli.commands.FILE_FORMATS_HELP` and docs/file-formats.md. `source`
has the helpers for bytes and text, and `graph_records` builds a graph from plain lists.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from markovfilter.io.contents import FileContent
from markovfilter.io.formats import columnar, gml, matrices, node_link, pajek, xml_graphs
from markovfilter.io.formats.delimited import read_delimited
from markovfilter.io.formats.spreadsheets import read_spreadsheet
from markovfilter.io.source import ReadOptions, check_file_size, wrap_read_errors


class Reader(NamedTuple):
    read: Callable[[Path, ReadOptions], FileContent]
    option_names: tuple[str, ...] = ()  # the fields of ReadOptions that apply to the format


_DELIMITED = Reader(read_delimited, ("header", "separator", "decimal", "encoding", "endpoints"))
_SPREADSHEET = Reader(read_spreadsheet, ("header", "decimal", "sheet", "endpoints"))
READERS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], _SPREADSHEET),
    **dict.fromkeys([".parquet", ".pq"], Reader(columnar.read_parquet, ("decimal", "endpoints"))),
    ".npy": Reader(columnar.read_npy, ("endpoints",)),
    ".arff": Reader(columnar.read_arff, ("encoding", "endpoints")),
    **dict.fromkeys([".mtx", ".mm"], Reader(matrices.read_matrix_market, ("encoding",))),
    ".npz": Reader(matrices.read_npz),
    ".h5ad": Reader(matrices.read_h5ad),
    ".gml": Reader(gml.read_gml, ("decimal", "encoding")),
    ".graphml": Reader(xml_graphs.read_graphml, ("decimal",)),
    ".gexf": Reader(xml_graphs.read_gexf, ("decimal",)),
    **dict.fromkeys(
        [".net", ".pajek", ".paj"], Reader(pajek.read_pajek, ("decimal", "encoding", "sheet"))
    ),
    **dict.fromkeys([".json", ".cyjs"], Reader(node_link.read_json, ("decimal", "encoding"))),
    ".sif": Reader(node_link.read_sif, ("encoding",)),
}
_UNSUPPORTED_FORMATS = {
    "Graphviz DOT": ".dot .gv",
    "GUESS GDF": ".gdf",
    "UCINET": ".dl .vna",
    "Tulip": ".tlp",
    "an adjacency list": ".lgl .adjlist",
    "LEDA": ".gw .leda",
    "graph6": ".g6 .s6",
    "graph-tool": ".gt",
    "a Gephi project": ".gephi",
    "Cytoscape's XGMML, CX or session format": ".xgmml .cx .cx2 .cys",
    "XML without the suffix .graphml or .gexf": ".xml",
    "JSON Lines": ".jsonl .ndjson",
    "HDF5 other than .h5ad": ".h5 .hdf5 .loom .h5mu",
    "Arrow IPC": ".feather .arrow",
    "Python's pickle": ".pkl .pickle .gpickle",
    "R's data format": ".rds .rda .rdata",
    "SPSS, Stata or SAS": ".sav .dta .sas7bdat",
    "compression other than .gz": ".zip .graphmlz .tar .tgz .bz2 .xz .zst .7z",
}


def get_reader(path: Path) -> Reader:
    """Return the reader of the suffix of `path`. An unknown suffix means delimited text."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    for name, suffixes in _UNSUPPORTED_FORMATS.items():
        if suffix in suffixes.split():
            raise ValueError(f"{path}: {name} is not supported; convert the file to CSV or GraphML")
    return READERS.get(suffix, _DELIMITED)


def read_file(path: Path, options: ReadOptions) -> FileContent:
    reader = get_reader(path)
    with wrap_read_errors(path):
        if path.is_file():
            check_file_size(path.stat().st_size)
        return reader.read(path, options)
