"""The main window. It arranges the panels, and joins them to the commands."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QPoint, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import MENUS, Do
from reviewer.gui.controllers.autosave import Keeping
from reviewer.gui.controllers.bulk import Bulk
from reviewer.gui.controllers.case_review import Reviewing
from reviewer.gui.controllers.evaluation import Evaluating
from reviewer.gui.controllers.exchange import Sharing
from reviewer.gui.controllers.file_import import Loading
from reviewer.gui.controllers.file_open import Opening
from reviewer.gui.controllers.navigation import Moving
from reviewer.gui.controllers.preferences import Preferences
from reviewer.gui.panels.chips import Chips
from reviewer.gui.panels.detail import Detail
from reviewer.gui.panels.notices import Notices
from reviewer.gui.panels.sidebar import Sidebar
from reviewer.gui.panels.status import Status
from reviewer.gui.panels.toolbar import Toolbar
from reviewer.gui.panels.welcome import Welcome
from reviewer.gui.session import Session
from reviewer.gui.table.header import Header
from reviewer.gui.table.listing import Listing
from reviewer.gui.table.model import CaseModel
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import column
from reviewer.gui.widgets.menu import Menu
from reviewer.model.display import one_line
from reviewer.services.user_data import settings

_FILE_MENU = [[Do.REPORT, Do.MAP, Do.RELOAD, Do.REMOVE]]
_CASE_MENU: list[list[Do | str]] = [*MENUS["&Review"], [Do.COPY, Do.COPY_JSON]]


class Window(QMainWindow):
    def __init__(self, reviewer: str) -> None:
        super().__init__()
        self.session = Session(self, reviewer)
        self.commands = Actions(self)
        self._make_panels()
        self._make_flows()
        self._join()
        self._restore_layout()
        self.setAcceptDrops(True)
        self._show_page()

    def _make_panels(self) -> None:
        session, actions, whole = self.session, self.commands, QWidget(self)
        self.toolbar = Toolbar(whole, session, actions)
        self._across = QSplitter(whole, childrenCollapsible=False, handleWidth=4)
        self.sidebar = Sidebar(self._across, session)
        surface = QWidget(self._across)
        surface.setObjectName("surface")
        self._down = QSplitter(Qt.Orientation.Vertical, surface, childrenCollapsible=False)
        self._down.setObjectName("cases")
        self._down.setHandleWidth(8)
        upper = QWidget(self._down)
        self.welcome = Welcome(upper, actions)
        self.chips = Chips(upper, session)
        self.table = CaseTable(upper, CaseModel(session))
        self.header, self.listing = Header(self.table, session), Listing(self.table, session)
        self.notices = Notices(upper, session, actions)
        self.detail = Detail(self._down, session, actions)
        self.status = Status(whole, session, self.listing.cancel)
        upper.setLayout(
            column((self.welcome, 1), self.chips, (self.table, 1), self.notices, spacing=0)
        )
        surface.setLayout(column(self._down))
        whole.setLayout(column(self.toolbar, (self._across, 1), self.status, spacing=0))
        self._across.setStretchFactor(1, 1)
        self.setCentralWidget(whole)

    def _make_flows(self) -> None:
        session, actions, picker = self.session, self.commands, self.toolbar.picker
        self.keeping = Keeping(session, self.listing)
        self.loading = Loading(session, actions, self.listing, picker)
        self.sharing = Sharing(session, actions)
        self.evaluating = Evaluating(session, actions, picker, self.loading)
        self.opening = Opening(session, actions, self.loading, self.sharing, self.evaluating)
        self.reviewing = Reviewing(session, actions, self.table, self.listing, self.detail)
        Bulk(session, actions, self.table, self.reviewing)
        Moving(session, actions, self.table, self.listing, self.sidebar)
        Preferences(session, actions)

    def _join(self) -> None:
        session, actions, search = self.session, self.commands, self.toolbar.search
        actions.refused.connect(self.sharing.complain)
        actions.work_in(self.table, self.sidebar)
        actions.bind(Do.QUIT, self.close)
        actions.bind(Do.TABLE, self._escape)
        actions.bind(Do.SEARCH, search.begin, lambda: session.has_cases)
        actions.bind(Do.CLEAR_FILTER, self.chips.clear, lambda: session.has_cases)
        actions.fill("Columns", self.header.fill_columns)
        actions.fill("Sort by", self.header.fill_sorts)
        for finished_with in (
            *(search.left, self.sidebar.chosen, self.chips.dropped, self.notices.closed),
            *(self.toolbar.picker.activated, self.detail.bar.note.left),
        ):
            finished_with.connect(self._focus_cases)
        for signal in (session.refreshed, session.query_changed, session.jobs.progressed):
            signal.connect(self._show_page)
        self.welcome.examples_wanted.connect(self._attempting(self.opening.open_examples))
        self.welcome.workspace_wanted.connect(self._attempting(self.opening.open_workspace))
        self.listing.progressed.connect(self.status.listing.show_progress)
        self.listing.changed.connect(self._show_count)
        self.table.selected.connect(self._show_selection)
        self.table.customContextMenuRequested.connect(
            lambda place: self._offer(_CASE_MENU, self.table.viewport().mapToGlobal(place))
        )
        self.sidebar.file_menu_wanted.connect(partial(self._offer, _FILE_MENU))

    def _attempting(self, act: Callable[[Any], object]) -> Callable[[Any], None]:
        return lambda value: self.commands.attempt(partial(act, value))

    def _show_page(self) -> None:
        session = self.session
        is_working = session.has_cases or session.jobs.is_busy
        name = f"{one_line(session.ws.path.stem, 80)} – " if session.is_open else ""
        self.setWindowTitle(f"{name}Reviewer".replace("[*]", "[*][*]"))
        if self.welcome.isHidden() != is_working or self.table.isHidden() == is_working:
            self.welcome.setHidden(is_working)
            for panel in (self.sidebar, self.table, self.detail):
                panel.setVisible(is_working)
            self._focus_cases()
        if not is_working:
            self.welcome.show_recent()
        self.commands.update()

    def _show_count(self) -> None:
        self.chips.show_count(None if self.listing.is_outdated else len(self.table.cases.ids))

    def _show_selection(self) -> None:
        self.detail.bar.show_selection(self.table.selected_count())
        self.commands.update()

    def _focus_cases(self) -> None:
        (self.welcome if self.table.isHidden() else self.table).setFocus()

    def _escape(self) -> None:
        """One step back from wherever the user is."""
        if self.toolbar.search.hasFocus():
            self.toolbar.search.give_up()
        elif not (self.table.hasFocus() or self.table.isHidden()):
            pass
        elif self.table.selected_count() > 1:
            self.table.go_to(self.table.row)
        elif self.notices.waiting:
            self.notices.close_latest()
        elif self.status.listing.isVisible() and not self.session.jobs.is_busy:
            self.listing.cancel()
        elif self.session.jobs.is_busy:
            asked = "Stop the work that is under way? Decisions made meanwhile are kept."
            box = questions.confirm(
                self, "Stop?", asked, "&Stop", self.session.jobs.cancel, "Go on"
            )
            self.session.jobs.finished.connect(box.reject)
        elif self.session.query.search:
            self.toolbar.search.give_up()
        self._focus_cases()

    def _offer(self, groups: Sequence[Sequence[Do | str]], place: QPoint) -> None:
        menu = Menu(self)
        for group in groups:
            menu.addSeparator()
            menu.addActions([self.commands[do] for do in group if isinstance(do, Do)])
        menu.show_once(place)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.commands.attempt(partial(self.opening.open_paths, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.is_waiting or not self.reviewing.may_leave(self.close):
            event.ignore()
        elif self.session.jobs.is_busy:
            event.ignore()
            self._ask_to_quit()
        else:
            self._save_layout()
            self.session.close()
            event.accept()

    def quit_now(self) -> None:
        self.session.jobs.stop()
        self.close()

    def _ask_to_quit(self) -> None:
        """An export that was cut short in silence would be taken for a finished one."""
        jobs = self.session.jobs
        asked = f"Not done yet: {jobs.doing}. Reviewer quits when it is, unless you cancel."
        box = questions.confirm(self, "Quit?", asked, "&Stop and quit", self.quit_now)
        jobs.finished.connect(box.accept)
        box.accepted.connect(self._quit_if_well)

    def _quit_if_well(self) -> None:
        if not any(notice.tone == "bad" for notice in self.notices.waiting.values()):
            self.close()

    def _restore_layout(self) -> None:
        room = self.screen().availableGeometry()
        self.resize(min(1280, room.width()), min(800, room.height() - 30))
        self._across.setSizes([240, self.width() - 240])
        self._down.setSizes([self.height() // 2] * 2)
        saved = settings.get("layout", dict[str, str], {})
        for name, restore in (
            ("window", self.restoreGeometry),
            ("across", self._across.restoreState),
            ("down", self._down.restoreState),
        ):
            if name in saved:
                restore(QByteArray.fromBase64(saved[name].encode("ascii", "ignore")))

    def _save_layout(self) -> None:
        states = {"window": self.saveGeometry()}
        if not self.table.isHidden():
            states |= {"across": self._across.saveState(), "down": self._down.saveState()}
        layout = {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}
        settings.put(layout=settings.get("layout", dict[str, str], {}) | layout)
        self.header.save()
