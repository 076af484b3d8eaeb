"""Choosing the fields that are columns, are counted in the sidebar, and are searched."""

from collections.abc import Callable, Collection, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from reviewer.gui.widgets.controls import FindBox, button
from reviewer.gui.widgets.dialog import Dialog
from reviewer.gui.widgets.labels import as_html, as_title, plain_label, sentence
from reviewer.model.errors import ReviewerError
from reviewer.model.filter_text import name_title
from reviewer.model.filters import field_of
from reviewer.services.user_data.field_choices import FieldChoices, FieldUse

_USES = {FieldUse.COLUMN: "Column", FieldUse.FACET: "Sidebar", FieldUse.SEARCH: "Search"}
_FIRST_USE = 2  # the number of its column
_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class FieldsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        examples: Mapping[str, str],
        in_use: Mapping[FieldUse, Collection[str]],
        wanted: FieldUse,
        resolve: Callable[[str], str],
    ) -> None:
        """Enter or a double click gives a field the `wanted` use. `resolve` names a typed path."""
        super().__init__(parent, "Fields")
        self._in_use, self._resolve = in_use, resolve
        self._wanted = _FIRST_USE + list(_USES).index(wanted)
        self._names: list[str] = []
        self._boxes: dict[tuple[FieldUse, str], QTableWidgetItem] = {}
        self.table = table = self._make_table()
        self._find = FindBox(self, "Find a field, or type a path", table)
        self._find.textChanged.connect(self._narrow)
        self._add = button(self, "", self._add_typed, role="link")
        self._add.hide()
        for name, example in examples.items():
            self._append(name, example)
        table.setCurrentCell(0, self._wanted)
        table.cellDoubleClicked.connect(self._double_clicked)
        hint = "Show a field as a column, count its values in the sidebar, or search in it."
        parts = plain_label(self, hint, "dim"), self._find, (table, 1), self._add
        self.arrange(*parts, buttons=self.ok_cancel("Apply"), size=(112, 36))
        self._find.setFocus()

    def changes(self) -> FieldChoices:
        changed: FieldChoices = {use: {} for use in _USES}
        for (use, name), box in self._boxes.items():
            if (is_on := box.checkState() is _ON) != (name in self._in_use[use]):
                changed[use][name] = is_on
        return changed

    def accept(self) -> None:
        if self._find.hasFocus() and self._find.text().strip():
            if not (self._shown_rows() or self._add_typed()):
                return
            if box := self.table.item(self.table.currentRow(), self._wanted):
                box.setCheckState(_ON)
        super().accept()

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, _FIRST_USE + len(_USES), self)
        table.setObjectName("pairs")
        table.setAccessibleName("Fields")
        table.setHorizontalHeaderLabels(["Field", "Example", *_USES.values()])
        table.setEditTriggers(table.EditTrigger.NoEditTriggers)
        table.setSelectionMode(table.SelectionMode.SingleSelection)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.verticalHeader().hide()
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setDefaultSectionSize(10 * self.fontMetrics().horizontalAdvance("0"))
        for section in range(_FIRST_USE):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
        return table

    def _append(self, name: str, example: str) -> None:
        row, title = len(self._names), sentence(name_title(name), 200)
        self._names.append(name)
        self.table.insertRow(row)
        for column, text in enumerate((title, sentence(example, 200))):
            cell = QTableWidgetItem(text)
            cell.setToolTip(as_html(text))
            self.table.setItem(row, column, cell)
        for column, (use, words) in enumerate(_USES.items(), _FIRST_USE):
            if use is FieldUse.FACET or field_of(name):
                box = self._boxes[use, name] = QTableWidgetItem()
                box.setCheckState(_ON if name in self._in_use[use] else _OFF)
                box.setData(Qt.ItemDataRole.AccessibleTextRole, f"{title}: {words}")
                self.table.setItem(row, column, box)

    def _shown_rows(self) -> Sequence[int]:
        return [row for row in range(len(self._names)) if not self.table.isRowHidden(row)]

    def _narrow(self) -> None:
        typed = self._find.text().strip()
        titles = [name_title(name).casefold() for name in self._names]
        words = typed.casefold().split()
        for row, title in enumerate(titles):
            self.table.setRowHidden(row, not all(word in title for word in words))
        shown = self._shown_rows()
        best = next((row for row in shown if titles[row] == typed.casefold()), None)
        self.table.setCurrentCell(next(iter(shown), -1) if best is None else best, self._wanted)
        self._add.setText(f"Use the path “{as_title(typed)}”")
        self._add.setVisible(not shown and bool(typed))
        self.show_error()

    def _add_typed(self) -> bool:
        try:
            name = self._resolve(self._find.text().strip())
        except ReviewerError as error:
            self.show_error(error)
            return False
        if name not in self._names:
            self._append(name, "")
        self.table.showRow(row := self._names.index(name))
        self.table.setCurrentCell(row, self._wanted)
        self._add.hide()
        return True

    def _double_clicked(self, row: int, column: int) -> None:
        if column < _FIRST_USE and (box := self.table.item(row, self._wanted)):
            box.setCheckState(_OFF if box.checkState() is _ON else _ON)
