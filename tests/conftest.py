import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import Site

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # where that platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keep settings, logs and default workspaces out of the real user's folders."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("REVIEWER_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Reference material that lies beside the checkout and is not part of it."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the ../shared folder")
    return SHARED


@pytest.fixture
def workspace(tmp_path):
    """Opens the workspace of a name, as the reviewer of that name unless another is given."""
    with ExitStack() as stack:

        def open_one(name="ada", reviewer=None):
            return stack.enter_context(Site(tmp_path / f"{name}.review", reviewer or name))

        yield open_one
