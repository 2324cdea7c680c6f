import csv
import os
from datetime import UTC, date, datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markovfilter.io.atomic import open_atomic
from markovfilter.io.output import add_columns, check_output_size, write_table

FORMULAS = ["=1+1", " =A1", "@SUM(A1)", "+cmd|' /C calc'!A0", '-2+HYPERLINK ("x")']
FORMULAS += ["-2+3", "+1/2", "-(2)*3", "-A1", "-2^B$1"]
PLAIN_TEXT = ["-1.5", "-", "=", "+44 20 7946 0000", "+1 (555) 0100", "@handle", "a=b", "f(x)"]
PLAIN_TEXT += ["-1e-5", "-1.5 m/s", "-5%", "-$3", "-inf", "--", "2020-01-31", "a-b"]


def read_csv_rows(path, **dialect):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, **dialect))


@given(
    st.lists(st.tuples(st.text('ab ,;\t"\r\né#', max_size=5), st.floats(allow_nan=False))),
    st.sampled_from([("t.csv", ","), ("t.tsv", "\t")]),
)
def test_text_round_trip(tmp_path_factory, rows, dialect):
    file_name, delimiter = dialect
    path = tmp_path_factory.mktemp("out") / file_name
    words, numbers = [row[0] for row in rows], [row[1] for row in rows]
    write_table(pa.table({'a,"b"': words, "x": numbers}), path)
    header, *written = read_csv_rows(path, delimiter=delimiter)
    assert header == ['a,"b"', "x"]
    assert [(word, float(number)) for word, number in written] == rows


def test_every_batch_of_a_long_table_is_written(tmp_path):
    table = pa.table({"x": range(1_000_003), "y": pa.nulls(1_000_003, pa.string())})
    write_table(table, tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv").x.equals(pd.Series(range(1_000_003)))


def test_csv_escapes_only_formulas(tmp_path):
    notes = write_table(pa.table({"=name": FORMULAS + PLAIN_TEXT}), path := tmp_path / "t.csv")
    assert [cell for (cell,) in read_csv_rows(path)] == [
        f"'{f}" for f in ["=name", *FORMULAS]
    ] + PLAIN_TEXT
    assert f"{len(FORMULAS) + 1} cells" in notes[0]


def test_xlsx_keeps_text_numbers_and_dates(tmp_path):
    timestamp = datetime(2024, 1, 31, 12, 30)
    cells = [*FORMULAS, "007", "http://a.b", 1.5, 7, True, None, timestamp]
    converted = [2**60 + 1, date(2024, 1, 31), date(1850, 1, 1), timestamp.replace(tzinfo=UTC)]
    write_table(
        pa.table({f"={j}": [c] for j, c in enumerate(cells + converted)}), tmp_path / "t.xlsx"
    )
    header, row = openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows
    assert [cell.value for cell in row] == [
        *cells,
        "1152921504606846977",
        datetime(2024, 1, 31),
        "1850-01-01",
        "2024-01-31 12:30:00+00:00",
    ]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in header + row)


def test_xlsx_rejects_data_that_it_would_truncate(tmp_path):
    with pytest.raises(ValueError, match="too long"):
        write_table(pa.table({"a": ["x" * 40_000]}), tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="overflow"):
        check_output_size(tmp_path / "t.xlsx", 2**20, 2)
    assert not list(tmp_path.iterdir())


def test_clashing_input_columns_are_renamed():
    table, _ = add_columns(pa.table({"Cluster": [1], "input_cluster": [2]}), {"cluster": [3]})
    assert table.to_pylist() == [{"input_input_Cluster": 1, "input_cluster": 2, "cluster": 3}]


def test_interrupted_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "t.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), open_atomic(path) as temporary_path:
        temporary_path.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_open_atomic_keeps_links_permissions_and_pipes(tmp_path):
    (path := tmp_path / "t.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    with open_atomic(link) as temporary_path:
        temporary_path.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o600,
        True,
    )
    os.mkfifo(pipe := tmp_path / "pipe")
    with open_atomic(pipe) as temporary_path:
        assert temporary_path == pipe
    assert pipe.is_fifo()
