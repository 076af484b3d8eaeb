"""What the dialogs have in common: margins, a row of buttons, and a place for what went wrong."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from reviewer.gui.widgets.controls import LayoutItem, button, column, row
from reviewer.gui.widgets.labels import plain_label, readable


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.problem = plain_label(self, role="error", name="problem")
        self.problem.hide()

    def arrange(
        self, *parts: LayoutItem, buttons: list[QPushButton], size: tuple[int, int]
    ) -> None:
        """The size is in characters and lines, and is limited to the screen."""
        foot = row(None, *buttons)
        layout = column(*parts, self.problem, foot, spacing=10, margins=(18, 16, 18, 16))
        self.setLayout(layout)
        metrics, room = self.fontMetrics(), self.screen().availableGeometry()
        width = min(size[0] * metrics.horizontalAdvance("0"), room.width() - 24)
        height = max(size[1] * metrics.lineSpacing(), layout.minimumHeightForWidth(width))
        self.resize(width, min(height, room.height() - 60))

    def cancel_button(self, text: str = "Cancel") -> QPushButton:
        return button(self, text, self.reject)

    def main_button(self, text: str) -> QPushButton:
        """Enter presses it, and so does Ctrl+Enter where Enter is for typing."""
        widget = button(self, text, self.accept, primary=True)
        widget.setDefault(True)
        shortcut = QShortcut(QKeySequence("Ctrl+Return"), self, autoRepeat=False)
        shortcut.activated.connect(widget.click)
        return widget

    def ok_cancel(self, ok: str) -> list[QPushButton]:
        return [self.cancel_button(), self.main_button(ok)]

    def show_error(self, problem: object = "") -> None:
        self.problem.setText(readable(str(problem), 400))
        self.problem.setVisible(bool(problem))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses the button that has the focus, and a key that is held confirms nothing."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.isAutoRepeat():
            return
        elif isinstance(focused := self.focusWidget(), QPushButton):
            focused.click()
        else:
            super().keyPressEvent(event)
