import json

import pytest
import uci_server

from replication.data.user_table import read_uci_table, read_user_table


def write_table(path, rows, classes):
    lines = (
        f"{i / 7},{i % 5 / 3},{i % 3 / 7},{'' if i else 1.5},c{i % classes}\n" for i in range(rows)
    )
    path.write_text("a,b,c,rare,kind\n" + "".join(lines))
    return path


@pytest.mark.parametrize(
    ("rows", "classes", "message"),
    [(3001, 2, "3,001 rows"), (50, 1, "2 to 20 classes"), (50, 21, "2 to 20 classes")],
)
def test_table_beyond_the_limits_is_rejected(tmp_path, rows, classes, message):
    with pytest.raises(ValueError, match=message):
        read_user_table(write_table(tmp_path / "t.csv", rows, classes), [2], "kind")


@pytest.mark.parametrize(("columns", "width"), [({}, 3), ({"use": ["a"]}, 1), ({"ignore": [2]}, 2)])
def test_columns_can_be_chosen(tmp_path, columns, width):
    data = read_user_table(write_table(tmp_path / "t.csv", 50, 2), [2], "kind", **columns)
    assert data["features"].shape == (50, width)


def test_uci_download_is_cached_only_if_complete(mock_uci, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="use source=auto once"):
        read_uci_table(109, "bundled", None, [2])
    mock_uci.faults["data"] = ["cut"] * 2
    with pytest.raises(ConnectionError, match="89 of its 178 rows"):
        read_uci_table(109, "auto", mock_uci.api, [2])
    assert not [*tmp_path.iterdir()]
    read_uci_table(109, "auto", mock_uci.api, [2])
    data = read_uci_table(109, "bundled", None, [2])
    assert (data["features"].shape, set(data["labels"])) == ((178, 13), {"1", "2", "3"})
    assert mock_uci.requests.count("data") == 3


def test_uci_class_named_none_is_kept_and_categorical_codes_are_ignored(
    mock_uci, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    lines = ["size,region,class\n"]
    lines += [f"{i / 7},{i * 7 % 30},{'None' if i % 2 else 'Mild'}\n" for i in range(60)]
    build_untyped_metadata = uci_server.UCIRequestHandler.build_metadata

    def build_metadata(*arguments):
        metadata = json.loads(build_untyped_metadata(*arguments))
        for variable in metadata["data"]["variables"]:
            variable["type"] = "Continuous" if variable["name"] == "size" else "Categorical"
        return json.dumps(metadata)

    monkeypatch.setattr(uci_server, "format_served_lines", lambda name: lines)
    monkeypatch.setattr(uci_server.UCIRequestHandler, "build_metadata", build_metadata)
    data = read_uci_table(109, "auto", mock_uci.api, [2])
    assert data["labels"].tolist() == ["Mild", "None"] * 30
    assert data["features"].shape == (60, 1)
    assert (
        read_uci_table(109, "auto", mock_uci.api, [2], use=["size", "region"])["features"].shape[1]
        == 2
    )
