"""Open, the evaluator, search and export."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Do
from reviewer.gui.panels.picker import Picker
from reviewer.gui.session import Session
from reviewer.gui.widgets.controls import row
from reviewer.gui.widgets.labels import label_for

_TYPING_MS = 60


class SearchBox(QLineEdit):
    left = Signal()  # for the table

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, clearButtonEnabled=True)
        self._session = session
        self.setAccessibleName("Search cases")
        self.setToolTip("Searches ids, inputs and notes, in any letter case")
        self.typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self.typing.timeout.connect(self._search)
        self.textEdited.connect(lambda: self.typing.start())
        session.query_changed.connect(self._show_query)
        session.switched.connect(self._show_query)

    def begin(self) -> None:
        self.setFocus()
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self._search()
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def give_up(self) -> None:
        self.clear()
        self._search()

    def _search(self) -> None:
        self.typing.stop()
        if self._session.is_open and self.text() != self._session.query.search:
            self._session.ask(search=self.text())

    def _show_query(self) -> None:
        if self.text() != self._session.query.search and not self.typing.isActive():
            self.setText(self._session.query.search)


class Toolbar(QWidget):
    def __init__(self, parent: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(parent)
        self._actions = actions
        open = actions.button(self, Do.OPEN, "Open", "open")
        self.picker = Picker(self, session)
        explain = actions.button(self, Do.EXPLAIN, "", "info")
        explain.setProperty("role", "flat")
        run = actions.button(self, Do.RUN, "Run", "run")
        self.search = SearchBox(self, session)
        self.search.setMaximumWidth(340)
        filter = actions.button(self, Do.FILTER, "Filter", "filter")
        export = actions.button(self, Do.EXPORT, "Export queue", "export")
        label = label_for(self.picker, "Evaluator", "dim")
        label.setContentsMargins(10, 0, 0, 0)
        left = open, label, self.picker, explain, run
        self.setLayout(row(*left, None, (self.search, 4), filter, export, margins=(12, 4, 12, 8)))
        actions[Do.SEARCH].enabledChanged.connect(self.search.setEnabled)
        actions[Do.PICK].enabledChanged.connect(self.picker.setEnabled)
        actions.keys_changed.connect(self._show_keys)
        self._show_keys()

    def _show_keys(self) -> None:
        self.search.setPlaceholderText(self._actions.with_key("Search cases", Do.SEARCH))
