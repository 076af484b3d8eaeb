import pytest

from tests.support import WORKED, cli


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def week(tmp_path):
    """The arguments that name a workspace with the worked cases."""
    cli("import", WORKED, "-w", "week.review")
    return "-w", tmp_path / "week.review"
