import pytest

from markovfilter.walk import elimination


@pytest.fixture
def disable_elimination(monkeypatch):
    """Make the fallback exceed its memory limits, as on a large high-dimensional graph."""
    monkeypatch.setattr(elimination, "MAX_DENSIFIED_STATES", 0)
    monkeypatch.setattr(elimination, "MAX_FILL_ENTRIES", -1)
