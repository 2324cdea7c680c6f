"""Access to a file's bytes and text, shared by the readers of all formats."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from zipfile import BadZipFile

MAX_BYTES = 2**30
MAX_ROWS = 50_000_000  # also of vertices: one line of a file can declare any count
STANDARD_INPUT = Path("-")
READ_ERRORS = (
    ValueError,
    OverflowError,
    EOFError,
    OSError,
    NotImplementedError,
    zlib.error,
    BadZipFile,
)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The user's settings for parsing a file. A field that is None is detected from the file."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    endpoints: str | None = None  # the source and target columns of an edge list: `a,b`


@contextmanager
def wrap_read_errors(path: Path) -> Iterator[None]:
    """Re-raise any of READ_ERRORS as a ValueError that starts with `path`."""
    try:
        yield
    except READ_ERRORS as error:
        raise ValueError(f"{path}: {error}") from error


def check_file_size(byte_count: int) -> None:
    if byte_count == 0:
        raise ValueError("the file is empty")
    if byte_count > MAX_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_BYTES >> 30} GiB")


def read_bytes(path: Path) -> bytes:
    """Read a file, decompressing it if its name ends in .gz, or standard input for `-`."""
    if path == STANDARD_INPUT:
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    check_file_size(0 if data.isspace() else len(data))
    return data


def read_utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """Return a file's text as UTF-8 without a byte-order mark, and its original encoding."""
    from charset_normalizer import from_bytes

    data = read_bytes(path)
    # A table has too little prose to distinguish code pages, so take the first that decodes.
    codecs = ["utf_8", "utf_16", "cp1252"]
    if encoding:
        codecs = [encoding.lower().removesuffix("-sig")]
    match = from_bytes(data, steps=1, chunk_size=1, threshold=9, cp_isolation=codecs).best()
    if match is None or str(match)[:100].count("\0") > 9:
        raise ValueError(f"this is not text in {', '.join(codecs)}; see --encoding")
    is_plain_utf8 = match.encoding == "utf_8" and not match.bom
    return data if is_plain_utf8 else str(match).encode(), match.encoding.replace("_", "-")


def import_optional(module: str, package: str = "") -> ModuleType:
    """Import a library that only some formats need, or raise an error that names `package`."""
    try:
        return import_module(module)
    except ImportError as error:
        package = package or module
        raise ValueError(f"this format needs {package}: pip install {package}") from error
