import os
import signal

import numpy as np
import pytest
from hypothesis import settings
from scipy import sparse

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Deprecations are errors in child processes too: the command line and the workflow's jobs.
    os.environ["PYTHONWARNINGS"] = ",".join(config.getini("filterwarnings"))


@pytest.fixture
def default_signal_handlers():
    """A background job starts with SIGINT ignored, and Python then installs no handler for it."""
    defaults = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
    inherited = {number: signal.signal(number, handler) for number, handler in defaults.items()}
    yield
    for number, handler in inherited.items():
        signal.signal(number, handler)


@pytest.fixture(params=[np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def convert_storage(request):
    """Runs a test once on dense and once on sparse weights."""
    return request.param
