from replication.common.files import format_csv, save_result


def test_csv_escapes_spreadsheet_formulas():
    rows = [{"positive_class": name, "rate": 1 / 3} for name in ["007", "-1", "=1+1", "-A1", "a,b"]]
    names = [line.removesuffix(",0.333333") for line in format_csv(rows).splitlines()[1:]]
    assert names == ["007", "-1", "'=1+1", "'-A1", '"a,b"']


def test_html_table_escapes_markup(tmp_path):
    save_result([{"positive_class": "<b>"}], tmp_path / "t.html")
    assert "<td>&lt;b&gt;" in (tmp_path / "t.html").read_text()
