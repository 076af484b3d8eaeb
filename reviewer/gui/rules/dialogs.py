"""The editor's questions. None blocks, so results keep arriving behind them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

RULE_FILES = "Rule files (*.toml)"
SCHEMA_FILES = "JSON Schema (*.json);;All files (*)"

_Button = QMessageBox.StandardButton


def choose_file(
    parent: QWidget, title: str, start: Path, kinds: str, then: Callable[[str], None]
) -> None:
    dialog = QFileDialog(parent, title, str(start), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open(dialog, then)


def choose_destination(parent: QWidget, start: Path, then: Callable[[str], None]) -> None:
    dialog = QFileDialog(parent, "Save rule", str(start.parent), RULE_FILES)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("toml")
    dialog.selectFile(start.name)
    _open(dialog, then)


def _open(dialog: QFileDialog, then: Callable[[str], None]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(then)
    dialog.open()


def confirm_discard(parent: QWidget, then: Callable[[], None]) -> None:
    box = QMessageBox(
        QMessageBox.Icon.Question,
        "Discard changes?",
        "Your changes to this rule are neither saved nor applied.",
        _Button.Discard | _Button.Cancel,
        parent,
    )
    box.setDefaultButton(_Button.Cancel)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.button(_Button.Discard).clicked.connect(lambda: then())
    box.open()
