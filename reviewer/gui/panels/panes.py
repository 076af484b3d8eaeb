"""The panes of the raw input and the interpreted output, each with its tabs."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from reviewer.evaluators import BUILT_IN
from reviewer.gui import case_text
from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.panels.checklist import Checklist
from reviewer.gui.panels.conflict import ConflictPanel
from reviewer.gui.text import TextPane
from reviewer.gui.widgets.controls import button, column, row
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.gui.work.latest_request import AFTER_DRAWING_MS, LatestRequest
from reviewer.model.checklist import ChecklistLine, checklist
from reviewer.model.history import Decision
from reviewer.model.item import Item
from reviewer.model.jsonvalue import JsonObject
from reviewer.model.result import Outcome, Role, Span
from reviewer.model.words import shortened
from reviewer.services import highlights
from reviewer.services.browse import CaseDetails
from reviewer.services.case_context import CaseContext

INPUT, RECORD, EARLIER = "Input", "Record", "Earlier"
CHECKS, JSON, OUTPUT, FIX, HISTORY = "Checks", "JSON", "Output", "Fix", "History"
CONFLICT, AUDITED = "Conflict", "Audited fix"
_BRIEF_NAME = 20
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
        self._body = column(top, (self.pane, 1), spacing=3)
        self.setLayout(self._body)
        self.setMinimumWidth(160)

    def choose(self, tab: str) -> None:
        self._wanted = tab
        self.switched.emit()

    def toggle(self, tab: str) -> None:
        self.choose(self._first if self.tab == tab else tab)

    def _show_tabs(self, hidden: dict[str, bool]) -> None:
        self.tab = next(tab for tab in (self._wanted, *self._tabs) if not hidden.get(tab))
        for name, tab in self._tabs.items():
            tab.setHidden(hidden.get(name, False))
            tab.setChecked(name == self.tab)

    def _title(self, text: str, brief: str = "") -> None:
        self.heading.brief = sentence(brief or text.removeprefix("INTERPRETED "))
        self.heading.setText(sentence(text))


class InputPanel(_TabbedPane):
    def __init__(self, parent: QWidget, state: BrowseState) -> None:
        super().__init__(parent, "Raw input", (INPUT, RECORD, EARLIER))
        self._state = state
        self._unread: JsonObject = {}
        self._titles: dict[str, str] = {}
        self.evidence = LatestRequest(self, self._add_evidence, pause_ms=AFTER_DRAWING_MS)
        self._place = LatestRequest(self, self._show_place)
        self.hits: list[Span] = []  # of the search

    def show_case(
        self, current: CaseDetails | None, earlier: Item | None, context: CaseContext | None
    ) -> None:
        self.evidence.cancel()
        self._place.cancel()
        self._show_tabs({EARLIER: earlier is None})
        self._unread, self._titles = {}, context.field_titles if context else {}
        if context and context.answer is not None:
            self._unread[f"{context.answer_field or 'answer'}  ·  not checked"] = context.answer
        texts = current.item.input | self._unread if current else {}
        self.hits = highlights.found_spans(texts, self._state.query.search)
        if current is None:
            self._title("RAW INPUT")
            self.pane.show_message("")
            return
        item, evaluator, search = current.item, current.evaluator, self._state.query.search
        if self.tab == EARLIER and earlier:
            self._title_with_source("EARLIER INPUT", earlier)
            changed = highlights.changed_spans(earlier.input, item.input)[0]
            self.pane.show_fields(earlier.input, changed, titles=self._titles)
        elif self.tab == RECORD or _is_unreadable(item):
            self._title_with_source("RAW RECORD", item)
            self.pane.show_text(item.raw, highlights.found_spans({"": item.raw}, search))
        else:
            self._title_with_source("RAW INPUT", item)
            result = case_text.result_of(item)
            if evaluator and evaluator.name in BUILT_IN:
                self._show_input(highlights.evidence_spans(evaluator, item.input, result))
                return
            self._show_input([])
            if evaluator:  # a user's pattern may take a second
                find = partial(highlights.evidence_spans, evaluator, item.input, result)
                self.evidence.request(lambda _: find())

    def _title_with_source(self, title: str, item: Item) -> None:
        """A long name gives way to the line's number."""
        brief = item.source._replace(file=shortened(item.source.file, _BRIEF_NAME))
        self._title(f"{title}  ·  {item.source}", f"{title}  ·  {brief}")

    def show_check(self, line: ChecklistLine) -> None:
        """Mark this check's place alone, and bring it into view. With none, mark all again."""
        self.choose(INPUT)
        if current := self._state.current:
            find = partial(highlights.line_spans, current.evaluator, current.item.input, line)
            self._place.request(lambda _: find())
            self._place.wait_briefly()

    def show_span(self, span: Span | None) -> None:
        """Bring a fault or a search hit into view. A hit is selected, to tell it from the rest."""
        self.choose(INPUT)
        self.evidence.cancel()
        if span and span.role is Role.FOUND:
            self.pane.select_span(span)
        elif span:
            self._show_place([span])

    def _add_evidence(self, evidence: list[Span]) -> None:
        if evidence:
            self._show_input(evidence)

    def _show_place(self, spans: list[Span]) -> None:
        if spans and (current := self._state.current):
            self.evidence.cancel()
            self._show_fields(current, spans + self.hits)

    def _show_fields(self, current: CaseDetails, spans: list[Span]) -> None:
        """The answer comes first, whatever else the rule reads."""
        input, evaluator = current.item.input, current.evaluator
        absent = highlights.absent_fields(evaluator, input) if evaluator else []
        main = evaluator.main_field if evaluator and evaluator.name not in BUILT_IN else None
        first = {main: input[main]} if main in input else {}
        self.pane.show_fields(first | input | self._unread, spans, absent, self._titles)

    def _show_input(self, evidence: list[Span]) -> None:
        if current := self._state.current:
            faults = highlights.fault_spans(case_text.result_of(current.item))
            self._show_fields(current, faults + evidence + self.hits)


def _is_unreadable(item: Item) -> bool:
    """With no input to show, the record is what there is to judge."""
    return not item.input and item.output is None


class OutputPanel(_TabbedPane):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        tabs = CONFLICT, AUDITED, CHECKS, JSON, OUTPUT, FIX, HISTORY
        super().__init__(parent, "Interpreted output", tabs)
        self.checklist, self.conflict = Checklist(self), ConflictPanel(self, actions)
        self._body.addWidget(self.checklist, 1)
        self._body.addWidget(self.conflict, 1)

    def show_case(self, item: Item | None, audited: Decision | None) -> None:
        fixes = {
            FIX: item and item.decision and item.decision.fix,
            AUDITED: audited and audited.fix,
        }
        # Where the output differs from the expected one, the two are what there is to compare.
        lines = checklist(item) if item and item.agrees is not False else []
        hidden = {CHECKS: not lines, JSON: not lines, OUTPUT: bool(lines)}
        hidden[CONFLICT] = not (item and item.conflict)
        self._show_tabs(hidden | {tab: not fix for tab, fix in fixes.items()})
        self._show_only({CHECKS: self.checklist, CONFLICT: self.conflict}.get(self.tab, self.pane))
        if item is None:
            self._title("INTERPRETED OUTPUT")
            self.pane.show_message("")
        elif self.tab == CONFLICT:
            has_fixes = any(decision.fix for decision in item.conflict)
            self._title("CONFLICT" + "  ·  differences are marked" * has_fixes)
            self.conflict.show_conflict(item)
        elif self.tab == CHECKS:
            self._title(f"INTERPRETED OUTPUT{_AGREEMENT[item.agrees]}")
            self.checklist.show_lines(lines)
        elif self.tab == HISTORY:
            self._title("HISTORY  ·  newest first")
            self.pane.show_message(
                case_text.describe_history(item) or "Nobody has reviewed this case yet."
            )
        elif fix := fixes.get(self.tab):
            self._title(f"FIX  ·  {fix['outcome']}; the original stands beside it")
            results = {"output of the fix": fix["output"], "new expected value": fix["expected"]}
            fields = fix["input"] | {name: v for name, v in results.items() if v is not None}
            self.pane.show_fields(fields, highlights.changed_spans(item.input, fix["input"])[1])
        else:
            self._title(f"INTERPRETED OUTPUT{_AGREEMENT[item.agrees]}")
            if item.output is None and item.expected is None:
                is_invalid = item.outcome is Outcome.INVALID
                why = "this case could not be evaluated" if is_invalid else "nothing was checked"
                self.pane.show_message(f"No output: {why}.")
            else:
                self.pane.show_output(item.output, item.expected)

    def _show_only(self, wanted: QWidget) -> None:
        """The focus goes along, or it would fall to the note, where keys are typed text."""
        for other in (self.pane, self.checklist, self.conflict):
            if other is not wanted and not other.isHidden():
                wanted.show()
                if other.isAncestorOf(self.window().focusWidget() or self):
                    wanted.setFocus()
                other.hide()
