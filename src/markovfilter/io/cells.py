"""Type checks and conversions of columns: text, categories, and locale-formatted numbers."""

import re
import unicodedata
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from markovfilter.base.types import BoolArray, FloatArray, IntArray

MISSING_MARKERS = ["", *r"? - -- – — . na n/a n.a. #n/a <na> nan null none \N".lower().split()]
MISSING_MARKERS += ["#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"]  # Excel's errors
_MISSING_LABELS = ("?", "NA", "N/A", "n/a", "NaN", "nan")  # `none` and a dash can be classes

# These patterns are valid both in Python's `re` and in Arrow's RE2.
_SPACES = " \xa0\u202f"
_NUMBER = {
    mark: rf"[-+−]?((\d+|[1-9]\d{{0,2}}([{grouping}'’{_SPACES}]\d{{3}})+)([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][-+]?\d+)?"
    for mark, grouping in [(".", ","), (",", ".")]
}
_UNIT = rf"[{_SPACES}]?[%‰$€£¥°][CF]?|[{_SPACES}][^\s\d]{{1,5}}|[mckµ][mgsl]"
_NUMBER_LIKE = rf"^[-(]?([$€£¥<>] ?)?({_NUMBER['.']}|{_NUMBER[',']})({_UNIT})?[-)]?$"
_FULL_WIDTH = "０１２３４５６７８９．，＋－"
_TO_ASCII = {ord(character): ord(character) - 0xFEE0 for character in _FULL_WIDTH}
_ACCOUNTING_NEGATIVE = r"^\((.*\d.*)\)$|^(.*\d)-$"


class ParsedColumn(NamedTuple):
    """The result of `parse_numbers`."""

    values: FloatArray  # NaN where a cell is not a number
    invalid: BoolArray  # the cells that are neither finite numbers nor missing
    is_numeric: bool  # at least half of the non-missing cells are number-like


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING_MARKERS


def is_number_like(cell: str) -> bool:
    """Check whether a cell denotes a number, even an unparsable one: `(5)`, `<0.1`, `3 m`."""
    return re.match(_NUMBER_LIKE, cell.strip().translate(_TO_ASCII)) is not None


def has_numeric_type(column: pa.ChunkedArray) -> bool:
    type_checks = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(has_type(column.type) for has_type in type_checks)


def has_string_type(column: pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def has_categorical_type(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_dictionary(column.type))


def has_nanosecond_unit(column: pa.ChunkedArray) -> bool:
    """Check for timestamps or durations that are too precise for Python's `datetime`."""
    return getattr(column.type, "unit", None) == "ns"


def convert_to_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Convert a column of any type to strings, with "" for a null."""
    if pa.types.is_floating(column.type):
        with suppress(pa.ArrowInvalid):  # a long id that is stored as a float gets no exponent
            column = column.cast(pa.int64())
    castable = (has_string_type, has_numeric_type, has_categorical_type, has_nanosecond_unit)
    if any(has_type(column) for has_type in castable):
        return column.cast(pa.string()).fill_null("")
    cells = ["" if cell is None else str(cell) for cell in column.to_pylist()]
    return pa.chunked_array([cells], pa.string())


def factorize_names(column: pa.ChunkedArray) -> tuple[pa.Array, IntArray]:
    """Return the unique names in a column, and each cell's index among them.

    Names are compared after stripping them, replacing no-break spaces, and NFC normalization.
    """
    encoded = convert_to_text(column).dictionary_encode().combine_chunks()
    names = pc.utf8_trim_whitespace(encoded.dictionary)
    if pc.string_is_ascii(names).false_count:  # pc.utf8_normalize composes only in late versions
        names = pc.replace_substring_regex(names, f"[{_SPACES}]", " ")
        names = pa.array([unicodedata.normalize("NFC", name) for name in names.to_pylist()])
    if names.equals(encoded.dictionary):
        return names, encoded.indices.to_numpy()
    merged = names.dictionary_encode()
    return merged.dictionary, merged.indices.take(encoded.indices).to_numpy()


def convert_to_labels(column: pa.ChunkedArray) -> np.ndarray:
    """Convert a column of classes or categories to strings, with "" for a missing value."""
    names, indices = factorize_names(column)
    labels = names.to_numpy(zero_copy_only=False)
    return np.asarray(np.where(np.isin(labels, _MISSING_LABELS), "", labels)[indices])


def match_regex(cells: pa.ChunkedArray, pattern: str) -> BoolArray:
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def detect_decimal_mark(columns: list[pa.ChunkedArray], *, semicolon_separated: bool) -> str:
    """Infer the decimal mark, "." or ",", from the first rows of a table.

    Raises ValueError if the only evidence is ambiguous by a factor of 1,000: `1,234`, or `1.234`
    in a semicolon-separated file, since those usually have decimal commas.
    """
    text_columns = [column for column in columns if has_string_type(column)][:1000]
    heads = [convert_to_text(column[: 20 + 20_000 // len(text_columns)]) for column in text_columns]
    chunks = [chunk for head in heads for chunk in head.chunks]
    cells = _split_signs(pa.chunked_array(chunks, pa.string()))[0]
    fits_point, fits_comma = (
        match_regex(cells, rf"^[$€£¥]? ?{_NUMBER[mark]}({_UNIT})?$") for mark in ".,"
    )
    if (fits_point != fits_comma).any():
        return "," if fits_comma.sum() > fits_point.sum() else "."
    ambiguous = fits_point & match_regex(cells, "[,.]" if semicolon_separated else ",")
    for cell in cells.filter(ambiguous):
        raise ValueError(f"is {cell} an integer? Give the decimal mark with --decimal")
    return "."


def parse_numbers(column: pa.ChunkedArray, decimal: str) -> ParsedColumn:
    """Parse a column with the decimal mark `decimal`, dropping a unit that all cells share.

    >>> tuple(parse_numbers(pa.chunked_array([["1.234,5", "?", "−2", "abc"]]), ","))
    (array([1234.5,    nan,   -2. ,    nan]), array([False, False, False,  True]), True)
    """
    castable = column = column if has_numeric_type(column) else convert_to_text(column)
    if decimal == "," and has_string_type(column):  # a point groups thousands: fail the cast
        castable = pc.replace_substring(pc.replace_substring(column, ".", "'"), ",", ".")
    with suppress(pa.ArrowInvalid):  # fast path: most columns need no cleaning
        values = castable.cast(pa.float64(), safe=False).to_numpy()
        return ParsedColumn(values, np.isinf(values), True)

    cells, is_negative = _split_signs(column)
    present = ~pc.is_in(pc.ascii_lower(cells), pa.array(MISSING_MARKERS)).to_numpy()
    unitless = _strip_shared_unit(cells, present)
    valid = match_regex(unitless, f"^{_NUMBER[decimal]}$")
    digits = pc.if_else(valid, unitless, None)
    grouping = "," if decimal == "." else "."
    if match_regex(digits, f"[{grouping}'’−{_SPACES}]").any():
        digits = pc.replace_substring_regex(digits, f"[{grouping}'’{_SPACES}]", "")
        digits = pc.replace_substring(digits, "−", "-")
    values = pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy()
    values = np.where(is_negative, -values, values)
    number_count = valid.sum() + match_regex(cells.filter(present & ~valid), _NUMBER_LIKE).sum()
    is_numeric = bool(2 * number_count >= present.sum())
    return ParsedColumn(values, present & ~np.isfinite(values), is_numeric)


def _split_signs(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, BoolArray]:
    """Return trimmed cells with ASCII digits, and a mask of those that were `(5)` or `5-`.

    Beside `-5`, those forms must mean something else, so they are left as they are.
    """
    cells = pc.utf8_trim_whitespace(column)
    if match_regex(cells, f"[{_FULL_WIDTH}]").any():
        cells = pa.chunked_array([[cell.translate(_TO_ASCII) for cell in cells.to_pylist()]])
    is_negative = match_regex(cells, _ACCOUNTING_NEGATIVE)
    if not is_negative.any() or match_regex(cells, r"^\(?[-−][.,]?\d").any():
        return cells, np.zeros(len(cells), bool)
    return pc.replace_substring_regex(cells, _ACCOUNTING_NEGATIVE, r"\1\2"), is_negative


def _strip_shared_unit(cells: pa.ChunkedArray, present: BoolArray) -> pa.ChunkedArray:
    first_cell = cells[int(present.argmax())].as_py()
    match = re.fullmatch(rf"([$€£¥] ?)?[-+−\d.,'’{_SPACES}]*\d({_UNIT})?", first_cell)
    if match and any(match.groups()):
        prefix, suffix = match.groups("")
        has_unit = pc.and_(pc.starts_with(cells, prefix), pc.ends_with(cells, suffix)).to_numpy()
        if has_unit[present].all():
            return pc.utf8_slice_codeunits(cells, len(prefix), -len(suffix) or None)
    return cells
