"""The main window. It arranges the panels, and joins them to the commands."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.arrangement import Arrangement
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.commands import CASE_MENU, FILE_MENU, Command
from reviewer.gui.controllers import Context
from reviewer.gui.controllers.audits import AuditController
from reviewer.gui.controllers.autosave import AutosaveController
from reviewer.gui.controllers.case_review import ReviewController
from reviewer.gui.controllers.comparison import ComparisonController
from reviewer.gui.controllers.evaluation import EvaluationController
from reviewer.gui.controllers.exchange import ExchangeController
from reviewer.gui.controllers.file_import import ImportController
from reviewer.gui.controllers.file_open import OpenController
from reviewer.gui.controllers.filtering import FilterController
from reviewer.gui.controllers.navigation import NavigationController
from reviewer.gui.controllers.preferences import PreferencesController
from reviewer.gui.controllers.reading import ReadingController
from reviewer.gui.controllers.summary import SummaryController
from reviewer.gui.messages import Messages
from reviewer.gui.panels.audit_bar import AuditBar
from reviewer.gui.panels.chips import FilterChips
from reviewer.gui.panels.detail import DetailPanel
from reviewer.gui.panels.notices import NoticePanel
from reviewer.gui.panels.sidebar import Sidebar
from reviewer.gui.panels.status import StatusBar
from reviewer.gui.panels.toolbar import Toolbar
from reviewer.gui.panels.welcome import WelcomePage
from reviewer.gui.session import Session
from reviewer.gui.summary.page import SummaryPage
from reviewer.gui.table.header import ColumnController
from reviewer.gui.table.model import CaseModel
from reviewer.gui.table.row_loader import RowLoader
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets import questions
from reviewer.gui.widgets.controls import Menu, column
from reviewer.gui.widgets.splitter import Splitter
from reviewer.model.display import one_line


class Window(QMainWindow):
    def __init__(self, reviewer: str) -> None:
        super().__init__()
        self.messages = Messages(self)
        self.session = Session(self, reviewer, self.messages)
        self.state = BrowseState(self.session, self.messages)
        self.commands = Actions(self)
        self._make_panels()
        self._make_controllers()
        self._connect()
        self.setAcceptDrops(True)
        self._show_page()

    def _make_panels(self) -> None:
        state, actions, central = self.state, self.commands, QWidget(self)
        self.toolbar = Toolbar(central, state, actions)
        self._columns = QSplitter(central, childrenCollapsible=False, handleWidth=4)
        self.sidebar = Sidebar(self._columns, state)
        surface = QWidget(self._columns)
        surface.setObjectName("surface")
        self.chips = FilterChips(surface, state)
        self._cases = Splitter(surface, 8)
        self._cases.setObjectName("cases")
        upper = QWidget(self._cases)
        self.welcome = WelcomePage(upper, actions)
        self.audit_bar = AuditBar(upper, state)
        self.table = CaseTable(upper, CaseModel(state))
        self.header = ColumnController(self.table, state, actions[Command.FIELDS])
        self.row_loader = RowLoader(self.table, self.session, state, self.messages)
        self.summary_page = SummaryPage(upper, actions)
        self.notices = NoticePanel(upper, self.messages, actions)
        self.detail = DetailPanel(self._cases, state, actions)
        self.status = StatusBar(central, state, self.messages)
        pages = self.audit_bar, (self.table, 1), (self.summary_page, 1)
        upper.setLayout(column((self.welcome, 1), *pages, self.notices, spacing=0))
        surface.setLayout(column(self.chips, (self._cases, 1), spacing=0))
        central.setLayout(column(self.toolbar, (self._columns, 1), self.status, spacing=0))
        self._columns.setStretchFactor(1, 1)
        self.setCentralWidget(central)
        splitters = self._columns, self._cases
        self.arrangement = Arrangement(self, state, splitters, self.detail, self.header)

    def _make_controllers(self) -> None:
        context = Context(self, self.commands, self.session, self.state, self.messages)
        table, row_loader, picker = self.table, self.row_loader, self.toolbar.picker
        AutosaveController(context, row_loader)
        importer = ImportController(context, row_loader, picker)
        self.exchange = ExchangeController(context)
        ComparisonController(context)
        self.evaluation = EvaluationController(context, picker, importer)
        self.opener = OpenController(context, importer, self.exchange, self.evaluation)
        self.review_controller = ReviewController(context, table, row_loader, self.detail)

        NavigationController(context, table, row_loader, self.sidebar)
        ReadingController(context, self.detail)
        self._filters = FilterController(context, self.sidebar)
        self.summary = SummaryController(context, self.summary_page)
        AuditController(context)
        PreferencesController(context)

    def _connect(self) -> None:
        session, state, actions = self.session, self.state, self.commands
        search = self.toolbar.search
        actions.refused.connect(self.exchange.show_error)
        actions.add_shortcuts_to(self.table, self.sidebar)
        actions.add_paging_to(self.table)
        actions.bind(Command.QUIT, self.close)
        actions.bind(Command.TABLE, self._escape)
        actions.bind(Command.SEARCH, search.begin, lambda: state.has_cases)
        actions.bind(Command.CLEAR_FILTER, self.chips.clear, lambda: state.has_cases)
        actions.fill(Command.COLUMNS, self.header.fill_columns)
        actions.fill(Command.LAYOUT, self.arrangement.fill_menu)
        actions.fill(Command.SORT, self.header.fill_sorts)
        for signal in (
            *(search.left, self.sidebar.chosen, self.chips.dropped, self.notices.closed),
            *(
                self.toolbar.picker.activated,
                self.detail.bar.note.left,
                self.detail.find_bar.closed,
            ),
        ):
            signal.connect(self._focus_cases)
        for signal in (state.refreshed, state.query_changed, session.jobs.progressed):
            signal.connect(self._show_page)
        self.summary.changed.connect(self._follow_summary)
        self.toolbar.pages.chosen.connect(self.summary.show)
        self.chips.back_wanted.connect(self.summary.go_back)
        self.welcome.examples_wanted.connect(actions.guarded(self.opener.open_examples))
        self.welcome.workspace_wanted.connect(actions.guarded(self.opener.open_workspace))
        self.row_loader.progressed.connect(self.status.list_progress.show_progress)
        self.status.list_progress.cancelled.connect(self.row_loader.cancel)
        state.fields.is_listing = lambda: self.row_loader.is_busy
        state.fields.progressed.connect(self.status.count_progress.show_progress)
        self.status.count_progress.cancelled.connect(state.fields.cancel)
        session.jobs.progressed.connect(self.status.job_progress.show_progress)
        self.status.job_progress.cancelled.connect(session.jobs.cancel)
        session.closing.connect(self.notices.clear)
        self.row_loader.changed.connect(self._show_count)
        self.table.selected.connect(self._show_selection)
        self.table.customContextMenuRequested.connect(self._show_case_menu)
        self.sidebar.file_menu_wanted.connect(partial(self._show_menu, FILE_MENU))

    def _show_page(self) -> None:
        session, state = self.session, self.state
        is_working = state.has_cases or session.jobs.is_busy
        name = f"{one_line(session.path.stem, 80)} – " if session.path else ""
        self.setWindowTitle(f"{name}Reviewer".replace("[*]", "[*][*]"))
        is_summary = self.commands.are_cases_hidden = self.summary.is_shown
        shown = {self.welcome: not is_working, self.summary_page: is_summary}
        shown |= dict.fromkeys(
            (self.sidebar, self.table, self.detail), is_working and not is_summary
        )
        if any(panel.isHidden() == is_shown for panel, is_shown in shown.items()):
            for panel in sorted(shown, key=shown.__getitem__):  # hide first, or the window grows
                panel.setVisible(shown[panel])
            self._focus_cases()
        if not is_working:
            self.welcome.show_recent()
        self.commands.update()

    def _follow_summary(self) -> None:
        summary = self.summary
        self.toolbar.pages.show_page(summary.is_shown)
        self.chips.offer_way_back(self.commands.key(Command.TABLE) if summary.can_return else None)
        self._show_count()
        self._show_page()

    def _show_count(self) -> None:
        is_unknown = self.row_loader.is_outdated or self.summary.is_shown
        self.chips.show_count(None if is_unknown else len(self.table.cases.ids))

    def _show_selection(self) -> None:
        if (rows := self.table.selected_count()) != self.detail.bar.selected:
            self.detail.bar.show_selection(rows)
            self.commands.update()

    def _focus_cases(self) -> None:
        self._focus_home().setFocus()

    def _focus_home(self) -> QWidget:
        if self.summary.is_shown:
            return self.summary_page.focus_home
        return self.welcome if self.table.isHidden() else self.table

    def _escape(self) -> None:
        """Esc leaves the innermost thing: a box, selection, notice, job, figure or search."""
        if self.toolbar.search.hasFocus():
            self.toolbar.search.clear_search()
        elif self.detail.find_bar.isVisible() and not self.detail.bar.note.hasFocus():
            self.detail.find_bar.end()
        elif not (self._focus_home().hasFocus() or self.welcome.isVisible()):
            pass
        elif self.table.selected_count() > 1 and not self.summary.is_shown:
            self.table.go_to(self.table.row)
        elif self.notices.pending:
            self.notices.close_latest()
        elif self.status.list_progress.isVisible() and not self.session.jobs.is_busy:
            self.row_loader.cancel()
        elif self.status.count_progress.isVisible():
            self.state.fields.cancel()
        elif self.session.jobs.is_busy:
            jobs = self.session.jobs
            text = "Stop the work that is under way? Decisions made meanwhile are kept."
            box = questions.confirm(self, "Stop?", text, "&Stop", jobs.cancel, "Go on")
            jobs.finished.connect(box.reject)
        elif self.summary.can_return:
            self.summary.go_back()
        elif self.summary.is_shown and not self.state.query.search:
            self.summary.show(False)
        elif self.state.query.search:
            self.toolbar.search.clear_search()
        self._focus_cases()

    def _show_menu(self, commands: list[Command], place: QPoint) -> None:
        self.commands.add_entries(Menu(self), commands).popup_and_delete(place)

    def _show_case_menu(self, place: QPoint) -> None:
        menu, cell, cases = Menu(self), self.table.indexAt(place), self.table.cases
        if cell.isValid():
            name = cases.columns[cell.column()].name
            self._filters.add_cell_filters(menu, cases.ids[cell.row()], name)
        self.commands.add_entries(menu, CASE_MENU)
        menu.popup_and_delete(self.table.viewport().mapToGlobal(place))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.open_files(paths)

    def open_files(self, paths: list[Path]) -> None:
        self.commands.guarded(self.opener.open_paths)(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.is_waiting or not self.review_controller.may_leave(self.close):
            event.ignore()
        elif self.session.jobs.is_busy:
            event.ignore()
            self._ask_to_quit()
        else:
            self.arrangement.save()
            self.header.save()
            self.session.close()
            event.accept()

    def quit_now(self) -> None:
        self.session.jobs.stop()
        self.close()

    def _ask_to_quit(self) -> None:
        """Quitting silently would let a user take a stopped export for a finished one."""
        jobs = self.session.jobs
        question = f"Still under way: {jobs.title}. Reviewer will quit when that is done."
        box = questions.confirm(
            self, "Quit?", question, "&Stop and quit", self.quit_now, "Do not quit"
        )
        jobs.finished.connect(box.accept)
        box.accepted.connect(self._quit_unless_failed)

    def _quit_unless_failed(self) -> None:
        if not any(notice.tone == "bad" for notice in self.notices.pending.values()):
            self.close()
