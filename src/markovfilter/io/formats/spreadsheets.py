"""Excel and OpenDocument."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from markovfilter.io.contents import RawRows
from markovfilter.io.source import ReadOptions


def read_spreadsheet(path: Path, options: ReadOptions) -> RawRows:
    """Read the sheet `options.sheet`, or else the one with the most cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        requested = options.sheet and options.sheet.strip().casefold()
        names = [
            name for name in workbook.sheet_names if requested in (None, name.strip().casefold())
        ]
        if not names:
            raise ValueError(f"no sheet {options.sheet!r} among {', '.join(workbook.sheet_names)}")
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except CalamineError as error:
        raise ValueError(f"this is not a readable spreadsheet ({error})") from error
    if sheet.start is None:
        raise ValueError(f"sheet {sheet.name!r} is empty")
    typed_columns = list(zip(*sheet.to_python(), strict=True))
    columns = [
        pa.chunked_array([list(map(_format_cell, cells))], pa.string()) for cells in typed_columns
    ]
    row_numbers = np.arange(len(typed_columns[0])) + sheet.start[0] + 1
    description = f"sheet {sheet.name!r} of {len(workbook.sheet_names)}"
    return RawRows(columns, row_numbers, description, typed_columns=typed_columns)


def _format_cell(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
