import importlib
from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    """Import a file of packaging/, which is a folder of scripts and not a package."""
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[2] / "packaging")
    return importlib.import_module
