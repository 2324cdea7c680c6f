"""Atomic file writes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def open_atomic(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds.

    The temporary path has the same name, for writers that check the suffix. A symbolic link
    is written through, and a file that is replaced keeps its permissions. A device or a pipe
    cannot be replaced, and is written to directly.
    """
    path = Path(path)
    if path.exists() and not path.is_file():
        yield path
        return
    target = path.resolve()
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as directory:
        temporary_path = Path(directory, path.name)
        yield temporary_path
        if target.exists():
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)
