from uci_server import mock_uci  # noqa: F401
