"""Two files of the workspace, paired by id."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from reviewer.gui import case_text
from reviewer.gui.table.model import Index
from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import Banner, ComboBox, button, column, row
from reviewer.gui.widgets.count_list import CountEntry, CountList
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import LineLabel, label_for
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.comparison import Comparison, PairChange
from reviewer.model.display import one_line
from reviewer.model.item import Item, TableRow
from reviewer.model.jsonvalue import differing_keys
from reviewer.model.progress import ProgressCallback
from reviewer.model.result import Span
from reviewer.model.run import Run
from reviewer.model.words import count
from reviewer.services import highlights
from reviewer.services.browse import CaseDetails

_ROOT = QModelIndex()
_MOST_CACHED = 500


class ComparisonSource(NamedTuple):
    """The workspace as the comparison dialog needs it."""

    runs: Callable[[], Sequence[Run]]
    comparer_for: Callable[[int, int], Callable[[ProgressCallback], Comparison]]
    table_rows: Callable[[Sequence[int]], dict[int, TableRow]]
    case_at: Callable[[int], CaseDetails | None]


class _PairModel(QAbstractListModel):
    def __init__(self, parent: QWidget, source: ComparisonSource) -> None:
        super().__init__(parent)
        self._source = source
        self.old: Sequence[int] = ()
        self.new: Sequence[int] = ()
        self._text = lru_cache(_MOST_CACHED)(self._read_text)

    def replace(self, old: Sequence[int], new: Sequence[int]) -> None:
        self.beginResetModel()
        self.old, self.new = old, new
        self._text.cache_clear()
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.old)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self._text(index.row()) if role == Qt.ItemDataRole.DisplayRole else None

    def _read_text(self, number: int) -> str:
        ids = self.old[number], self.new[number]
        found = self._source.table_rows(ids)
        outcomes = " → ".join(found[id].outcome for id in ids if id in found)
        label = next((each.label for each in found.values()), "")
        return f"{one_line(label, 18)}  ·  {outcomes}"


class _PairList(QTableView):
    """A table, because Qt's list lays out every row."""

    def __init__(self, parent: QWidget, model: _PairModel) -> None:
        super().__init__(parent, showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setObjectName("pairs")
        self.setAccessibleName("Paired cases")
        self.setModel(model)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(round(self.fontMetrics().height() * 1.6))

    def keyboardSearch(self, search: str) -> None:
        """Disabled: Qt would read every row."""


class _PairSide(QWidget):
    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self._name, self._heading = name, LineLabel(self, role="section")
        self.input, self._output = TextPane(self, f"{name} input"), TextPane(self, f"{name} output")
        self._banner = Banner(self)
        self._banner.setMinimumHeight(4 * self.fontMetrics().lineSpacing())  # so both sides line up
        self.setLayout(
            column(self._heading, (self.input, 3), (self._output, 2), self._banner, spacing=6)
        )

    def show_item(self, item: Item | None, other: Item | None, changed: list[Span]) -> None:
        self._heading.setText(
            self._name.upper() + (f"  ·  {one_line(str(item.source))}" if item else "")
        )
        self._banner.setVisible(item is not None)
        if item is None:
            self.input.show_message("No case of this file is paired with it." if other else "")
            self._output.show_message("")
            return
        self.input.show_fields(item.input or {"record": item.raw}, changed)
        self._output.show_json(item.output, differing_keys(item.output, (other or item).output))
        self._banner.set_message(*case_text.item_banner(item))


class CompareDialog(Dialog):
    files_wanted = Signal()

    def __init__(self, parent: QWidget, source: ComparisonSource) -> None:
        super().__init__(parent, "Compare two files")
        self._source = source
        self._comparison: Comparison | None = None
        self._old, self._new = ComboBox(self), ComboBox(self)
        add = button(self, "&Add files to the workspace…", self.files_wanted.emit)
        self._message = LineLabel(self, role="dim")
        self.changes = CountList(self, "Kinds of change", len(PairChange))
        self.changes.chosen.connect(lambda entry: self._show_change(entry.value))
        self._pairs = _PairModel(self, source)
        self._list = _PairList(self, self._pairs)
        self._list.selectionModel().currentChanged.connect(self._show_pair)
        self._versions = _PairSide(self, "Old"), _PairSide(self, "New")
        self.work = LatestRequest(self, self._show_comparison, self.show_error)
        left = column(self.changes, (self._list, 1))
        self.arrange(
            row(
                *(label_for(self._old, "O&ld"), (self._old, 1)),
                *(label_for(self._new, "&New"), (self._new, 1), add),
            ),
            self._message,
            (row((left, 3), *((version, 4) for version in self._versions), spacing=12), 1),
            buttons=[self.cancel_button("Close")],
            size=(124, 38),
        )
        for choice in (self._old, self._new):
            choice.activated.connect(self._compare)

        self.update_files()

    def update_files(self) -> None:
        runs = [(run.name, run.id) for run in self._source.runs()]
        self._old.set_options(runs, runs[max(-2, -len(runs))][1] if runs else None)
        self._new.set_options(runs, runs[-1][1] if runs else None)
        self._compare()

    def _compare(self) -> None:
        old, new = self._old.value, self._new.value
        self.work.cancel()
        self._show_comparison(Comparison(dict.fromkeys(PairChange, ((), ()))))
        if old == new:
            self._message.setText("Choose two different files. Add them if they are not listed.")
            return
        self._message.setText("Comparing…")
        self.work.request(self._source.comparer_for(old, new))
        self.work.wait_briefly()

    def _show_comparison(self, comparison: Comparison) -> None:
        self._comparison = comparison
        unpaired = comparison.size(PairChange.REPEATED_ID) + comparison.size(PairChange.MISSING_ID)
        left_out = f" {count(unpaired, 'case')} with a repeated or missing id cannot be paired."
        self._message.setText(
            "Cases are paired by id, and differences are marked." + left_out * bool(unpaired)
        )
        self._show_change(next(filter(comparison.size, PairChange), PairChange.REGRESSED))

    def _show_change(self, shown: PairChange) -> None:
        if comparison := self._comparison:
            self.changes.show_entries(
                CountEntry(s, s.words.capitalize(), comparison.size(s), s is shown)
                for s in PairChange
            )
            self._pairs.replace(*comparison.rows[shown])
            self._list.setCurrentIndex(self._pairs.index(0))
            self._show_pair()
            self._list.setFocus()

    def _show_pair(self) -> None:
        old = new = None
        if (number := self._list.currentIndex().row()) >= 0:
            rows = self._pairs.old[number], self._pairs.new[number]
            old, new = (case.item if case else None for case in map(self._source.case_at, rows))
        changed = highlights.changed_spans(old.input, new.input) if old and new else ([], [])
        self._versions[0].show_item(old, new, changed[0])
        self._versions[1].show_item(new, old, changed[1])
