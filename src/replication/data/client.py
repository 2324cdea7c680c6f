"""UCI's client, ucimlrepo, with a timeout and a retry."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ucimlrepo.dotdict import dotdict

type Response = dotdict

ATTEMPT_COUNT = 2
RETRY_DELAY_SECONDS = 0.5


def download_dataset[T](
    uci_id: int, parse: Callable[[Response], T], api: str | None, timeout: float
) -> T:
    """Return `parse` of UCI's response. An exception in `parse` fails the attempt too.

    `timeout` is in seconds for each attempt. `api` replaces the URL of UCI's API.
    """
    import certifi
    from ucimlrepo import fetch

    # ucimlrepo verifies its first request with certifi, and its second with the system's
    # certificates, which Python on macOS often cannot find.
    os.environ.setdefault("SSL_CERT_FILE", certifi.where())
    if api:
        fetch.API_BASE_URL = api
    for attempt in range(ATTEMPT_COUNT):
        time.sleep(attempt * RETRY_DELAY_SECONDS)
        try:
            return _call_with_timeout(lambda: parse(fetch.fetch_ucirepo(id=uci_id)), timeout)
        except Exception as error:  # ucimlrepo propagates errors of urllib, json and pandas
            cause = f"{type(error).__name__}: {error}"
    raise ConnectionError(f"{ATTEMPT_COUNT} attempts to download it failed ({cause})")


def _call_with_timeout[T](request: Callable[[], T], timeout: float) -> T:
    """Limit the total time of `request`. A socket timeout would not end a slow, steady response."""
    future: Future[T] = Future()

    def run_request() -> None:
        try:
            future.set_result(request())
        except Exception as error:
            future.set_exception(error)

    thread = Thread(target=run_request, daemon=True)
    thread.start()
    thread.join(timeout)
    if not future.done():
        raise TimeoutError(f"no complete response within timeout={timeout:g} s")
    return future.result()
