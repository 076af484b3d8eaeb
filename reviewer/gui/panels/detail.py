"""The current case: its cause, hints, input and output panes, and decision bar."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from reviewer.evaluators import BUILT_IN
from reviewer.gui import case_text
from reviewer.gui.actions import Actions
from reviewer.gui.browse_state import BrowseState
from reviewer.gui.commands import Command
from reviewer.gui.panels.decision_bar import DecisionBar
from reviewer.gui.text import TextPane
from reviewer.gui.theme import set_icon
from reviewer.gui.widgets.controls import Banner, button, column, row
from reviewer.gui.widgets.labels import LineLabel, sentence
from reviewer.gui.work.latest_request import LatestRequest
from reviewer.model.display import one_line
from reviewer.model.history import Comment
from reviewer.model.item import Item
from reviewer.model.jsonvalue import Json, JsonObject, as_text
from reviewer.model.result import Span
from reviewer.model.words import count
from reviewer.services import highlights
from reviewer.services.browse import CaseDetails, RelatedCases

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


_MOST_HINTS, _MOST_COMMENTS = 6, 3


class _Hint(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._icon, self.label = QLabel(self), LineLabel(self)
        self.setLayout(row(self._icon, (self.label, 1), spacing=6, margins=(4, 0, 0, 0)))

    def set_hint(self, icon: str, text: str) -> None:
        set_icon(self._icon, icon)
        self.label.setText(sentence(text, 600))


class DetailPanel(QWidget):
    def __init__(self, parent: QWidget, state: BrowseState, actions: Actions) -> None:
        super().__init__(parent)
        self._state, self._actions = state, actions
        self.related = RelatedCases()
        self.banner = Banner(self)
        self._hints = [_Hint(self) for _ in range(_MOST_HINTS)]
        self.input, self.output = InputPanel(self, state), OutputPanel(self)
        self.bar = DecisionBar(self, state, actions)
        top = column(self.banner, *self._hints, spacing=4)
        both = row((self.input, 1), (self.output, 1), spacing=12)
        self.setLayout(column(top, (both, 1), self.bar, margins=(16, 4, 16, 12)))
        self.restyle()
        actions.add_shortcuts_to(self.input, self.output)
        actions.bind(Command.RECORD, lambda: self.input.toggle(RECORD), lambda: state.current)
        actions.bind(Command.HISTORY, lambda: self.output.toggle(HISTORY), lambda: state.current)
        actions.bind(
            Command.CONTEXT,
            lambda: self.input.toggle(PROMPT),
            lambda: state.current and state.current.item.context,
        )
        for signal in (state.current_changed, self.input.switched, self.output.switched):
            signal.connect(self._show)
        state.query_changed.connect(self._show)
        self._show()

    @property
    def hints(self) -> list[str]:
        return [hint.label.text() for hint in self._hints if not hint.isHidden()]

    def restyle(self) -> None:
        """A fixed minimum height, so that a long cause never shrinks the table."""
        self.setMinimumHeight(13 * self.fontMetrics().height())

    def _show(self) -> None:
        current, hints = self._state.current, []
        self.related = self._state.related_cases()
        if current is None:
            self.banner.set_message("plain", "", "No case is selected.")
        else:
            self.banner.set_message(*case_text.item_banner(current.item, current.evaluator))
            hints = self._hints_for(current)
        for number, hint in enumerate(self._hints):
            hint.setVisible(number < len(hints))
            if number < len(hints):
                hint.set_hint(*hints[number])
        self.input.show_case(current, self.related.earlier_version)
        self.output.show_case(current.item if current else None)
        self._actions.update()

    def _remarks(self, current: CaseDetails) -> list[str]:
        """A colleague's note on an open case, and the latest comments."""
        item, lines = current.item, []
        if item.note and not item.decision and item.note != current.own_note(self._state.reviewer):
            noted = next(event for event in reversed(item.history) if event.note == item.note)
            note = Comment(noted.note, noted.reviewer, noted.at)
            lines += [] if note in item.comments else [case_text.describe_comment(note)]
        lines += map(case_text.describe_comment, item.comments[-_MOST_COMMENTS:])
        if len(item.comments) > _MOST_COMMENTS:
            lines[-_MOST_COMMENTS] = (
                f"{len(item.comments) - _MOST_COMMENTS + 1} earlier comments are in the history."
            )
        return lines

    def _hints_for(self, current: CaseDetails) -> list[tuple[str, str]]:
        """Pairs of icon name and text, most important first."""
        item, (version, precedent, copies) = current.item, self.related
        hints = [
            ("conflict", f"Conflict: {case_text.describe_decision(each)}") for each in item.conflict
        ]
        if item.decision:
            hints.append((item.decision.verdict.value, case_text.describe_decision(item.decision)))
        hints += [("note", text) for text in self._remarks(current)]
        if item.earlier:
            was = case_text.describe_decision(item.earlier)
            hints.append(("info", f"It has changed since it was decided. {was}"))
        elif version and version.decision:
            text = one_line(" · ".join(map(as_text, version.input.values())), 70)
            hints.append(
                ("info", f"Changed from “{text}”. {case_text.describe_decision(version.decision)}")
            )
        if precedent and precedent.decision:
            apply = f"{key} applies it. " if (key := self._actions.key(Command.PRECEDENT)) else ""
            same = f"{precedent.label} has the same input"
            hints.append(
                (
                    "info",
                    f"Precedent: {same}. {apply}{case_text.describe_decision(precedent.decision)}",
                )
            )
        if item.gone:
            hints.append(("file", f"{item.source.file} no longer has this case as it is here."))
        if item.flagged:
            hints.append(("flag", "Flagged for review."))
        if copies:
            same = f"{count(copies, 'other case')} with the same id and input"
            hints.append(("info", f"Shares its decision with {same}."))
        if item.context:
            lines = (
                f"{n.capitalize()}: {one_line(as_text(v), 300)}" for n, v in _brief(item.context)
            )
            hints.append(("note", "  ·  ".join(lines)))
        return hints


def _brief(context: JsonObject) -> list[tuple[str, Json]]:
    """The prompt last, since it is the one to be cut off."""
    return sorted(context.items(), key=lambda each: each[0] == "prompt")
