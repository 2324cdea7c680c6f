"""The real UCI client, against a server on the loopback interface."""

import socket

import numpy as np
import pytest
from uci_server import NAMES

from replication.data import uci as datasets


def assert_is_snapshot(data, name):
    snapshot = datasets.load_snapshot(name)
    assert data["features"].tobytes() == snapshot["features"].tobytes()
    assert np.array_equal(data["labels"], snapshot["labels"])


def assert_falls_back(caplog, **options):
    assert_is_snapshot(datasets.fetch_paper_dataset("wine", "auto", **options), "wine")
    assert "using the bundled snapshot" in caplog.text
    with pytest.raises(ConnectionError, match="wine: 2 attempts"):
        datasets.fetch_paper_dataset("wine", "uci", **options)


@pytest.mark.parametrize("name", NAMES.values())
def test_download_equals_snapshot(mock_uci, name):
    assert_is_snapshot(datasets.fetch_paper_dataset(name, "uci"), name)
    assert mock_uci.requests == ["api", "data"]


FAULTS = ["503", "html", "empty", "dropped", "short", "stalled", "trickle"]


@pytest.mark.parametrize(
    ("endpoint", "fault"),
    [("api", f) for f in [*FAULTS, "unknown"]] + [("data", f) for f in [*FAULTS, "cut", "changed"]],
)
def test_failure_falls_back_or_raises(mock_uci, caplog, endpoint, fault):
    mock_uci.faults[endpoint] = [fault] * 4
    is_slow = fault in ("stalled", "trickle")
    assert_falls_back(caplog, timeout=0.25 if is_slow else 6)
    assert is_slow or mock_uci.requests.count(endpoint) == 4
    assert ("fingerprint" in caplog.text) == (fault in ("cut", "changed"))


def test_tls_fails_on_either_request(mock_uci, caplog):
    mock_uci.faults["api"] = ["tls link"] * 4
    assert_falls_back(caplog, timeout=1)
    caplog.clear()
    assert_falls_back(caplog, timeout=1, api=mock_uci.api.replace("http", "https"))


def test_refused_connection_falls_back(mock_uci, caplog):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        assert_falls_back(
            caplog, timeout=1, api=f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}/api"
        )


def test_transient_failure_is_retried(mock_uci, caplog):
    mock_uci.faults["data"] = ["cut"]
    assert_is_snapshot(datasets.fetch_paper_dataset("wine", "uci"), "wine")
    assert not caplog.text


def test_bundled_source_sends_no_request(mock_uci):
    assert datasets.fetch_paper_dataset("heart", "bundled")["features"].shape == (303, 13)
    assert not mock_uci.requests
