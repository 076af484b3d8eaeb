"""Finding text within the case on screen."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import button, row
from reviewer.gui.widgets.labels import plain_label

_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
_SHIFT = Qt.KeyboardModifier.ShiftModifier


class FindBar(QWidget):
    closed = Signal()

    def __init__(self, parent: QWidget, pane: TextPane) -> None:
        super().__init__(parent)
        self._pane = pane
        self.box = QLineEdit(self, placeholderText="Find in this case")
        self.box.setAccessibleName("Find in this case")
        self.box.textEdited.connect(self._find)
        for widget in (self.box, pane):
            widget.installEventFilter(self)
        self.tally = plain_label(self, role="dim", wraps=False)
        buttons = []
        for icon, name, act in (
            ("chevron-up", "Previous match   Shift+Enter", partial(pane.step_match, -1)),
            ("chevron-down", "Next match   Enter", partial(pane.step_match, 1)),
            ("close", "Stop finding   Esc", self.end),
        ):
            buttons.append(each := button(self, "", act, icon=icon, role="flat"))
            each.setAccessibleName(name.split("   ")[0])
            each.setToolTip(name)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row((self.box, 1), self.tally, *buttons, spacing=6))
        pane.matches_changed.connect(self._show_tally)
        self.hide()

    def begin(self) -> None:
        if self.isHidden():
            self.show()
            self._find(self.box.text())
        self.box.setFocus()
        self.box.selectAll()

    def end(self) -> None:
        self.closed.emit()  # first, or the focus would fall to whatever comes next
        self.hide()
        self._pane.mark_matches("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() is QEvent.Type.KeyRelease:
            return False
        is_press = event.type() is QEvent.Type.KeyPress
        if event.matches(QKeySequence.StandardKey.Find):  # elsewhere it searches the cases
            event.accept()
            if is_press:
                self.begin()
            return True
        if is_press and watched is self.box and event.key() in _ENTER:
            self._pane.step_match(-1 if event.modifiers() & _SHIFT else 1)
            return True
        return False

    def _find(self, text: str) -> None:
        self._pane.mark_matches(text)
        self._pane.step_match(1)

    def _show_tally(self) -> None:
        at, total = self._pane.match_number, len(self._pane.matches)
        text = f"{total:,} found" if at is None else f"{at + 1:,} of {total:,}"
        self.tally.setText((text if total else "No match") if self.box.text() else "")
