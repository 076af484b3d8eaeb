"""The Summary view: a headline, the table by the chosen names, the causes and the review."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from reviewer.gui.actions import Actions
from reviewer.gui.commands import Command
from reviewer.gui.summary.table import FigureTable
from reviewer.gui.widgets.controls import ComboBox, button, clear_layout, column, row
from reviewer.gui.widgets.labels import LineLabel, label_for, plain_label, sentence
from reviewer.model.audit import AuditResult
from reviewer.model.filter_text import name_title
from reviewer.model.summary import Cell, Summary, SummaryTable

_HOW = "Click a figure, or press Enter on it, to list its cases."
_NO_AUDIT = "A random sample says how many clear cases or bulk decisions can be wrong."
_NO_CASES = "No case fits the filters and the search."


class SummarySection(QWidget):
    """A table under its title. It is hidden while it has no rows."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.table = FigureTable(self, title)
        self.heading = row(plain_label(self, title.upper(), "section", wraps=False), None)
        self.setLayout(column(self.heading, self.table, None, spacing=4))
        self.hide()

    def show_table(self, table: SummaryTable) -> None:
        self.setVisible(bool(table.rows))
        self.table.show_table(table)


class AuditSection(QWidget):
    """Each audit's result so far, and the way to another."""

    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self.results = plain_label(self, name="audits")
        draw = actions.button(self, Command.AUDIT, "Draw an audit…")
        heading = plain_label(self, "AUDITS", "section", wraps=False)
        self.setLayout(column(heading, self.results, row(draw, None), spacing=6))

    def show_results(self, results: Sequence[AuditResult]) -> None:
        self.results.setText("\n".join(sentence(str(each)) for each in results) or _NO_AUDIT)
        self.show()


class SummaryPage(QScrollArea):
    opened = Signal(object)  # a Figure
    names_chosen = Signal(object)

    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.summary: Summary | None = None
        self._offered: object = None
        self.content = content = QWidget(self)
        content.setObjectName("surface")
        self._headline_box = QWidget(content)
        self._headline = row(spacing=0)
        self._headline_box.setLayout(self._headline)
        self._headline_box.setMinimumWidth(100)  # a long one must not widen the page
        self.status = LineLabel(content, role="dim")
        self._rows, self._columns = ComboBox(content), ComboBox(content)
        save = actions.button(content, Command.SAVE_REPORT, "Save as a report…")
        self.table = FigureTable(content, "Summary table")
        self.note = plain_label(content, role="dim")
        self.causes, self.review = (SummarySection(content, t) for t in ("Causes", "Review"))
        self.audits = AuditSection(content, actions)
        choices = (
            *(label_for(self._rows, "Rows", "dim"), self._rows),
            *(label_for(self._columns, "Columns", "dim"), self._columns, save),
        )
        content.setLayout(
            column(
                row(self._headline_box, (self.status, 1), *choices),
                *(self.table, self.note),
                row(
                    (self.causes, 1),
                    (column(self.review, self.audits, None, spacing=14), 1),
                    spacing=20,
                ),
                None,
                spacing=10,
                margins=(20, 14, 20, 14),
            )
        )
        self.setWidget(content)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        content.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        actions.add_shortcuts_to(self)
        for table in (self.table, self.causes.table, self.review.table):
            self.follow(table)
        self._rows.activated.connect(partial(self._choose, self._rows, self._columns))
        self._columns.activated.connect(partial(self._choose, self._columns, self._rows))
        self.clear()
        self.hide()

    def follow(self, table: FigureTable) -> None:
        """Open this table's figures, and keep its current cell in view."""
        table.opened.connect(self.opened)
        table.moved_to.connect(partial(self._keep_in_view, table))

    @property
    def focus_home(self) -> QWidget:
        return self.content if self.table.isHidden() else self.table

    def clear(self) -> None:
        self.summary = None
        clear_layout(self._headline)
        for part in (self.table, self.note, self.causes, self.review, self.audits):
            part.hide()

    def show_summary(self, summary: Summary, names: Sequence[str]) -> None:
        """`names` are what the rows and columns can be."""
        self._offer(list(dict.fromkeys([*names, *summary.by])), summary.by)
        if summary == self.summary:
            return
        had_focus = self.content.hasFocus() or self.table.hasFocus()
        self.summary, has_rows = summary, bool(summary.table.rows)
        self._show_headline(summary.headline)
        self.table.setVisible(has_rows)
        self.table.show_table(summary.table)
        has_cases = any(each.number for cell in summary.headline for each in cell.figures)
        empty = "No check applied to these cases." if has_cases else _NO_CASES
        self.note.setText(f"{summary.table.note} {_HOW}".strip() if has_rows else empty)
        self.note.show()
        self.causes.show_table(summary.causes)
        self.review.show_table(summary.review)
        if had_focus:
            self.focus_home.setFocus()

    def _show_headline(self, cells: Sequence[Cell]) -> None:
        box = self._headline_box
        clear_layout(self._headline)
        for at, cell in enumerate(cells):
            if at:
                self._headline.addWidget(plain_label(box, " · ", "dim", wraps=False))
            for word in cell.words:
                opens = partial(self.opened.emit, word.figure) if word.figure else None
                link = button(box, word.text, opens, role="figure" if at else "headline")
                link.setAutoDefault(True)  # so that Enter presses it
                if word.figure:
                    link.setAccessibleName(str(word.figure))
                    link.setToolTip(f"List the {word.figure}")
                    link.setCursor(Qt.CursorShape.PointingHandCursor)
                link.setEnabled(bool(opens))
                self._headline.addWidget(link)

    def _offer(self, names: Sequence[str], by: Sequence[str]) -> None:
        if (names, by) != self._offered:  # or a list that is open would close
            self._offered = names, by
            options = [("Check" if name == "check" else name_title(name), name) for name in names]
            self._rows.set_options(options, by[0])
            self._columns.set_options([("None", None), *options], by[1] if by[1:] else None)

    def _choose(self, changed: ComboBox, other: ComboBox, _: int) -> None:
        """Choosing the name that the other list has turns the table round."""
        if changed.value == other.value and self.summary:
            earlier = [name for name in self.summary.by if name != changed.value]
            other.choose(earlier[0] if earlier else None)
        self._offered = None
        chosen = dict.fromkeys(filter(None, (self._rows.value, self._columns.value)))
        self.names_chosen.emit(tuple(chosen))

    def _keep_in_view(self, table: FigureTable, place: QPoint) -> None:
        self.ensureVisible(0, table.viewport().mapTo(self.content, place).y(), 0, 90)
