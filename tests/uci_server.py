"""A mock of UCI's service, on the loopback interface."""

import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from ucimlrepo import fetch

from replication.data import client

NAMES = {"109": "wine", "45": "heart", "17": "wdbc", "52": "ionosphere"}


def format_served_lines(name):
    """Return the snapshot in UCI's format: an ID column, CRLF, NaN and Heart's disease grades."""
    lines = (Path(client.__file__).parent / f"{name}.csv").read_text().splitlines()
    if name == "heart":
        lines = [x[:-1] + "1234"[i % 4] if x.endswith(",1") else x for i, x in enumerate(lines)]
    return [f"{i or 'ID'},{line.replace('nan,', 'NaN,')}\r\n" for i, line in enumerate(lines)]


class UCIRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        endpoint = "api" if self.path.startswith("/api") else "data"
        dataset_id = self.path.replace("=", "/").split("/")[-1]
        self.server.requests.append(endpoint)
        fault = self.server.faults[endpoint].pop(0) if self.server.faults[endpoint] else None
        lines = format_served_lines(NAMES[dataset_id])
        body = (
            self.build_metadata(dataset_id, lines, fault) if endpoint == "api" else "".join(lines)
        )
        with suppress(OSError):  # the client may have disconnected
            self.send_body(body.encode(), fault)

    def build_metadata(self, dataset_id, lines, fault):
        roles = {"ID": "ID", "class": "Target"}
        columns = lines[0].strip().split(",")
        scheme = "https" if fault == "tls link" else "http"
        data = {
            "name": NAMES[dataset_id],
            "data_url": f"{scheme}://127.0.0.1:{self.server.server_port}/data/{dataset_id}",
            "variables": [{"name": c, "role": roles.get(c, "Feature")} for c in columns],
            "num_instances": len(lines) - 1,
            "additional_info": None,
            "intro_paper": None,
        }
        return json.dumps({"status": 404 if fault == "unknown" else 200, "data": data})

    def send_body(self, body, fault):
        if fault == "stalled":
            self.server.closing.wait()
        if fault in ("dropped", "stalled"):
            return
        payload = {
            "html": b"<html>Down for maintenance</html>",
            "empty": b"",
            "short": body[: len(body) // 2],
            "cut": b"".join(body.splitlines(keepends=True)[:90]),
            "changed": body.replace(b"14.23", b"14.24"),
        }.get(fault, body)
        self.send_response(503 if fault == "503" else 200)
        if fault != "cut":
            self.send_header("Content-Length", len(body if fault == "short" else payload))
        self.end_headers()
        while fault == "trickle" and not self.server.closing.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


@pytest.fixture
def mock_uci(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), UCIRequestHandler) as server:
        server.faults, server.requests = {"api": [], "data": []}, []
        server.closing, server.api = threading.Event(), f"http://127.0.0.1:{server.server_port}/api"
        monkeypatch.setattr(fetch, "API_BASE_URL", server.api)
        monkeypatch.setattr(client, "RETRY_DELAY_SECONDS", 0)
        monkeypatch.setattr("os.environ", os.environ | {"no_proxy": "*"})
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()
