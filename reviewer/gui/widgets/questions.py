"""Questions and messages. None blocks, so results keep arriving behind them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox, QToolButton, QWidget

from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.labels import readable
from reviewer.services.user_data import recent

OnPath = Callable[[Path], object]
OnPaths = Callable[[list[Path]], object]
_Mode = QFileDialog.FileMode

RULE_FILES = "Rule files (*.toml)"
_CLOSING_MS = 60
# Qt's own are black, also in the dark theme.
_ARROWS = {
    "backButton": "chevron-left",
    "forwardButton": "chevron-right",
    "toParentButton": "chevron-up",
}


def show(dialog: QDialog, accepted: Callable[[], object] | None = None) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if accepted:
        dialog.accepted.connect(accepted)
    if parent := dialog.parentWidget():
        # Where two dialogs close at once, a desktop may leave no window with the keyboard.
        dialog.finished.connect(
            lambda: QTimer.singleShot(_CLOSING_MS, parent, partial(_reactivate, parent))
        )
    dialog.open()


def _reactivate(parent: QWidget) -> None:
    if parent.isVisible() and QApplication.activeModalWidget() in (None, parent):
        parent.activateWindow()


def choose_file(parent: QWidget, title: str, start: Path, kinds: str, then: OnPath) -> None:
    dialog = _file_dialog(parent, title, start, kinds, _Mode.ExistingFile)
    show(dialog, lambda: then(Path(dialog.selectedFiles()[0])))


def choose_rule_file(parent: QWidget, then: OnPath) -> None:
    choose_file(parent, "Use a rule file", recent.folder(), RULE_FILES, then)


def choose_files(parent: QWidget, title: str, kinds: str | None, then: OnPaths) -> None:
    """With no kinds of file, it asks for a folder."""
    mode = _Mode.ExistingFiles if kinds else _Mode.Directory
    dialog = _file_dialog(parent, title, recent.folder(), kinds or "", mode)
    show(dialog, lambda: then([Path(name) for name in dialog.selectedFiles()]))


def choose_destination(
    parent: QWidget, title: str, start: Path, kinds: str, then: OnPath, *, confirm: bool = True
) -> None:
    dialog = _file_dialog(parent, title, start.parent, kinds, _Mode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    dialog.setDefaultSuffix(start.suffix.lstrip("."))
    dialog.selectFile(start.name)
    show(dialog, lambda: then(Path(dialog.selectedFiles()[0])))


def _file_dialog(parent: QWidget, title: str, folder: Path, kinds: str, mode: _Mode) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(folder), kinds)
    dialog.setFileMode(mode)
    dialog.setViewMode(QFileDialog.ViewMode.List)  # Qt's detail view cuts off every column
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    for arrow in dialog.findChildren(QToolButton):  # none in the system's own dialog
        if arrow.objectName() in _ARROWS:
            set_icon(arrow, _ARROWS[arrow.objectName()])
    return dialog


def message(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(readable(text))
    return box


def confirm(
    parent: QWidget, title: str, text: str, yes: str, then: Callable[[], object], no: str = "Cancel"
) -> QMessageBox:
    box = message(parent, title, text)
    agreed = box.addButton(yes, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton(no, QMessageBox.ButtonRole.RejectRole))
    box.finished.connect(lambda: box.clickedButton() is agreed and then())
    show(box)
    return box
