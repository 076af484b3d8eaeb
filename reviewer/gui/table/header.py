"""Which columns show, how wide they are, and which one sorts."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from reviewer.gui.browse_state import BrowseState
from reviewer.gui.table import columns
from reviewer.gui.table.columns import Column
from reviewer.gui.table.row_painter import PADDING
from reviewer.gui.table.view import CaseTable
from reviewer.gui.widgets.controls import Menu
from reviewer.gui.widgets.labels import as_title
from reviewer.model.filters import field_of
from reviewer.services.user_data import settings
from reviewer.services.user_data.field_choices import FieldUse

_INPUT = "input"
_PER_WORKSPACE = ("file", "reviewer", "origin")  # as fields are; other columns are the same in all
_NARROW = {"file": 10, _INPUT: 15, "cause": 17}  # least widths beside the panes
_KEPT_WHOLE = {"id": 16, "cause": 26}  # up to these widths, the input gives them its room
_MEASURED_CAUSES = 20
_MEASURED_ROWS = 8  # at the top of a list, and as many spread over it
_GIVING_WAY = ("outcome", "agrees", "origin", "reviewer", _INPUT)


class ColumnController(QObject):
    """Widths are kept in characters, so that they follow the text size."""

    def __init__(self, table: CaseTable, state: BrowseState, choose_fields: QAction) -> None:
        super().__init__(table)
        self._choose_fields = choose_fields
        self._table, self._state, self._header = table, state, table.horizontalHeader()
        self._shown = settings.get(
            "columns", list[str], [each.name for each in columns.DEFAULT_COLUMNS]
        )
        self._widths = settings.get("column_widths", dict[str, int], {})
        self._widths.pop(_INPUT, None)
        self._needed: dict[str, int] = {}  # only grows, so that a filter makes nothing jump
        self._widest_cause = 0  # in pixels
        self._asked_for: set[str] = set()  # these no longer give way
        self._is_arranging = self._is_narrow = False
        header = self._header
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(self._offer_columns)
        header.sectionClicked.connect(self._clicked)
        header.sectionResized.connect(self._resized)
        # Qt would answer these by selecting a column, or by measuring its rows.
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        table.viewport().installEventFilter(self)
        table.cases.modelReset.connect(self._measure)
        table.cases.rowsInserted.connect(self._measure_added)
        state.query_changed.connect(self._show_sort)
        for signal in (state.runs_changed, state.fields.changed):
            signal.connect(self._choose_columns)
        self._choose_columns()

    def save(self) -> None:
        settings.put(columns=self._shown, column_widths=self._widths)

    def set_narrow(self, is_narrow: bool) -> None:
        """Beside the panes, columns that the panes repeat give way to the others."""
        self._is_narrow = is_narrow
        self._arrange()

    def fill_columns(self, menu: QMenu) -> None:
        chosen = enumerate(self._table.cases.columns)
        shown = [each.name for at, each in chosen if not self._header.isSectionHidden(at)]
        for column in self._available():
            is_output = column.name.startswith(columns.OUTPUT)
            action = menu.addAction(as_title("Output: " * is_output + column.title))
            action.setCheckable(True)
            action.setChecked(column.name in shown)
            action.setEnabled(column.name != _INPUT or _INPUT not in shown)
            action.triggered.connect(
                partial(self._show_column, column.name, column.name not in shown)
            )
        menu.addSeparator()
        menu.addAction(self._choose_fields)

    def fill_sorts(self, menu: QMenu) -> None:
        sorts = [(each.title, each.name) for each in self._table.cases.columns if each.sorts]
        for title, name in (("File order", None), *sorts):
            action = menu.addAction(as_title(title))
            action.setCheckable(True)
            action.setChecked(name == self._state.query.sort)
            action.setEnabled(self._state.has_cases)
            action.triggered.connect(partial(self._sort_by, name))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self._arrange()
        return False

    def _available(self) -> list[Column]:
        fields = self._state.fields
        names = dict.fromkeys([*fields.unasked(FieldUse.COLUMN), *fields.names(FieldUse.COLUMN)])
        case, outcome, input, *results = columns.DEFAULT_COLUMNS
        if not (fields.has_expected or self._state.totals.differs):
            results = [each for each in results if each.name != "agrees"]
        return [
            *(case, columns.FILE_COLUMN, outcome, input, *results),
            *(each for each in columns.DECIDER_COLUMNS if each.name in names),
            *map(columns.of_field, filter(None, map(field_of, names))),
            *columns.OPTIONAL_COLUMNS,
            *map(columns.of_output, self._state.output_fields()),
        ]

    def _choose_columns(self) -> None:
        wanted = {_INPUT, *self._shown, *self._state.fields.names(FieldUse.COLUMN)}
        chosen, table = [each for each in self._available() if each.name in wanted], self._table
        if [each.name for each in chosen] != [each.name for each in table.cases.columns]:
            self._is_arranging = True
            table.cases.set_columns(chosen)
            self._measure()
            table.viewport().update()

    def _show_column(self, name: str, is_shown: bool, *_: object) -> None:
        self._shown = [each for each in self._shown if each != name]
        self._asked_for.add(name)
        if field_of(name) or name in _PER_WORKSPACE:
            if self._state.is_open:
                self._state.fields.choose(FieldUse.COLUMN, {name: is_shown})
        elif is_shown:
            self._shown.append(name)
        self._choose_columns()
        self._arrange()

    def _offer_columns(self, place: QPoint) -> None:
        menu = Menu(self._table)
        self.fill_columns(menu)
        menu.popup_and_delete(self._header.mapToGlobal(place))

    def _clicked(self, section: int) -> None:
        column = self._table.cases.columns[section]
        if column.sorts:
            self._sort_by(column.name)
        self._show_sort()

    def _sort_by(self, name: str | None, *_: object) -> None:
        """Repeated clicks sort ascending, descending, and in file order."""
        query = self._state.query
        is_again = name is not None and query.sort == name
        if is_again and query.descending:
            name, is_again = None, False
        self._state.update_query(sort=name, descending=is_again, stay=name is None)

    def _show_sort(self) -> None:
        query, names = self._state.query, [each.name for each in self._table.cases.columns]
        order = Qt.SortOrder.DescendingOrder if query.descending else Qt.SortOrder.AscendingOrder
        self._header.setSortIndicator(names.index(query.sort) if query.sort in names else -1, order)

    def _character(self) -> int:
        return self._table.fontMetrics().horizontalAdvance("0")

    def _resized(self, section: int, old: int, new: int) -> None:
        """The input takes the room that is left, so dragging its edge resizes the next column."""
        if self._is_arranging:
            return
        shown = self._table.cases.columns
        if shown[section].name == _INPUT and section + 1 < len(shown):
            section, new = section + 1, self._header.sectionSize(section + 1) + old - new
        if shown[section].name != _INPUT:
            self._widths[shown[section].name] = max(4, round(new / self._character()))
        self._arrange()

    def _measure(self) -> None:
        rows = range(len(self._table.cases.ids))
        if not self._state.runs:
            self._needed.clear()
            self._widest_cause = 0
        spread = rows[:: -max(1, len(rows) // _MEASURED_ROWS)]
        self._fit_to([*rows[:_MEASURED_ROWS], *spread])

    def _measure_added(self, parent: object, first: int, last: int) -> None:
        if first < _MEASURED_ROWS:
            self._measure()
        else:
            self._fit_to([last])

    def _fit_to(self, rows: list[int]) -> None:
        """Columns of short texts leave their room to the input."""
        cases, width_of = self._table.cases, self._table.fontMetrics().horizontalAdvance
        for at, column in enumerate(cases.columns):
            if rows and (column.name in ("id", "file", "cause") or field_of(column.name)):
                cells = [cases.cells(row)[at] for row in rows]
                if column.name == "cause":
                    causes = self._state.totals.causes[:_MEASURED_CAUSES]
                    cells += [columns.cause_cell(cause.title) for cause in causes]
                    texts = [cell.text for cell in cells]  # whole, since they wrap
                    self._widest_cause = max(self._widest_cause, *map(width_of, texts))
                else:
                    texts = [(len(c.text) > column.widths[1] and c.brief) or c.text for c in cells]
                pixels = max(map(width_of, (f"{column.title}  ", *texts))) + 2 * PADDING
                needed = pixels // self._character() + (2 if at else 3)  # with a note's mark
                self._needed[column.name] = max(needed, self._needed.get(column.name, 0))
        self._arrange()

    def _arrange(self) -> None:
        table, character = self._table, self._character()
        room = table.viewport().width()
        spans = self._spans(room / character)
        least, most = (sum(span[end] for span in spans.values()) for end in (0, 1))
        share = max(0.0, min(1.0, (room / character - least) / max(1, most - least)))
        widths = {
            name: max(4 * character, round(character * (low + share * (high - low))))
            for name, (low, high) in spans.items()
        }
        filler = next(name for name in (_INPUT, "cause", *spans) if name in spans)
        others = sum(widths.values()) - widths[filler]
        widths[filler] = max(spans[filler][0] * character, room - others)
        self._is_arranging = True
        for section, column in enumerate(table.cases.columns):
            self._header.setSectionHidden(section, column.name not in widths)
            if column.name in widths:
                self._header.resizeSection(section, widths[column.name])
        self._is_arranging = False
        is_cause_cut = "cause" in widths and self._widest_cause + 2 * PADDING > widths["cause"]
        table.set_wrapping(self._is_narrow or is_cause_cut)
        table.cases.set_input_width(table.characters_in(widths.get(_INPUT, 0)))
        self._show_sort()

    def _spans(self, room: float) -> dict[str, tuple[int, int]]:
        """The least and the most width of each column that shows, in characters."""
        spans = {column.name: column.widths for column in self._table.cases.columns}
        for name in self._needed.keys() & spans:
            (least, most), needed = spans[name], self._needed[name]
            spans[name] = min(needed, _KEPT_WHOLE.get(name, max(least, 15))), min(needed, most)
        for name in _NARROW.keys() & spans if self._is_narrow else ():
            spans[name] = min(_NARROW[name], spans[name][0]), spans[name][1]
        spans |= {name: (own, own) for name, own in self._widths.items() if own and name in spans}
        for name in _GIVING_WAY if self._is_narrow else ():
            is_crowded = len(spans) > 1 and sum(least for least, _ in spans.values()) > room
            if is_crowded and name not in self._asked_for:
                spans.pop(name, None)
        return spans
