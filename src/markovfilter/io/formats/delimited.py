"""Text whose cells are separated by commas, semicolons, tabs, pipes or spaces."""

import csv
import re
from io import StringIO
from itertools import islice
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.csv

from markovfilter.io.contents import COMMENT_PREFIXES, RawRows
from markovfilter.io.source import MAX_BYTES, ReadOptions, read_utf8

# networkx ends each edge with a dictionary, of which only the weight is kept.
_NETWORKX_EDGE = r"\S+\s\S+\s\{('.*)?\}"
_NETWORKX_WEIGHT = rb"\{.*'weight': (?:np\.\w+\()?([^,)}]+).*\}"
# The first characters of other formats, which a file with a generic suffix or a pipe may hold.
_SIGNATURES = {
    "XML, which needs the suffix .graphml or .gexf": rb"<(\?xml|graphml|gexf)\b",
    "Pajek, which needs the suffix .net": rb"(?i:\*(vertices|network))\b",
    "GML, which needs the suffix .gml": rb'(Creator ".*\s*)?(Version .*\s*)?graph\s*\[',
    "JSON, which needs the suffix .json": rb'(\[\s*)?\{\s*"[^"]*"\s*:',
    "Graphviz DOT, which is not supported": rb"(strict )?(di)?graph\b[^,;\t\n]*\s*\{",
}


def read_delimited(path: Path, options: ReadOptions) -> RawRows:
    text, encoding = read_utf8(path, options.encoding)
    for description, signature in _SIGNATURES.items():
        if re.match(signature, text[:1000].lstrip()):
            raise ValueError(f"this is not delimited text but {description}")
    csv.field_size_limit(MAX_BYTES)
    if all(re.fullmatch(_NETWORKX_EDGE, line) for line in _sample_lines(text)):
        text = re.sub(_NETWORKX_WEIGHT, rb"\1", b"\n".join(text.splitlines()))
        text = re.sub(rb"\{.*\}", b"1", text)
    rows = _split_rows(text, options.separator or _detect_separator(_sample_lines(text)), encoding)
    if rows.separator == "\t" and rows.ragged_rows and not options.separator:
        aligned = _split_rows(text, " ", encoding)  # the tabs may only align the columns
        if not aligned.ragged_rows and len(aligned.columns) <= len(rows.columns):
            rows = aligned
    rows.bipartite = re.match(rb"%\s*bip\b", text) is not None  # KONECT's header line
    rows.directed = re.match(rb"%\s*asym\b|# Directed graph\b", text) is not None  # KONECT, SNAP
    return rows


def _sample_lines(text: bytes) -> list[str]:
    """Return the first lines that are neither empty nor comments."""
    lines = (line[0].decode().strip(" ") for line in re.finditer(rb"[^\r\n]+", text))
    sample = list(
        islice((line for line in lines if line and not line.startswith(COMMENT_PREFIXES)), 60)
    )
    if not sample:
        raise ValueError("there are no rows of data")
    return sample


def _detect_separator(sample: list[str]) -> str:
    lines = [line[:3000] for line in sample[: 5 + 3000 // (1 + len(sample[-1]))]]
    text = re.sub(" +", " ", "\n".join(lines)).replace("\0", "")
    if not re.search("[;\t| ]", text):  # no alternative, so CleverCSV's slow import is needless
        return ","
    from clevercsv import Detector

    dialect = Detector().detect(text, delimiters=list(",;\t| "))
    if dialect is None:
        raise ValueError("cannot detect the separator; give --separator")
    return dialect.delimiter or ","


def _split_rows(text: bytes, separator: str, encoding: str) -> RawRows:
    text = _strip_padding(text, separator.encode())
    widths = [len(row) for row in csv.reader(_sample_lines(text), delimiter=separator)]
    width = mode(reversed(widths[len(widths) // 3 :]))  # below any titles
    table, ragged_lines = _parse_csv(text, separator, width)
    row_count = len(table) + len(ragged_lines)
    lacks_final_newline = not text.endswith((b"\r", b"\n"))
    if b'"' in text and row_count < max(text.count(b"\r"), text.count(b"\n")) + lacks_final_newline:
        _check_quotes(text.decode(), separator)
    row_numbers = np.delete(np.arange(1, row_count + 1), [number - 1 for number in ragged_lines])
    ragged_rows = {
        number: next(csv.reader([line], delimiter=separator))
        for number, line in ragged_lines.items()
        if line.strip(f" \t{separator}")
    }
    separator_name = {" ": "blanks", "\t": "tabs"}.get(separator, repr(separator))
    description = f"{encoding} text separated by {separator_name}"
    columns = table.columns
    rows = RawRows(columns, row_numbers, description, separator, ragged_rows)
    for j, column in enumerate(columns):
        if column.null_count:
            rows.unquoted_na[j] = row_numbers[column.is_null().to_numpy()]
            columns[j] = column.fill_null("NA")
    return rows


def _strip_padding(text: bytes, separator: bytes) -> bytes:
    """Remove padding: Arrow splits at every space, and needs a quote at the start of its cell."""
    if separator == b" ":
        padded = any(padding in text for padding in (b"  ", b"\t", b"\r", b" \n", b"\n "))
        if padded or text.startswith(b" ") or text.endswith(b" "):
            split_cells = re.compile(rb'"[^"]*"\S*|\S+').findall if b'"' in text else bytes.split
            return b"\n".join(b" ".join(split_cells(line)) for line in text.splitlines())
    elif b'"' in text and separator + b' "' in text:
        return re.sub(rb'("[^"]*")|(?<=[%b]) +(?=")' % separator, rb"\1", text)
    return text


def _parse_csv(text: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """Return the rows that have `width` cells, and the other lines by row number.

    If the file quotes all text, as R does, an unquoted NA is null.
    """
    names, ragged_lines = [str(j) for j in range(width)], {}

    def record_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        ragged_lines[row.number] = row.text
        return "skip"

    def read_csv(*, rectangular: bool) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=rectangular, block_size=2**23),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=None if rectangular else record_ragged_row,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=["NA"],
                strings_can_be_null=_quotes_all_text(text),
                quoted_strings_can_be_null=False,
            ),
        )

    try:
        return read_csv(rectangular=True), ragged_lines
    except pa.ArrowInvalid:  # rows have numbers only when one thread reads them
        return read_csv(rectangular=False), ragged_lines


def _quotes_all_text(text: bytes) -> bool:
    sample = "\n".join(_sample_lines(text))
    unquoted = re.sub(r'"[^"]*"|\b(NA|NaN|Inf|TRUE|FALSE)\b|\d[eE]', "", sample)
    return '"' in sample and not any(map(str.isalpha, unquoted))


def _check_quotes(text: str, separator: str) -> None:
    """Raise ValueError for an unclosed quote, which would merge the following rows into a cell."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, strict=True)
    line_number = 0
    try:
        for _ in reader:
            line_number = reader.line_num
    except csv.Error as error:
        raise ValueError(f"a quote on line {line_number + 1} is not closed properly") from error
