"""Someone who works the main window by key and mouse, and reads what it shows."""

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QWidget,
)

import reviewer
from reviewer.gui.theme import Style
from reviewer.gui.window import Window
from reviewer.gui.work.jobs import Jobs
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.read_options import Launch

TIMEOUT_MS = 30_000


class User:
    def __init__(self, qtbot, *files, name="ada", **launch):
        self.qtbot = qtbot
        if not QApplication.instance().styleSheet():
            Style.of_application().apply()
        self.window = Window(name)
        self.session, self.state = self.window.session, self.window.state
        self.table, self.detail = self.window.table, self.window.detail
        self.window.opener.launch(Launch([str(file) for file in files], **launch))
        self.window.resize(1280, 800)
        self.window.show()
        self.wait()

    def leave(self):
        while self.dialog:
            self.dialog.done(0)
        assert self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.window = None

    def wait(self):
        def is_idle():
            threads = set(self.window.findChildren(LatestRequest)) - {
                self.window.evaluation.plugin_search
            }
            is_typing = self.window.toolbar.search.typing.isActive()
            workers = (*threads, *self.window.findChildren(Jobs))
            return not (is_typing or any(each.is_busy for each in workers))

        QApplication.processEvents()
        self.until(is_idle)
        QApplication.processEvents()
        front = self.dialog or self.window
        if not (front.isActiveWindow() or QApplication.activePopupWidget()):
            front.activateWindow()  # there is no window manager to do it
            self.until(front.isActiveWindow)

    def rest(self):
        """Long enough for the sidebar to count again after a decision."""
        self.until(lambda: not self.state.fields.rest.isActive())
        self.wait()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT_MS)

    @property
    def dialog(self):
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    @property
    def focus(self):
        front = QApplication.activePopupWidget() or self.dialog or self.window
        return front.focusWidget() or front

    def press(self, *keys, wait=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.focus, combination.key(), combination.keyboardModifiers())
            if wait:
                self.qtbot.wait(150 if key.startswith("Alt+") else 0)  # a button shows its press
                self.wait()

    def hold(self, letter):
        """The repeats of a key that is held down, without its first press."""
        key = QKeySequence(letter)[0].key()
        event = QKeyEvent(QEvent.Type.KeyPress, key, Qt.NoModifier, letter.lower(), True)
        QApplication.sendEvent(self.focus, event)
        self.wait()

    def type(self, text):
        for char in text:
            QTest.keyClicks(self.focus, char)
        self.wait()

    def control(self, name):
        shown = (w for w in (self.dialog or self.window).findChildren(QWidget) if w.isVisible())
        return next(each for each in shown if name in names_of(each))

    def click(self, name):
        control = self.control(name)
        place = control.rect().center()
        place.setX(8)
        QTest.mouseClick(control, Qt.LeftButton, pos=place)
        self.wait()

    def fill(self, name, text):
        """Type into a box, and leave the completions that it offers unchosen."""
        box = self.control(name)
        box.setFocus()
        QTest.keyClick(box, Qt.Key_A, Qt.ControlModifier)
        QTest.keyClicks(box, text)
        if popup := QApplication.activePopupWidget():
            QTest.keyClick(popup, Qt.Key_Escape)
        self.wait()

    def cell_menu(self, number, title, entry):
        index = self.table.cases.index(number, self.titles.index(title))
        self.table.scrollTo(index)
        place, viewport = self.table.visualRect(index).center(), self.table.viewport()
        event = QContextMenuEvent(QContextMenuEvent.Mouse, place, viewport.mapToGlobal(place))
        QApplication.sendEvent(viewport, event)
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if entry in names_of(each))
        QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(action).center())
        self.wait()

    def facet(self, name):
        return {each.title: each.cases for each in self.window.sidebar.facets[name].entries}

    def click_entry(self, entries, title):
        number = [entry.title for entry in entries.entries].index(title)
        place = entries.visualRect(entries.model().index(number)).center()
        QTest.mouseClick(entries.viewport(), Qt.LeftButton, pos=place)
        self.wait()

    def click_row(self, number, modifier=Qt.NoModifier):
        place = self.table.visualRect(self.table.cases.index(number, 0)).center()
        QTest.mouseClick(self.table.viewport(), Qt.LeftButton, modifier, place)
        self.wait()

    def click_header(self, title):
        header, number = self.table.horizontalHeader(), self.titles.index(title)
        place = header.rect().center()
        place.setX(header.sectionViewportPosition(number) + 20)
        QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=place)
        self.wait()

    def choose(self, name, start):
        """From a drop-down list, the first entry that starts so."""
        box = self.control(name)
        self.until(lambda: box.findText(start, Qt.MatchStartsWith) >= 0)  # plug-ins come later
        wanted = next(n for n in range(box.count()) if box.itemText(n).startswith(start))
        box.setFocus()
        self.press("Space", "Home", *["Down"] * wanted, "Return", wait=False)
        self.wait()

    def pick(self, name, title):
        """From a list."""
        entries = self.control(name)
        [item] = entries.findItems(title, Qt.MatchExactly)
        entries.scrollToItem(item)
        QTest.mouseClick(
            entries.viewport(), Qt.LeftButton, pos=entries.visualItemRect(item).center()
        )
        self.wait()

    def menu(self, first, *titles):
        """Through the menu bar, by keyboard."""
        self.press(f"Alt+{first}", wait=False)
        for title in titles:
            menu = QApplication.activePopupWidget()
            for _ in menu.actions():
                if not menu.activeAction() or title not in names_of(menu.activeAction()):
                    self.press("Down", wait=False)
            assert title in names_of(menu.activeAction())
            self.press("Return", wait=False)
        self.wait()

    def pick_file(self, path):
        assert isinstance(self.dialog, QFileDialog)
        line = self.dialog.findChild(QLineEdit, "fileNameEdit")
        line.setFocus()
        line.setText(str(path))  # typing it would open the completer's list over the dialog
        self.press("Return")

    def drop(self, *paths):
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = Qt.CopyAction, mime, Qt.LeftButton, Qt.NoModifier
        place = QPointF(400, 200)
        try:
            entering = QDragEnterEvent(place, *how)
        except TypeError:  # an older Qt takes only a QPoint, which a newer one warns of
            entering = QDragEnterEvent(place.toPoint(), *how)
        for event in (entering, QDropEvent(place, *how)):
            QApplication.sendEvent(self.window, event)
        self.wait()

    def reads(self, label):
        return self.dialog.findChild(QLabel, label).text()

    @property
    def titles(self):
        return [column.title for column in self.table.cases.columns]

    def column(self, title):
        cases, number = self.table.cases, self.titles.index(title)
        return [cases.index(row, number).data() for row in range(cases.rowCount())]

    @property
    def case(self):
        return self.state.current and self.state.current.item.label

    @property
    def status(self):
        return self.window.status.message.text()

    @property
    def notices(self):
        return " ".join(notice.text for notice in self.window.notices.pending.values())

    def counts(self, entries="views"):
        return {each.title: each.cases for each in getattr(self.window.sidebar, entries).entries}

    def stored(self, scope="queue"):
        """What another program finds on the disk, by id."""
        with reviewer.Workspace(self.session.path) as workspace:
            return {item.label: item for item in workspace.items(scope)}

    def verdicts(self, scope="queue"):
        return {id: i.decision.verdict for id, i in self.stored(scope).items() if i.decision}


def names_of(thing):
    own = [thing.accessibleName()] if isinstance(thing, QWidget) else []
    if isinstance(thing, QAbstractButton) or not own:
        own.append(thing.text().replace("&", "").split("   ")[0].strip().removesuffix("…"))
    return own
