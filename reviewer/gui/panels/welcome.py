"""What the window shows while no case is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Command
from reviewer.gui.theme import application_icon
from reviewer.gui.widgets.controls import button, clear_layout, column, row
from reviewer.gui.widgets.labels import as_html, as_title, plain_label
from reviewer.model.words import shortened
from reviewer.services.user_data import examples, recent

_MOST_RECENT = 6
_ABOUT = (
    "Check machine-written text against exact rules, repair or decide what fails, "
    "and hand back your spreadsheet or a report. Everything stays on this computer."
)
_FORMATS = (
    "Or drop files here: JSON Lines, JSON, CSV, spreadsheets, Parquet, YAML, plain text, "
    "conversations, and the logs of evaluation tools."
)


class WelcomePage(QWidget):
    examples_wanted = Signal(object)
    workspace_wanted = Signal(object)

    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self._page = page = QWidget(self)
        logo = QLabel(page)
        logo.setPixmap(application_icon().pixmap(44, 44))
        open = button(page, "Open files…", actions[Command.OPEN].trigger, icon="open", primary=True)
        paste = button(page, "Paste text", actions[Command.PASTE].trigger, icon="paste")
        scratch = button(page, "Try on typed text", actions[Command.SCRATCH].trigger, icon="run")
        first, built_in = (
            [
                button(page, each.title, partial(self.examples_wanted.emit, [each]), role="link")
                for each in group
            ]
            for group in (examples.WALKTHROUGH, examples.BUILT_IN)
        )
        manual = button(page, "Manual", actions[Command.MANUAL].trigger, icon="info")
        samples = *first, self._heading("FOR THE BUILT-IN EVALUATORS"), *built_in
        self._recent = column(spacing=0)
        self._recent_heading = self._heading("RECENT WORKSPACES")
        lists = row(
            (column(self._heading("EXAMPLES"), *samples, None, spacing=0), 1),
            (column(self._recent_heading, self._recent, None, spacing=0), 1),
        )
        page.setLayout(
            column(
                row(logo, (plain_label(page, "Reviewer", "title"), 1), spacing=12),
                plain_label(page, _ABOUT),
                row(open, paste, scratch, manual, None),
                plain_label(page, _FORMATS, "dim"),
                lists,
                spacing=14,
            )
        )
        self.setLayout(column(None, row(None, page, None), None))
        self.setFocusProxy(open)
        self.restyle()

    def restyle(self) -> None:
        self._page.setFixedWidth(min(900, 72 * self.fontMetrics().horizontalAdvance("0")))

    def show_recent(self) -> None:
        clear_layout(self._recent)
        paths = recent.workspaces()[:_MOST_RECENT]
        for path in paths:
            self._recent.addWidget(self._link(path))
        self._recent_heading.setText("RECENT WORKSPACES" if paths else "")

    def _link(self, path: Path) -> QWidget:
        wanted = partial(self.workspace_wanted.emit, path)
        link = button(self._page, as_title(shortened(path.stem, 36)), wanted, role="link")
        link.setToolTip(as_html(str(path)))
        return link

    def _heading(self, text: str) -> QLabel:
        label = plain_label(self._page, text, "section")
        label.setContentsMargins(8, 10, 0, 4)
        return label
