from uci_server import uci  # noqa: F401
