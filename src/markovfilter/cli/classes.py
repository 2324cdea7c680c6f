"""The known classes from --label and --classes."""

from collections import Counter

import numpy as np
import pyarrow as pa

from markovfilter.cli.arguments import Arguments
from markovfilter.cli.summary import format_count, print_similar_names, print_summary_line
from markovfilter.io.cells import convert_to_labels, parse_numbers
from markovfilter.io.classes import read_classes
from markovfilter.io.output import add_columns
from markovfilter.io.raw_table import RawTable
from markovfilter.io.source import ReadOptions
from markovfilter.io.strings import format_list, tokenize_name

MAX_CLASS_COUNT = 20  # with more, no error rate is computed, and numbers count as continuous


def load_classes(cells: pa.Table, arguments: Arguments) -> tuple[pa.Table, np.ndarray | None]:
    """Return `cells` with the columns of --classes appended, and each row's class or ""."""
    if arguments.classes:
        read_options = ReadOptions(encoding=arguments.read_options.encoding)
        table = read_classes(arguments.classes, cells[0], read_options, arguments.label)
        print_summary_line("Read", f"{arguments.classes}: {'; '.join(table.notes)}")
        columns = dict(zip(table.cells.column_names, table.cells.columns, strict=True))
        cells = add_columns(cells, columns)[0]
    elif arguments.label is None:
        return cells, None
    elif cells.num_columns == 1:
        raise ValueError(
            f"--label is {arguments.label!r}, but the input has no attributes; "
            "give the classes with --classes FILE."
        )
    else:
        table = RawTable.from_columns(cells.columns, cells.column_names, [])
    return cells, convert_to_labels(table.cells[table.find_column(arguments.label or 1)])


def convert_to_color_values(classes: np.ndarray | None) -> np.ndarray | None:
    """Parse `classes` as floats, for a colorbar, if they are many numbers and not class codes."""
    from markovfilter.plots.colors import is_categorical  # imports matplotlib

    if classes is None or len(set(classes)) <= MAX_CLASS_COUNT:
        return classes
    values, is_invalid, _ = parse_numbers(pa.chunked_array([classes], pa.string()), ".")
    return classes if is_invalid.any() or is_categorical(values) else values


def print_class_sizes(classes: np.ndarray) -> None:
    sizes = Counter(classes[classes != ""])
    text = format_list([f"{name} ({size:,})" for name, size in sorted(sizes.items())]) or "none"
    if unlabeled_count := len(classes) - sizes.total():
        text += f"; {format_count(unlabeled_count, 'row')} without one"
    print_summary_line("Classes", text)
    spelling_counts = Counter(map(tokenize_name, sizes))
    print_similar_names(
        [name for name in sizes if spelling_counts[tokenize_name(name)] > 1 and len(name) > 2]
    )
