"""The tabbed input and output panes of the current case."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from reviewer.evaluators import BUILT_IN
from reviewer.gui import case_text
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import button, column, row
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.item import Item
from reviewer.model.result import Span
from reviewer.services import highlights
from reviewer.services.browse import CaseDetails

INPUT, RECORD, PROMPT, EARLIER = "Input", "Record", "Prompt", "Earlier"
OUTPUT, FIX, HISTORY = "Output", "Fix", "History"
_AGREEMENT = {None: "", True: "  ·  agrees with expected", False: "  ·  differs from expected"}


class _TabbedPane(QWidget):
    """A pane with tabs. The chosen one stays chosen, for the cases that have it."""

    switched = Signal()

    def __init__(self, parent: QWidget, name: str, tabs: tuple[str, ...]) -> None:
        super().__init__(parent)
        self._first = self._wanted = self.tab = tabs[0]
        self.heading = LineLabel(self, role="section")
        self._tabs = {tab: button(self, tab, partial(self.choose, tab), role="tab") for tab in tabs}
        self.pane = TextPane(self, name)
        for tab in self._tabs.values():
            tab.setCheckable(True)
            tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        top = row((self.heading, 1), *self._tabs.values(), spacing=0)
        self.setLayout(column(top, (self.pane, 1), spacing=3))
        self.setMinimumWidth(160)

    def choose(self, tab: str) -> None:
        self._wanted = tab
        self.switched.emit()

    def toggle(self, tab: str) -> None:
        self.choose(self._first if self.tab == tab else tab)

    def _show_tabs(self, hidden: dict[str, bool]) -> None:
        self.tab = self._first if hidden.get(self._wanted) else self._wanted
        for name, tab in self._tabs.items():
            tab.setHidden(hidden.get(name, False))
            tab.setChecked(name == self.tab)

    def _title(self, text: str) -> None:
        self.heading.setText(sentence(text))


class InputPanel(_TabbedPane):
    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent, "Raw input", (INPUT, RECORD, PROMPT, EARLIER))
        self._state = state
        self.evidence = LatestRequest(self, self._show_input)

    def show_case(self, current: CaseDetails | None, earlier: Item | None) -> None:
        self.evidence.cancel()
        self._show_tabs({PROMPT: not (current and current.item.context), EARLIER: earlier is None})
        if current is None:
            self._title("RAW INPUT")
            self.pane.show_message("")
            return
        item, evaluator = current.item, current.evaluator
        if self.tab == PROMPT:
            self._title("CONTEXT  ·  not evaluated")
            self.pane.show_fields(item.context or {})
        elif self.tab == EARLIER and earlier:
            self._title(f"EARLIER INPUT  ·  {earlier.source}")
            changed = highlights.changed_spans(earlier.input, item.input)[0]
            self.pane.show_fields(earlier.input, changed)
        elif self.tab == RECORD or _is_unreadable(item):
            self._title(f"RAW RECORD  ·  {item.source}")
            self.pane.show_text(item.raw)
        else:
            self._title(f"RAW INPUT  ·  {item.source}")
            result = case_text.result_of(item)
            if evaluator and evaluator.name in BUILT_IN:
                self._show_input(highlights.evidence_spans(evaluator, item.input, result))
                return
            self._show_input([])
            if evaluator:  # a user's pattern may take a second
                find = partial(highlights.evidence_spans, evaluator, item.input, result)
                self.evidence.request(lambda _: find())

    def _show_input(self, evidence: list[Span]) -> None:
        if current := self._state.current:
            item, evaluator = current.item, current.evaluator
            found = highlights.found_spans(item.input, self._state.query.search)
            spans = highlights.fault_spans(case_text.result_of(item)) + evidence + found
            absent = highlights.absent_fields(evaluator, item.input) if evaluator else []
            self.pane.show_fields(item.input, spans, absent)


def _is_unreadable(item: Item) -> bool:
    """With no input to show, the record is what there is to judge."""
    return not item.input and item.output is None


class OutputPanel(_TabbedPane):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Interpreted output", (OUTPUT, FIX, HISTORY))

    def show_case(self, item: Item | None) -> None:
        decisions = [item.decision, *item.conflict] if item else []
        fixes = [decision.fix for decision in decisions if decision and decision.fix]
        self._show_tabs({FIX: not fixes})
        if item is None:
            self._title("INTERPRETED OUTPUT")
            self.pane.show_message("")
        elif self.tab == HISTORY:
            self._title("HISTORY  ·  newest first")
            self.pane.show_message(
                case_text.describe_history(item) or "Nobody has reviewed this case yet."
            )
        elif self.tab == FIX:
            fix = fixes[-1]
            self._title(f"FIX  ·  {fix['outcome']}; the original stands beside it")
            results = {"output of the fix": fix["output"], "new expected value": fix["expected"]}
            fields = fix["input"] | {name: v for name, v in results.items() if v is not None}
            self.pane.show_fields(fields, highlights.changed_spans(item.input, fix["input"])[1])
        else:
            self._title(f"INTERPRETED OUTPUT{_AGREEMENT[item.agrees]}")
            if item.output is None and item.expected is None:
                self.pane.show_message("No output: this case could not be evaluated.")
            else:
                self.pane.show_output(item.output, item.expected)
