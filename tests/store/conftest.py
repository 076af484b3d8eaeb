import apsw
import pytest


@pytest.fixture
def connections(monkeypatch):
    """Every SQLite connection opened from here on, for limits and settings that no file shows."""
    opened = []
    monkeypatch.setattr(apsw, "connection_hooks", [opened.append])
    return opened
