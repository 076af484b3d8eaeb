import apsw
import pytest


@pytest.fixture
def connections(monkeypatch):
    """Every writing connection opened from here on, for limits and settings that no file shows."""
    opened = []

    def note(connection):
        if not connection.readonly("main"):
            opened.append(connection)

    monkeypatch.setattr(apsw, "connection_hooks", [note])
    return opened
