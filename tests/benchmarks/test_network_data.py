import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from benchmarks.network_data import fetch_file

CONTENT = b"a\tb\t0.5\n"


@pytest.fixture
def source_url(tmp_path):
    (tmp_path / "edges.txt").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/edges.txt"
        server.shutdown()


def test_fetch_file_caches_download(source_url, tmp_path):
    sha256 = hashlib.sha256(CONTENT).hexdigest()
    assert fetch_file(source_url, sha256, tmp_path / "cache" / "edges.txt").read_bytes() == CONTENT
    (tmp_path / "edges.txt").unlink()
    assert fetch_file(source_url, sha256, tmp_path / "cache" / "edges.txt").read_bytes() == CONTENT


def test_fetch_file_rejects_checksum_mismatch(source_url, tmp_path):
    with pytest.raises(ValueError, match="SHA-256 checksum"):
        fetch_file(source_url, "0" * 64, tmp_path / "cache" / "edges.txt")
    assert not (tmp_path / "cache").exists()
