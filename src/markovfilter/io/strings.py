"""Normalization of column names, and formatting of lists for messages."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np


def normalize_name(name: str) -> str:
    """Fold the case of a column name, and strip its padding and any leading `#`."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().lstrip("# ").split())


def tokenize_name(name: str) -> str:
    """Split a column name into lower-case words, and join them with spaces.

    >>> tokenize_name("customerID"), tokenize_name("Unnamed: 0")
    ('customer id', 'unnamed 0')
    """
    without_camel_case = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", normalize_name(without_camel_case)))


def format_list(items: Sequence[object] | np.ndarray, limit: int = 12) -> str:
    """Join at most `limit` items with commas, escaping unprintable ones.

    >>> format_list(range(1, 100), limit=3)
    '1, 2, ..., 99'
    """
    shown = items if len(items) <= limit else [*items[: limit - 1], "...", items[-1]]
    return ", ".join(text if text.isprintable() else repr(text) for text in map(str, shown))
