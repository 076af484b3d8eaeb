import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QTextCursor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QVBoxLayout

from reviewer.gui.text import ExactEditor, TextPane, pasted_text
from reviewer.model.display import utf16_length


class User:
    """Works a view by key and mouse, and reads what it draws."""

    def __init__(self, view):
        self.view = view

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.view, combination.key(), combination.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(self.view, text)

    def copy(self, key="Ctrl+C"):
        QApplication.clipboard().clear()
        self.press(key)
        return pasted_text()

    def rect(self, drawn, into=0):
        text = self.view.toPlainText()
        cursor = QTextCursor(self.view.document())
        cursor.setPosition(utf16_length(text[: text.index(drawn)]) + into)
        return self.view.cursorRect(cursor)

    def sees(self, drawn):
        if drawn not in self.view.toPlainText():
            return False
        return self.view.viewport().rect().contains(self.rect(drawn))

    def click(self, drawn, into=0):
        QTest.mouseClick(self.view.viewport(), Qt.LeftButton, pos=self.rect(drawn, into).center())

    def drag(self, start, end):
        QTest.mousePress(self.view.viewport(), Qt.LeftButton, pos=start.center())
        QTest.mouseMove(self.view.viewport(), end.center())
        QTest.mouseRelease(self.view.viewport(), Qt.LeftButton, pos=end.center())

    def wheel(self, notches):
        for _ in range(abs(notches)):
            turn, at = QPoint(0, -120 if notches > 0 else 120), QPointF(50, 50)
            event = QWheelEvent(
                at, at, QPoint(), turn, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
            )
            QApplication.sendEvent(self.view.viewport(), event)

    def choose(self, drawn, *titles):
        """From the context menu of some drawn text."""
        at = self.rect(drawn).center()
        event = QContextMenuEvent(QContextMenuEvent.Mouse, at, self.view.mapToGlobal(at))
        QApplication.sendEvent(self.view.viewport(), event)
        for title in titles:
            menu = QApplication.activePopupWidget()
            actions = {a.text().replace("&", "").split("\t")[0]: a for a in menu.actions()}
            menu.setActiveAction(actions[title])
            QTest.keyClick(menu, Qt.Key_Return)

    def underlined(self):
        """Each stretch of drawn text that is underlined, with the style."""
        found, block = [], self.view.document().begin()
        while block.isValid():
            units = block.text().encode("utf-16-le")
            for run in block.textFormats():
                if (style := run.format.underlineStyle()).value:
                    text = units[2 * run.start : 2 * (run.start + run.length)]
                    found.append((text.decode("utf-16-le"), style))
            block = block.next()
        return found


def in_dialog(qtbot, kind):
    dialog = QDialog()
    qtbot.addWidget(dialog)
    view, layout = kind(dialog, "Input"), QVBoxLayout(dialog)
    layout.addWidget(view)
    layout.addWidget(QLineEdit(dialog))
    dialog.resize(520, 300)
    with qtbot.waitActive(dialog):
        dialog.show()
        dialog.activateWindow()
    view.setFocus()
    yield view


@pytest.fixture
def pane(qtbot):
    yield from in_dialog(qtbot, TextPane)


@pytest.fixture
def editor(qtbot):
    yield from in_dialog(qtbot, ExactEditor)


@pytest.fixture
def reader(pane):
    return User(pane)


@pytest.fixture
def writer(editor):
    return User(editor)
