import gzip
import sys
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import mmwrite

from markovfilter.io import source
from markovfilter.io.formats.registry import READERS
from markovfilter.io.source import ReadOptions
from markovfilter.io.tables import read_matching_table, read_table

X = np.random.default_rng(0).normal([5, 2500, 0], [1, 400, 1], (12, 3)).round(2)
NAMES = ["length", "mass", "delta"]
FRAME = pd.DataFrame(X, columns=NAMES).assign(kind=["crème", "£5, or more", "Größe"] * 4)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CSV.splitlines(keepends=True)
BODY = "".join(LINES)


@pytest.fixture
def read_content(tmp_path):
    def write_and_read(content, name="table.csv", **keywords):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **keywords)

    return write_and_read


def format_csv(frame=FRAME, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def format_csv_numbers(format_number, **options):
    return format_csv(
        FRAME.assign(**{name: FRAME[name].map(format_number) for name in NAMES}), **options
    )


VARIANTS = {
    "plain": CSV,
    "tabs": format_csv(sep="\t"),
    "bars": format_csv(sep="|"),
    "blanks": format_csv(sep=" "),
    "aligned": format_csv(sep=" ").replace(" -", "    -").replace("\n", "  \n  "),
    "decimal commas": format_csv(sep=";", decimal=","),
    "quoted decimal commas": format_csv(decimal=","),
    "thousands commas": format_csv_numbers("{:,.2f}".format),
    "thousands points": format_csv_numbers(
        lambda x: f"{x:_.2f}".replace(".", ",").replace("_", "."), sep=";"
    ),
    "exponents": format_csv_numbers("{:.8E}".format),
    "minus signs": CSV.replace("-", "−"),
    "units": format_csv_numbers("{} kg".format),
    "percent": format_csv_numbers("{}%".format),
    "currency": format_csv_numbers("${}".format),
    "all quoted": format_csv(quoting=1),
    "blank after comma": format_csv(quoting=1).replace('","', '", "'),
    "padded header": " LENGTH , mass,delta , Kind \n" + BODY,
    "index": format_csv(index=True),
    "R's row names": format_csv(sep=" ", index=True, index_label=False),
    "title": "Catch of 2024\n\n" + CSV,
    "padded title": "Catch,,,\n,,,\nBoat:,Zoë,,\n" + CSV,
    "units row": HEADER + "cm,g,-,\n" + BODY,
    "dashes as units": HEADER + "-,-,-,\n" + BODY,
    "bracketed units row": HEADER + "[cm],(g),[-],text\n" + BODY,
    "group names": "Size,,Other,\n" + CSV,
    "comments": "# a, b\n#c\n" + HEADER + LINES[0] + "# d, e, f, g\n" + "".join(LINES[1:]),
    "header in a comment": "# " + CSV,
    "sep line": "sep=;\n" + format_csv(sep=";"),
    "code fence": f"```csv\n{CSV}```\n",
    "empty rows": HEADER + "\n  \n,,,\n".join(LINES) + ",,,\n\n",
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n"),
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "CR and blanks": format_csv(sep=" ").replace("\n", "\r"),
    "no last line end": CSV.rstrip(),
    "BOM": CSV.encode("utf-8-sig"),
    "UTF-16": format_csv(sep="\t").encode("utf-16"),
    "Windows": CSV.encode("cp1252"),
    "doubled tabs": format_csv(sep="\t", quoting=2).replace("\t-", "\t\t-"),
    "decomposed accent": CSV.replace("è", "e\u0300", 1),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_variants_give_the_same_table(read_content, variant):
    table = read_content(VARIANTS[variant], label="kind")
    assert_array_equal(table.features, X)
    assert list(table.labels) == list(FRAME.kind)
    assert [name.lower().lstrip("# ") for name in table.feature_names] == NAMES


@pytest.mark.parametrize("options", [{}, {"sep": " "}, {"sep": ";", "decimal": ","}])
def test_no_header(read_content, options):
    table = read_content(format_csv(header=False, **options), label=4)
    assert_array_equal(table.features, X)
    assert table.feature_names == ["column1", "column2", "column3"]


@pytest.mark.parametrize(
    "names",
    [[0, 1, 2], [1990, 2000, 2023], [10, 20, 30], np.geomspace(400, 700, 12).round(1)],
    ids=str,
)
def test_numbers_as_names(read_content, names):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, len(names))), columns=names)
    assert_array_equal(read_content(format_csv(frame, index=True)).features, frame)
    assert_array_equal(
        read_content(format_csv(frame), options=ReadOptions(header=True)).features, frame
    )
    if names[0] == 0:
        assert_array_equal(read_content(format_csv(frame)).features, frame)
    else:
        with pytest.raises(ValueError, match=r"header or a row of data\? Give --header"):
            read_content(format_csv(frame))


def test_years_above_integers_are_ambiguous(read_content):
    text = "1901,1950,2000\n100,3000,250\n2900,170,1500\n"
    with pytest.raises(ValueError, match="--no-header"):
        read_content(text)
    assert len(read_content(text, options=ReadOptions(header=False)).features) == 3


def test_consecutive_integers_in_the_first_row_are_data(read_content):
    assert len(read_content("1,2,3\n3,1,1\n2,5,4\n4,4,1\n").features) == 4


def test_binary_formats_give_the_same_table(tmp_path):
    FRAME.to_parquet(tmp_path / "t.parquet")
    FRAME.to_excel(tmp_path / "t.XLSX", engine="xlsxwriter", startrow=2, startcol=1)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CSV.encode()))
    np.save(tmp_path / "t.npy", X.astype(">f8"))
    np.save(tmp_path / "records.npy", FRAME[NAMES].to_records(index=False))
    np.savetxt(tmp_path / "t.txt", X, header=" ".join(NAMES))
    for path in tmp_path.iterdir():
        assert_array_equal(read_table(path).features, X)
    assert read_table(tmp_path / "t.txt").feature_names == NAMES


def test_sheet_selection(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as workbook:
        FRAME[:3].to_excel(workbook, sheet_name="Pilot", index=False)
        FRAME.assign(day=date(2024, 1, 31)).to_excel(workbook, sheet_name="Main", index=False)
    assert_array_equal(read_table(path).features, X)
    assert_array_equal(read_table(path, options=ReadOptions(sheet="pilot")).features, X[:3])
    with pytest.raises(ValueError, match="no sheet 'x' among Pilot, Main"):
        read_table(path, options=ReadOptions(sheet="x"))


@pytest.mark.parametrize("marker", ["", "?", "NA", " n/a ", "NaN", "null", "#N/A", "#DIV/0!"])
def test_missing_cells(read_content, marker):
    table = read_content(BODY.replace(str(X[0, 1]), marker))
    assert np.argwhere(np.isnan(table.features)).tolist() == [[0, 1]]
    assert table.features.shape == X.shape


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", "(2.5)", "3"],
        ["1,5", "(2,5)", "3"],
        ["$1.50", "($2.50)", "$3"],
        ["1.5", "2.5-", "3"],
        ["１．５", "－２．５", "３"],
    ],
)
def test_accounting_negatives_and_full_width_digits(read_content, cells):
    table = read_content("a;b\n" + "".join(f"{cell};7\n" for cell in cells))
    assert table.features[:, 0].tolist() == [1.5, -2.5, 3]


def test_unnamed_index_levels_are_not_features(read_content):
    frame = FRAME.set_index([list("ab" * 6), list(range(5, 17))])
    assert read_content(frame.to_csv()).feature_names == NAMES


def test_first_row_of_missing_values_is_not_a_units_row(read_content):
    assert len(read_content(HEADER + "-,-,-,trout\n" + BODY).features) == len(X) + 1


def test_totals_row_is_not_a_sample(read_content):
    table = read_content(CSV + ",".join(f"{total:.2f}" for total in X.sum(axis=0)) + ",Total\n")
    assert_array_equal(table.features, [*X, [np.nan] * 3])


def test_cumulative_values_are_not_mistaken_for_an_index_or_totals(read_content, tmp_path):
    dose = np.cumsum(np.arange(1, 13))
    assert_array_equal(
        read_content(format_csv(pd.DataFrame({"dose": dose, "x": X[:, 0]}))).features[:, 0], dose
    )
    values = np.vstack([X, X.sum(axis=0)])
    np.save(tmp_path / "t.npy", values)
    assert_array_equal(read_table(tmp_path / "t.npy").features, values)
    assert_array_equal(
        read_content(format_csv(pd.DataFrame(values), header=False)).features, values
    )


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("customerID", [3, 3, 1] * 4, "id"),
        ("zip", ["01067", "10115", "80331"] * 4, "id"),
        ("Patient No.", [i * i % 29 for i in range(12)], "id"),
        ("n", range(1, 13), "index"),
        ("day", range(3, 15), None),
        ("Unnamed: 0", [i * i for i in range(12)], "index"),
        ("one", [1.5] * 12, None),
        ("day", ["2024-01-31", "31.01.2024", "1/31/2024"] * 4, "text"),
        ("note", ["3", "big", "small"] * 4, "text"),
        ("rare", [1, 2, *[None] * 10], None),
        ("void", [None] * 12, "empty"),
        ("Class", [0, 1] * 6, "label"),
        ("cluster_level2", [0, 1] * 6, "earlier result"),
        ("phi1", X[:, 2], "earlier result"),
        ("body mass index", X[:, 0], None),
        ("income", [i * i % 29 * 1000 for i in range(12)], None),
        ("humid", [0, 1] * 6, None),
    ],
)
def test_exclusion_reason(read_content, name, cells, reason):
    assert read_content(format_csv(FRAME.assign(**{name: cells}))).excluded.get(name) == reason


def test_parquet_index_is_not_a_feature(tmp_path):
    FRAME.set_index(pd.Index(X[:, 1] + 1, name="stamp")).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert_array_equal(table.features, X)
    assert table.excluded["stamp"] == "index"


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        (pd.period_range("2020-01", periods=12, freq="M", name="key"), "2020-01"),
        (pd.period_range("2020", periods=12, freq="Y", name="key"), "2020"),
        (pd.RangeIndex(100, 112, name="key"), 100),
    ],
)
def test_parquet_index_passes_through(tmp_path, index, expected):
    FRAME.set_index(index).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert_array_equal(table.features, X)
    assert table.to_arrow(typed=True)["key"][0].as_py() == expected


@pytest.mark.parametrize("gap", ["", "\n", "\n\n"])
def test_lisp_comments_above_a_header_that_omits_the_class_column(read_content, gap):
    rows = format_csv(FRAME[["kind", *NAMES]], header=False)
    comments = ";;; -*- Mode:Common-Lisp; Base:10 -*-\n;;; Fish, by size\n;;;\n"
    table = read_content(f"{comments}{gap}length,mass,delta\n{gap}{rows}", label=1)
    assert_array_equal(table.features, X)
    assert (table.feature_names, list(table.labels)) == (NAMES, list(FRAME.kind))


def test_a_very_long_cell(read_content):
    for cell in ("x" * 200_000, '"' + "x,\n" * 70_000 + '"'):
        assert_array_equal(read_content(CSV.replace("crème", cell, 1)).features, X)


def test_text_is_categorical_only_if_selected(read_content):
    assert read_content(CSV).categories == {}
    assert list(read_content(CSV, use=["mass,kind"]).categories["kind"]) == list(FRAME.kind)


def test_arff(read_content):
    text = (
        "% a comment\n@RELATION fish\n@attribute 'body mass' NUMERIC\n@attribute tank {1,2}\n"
        "@attribute note string\n@attribute class {'big one',crème}\n@data\n"
        "1.5,1,a,crème\n?, 2, 'b, c', 'big one'\n{0 4, 1 2, 2 d, 3 crème}\n"
    )
    table = read_content(text, "t.arff", label="class")
    assert_array_equal(table.features, [[1.5], [np.nan], [4]])
    assert list(table.labels) == ["crème", "big one", "crème"]
    assert list(read_content(text, "t.arff", use=["tank"]).categories["tank"]) == ["1", "2", "2"]


@pytest.mark.parametrize("separator", ["\t", ",\t", " \t\t"])
def test_arff_with_tabs_dates_and_a_fraction_in_an_integer_attribute(read_content, separator):
    header = "@relation\tr\n@attribute\t'a b'\tINTEGER\n@attribute day date yyyy-MM\n"
    header += "@attribute note\tstring\n@data\n"
    rows = "2.5|2020-01|'x\ty'\n3|2020-02|z\n".replace("|", separator)
    table = read_content(header + rows, "t.arff")
    assert table.features.tolist() == [[2.5], [3]]
    assert table.raw.cells.to_pylist()[0] == {"a b": 2.5, "day": "2020-01", "note": "x\ty"}


def test_missing_library_is_named_with_the_command_to_install_it(read_content, monkeypatch):
    monkeypatch.setitem(sys.modules, "arff", None)
    with pytest.raises(ValueError, match="pip install liac-arff"):
        read_content("@relation r", "t.arff")


@pytest.mark.parametrize(("name", "message"), [("g.dot", "Graphviz DOT"), ("t.h5", "HDF5")])
def test_unsupported_format_is_named(read_content, name, message):
    with pytest.raises(ValueError, match=f"{name}: {message}.* is not supported"):
        read_content("digraph {\n a -> b;\n}\n", name)


def test_a_rectangular_matrix_is_a_table(tmp_path):
    counts = sparse.coo_array(np.arange(12).reshape(3, 4) % 5)
    mmwrite(tmp_path / "t.mtx", counts)
    sparse.save_npz(tmp_path / "t.npz", counts)
    for path in tmp_path.iterdir():
        assert_array_equal(read_table(path).features.toarray(), counts.toarray())
        assert_array_equal(read_table(path, transpose=True).features.toarray(), counts.T.toarray())


def test_transpose_reads_samples_from_columns(read_content):
    table = read_content("gene,c1,c2,c3\nA,1,0,3\nB,4,0,6\n", transpose=True)
    assert table.features.tolist() == [[1, 4], [0, 0], [3, 6]]
    assert (table.feature_names, table.raw.cells[0].to_pylist()) == (
        ["A", "B"],
        ["c1", "c2", "c3"],
    )


@pytest.mark.parametrize(
    "names", [list(range(6)), [9, 4, 7, 1, 5, 2], [*"abcde", "class"]], ids=str
)
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("index", [False, True])
def test_distances_with_and_without_names(read_content, names, header, index):
    D = abs(np.arange(6) - np.arange(6)[:, None])
    text = format_csv(pd.DataFrame(D, names, names), header=header, index=index)
    assert_array_equal(read_content(text, square=True).features, D)


def test_use_and_ignore_select_columns(read_content):
    text = format_csv(FRAME.assign(id=range(12)))
    assert read_content(text, use=[" MASS", "id"]).feature_names == ["mass", "id"]
    assert read_content(text, use=["1-3"], ignore=["2"]).feature_names == ["length", "delta"]
    assert read_content(text, ignore=["mass,delta"]).feature_names == ["length"]
    assert read_content(text, use=["1-3"], label=1).feature_names == ["mass", "delta"]
    assert read_content("a,a,A\n1,2,3\n4,6,8\n", label="A").feature_names == ["a", "a_2"]


def test_new_rows_match_by_name_or_by_index(read_content, tmp_path):
    new = tmp_path / "new.csv"
    new.write_text(format_csv(FRAME[["delta", "length", "mass"]][:1].rename(columns=str.upper)))
    assert_array_equal(read_matching_table(new, read_content(CSV), ReadOptions()).features, X[:1])
    with pytest.raises(ValueError, match="the first table's 4 columns"):
        read_matching_table(new, read_content(BODY), ReadOptions())
    with pytest.raises(ValueError, match="no column '1'"):
        read_matching_table(
            new,
            read_content(
                format_csv(pd.DataFrame(X, columns=[1, 2, 3])), options=ReadOptions(header=True)
            ),
            ReadOptions(),
        )
    new.write_text("length,delta\n1,2\n")
    with pytest.raises(ValueError, match=r"new\.csv: no column 'mass'"):
        read_matching_table(new, read_content(CSV), ReadOptions())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.replace(str(X[4, 1]), "heavy"), "row 6, column 'mass': 'heavy'"),
        ("Title\n\n" + CSV.replace(str(X[4, 1]), "inf"), "row 8, column 'mass': 'inf'"),
        (CSV.replace(str(X[4, 1]), "-1.79e308"), "row 6, column 'mass': '-1.79e308' is too large"),
        (BODY.replace(str(X[0, 1]), "heavy"), "row 1, column 'column2'.*--header"),
        (format_csv_numbers("{} kg".format).replace("kg", "g", 1), "row 2, column 'length'"),
        ("a,b\n-1,1\n(2),2\n3,4\n", r"row 3, column 'a': '\(2\)'"),
        ("day,b\n45352,1\n45360,2\n", "'day', with 45352, a spreadsheet's date or a measurement"),
        ("length\ncm\n1\n2\n", "row 2, column 'length': 'cm'"),
        (CSV + "1,2\n" + BODY, "row 14 has 2 cells where most have 4"),
        (CSV + "4.9", "row 14 has 1 cell"),
        ("1,2,3\n" + BODY, "row 1 has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "row 1 has 2 cells"),
        ("length\n1,5\n2,5\n", "row 1 has 1 cell"),
        ('a,b\n1,x\n2,"y\n3,z\n4,z\n', "quote on line 3"),
        ('a,b\n1,x\n2,"y\n3,z\n', "quote on line 3"),
        ("a;b\n1,234;1\n2,345;2\n", "1,234 .*--decimal"),
        ("a;b\n1.234;1\n987;2\n", r"1\.234 .*--decimal"),
        ("a,b\n007,1.5\n012,2\n", "'a', with 007, an id or a measurement. Give --ignore 1"),
        (f"a,b\n1.5,{2**60}\n2,{2**61}\n", "an id or a measurement"),
        ("a,b\nx,y\nz,w\n", "no column holds measurements"),
        (HEADER, "no rows"),
        ("# nothing\n", "no rows"),
        ("", "empty"),
        (" \n\n", "empty"),
        (bytes(range(256)), "not text"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(read_content, content, message):
    with pytest.raises(ValueError, match=message):
        read_content(content)


@pytest.mark.parametrize("name", [f"t{suffix}" for suffix in [*READERS, ".csv.gz"]])
def test_error_for_a_corrupt_file_names_it(read_content, name):
    with pytest.raises(ValueError, match=name):
        read_content(CSV, name)


def test_read_options_override_detection(read_content):
    text = "a;b\n1,234;1\n2,345;2\n"
    assert read_content(text, options=ReadOptions(decimal=",")).features[0, 0] == 1.234
    assert read_content(text, options=ReadOptions(decimal=".")).features[0, 0] == 1234
    assert len(read_content("5,3\n1,2\n3,5\n", options=ReadOptions(header=True)).features) == 2
    assert (
        len(read_content("0,1\n1.5,2.5\n3.5,0.5\n", options=ReadOptions(header=False)).features)
        == 3
    )
    assert read_content("1,5\n2,5\n", options=ReadOptions(separator=";")).features.tolist() == [
        [1.5],
        [2.5],
    ]
    with_bom = CSV.encode("utf-8-sig")
    assert read_content(with_bom, options=ReadOptions(encoding="utf-8-sig")).feature_names == NAMES
    russian = "вес,b\n1,2\n3,5\n".encode("cp1251")
    assert read_content(russian, options=ReadOptions(encoding="windows-1251")).feature_names == [
        "вес",
        "b",
    ]


@pytest.mark.parametrize("title", ["", "A title\n"])
def test_a_table_of_several_blocks(read_content, title):
    text = title + HEADER + BODY * 30_000
    assert_array_equal(read_content(text).features, np.tile(X, (30_000, 1)))
    with pytest.raises(ValueError, match=f"row {360_002 + bool(title)}, column 'mass'"):
        read_content(text + "1,heavy,2,x\n")


def test_size_limit(read_content, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 200)
    for name, content in {"t.csv": CSV, "t.csv.gz": gzip.compress(b"1,2\n" * 1000)}.items():
        with pytest.raises(ValueError, match="over the limit"):
            read_content(content, name)


@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=8), min_size=12, max_size=12))
def test_any_text_is_kept(tmp_path_factory, strings):
    path = tmp_path_factory.mktemp("text") / "t.csv"
    path.write_bytes(format_csv(FRAME.assign(kind=strings), lineterminator="\r\n").encode())
    table = read_table(path, label="kind")
    assert table.raw.cells["kind"].to_pylist() == strings
    assert_array_equal(table.features, X)
