import pytest
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication

from tests.gui.user import User
from tests.support import NESTED, OTHER_VERB, WORKED, write_lines


@pytest.fixture
def launch(qtbot, tmp_path, monkeypatch):
    """Opens a window as the command line would, and closes it after the test."""
    monkeypatch.chdir(tmp_path)
    users, font, palette = [], QApplication.font(), QPalette(QApplication.palette())

    def launch(*files, **options):
        users.append(User(qtbot, *files, **options))
        return users[-1]

    yield launch
    for user in users:
        if user.window:
            user.session.jobs.stop()  # or the window would ask before it closes
            user.leave()
    QApplication.instance().setStyleSheet("")
    QApplication.setFont(font)
    QApplication.setPalette(palette)


@pytest.fixture
def worked(launch):
    return launch(WORKED)


@pytest.fixture
def monday(tmp_path):
    """Three cases with another verb, two with nested brackets, and two that are clear."""
    return write_lines(
        tmp_path / "monday.jsonl",
        v1=OTHER_VERB,
        ok1="Cy reports [Di: pay invoice 7]",
        n1=NESTED,
        v2="Cy writes [Di: pay invoice 8]",
        n2="Ed reports [Flo: [wait]]",
        v3="Ed notes [Flo: stop]",
        ok2="Ed reports [Flo: stop]",
    )


@pytest.fixture
def user(launch, monday):
    return launch(monday)
